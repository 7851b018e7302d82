"""regress, logit and mlogit against statsmodels, and beside kNN."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.genmod.families import Binomial

from knncli import Session
from knncli.errors import Unsupported
from knncli.linear import multinomial

from helpers import column, failure, gaussian, printed, with_data

FRAME = gaussian(240).assign(
    g=np.arange(240) % 3 + 1,
    c=np.arange(240) // 12,
    w=np.arange(240) % 4 + 1,
    d=lambda frame: (frame.y > 0).astype(int),
)
TERMS = {"x0": "x0", "x1": "x1", "3.g": "C(g)[T.3]", "_cons": "Intercept"}
RIGHT = " ~ x0 + x1 + C(g)"
COPIED = FRAME.loc[FRAME.index.repeat(FRAME.w)]
CLUSTERS = {"cov_type": "cluster", "cov_kwds": {"groups": FRAME.c}}


def after(commands):
    session = Session(FRAME)
    session.run(commands)
    return session


def value(session, expression):
    return float(session.run(f"display %21.0g {expression}").text)


@pytest.mark.parametrize(
    ("command", "model", "options"),
    [
        ("regress q {}", smf.ols("q" + RIGHT, FRAME), {}),
        ("regress q {}, vce(hc2)", smf.ols("q" + RIGHT, FRAME), {"cov_type": "HC2"}),
        ("regress q {}, vce(hc3)", smf.ols("q" + RIGHT, FRAME), {"cov_type": "HC3"}),
        ("regress q {}, vce(cluster c)", smf.ols("q" + RIGHT, FRAME), CLUSTERS),
        ("regress q {} [fw=w], r", smf.ols("q" + RIGHT, COPIED), {"cov_type": "HC1"}),
        ("regress q {} [aw=w]", smf.wls("q" + RIGHT, FRAME, weights=FRAME.w), {}),
        ("regress q {} [pw=w]", smf.wls("q" + RIGHT, FRAME, weights=FRAME.w), {"cov_type": "HC1"}),
        ("logit d {}", smf.logit("d" + RIGHT, FRAME), {}),
        ("logit y {}", smf.logit("d" + RIGHT, FRAME), {}),
        ("logistic d {} [fw=w]", smf.logit("d" + RIGHT, COPIED), {}),
    ],
)
def test_coefficients_errors_and_predictions(command, model, options):
    expected = model.fit(**options)
    session = after(command.format("x0 x1 i.g") + "; predict p")
    for ours, theirs in TERMS.items():
        assert value(session, f"_b[{ours}]") == pytest.approx(expected.params[theirs])
        assert value(session, f"_se[{ours}]") == pytest.approx(expected.bse[theirs])
    assert_allclose(session.data.p, expected.predict(FRAME), rtol=1e-6)


def test_mlogit_with_clusters_and_another_base():
    reordered = FRAME.assign(y=FRAME.y.map({1: 0, 0: 1, 2: 2}))
    uncorrected = {"groups": FRAME.c, "use_correction": False}
    expected = smf.mnlogit("y ~ x0 + x1", reordered).fit()
    session = after("mlogit y x0 x1, base(1); predict p*")
    assert value(session, "_b[2:x0]") == pytest.approx(expected.params.loc["x0", 1])
    assert value(session, "_se[0:x1]") == pytest.approx(expected.bse.loc["x1", 0])
    assert_allclose(session.data[["p2", "p1", "p3"]], expected.predict(FRAME), rtol=1e-6)
    binary = smf.logit("d ~ x0", FRAME).fit(cov_type="cluster", cov_kwds=uncorrected)
    session.run("mlogit d x0, base(0) cluster(c)")
    assert value(session, "_se[1:x0]") == pytest.approx(binary.bse["x0"] * np.sqrt(20 / 19))


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
def test_logit_with_sampling_weights():
    model = smf.glm("d ~ x0", FRAME, family=Binomial(), var_weights=FRAME.w)
    expected = model.fit(cov_type="HC0")
    session = after("logit d x0 [pw=w]")
    assert value(session, "_b[d:x0]") == pytest.approx(expected.params["x0"])
    assert value(session, "`_se[x0]'") == pytest.approx(expected.bse["x0"] * np.sqrt(240 / 239))
    assert value(session, "e(ll)") == pytest.approx(expected.llf)


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
@pytest.mark.parametrize("scale", [0.001, 1000])
@pytest.mark.parametrize("command", ["logit d x0", "logistic d x0", "mlogit d x0"])
def test_sampling_weights_of_any_scale(command, scale):
    weights = FRAME.w * scale
    expected = smf.glm("d ~ x0", FRAME, family=Binomial(), var_weights=weights).fit(cov_type="HC0")
    null = smf.glm("d ~ 1", FRAME, family=Binomial(), var_weights=weights).fit()
    base = ", base(0)" if command.startswith("mlogit") else ""
    fit = Session(FRAME).run(f"{command} [pw=w*{scale}]{base}")
    assert_allclose(fit["b"].iloc[0, -2:], expected.params[["x0", "Intercept"]], rtol=1e-6)
    assert fit["V"].iloc[-2, -2] == pytest.approx(expected.bse["x0"] ** 2 * 240 / 239)
    assert (fit["ll"], fit["ll_0"]) == pytest.approx((expected.llf, null.llf))
    assert fit["r2_p"] == pytest.approx(1 - expected.llf / null.llf)


@pytest.mark.parametrize("weight", ["fw", "pw"])
def test_mlogit_with_weights(weight):
    expected = smf.mnlogit("y ~ x0 + x1", COPIED).fit()
    session = after(f"mlogit y x0 x1 [{weight}=w], base(0)")
    assert value(session, "_b[2:x0]") == pytest.approx(expected.params.loc["x0", 1])
    assert value(session, "e(ll)") == pytest.approx(expected.llf)
    if weight == "fw":
        assert value(session, "_se[2:x0]") == pytest.approx(expected.bse.loc["x0", 1])


def test_the_default_example_with_large_weights():
    fit = Session().run("sysuse default; generate w = 1000; logit default balance [pw=w]")
    assert_allclose(fit["b"].iloc[0], [0.0054989, -10.651], rtol=1e-4)  # James et al., table 4.1
    assert round(fit["r2_p"], 4) == 0.4534


def test_a_fit_that_does_not_converge_is_an_error(monkeypatch):
    monkeypatch.setattr(multinomial, "MOST_ITERATIONS", 2)
    for command in ("logit d x0", "mlogit y x0", "discrim logistic x0, group(y)"):
        assert "convergence not achieved" in failure(Session(FRAME), command).message


@pytest.mark.parametrize("seed", range(35, 40))
def test_as_many_outcomes_as_rows(seed):
    session = Session()
    session.run(f"set seed {seed}; set obs 40; gen g = _n; gen z = runiformint(0, 3)")
    session.run("capture mlogit g z")
    assert printed(session, "display _rc") in ("0", "498")


@pytest.mark.parametrize(("command", "test"), [("regress q", "F"), ("logit d", "chi2")])
def test_too_few_clusters_for_the_test_of_the_model(command, test):
    """Stata prints F(1, 2) = . and Wald chi2(1) = . for two predictors in three clusters."""
    fit = Session(FRAME).run(f"{command} x0 x1, vce(cluster g)")
    assert np.isnan(fit[test])
    assert fit["df_m"] == 1
    assert Session(FRAME).run(f"{command} x0, vce(cluster g)")[test] > 0


def test_a_factor_keeps_its_levels_beside_a_copy_of_one():
    assert "note: two omitted" in printed(Session(FRAME), "gen two = g == 2; regress q i.g two")


def test_the_table_of_coefficients_is_in_r():
    expected = smf.ols("q ~ x0 + C(g)", FRAME).fit()
    returned = after("regress q x0 i.g, level(90)").run("return list")
    limits = expected.conf_int(0.1).loc["x0"]
    tests = [expected.params.x0, expected.bse.x0, expected.tvalues.x0, expected.pvalues.x0]
    assert_allclose(returned["table"].x0, [*tests, *limits, 236, stats.t.ppf(0.95, 236), 0])
    assert list(returned["table"].index) == [
        "b",
        "se",
        "t",
        "pvalue",
        "ll",
        "ul",
        "df",
        "crit",
        "eform",
    ]
    assert np.isnan(returned["table"].loc["se", "1b.g"])
    assert returned["level"] == 90
    odds = after("logistic d x0").run("return list")["table"].x0
    assert odds.b == pytest.approx(np.exp(smf.logit("d ~ x0", FRAME).fit().params.x0))
    assert (odds.eform, round(odds.crit, 6)) == (1, 1.959964)


def test_auto_drops_a_logits_predictions():
    fit = Session(FRAME).run("logit d x0; predict p; discrim knn x* p*, group(d) auto")
    assert "p" not in fit["varlist"].split()


def test_logit_without_a_constant():
    expected = smf.logit("d ~ x0 + x1 - 1", FRAME).fit()
    session = after("logit d x0 x1, noconstant")
    assert value(session, "_b[x1]") == pytest.approx(expected.params["x1"])
    wald = expected.params @ np.linalg.solve(expected.cov_params(), expected.params)
    assert value(session, "e(chi2)") == pytest.approx(wald)


def test_the_beta_of_one_predictor_is_its_correlation():
    expected = f"{FRAME.q.corr(FRAME.x0):.7f}".removeprefix("0")
    assert expected in printed(Session(FRAME), "regress q x0, beta")


def test_a_named_base_level():
    expected = smf.ols("q ~ C(g, Treatment(2))", FRAME).fit()
    session = after("regress q ib2.g")
    assert value(session, "_b[1.g]") == pytest.approx(expected.params.iloc[1])
    assert value(session, "_b[2.g]") == 0


def test_regress_is_compared_by_leave_one_out():
    session = after("regress q x0 x1; estimates store ols; knnregress q x0 x1, k(5); est sto knn")
    left_out = smf.ols("q ~ x0 + x1", FRAME).fit().get_influence().resid_press
    assert f"{np.sqrt(np.mean(left_out**2)):.3f}"[:-1] in printed(session, "estimates compare")


def test_logit_is_compared_on_held_out_rows():
    session = after("discrim knn x0 x1 in 1/160, group(d) k(5); estimates store knn")
    session.run("logit d x0 x1 in 1/160; estimates store logit")
    held_out = FRAME[160:]
    area = roc_auc_score(held_out.d, smf.logit("d ~ x0 + x1", FRAME[:160]).fit().predict(held_out))
    assert f"{area:.4f}" in printed(session, "estimates compare in 161/240")
    session.run("knnplot roc knn logit in 161/240, saving(roc.png)")
    session.run("estimates restore knn; estimates restore logit; lroc in 161/240")
    assert value(session, "r(area)") == pytest.approx(area)
    assert isinstance(failure(session, "estimates save model"), Unsupported)


def test_the_scores_and_pictures_of_knn_follow_a_logit_too(tmp_path):
    session = after("logit d x0 x1 in 1/160")
    held_out = FRAME[160:]
    chances = smf.logit("d ~ x0 + x1", FRAME[:160]).fit().predict(held_out)
    metrics = session.run("estat metrics in 161/240")
    assert metrics["scored_by"] == "held-out"
    assert metrics["auc"] == pytest.approx(roc_auc_score(held_out.d, chances))
    assert metrics["accuracy"] == pytest.approx(((chances > 0.5) == held_out.d).mean())
    assert f"{chances.nlargest(40).mean():.4f}" in printed(
        session, "estat calibration in 161/240, bins(2)"
    )
    session.run("knnplot roc, saving(roc.svg); knnplot calibration, saving(calibration.png)")
    area = session.run("lroc")["area"]
    assert f"AUC = {area:.4f}" in (tmp_path / "roc.svg").read_text(encoding="utf-8")
    assert "predicts no outcome" in failure(session, "pca x0 x1; estat metrics").message


def test_a_coefficient_of_discrim_logistic_is_read_by_name():
    session = after("discrim logistic x0 x1, group(d)")
    # The base is the larger group, which is d = 1.
    expected = -smf.logit("d ~ x0 + x1", FRAME).fit().params["x0"]
    assert value(session, "_b[x0]") == pytest.approx(expected)


def test_a_constant_alone_is_scored():
    held_out = FRAME[:50]
    session = after("logit d if _n > 50")
    metrics = session.run("estat metrics in 1/50")
    assert metrics["auc"] == 0.5
    assert metrics["accuracy"] == pytest.approx((held_out.d == FRAME.d[50:].mode()[0]).mean())
    assert f"{FRAME.d[50:].mean():.4f}" in printed(session, "estat calibration in 1")
    session = after("regress q if _n > 50")
    rmse = np.sqrt(((held_out.q - FRAME.q[50:].mean()) ** 2).mean())
    assert session.run("estat metrics in 1/50")["rmse"] == pytest.approx(rmse)
    assert session.run("estat calibration")["N"] == 190
    session.run("knnplot calibration, saving(constant.svg)")


def test_rows_that_a_perfect_predictor_decides_are_not_held_out():
    session = after("generate sure = d & _n <= 20; logit d x0 sure")
    size = len(FRAME) - FRAME.d[:20].sum()
    for command in ["estat metrics if 1", "estat calibration if 1"]:
        result = session.run(command)
        assert (result["N"], result["scored_by"]) == (size, "resubstitution")
        assert "perfect predictor" in " ".join(result.notes)


@pytest.mark.parametrize(
    "commands",
    [
        "regress q x0; knnplot roc, saving(a.svg)",
        "regress q x0; estat metrics, cutoff(.3)",
        "logit d x0; estat metrics, looclass",
        "logit d x0; knnplot fitted, saving(a.svg)",
    ],
)
def test_a_refusal_blames_no_other_fit(commands):
    message = failure(Session(FRAME), commands).message
    assert "knnregress" not in message
    assert "discrim" not in message


def test_without_leave_one_out_a_regression_is_scored_as_fitted():
    session = after("generate first = _n == 1; regress q x0 first")
    assert "option class" in failure(session, "estat metrics").message
    assert session.run("estat metrics, class")["N_resubstitution"] == len(FRAME)


def test_new_data_are_matched_by_level():
    session = with_data(y=[1, 3, 10, 12, 20, 22], g=list("aabbcc"))
    session.run("regress y i.g")
    session.data = with_data(g=["c", "", "b"]).data
    session.run("predict p")
    assert column(session, "p") == [pytest.approx(21), None, pytest.approx(11)]


def test_perfect_predictors():
    session = with_data(y=[1, 1, 0, 1, 0, 0], d=[1, 1, 0, 0, 0, 0], x=[5, 6, 1, 4, 2, 3])
    assert failure(session, "logit y x").message == "outcome = x > 3 predicts data perfectly"
    note = "note: d != 0 predicts success perfectly; d omitted and 2 obs not used."
    assert note in printed(session, "logit y d")
    session.run("predict p; predict ruled, rules")
    assert column(session, "p")[1:3] == [None, pytest.approx(0.25)]
    assert column(session, "ruled")[1:3] == [1, pytest.approx(0.25)]
    assert "0 failures and 2 successes completely" in printed(session, "logit y d, asis")


@pytest.mark.parametrize(
    "command",
    ["regress q L.x0", "regress q 2.g", "logit d x0, offset(x1)", "logit d x0 [iw=w]"],
)
def test_what_only_stata_has(command):
    assert isinstance(failure(Session(FRAME), command), Unsupported)
