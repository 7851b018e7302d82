"""estat importance, calibration and neighbors, against scikit-learn, scipy and sums by hand."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp
from sklearn.calibration import calibration_curve
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.inspection import permutation_importance
from sklearn.metrics import brier_score_loss, get_scorer
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from knncli import Session
from tests.helpers import failure, gaussian, printed, table_of, with_data

NAMES = ["x0", "x1", "x2"]
KNN = "discrim knn x*, group(y) k(7) priors(proportional)"


def after(frame, commands):
    return Session(frame).run(commands)


def halves():
    frame = gaussian(600, groups=2).assign(w=np.tile([1, 2, 5], 200))
    return frame, frame[:300], frame[300:]


@pytest.mark.parametrize(
    ("fit", "score", "peer", "scoring", "offset"),
    [
        ("discrim knn x* in 1/300, group(y) k(7) priors(prop)", "auc", "knn", "roc_auc", 0),
        ("discrim knn x* in 1/300, group(y) k(7) priors(prop)", "f1", "knn", "f1_macro", 0),
        ("discrim lda x* in 1/300, group(y)", "error", "lda", "balanced_accuracy", 1),
        ("knnregress q x* in 1/300, k(7)", "mse", "mean", "neg_mean_squared_error", 0),
    ],
)
def test_importance_on_new_rows_agrees_with_sklearn(fit, score, peer, scoring, offset):
    frame, train, test = halves()
    outcome = "q" if peer == "mean" else "y"
    model = {
        "knn": KNeighborsClassifier(7),
        "lda": LinearDiscriminantAnalysis(priors=[0.5, 0.5]),
        "mean": KNeighborsRegressor(7),
    }[peer].fit(train[NAMES], train[outcome])
    repeats = 40
    expected = permutation_importance(
        model, test[NAMES], test[outcome], scoring=scoring, n_repeats=repeats, random_state=0
    )
    found = after(frame, f"{fit}; estat importance in 301/600, score({score}) reps({repeats})")
    baseline = get_scorer(scoring)(model, test[NAMES], test[outcome])
    assert found["baseline"] == pytest.approx(abs(offset - baseline))
    table = found["importance"].loc[NAMES]
    standard_errors = expected.importances_std * np.sqrt(2 / repeats)
    assert (abs(table["mean"] - expected.importances_mean) < 4 * standard_errors).all()
    assert table["sd"].to_numpy() == pytest.approx(expected.importances_std, rel=0.5)
    assert (found["scored_by"], found["N"]) == ("held-out", 300)


def test_training_rows_are_scored_by_models_fitted_without_their_folds():
    frame = gaussian(300).assign(fold=np.arange(300) % 3)
    found = after(frame, "knnregress q x*, k(5) folds(fold); estat importance")
    fitted = cross_val_predict(
        KNeighborsRegressor(5), frame[NAMES], frame["q"], cv=PredefinedSplit(frame["fold"])
    )
    assert found["baseline"] == pytest.approx(((fitted - frame["q"]) ** 2).mean())
    assert (found["scored_by"], found["N_cv"]) == ("cross-validated", 300)


@pytest.mark.parametrize("kind", ["fweight", "pweight"])
def test_weighted_importance_is_the_mean_loss_over_all_pairs_of_rows(kind):
    frame, train, test = halves()
    frame["w"] = np.where(frame["x2"] > 3, 5, 1)
    weights = frame["w"][300:400].to_numpy()
    x, q = test[NAMES][:100].to_numpy(), test["q"][:100].to_numpy()
    model = KNeighborsRegressor(7).fit(train[NAMES].to_numpy(), train["q"])
    baseline = np.average((model.predict(x) - q) ** 2, weights=weights)
    pairs = x.repeat(100, axis=0)
    pairs[:, 2] = np.tile(x[:, 2], 100)
    errors = (model.predict(pairs) - q.repeat(100)) ** 2
    shuffled = np.average(errors, weights=np.outer(weights, weights).ravel())
    found = after(
        frame, f"knnregress q x* in 1/300, k(7); estat importance in 301/400 [{kind}=w], reps(200)"
    )
    assert found["baseline"] == pytest.approx(baseline)
    assert found["importance"].loc["x2", "mean"] == pytest.approx(shuffled - baseline, rel=0.05)


@pytest.mark.parametrize(
    "fit",
    [
        "knn x*, group(y) k(1)",
        "knn x*, group(y) k(9) relevance(eta)",
        "knn x*, group(y) auto",
        "lda x*, group(y)",
        "qda x*, group(y)",
        "logistic x*, group(y)",
    ],
)
def test_noise_has_no_importance(fit):
    """Scored on its own training rows, 1-NN would lose about 0.5."""
    random = np.random.default_rng(1)
    frame = table_of(random.normal(size=(800, 4)), y=random.integers(0, 2, 800))
    found = after(frame, f"discrim {fit}; estat importance")
    assert found["importance"]["mean"].abs().max() < 0.05


def test_a_coded_predictor_is_shuffled_whole():
    frame = gaussian(300)
    frame["kind"] = np.array(["a", "b", "c"])[frame["y"]]
    found = after(
        frame, "discrim knn i.kind, group(y) k(3); estat importance, score(error) reps(50)"
    )
    assert found["baseline"] == 0
    assert found["importance"]["mean"].to_dict() == {"kind": pytest.approx(2 / 3, abs=0.02)}


def test_importance_follows_its_seed_and_needs_no_data():
    session = Session(gaussian())
    first = session.run(f"{KNN}; estimates save m; estat importance, rseed(4)")["losses"]
    assert not session.run("estat importance, rseed(5)")["losses"].equals(first)
    assert Session().run("estimates use m; estat importance, rseed(4)")["losses"].equals(first)


def test_a_sample_is_stated_and_so_are_mixed_rows():
    session = Session(gaussian())
    text = printed(session, f"{KNN}; estat importance, sample(50)")
    assert "Scored 50 observations by cross-validation These are a random sample of 200" in text
    found = session.run("discrim lda x* in 1/120, group(y); estat importance in 101/200")
    assert (found["N_cv"], found["N_held_out"]) == (20, 80)


@pytest.mark.parametrize(
    ("commands", "message"),
    [
        (f"{KNN}; estat importance, score(auc)", "two groups"),
        (f"{KNN}; estat importance, score(cost)", "needs costs()"),
        (f"{KNN}; estat importance, score(mse)", "is one of"),
        (f"{KNN}; estat importance if x0 > 99", "no observations"),
        (f"{KNN}; estat calibration if x0 > 99", "no observations"),
        ("knnregress q x*, k(190); estat importance", "too few rows"),
    ],
)
def test_refusals(commands, message):
    assert message in failure(Session(gaussian()), commands).message


@pytest.mark.parametrize("positive", [0, 1])
def test_calibration_agrees_with_sklearn_and_scipy(positive):
    frame, train, test = halves()
    session = Session(frame)
    session.run("discrim lda x* in 1/300, group(y)")
    session.run(f"predict double p, pr group({positive}) priors(proportional)")
    found = session.run(f"estat calibration in 301/600, positive({positive})")
    p = session.data["p"][300:]
    event = test["y"] == positive
    observed, predicted = calibration_curve(event, p, n_bins=10, strategy="quantile")
    table = found["calibration"][::-1]
    assert table["observed"].to_numpy() == pytest.approx(observed)
    assert table["predicted"].to_numpy() == pytest.approx(predicted)
    assert table["lift"].to_numpy() == pytest.approx(observed / event.mean())
    assert found["ks"] == pytest.approx(ks_2samp(p[event], p[~event]).statistic)
    assert found["brier"] == pytest.approx(brier_score_loss(event, p))
    assert "use priors(proportional)" in found.text
    assert session.run("estat calibration, priors(equal)")["prior"] == 0.5


def test_ties_stay_together_and_weights_are_copies():
    frame = gaussian(600).assign(w=np.tile([1, 2, 5], 200))
    train, test = frame[:300], frame[300:].loc[lambda rows: rows.index.repeat(rows["w"])]
    p = KNeighborsClassifier(3).fit(train[NAMES], train["y"]).predict_proba(test[NAMES])[:, 2]
    event = test["y"] == 2
    found = after(
        frame,
        "discrim knn x* in 1/300, group(y) k(3); estat calibration in 301/600 [fw=w], positive(2)",
    )
    expected = event.groupby(p).agg(["size", "mean"])[::-1]
    assert found["calibration"][["N", "observed"]].to_numpy() == pytest.approx(expected.to_numpy())
    assert found["ks"] == pytest.approx(ks_2samp(p[event], p[~event]).statistic)
    assert "y = 2, against the other groups" in found.text


def test_leaving_out_does_not_sort_equal_rows_by_their_outcomes():
    session = with_data(x=[0] * 10 + [1] * 10, y=[1] * 2 + [0] * 8 + [1] * 7 + [0] * 3)
    found = session.run("discrim knn x, group(y) k(3); estat calibration, looclass")
    assert found["calibration"]["observed"].tolist() == pytest.approx([0.7, 0.2])
    assert found["ks"] == pytest.approx(7 / 9 - 3 / 11)


def test_calibration_of_a_regression():
    frame, train, test = halves()
    fitted = KNeighborsRegressor(7).fit(train[NAMES], train["q"]).predict(test[NAMES])
    found = after(frame, "knnregress q x* in 1/300, k(7); estat calibration in 301/600, bins(2)")
    upper = fitted > np.median(fitted)
    expected = [test["q"][upper].mean(), test["q"][~upper].mean()]
    assert found["calibration"]["observed"].tolist() == pytest.approx(expected)


def test_neighbors_explain_a_decision():
    frame = pd.DataFrame(
        {
            "name": ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"],
            "pay": ["$10", "$12", "$13", "$40", "$50", "$9"],
            "home": ["own", "own", "own", "rent", "rent", "boat"],
            "y": ["bad", "good", "good", "good", "good", ""],
        }
    )
    session = Session(frame)
    session.run("discrim knn pay i.home, group(y) k(3)")
    found = session.run("estat neighbors in 6, id(name)")
    text = " ".join(found.text.split())
    assert "6 bad this row Flo $9 boat 1 1.414214 bad 1 Ann $10 own" in text
    assert found["neighbor_id"].tolist() == ["Ann", "Bo", "Cy"]
    assert found["votes"].to_numpy().tolist() == [[1, 2]]
    # With equal priors, 1 of 1 bad row stands against 2 of 4 good ones.
    assert found["posteriors"].to_numpy()[0] == pytest.approx([2 / 3, 1 / 3])
    text = printed(session, "estat neighbors in 6, priors(proportional) top(1)")
    assert "2 more" in text
    assert "6 good bad 1 0.2000 1 0.3333 good 2 0.8000 4 0.6667" in text


@pytest.mark.parametrize("fit", [KNN, "knnregress q x*, k(5)"])
@pytest.mark.parametrize(("kind", "words"), [("importance", "x2"), ("calibration", "Perfect")])
def test_pictures(fit, kind, words):
    after(gaussian(), f"{fit}; knnplot {kind}, saving(picture.svg)")
    picture = Path("picture.svg").read_text(encoding="utf-8")
    assert words in picture
    assert "Scored 200" in picture
