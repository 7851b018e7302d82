"""What follows lda, qda and logistic, against Stata's logs and independent libraries."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from multivariate_logs import logged, simulated
from scipy import linalg, stats
from scipy.spatial.distance import cdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from statsmodels.multivariate.cancorr import CanCorr
from statsmodels.multivariate.manova import MANOVA
from statsmodels.stats import multivariate

from knncli import Session

from helpers import FIXTURES, failure, gaussian, loaded, printed, stata, trimmed

FRAME = gaussian(rows=90, columns=4, groups=4)
X = FRAME.filter(like="x").to_numpy()
Y = FRAME["y"].to_numpy()
GROUPS = [X[group == Y] for group in range(4)]
MEANS = np.array([rows.mean(axis=0) for rows in GROUPS])
POOLED = sum((len(rows) - 1) * np.cov(rows.T) for rows in GROUPS) / (90 - 4)


def fitted(method="lda", options=""):
    session = Session(FRAME)
    session.run(f"discrim {method} x*, group(y) {options}")
    return session


def close(found, expected, tolerance=1e-8):
    np.testing.assert_allclose(np.asarray(found), expected, rtol=tolerance, atol=1e-11)


@pytest.mark.parametrize(
    ("log", "fit", "command"),
    [
        ("candisc", "", "candisc x1 x2 x3, group(g)"),
        ("lda_estat", "discrim lda x1 x2 x3, group(g)", "estat grdistances"),
        ("lda_estat", "discrim lda x1 x2 x3, group(g)", "estat covariance"),
        ("qda_covariance", "discrim qda x1 x2 x3, group(g)", "estat covariance"),
    ],
)
def test_stata_prints_the_same(log, fit, command):
    session = loaded(FIXTURES / "sim1906.csv", "asdouble")
    session.run(fit)
    assert trimmed(session.run(command).text).startswith(logged(log, command))


def test_stata_has_the_same_distances_and_matrices():
    session = loaded(FIXTURES / "sim1906.csv", "asdouble")
    session.run("discrim lda x1 x2 x3, group(g); predict float md*, mahalanobis")
    log = stata("lda_estat")
    for name in ("md1", "md2", "md3"):
        expected = re.search(rf"{name} \|(.*)", log)[1].split()
        assert printed(session, f"summarize {name}").split()[-5:] == expected
    listing = printed(session, "ereturn list")
    matrices = re.findall(r"(e\(\w+\)) :  (\d+ x \d+)", log)
    assert len(matrices) == 24
    for name, size in matrices:
        assert f"{name} : {size}" in listing


def test_stata_prints_the_same_manova():
    session = simulated()
    session.run("discrim lda y1 y2 y3, group(g2)")
    assert trimmed(session.run("estat manova").text) == logged("manova", "manova y1 y2 y3 = g2")


def test_manova_agrees_with_statsmodels():
    table = MANOVA.from_formula("x0 + x1 + x2 + x3 ~ C(y)", FRAME).mv_test()["C(y)"]["stat"]
    expected = table[["Value", "F Value", "Num DF", "Den DF", "Pr > F"]].to_numpy(dtype=float)
    found = fitted().run("estat manova")["stat_m"].to_numpy()
    close(found[:, 0], expected[:, 0])
    close(found[[0, 1, 3]], expected[[0, 1, 3]])  # statsmodels has another F for Lawley-Hotelling
    close(found[2, 1:4], [expected[2, 0] * 245 / 36, 12, 3 * (86 - 4 - 1) + 2])


def test_canonical_correlations_agree_with_statsmodels():
    reference = CanCorr(X, np.eye(4)[Y][:, 1:])
    found = fitted().run("estat canontest")["stat"]
    close(found["corr"], reference.cancorr)
    tests = reference.corr_test().stats.astype(float)
    close(found["lr"], tests["Wilks' lambda"])
    overall = MANOVA.from_formula("x0 + x1 + x2 + x3 ~ C(y)", FRAME).mv_test()["C(y)"]["stat"]
    close(found["F"].iloc[0], overall["F Value"].iloc[0])
    assert found["exact"].tolist() == [0, 1, 1]


def test_anova_agrees_with_scipy():
    found = fitted().run("estat anova")["anova_stats"]
    close(found[["F", "pvalue"]].T, stats.f_oneway(*GROUPS)[:2])
    regression = sm.OLS(X[:, 0], sm.add_constant(np.eye(4)[Y][:, 1:])).fit()
    expected = [regression.ess, regression.ssr, regression.rsquared, regression.rsquared_adj]
    close(found.loc["x0", ["mss", "rss", "r2", "r2_a"]], expected)


def test_canonical_scores_agree_with_scikit_learn():
    session = fitted()
    session.run("predict d*, dscore")
    scores = session.data[["d1", "d2", "d3"]].to_numpy()
    reference = LinearDiscriminantAnalysis().fit_transform(X, Y)
    close(np.abs(np.corrcoef(scores.T, reference.T).diagonal(3)), 1)
    loadings = session.run("estat loadings, all")
    close(sm.add_constant(X, prepend=False) @ loadings["L_unstd"].to_numpy(), scores)
    vectors = loadings["L_unstd"].to_numpy()[:-1]
    close(vectors.T @ POOLED @ vectors, np.eye(3))
    close(loadings["L_totalstd"], vectors * X.std(axis=0, ddof=1)[:, None])
    means = session.run("estat grmeans, all")
    close(means["means"], MEANS)
    close(means["cmeans"], pd.DataFrame(scores).groupby(Y).mean())
    close(means["stdmeans"], (MEANS - X.mean(axis=0)) / X.std(axis=0, ddof=1))
    close(means["wstdmeans"], (MEANS - X.mean(axis=0)) / np.sqrt(POOLED.diagonal()))


@pytest.mark.parametrize("method", ["lda", "qda"])
def test_class_scores_give_the_posteriors(method):
    session = fitted(method, "priors(.1 .2 .3 .4)")
    session.run("predict c*, clscore; predict p*, pr")
    weights = np.exp(session.data.filter(regex=r"^c\d").to_numpy())
    close(weights / weights.sum(axis=1, keepdims=True), session.data.filter(regex=r"^p\d"))


def test_equal_priors_enter_the_functions_only_if_asked():
    session = fitted()
    slopes = np.linalg.solve(POOLED, MEANS.T)
    constants = -(MEANS.T * slopes).sum(axis=0) / 2
    close(session.run("estat classfunctions")["C"], np.vstack([slopes, constants]))
    adjusted = session.run("estat classfunctions, adjustequal nopriors")
    close(adjusted["C"].loc["_cons"], constants + np.log(0.25))
    assert "Priors" not in adjusted.text


def squared_distances(rows, x, y, method):
    groups = [x[y == group] for group in range(4)]
    pooled = sum((len(one) - 1) * np.cov(one.T) for one in groups) / (len(x) - 4)
    columns = []
    for one in groups:
        inverse = np.linalg.inv(pooled if method == "lda" else np.cov(one.T))
        columns.append(cdist(rows, [one.mean(axis=0)], "mahalanobis", VI=inverse) ** 2)
    return np.hstack(columns)


@pytest.mark.parametrize("method", ["lda", "qda"])
def test_distances_agree_with_scipy(method):
    session = fitted(method)
    close(session.run("estat grdistances")["sqdist"], squared_distances(MEANS, X, Y, method))
    session.run("set obs 91; predict m*, mahalanobis; predict l*, loomahal")
    assert session.data.filter(regex=r"^[ml]\d").iloc[90].isna().all()
    close(session.data.filter(regex=r"^m\d")[:90], squared_distances(X, X, Y, method))
    refitted = [
        squared_distances(X[[row]], np.delete(X, row, 0), np.delete(Y, row), method)[0]
        for row in range(90)
    ]
    close(session.data.filter(regex=r"^l\d")[:90], refitted)


def test_generalized_distances_add_priors_and_determinants():
    found = fitted("qda").run("estat grdistances, all priors(.1 .2 .3 .4)")
    determinants = [np.linalg.det(np.cov(rows.T)) for rows in GROUPS]
    terms = np.log(determinants) - 2 * np.log([0.1, 0.2, 0.3, 0.4])
    close(found["gsqdist"], found["sqdist"] + terms)


def test_the_distance_between_two_groups_is_tested_as_by_hotelling():
    session = Session(FRAME)
    found = session.run("discrim lda x* if y < 2, group(y); estat grdistances, mahalanobis(f p)")
    reference = multivariate.test_mvmean_2indep(GROUPS[0], GROUPS[1])
    close(found["F_sqdist"].iloc[1, 0], reference.statistic)
    close(found["P_sqdist"].iloc[1, 0], reference.pvalue)


def test_spreads_agree_with_numpy_and_scipy():
    session = fitted()
    found = session.run("estat covariance, all")
    close(found["S"], POOLED)
    close(found["S_total"], np.cov(X.T))
    close(found["S_between"], np.cov(MEANS[Y].T) * 89 / 3)
    found = session.run("estat correlations, groups total p")
    close(found["Rho_2"], np.corrcoef(GROUPS[1].T))
    close(found["P_2"].iloc[1, 0], stats.pearsonr(*GROUPS[1].T[:2]).pvalue)
    close(found["P_total"].iloc[1, 0], stats.pearsonr(*X.T[:2]).pvalue)
    stored = session.run("ereturn list")
    close(stored["sqrtSinv"], linalg.sqrtm(np.linalg.inv(POOLED)))
    close(stored["W_eigvals"].iloc[0], np.linalg.eigvalsh(POOLED * 86)[::-1])


def test_logistic_coefficients_agree_with_statsmodels():
    stored = fitted("logistic").run("ereturn list")
    base = np.bincount(Y).argmax()
    base_first = np.where(base == Y, -1, Y)
    reference = sm.MNLogit(base_first, sm.add_constant(X, prepend=False)).fit(disp=False)
    assert stored["ibaseout"] == base + 1
    close(stored["b"].iloc[0], reference.params.T.ravel(), 1e-6)


def test_a_frequency_weight_is_so_many_copies():
    frame = FRAME.assign(w=np.arange(90) % 3 + 1)
    tables = "estat manova; estat anova; estat correlations, all p; estat grdistances, all"
    weighted = Session(frame).run(f"candisc x* [fw=w], group(y); {tables}")
    copied = Session(frame.loc[frame.index.repeat(frame["w"])].reset_index(drop=True))
    assert weighted.text == copied.run(f"candisc x*, group(y); {tables}").text


def test_indicators_are_named_by_level():
    session = Session(FRAME.assign(side=["left", "right", "up"] * 30))
    found = session.run("discrim lda x0 i.side, group(y); estat structure")
    assert list(found["canstruct"].index) == ["x0", "side=right", "side=up"]


def test_estimates_shows_fits_again():
    session = Session(FRAME)
    first = session.run("candisc x*, group(y)").text
    assert session.run("estimates").text.endswith("active results\n" + first)
    session.run("estimates store one; discrim qda x*, group(y)")
    assert session.run("estimates replay one").text.endswith("Model one\n" + first)
    assert printed(session, "display e(subcmd)") == "qda"


@pytest.mark.parametrize(
    ("method", "command", "code"),
    [
        ("qda", "estat loadings", 321),
        ("qda", "estat grdistances, mahalanobis(f)", 321),
        ("logistic", "predict m*, mahalanobis", 321),
        ("knn", "estat covariance", 321),
        ("lda", "predict d1-d4, dscore", 103),
        ("lda", "predict d, dscore group(1)", 184),
        ("lda", "replace x0 = 0 in 1; predict l*, loomahal", 459),
    ],
)
def test_refusals(method, command, code):
    session = fitted(method, "k(3)" if method == "knn" else "")
    assert failure(session, command).code == code


@pytest.mark.parametrize("fit", ["factor x*", "pca x*"])
def test_an_estat_of_another_model_can_be_skipped(fit):
    found = Session(FRAME).run(f"capture {fit}; capture estat structure; display 7")
    assert found.text.strip() == "7"
