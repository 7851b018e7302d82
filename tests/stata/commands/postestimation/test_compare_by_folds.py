"""estimates compare, against scikit-learn, statsmodels and scipy."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn import metrics
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knncli import Session

from helpers import failure, gaussian, printed, table_of

UNPENALIZED = LogisticRegression(C=1e12, tol=1e-12, solver="newton-cg")


def stored(frame, **commands):
    session = Session(frame)
    for name, command in commands.items():
        session.run(f"{command}; estimates store {name}")
    return session


def folded(rows=200, groups=2):
    return gaussian(rows, groups=groups).assign(
        fold=np.arange(rows) % 4, person=np.arange(rows) % 40
    )


def by_folds(estimator, frame, outcome="y", method="predict"):
    split = PredefinedSplit(frame.fold)
    x = frame.filter(like="x")
    return cross_val_predict(estimator, x, frame[outcome], cv=split, method=method)


def test_two_groups_under_one_cutoff():
    frame = folded()
    session = stored(frame, knn="discrim knn std(x*), group(y) k(7) cutoff(.05)", lr="logit y x*")
    found = session.run("estimates compare, folds(fold) cutoff(.3) level(90)")
    knn = make_pipeline(StandardScaler(), KNeighborsClassifier(7))
    chances = {
        name: by_folds(estimator, frame, method="predict_proba")[:, 1]
        for name, estimator in {"knn": knn, "lr": UNPENALIZED}.items()
    }
    for name, chance in chances.items():
        table = found["table"][name]
        assert table["sensitivity"] == pytest.approx(metrics.recall_score(frame.y, chance > 0.3))
        specificity = metrics.recall_score(frame.y, chance > 0.3, pos_label=0)
        assert table["specificity"] == pytest.approx(specificity)
        assert table["auc"] == pytest.approx(metrics.roc_auc_score(frame.y, chance))
        assert table["error_rate"] + table["accuracy"] == pytest.approx(1)
    losses = {name: (chance - frame.y) ** 2 for name, chance in chances.items()}
    interval = stats.ttest_rel(losses["knn"], losses["lr"]).confidence_interval(0.9)
    assert list(found["gaps"].loc["brier:knn", ["ll", "ul"]]) == pytest.approx(interval, abs=1e-6)

    # DeLong's variance, from every pair of a case and a control.
    is_case = frame.y == 1
    wins = {name: np.sign(p[is_case, None] - p[~is_case]) / 2 for name, p in chances.items()}
    pairs = wins["knn"] - wins["lr"]
    variance = sum(stats.sem(pairs.mean(axis=axis)) ** 2 for axis in (0, 1))
    assert found["gaps"].loc["auc:knn", "se"] == pytest.approx(variance**0.5, rel=0.01)


def test_three_groups():
    frame = folded(groups=3)
    session = stored(
        frame,
        lda="discrim lda x*, group(y)",
        ml="mlogit y x*",
        dl="discrim logistic x*, group(y)",
    )
    found = session.run("estimates compare ml dl, folds(fold)")
    assert "worse" not in found.text
    table = session.run("estimates compare, folds(fold)")["table"]
    for name, estimator in [
        ("lda", LinearDiscriminantAnalysis()),
        ("ml", UNPENALIZED),
        ("dl", UNPENALIZED),
    ]:
        accuracy = (by_folds(estimator, frame) == frame.y).mean()
        assert table.loc["accuracy", name] == pytest.approx(accuracy)


def test_a_choice_of_k_is_repeated_and_clusters_widen_as_in_statsmodels():
    frame = folded(80)
    session = stored(frame, knn="knnregress q x*, k(1 3 9)", ols="regress q x*")
    session.run("estimates restore knn; estimates save m; estimates use m; estimates store saved")
    found = session.run("estimates compare, folds(fold) cluster(person)")
    search = GridSearchCV(
        KNeighborsRegressor(),
        {"n_neighbors": [1, 3, 9]},
        cv=LeaveOneOut(),
        scoring="neg_mean_squared_error",
    )
    errors = by_folds(search, frame, "q") - frame.q
    for name in ("knn", "saved"):
        assert found["table"].loc["mse", name] == pytest.approx((errors**2).mean())
    differences = errors.abs() - (by_folds(LinearRegression(), frame, "q") - frame.q).abs()
    mean = sm.OLS(differences.to_numpy(), np.ones(80)).fit(
        cov_type="cluster", cov_kwds={"groups": frame.person}, use_t=True
    )
    assert list(found["gaps"].loc["mae:knn", ["ll", "ul"]]) == pytest.approx(mean.conf_int()[0])
    assert "repeated in each fold for: knn saved" in found.text


def test_forward_selection_on_noise_is_repeated_or_owned_up_to():
    random = np.random.default_rng(0)
    frame = table_of(random.normal(size=(60, 40)), y=np.arange(60) % 2)
    session = stored(frame, own="discrim knn x*, group(y) k(5) forward")
    session.run("estimates save m; estimates use m; estimates store saved")
    found = session.run("estimates compare, folds(5) rseed(1)")
    errors = found["table"].loc["error_rate"]
    assert errors["own"] > 0.38 > errors["saved"]
    assert "saved keeps the predictors" in found.text
    assert "own keeps" not in found.text


def test_clusters_stay_whole():
    """Each person's rows are alike, and the outcome is a coin's: only a leak can predict it."""
    random = np.random.default_rng(0)
    person = np.arange(500) // 5
    x = random.normal(size=(100, 3))[person] + random.normal(0, 0.01, (500, 3))
    frame = table_of(x, y=random.integers(0, 2, 100)[person], person=person)
    session = stored(frame, knn="discrim knn x*, group(y) k(1)")
    assert session.run("estimates compare, folds(5)")["error_rate"] < 0.05
    assert session.run("estimates compare, folds(5) cluster(person)")["error_rate"] > 0.35


def test_groups_are_matched_by_label():
    session = Session(folded())
    session.run('label define a 0 "no" 1 "yes"; label values y a')
    fit = "discrim lda x*, group(y)"
    session.run(f"{fit}; estimates store before")
    session.run('replace y = 1 - y; label define b 1 "no" 0 "yes"; label values y b')
    session.run(f"{fit}; estimates store after")
    table = session.run("estimates compare, folds(4) priors(.2 .8) cutoff(.6)")["table"]
    assert list(table["before"]) == pytest.approx(list(table["after"]))


def test_one_rule_without_folds():
    session = stored(
        folded(), lr="logit y x* in 1/150", knn="discrim knn x* in 1/150, group(y) k(9) cutoff(.05)"
    )
    found = session.run("estimates compare in 151/200")
    alone = session.run("estat metrics in 151/200, cutoff(none) priors(proportional)")
    assert found["table"].loc["accuracy", "knn"] == alone["accuracy"]
    assert "Rule for all: the likeliest group, under proportional priors" in found.text
    assert "sets aside the priors() and cutoff() of knn" in found.text
    assert "do not add up to 1" in printed(session, "estimates compare in 151/200, priors(.1 .9)")


def test_rows_that_chose_k_are_named_without_folds():
    session = stored(folded(), knn="discrim knn x*, group(y) k(1/9)")
    assert "chose the k of knn" in session.run("estimates compare").notes[0]


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("in 1/8, folds(9)", "more than the 8 observations"),
        (", folds(5) cluster(fold)", "more than the 4 clusters"),
        (", folds(fold) cluster(y)", "in different folds"),
        (", folds(y)", "at least two folds"),
        ("if fold == 1, folds(fold)", "at least two values"),
        (", cluster(person)", "needs folds()"),
        ("in 1/16, folds(2)", "knn cannot be fitted without the rows of fold 1"),
    ],
)
def test_refusals(rest, cause):
    session = stored(folded(), knn="discrim knn x*, group(y) k(9)")
    assert cause in failure(session, f"estimates compare {rest}").message
