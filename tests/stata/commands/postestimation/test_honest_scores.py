"""A score says how its rows were scored, and pure noise scores at chance."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knncli import Session
from knncli.neighbors.search import repeated

from helpers import SAMPLES, column, counts, failure, gaussian, loaded, table_of, with_data


def table(text):
    return pd.read_csv(io.StringIO(text.replace(" / ", "\n")))


def test_folds_are_pooled_under_the_whole_samples_priors():
    rows = "x,g,f / 1,a,1 / 2,a,1 / 3,a,1 / 7,b,1 / 4,a,2 / 8,b,2 / 9,b,2 / 3.4,b,2"
    fit = Session(table(rows)).run("discrim knn x, group(g) k(1) folds(f) priors(proportional)")
    assert fit["ktable"].folds.item() == fit["cv"]["error_rate"] == 0.5
    assert (counts(fit["cv"]), fit["cv"]["scored_by"]) == ("1 3 / 1 3", "cross-validated")
    assert "Cross-validated classification summary" in fit.text


@pytest.mark.parametrize("again", ["", "estimates save m, replace; estimates use m;"])
def test_cross_validated_predictions_equal_scikit_learns(again):
    frame = gaussian().assign(f=np.arange(200) % 7)
    x = frame.filter(like="x")
    split = PredefinedSplit(frame.f)
    session = Session(frame)
    session.run(
        f"discrim knn std(x*), group(y) k(5) folds(f) priors(proportional) ties(first); {again}"
        "sort q; predict c, cvclass; predict p*, cvpr;"
        f"knnregress q std(x*), k(5) folds(f); {again} predict r, cv residuals"
    )
    found = session.data.sort_index()
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier(5))
    expected = cross_val_predict(peer, x, frame.y, cv=split, method="predict_proba")
    np.testing.assert_allclose(found[["p1", "p2", "p3"]], expected)
    assert found.c.tolist() == expected.argmax(axis=1).tolist()
    peer = make_pipeline(StandardScaler(), KNeighborsRegressor(5))
    residuals = frame.q - cross_val_predict(peer, x, frame.q, cv=split)
    np.testing.assert_allclose(found.r, residuals)
    assert session.run("estat metrics, cv")["mse"] == pytest.approx((residuals**2).mean())
    assert session.run("knnregress")["cv"]["mse"] == pytest.approx((residuals**2).mean())


def test_every_command_agrees_on_the_folds_and_they_are_searched_once(monkeypatch):
    searches = []
    search = repeated.search
    monkeypatch.setattr(repeated, "search", lambda *job: searches.append(1) or search(*job))
    session = Session(gaussian().round(0).assign(w=[1, 3] * 100))
    fit = session.run("discrim knn x* [fw=w], group(y) k(1/9) folds(4) ties(random)")
    assert session.run("estat classtable, cvclass")["counts"].equals(fit["cv"]["counts"])
    assert fit["cv"]["N"] == fit["cv"]["counts"].sum().sum() == 400
    assert fit["cv"]["error_rate"] == pytest.approx(fit["ktable"].folds.min())
    listed = session.run("predict c, cvclass; estat list, cl(cvclass) pr(cvpr)")
    assert listed["cvclass"].astype(int).tolist() == column(session, "c")
    assert len(searches) == 4 + 1
    assert (
        "folds()" in failure(session, "discrim knn x*, group(y) k(3); predict z, cvclass").message
    )


def test_rows_with_equal_predictors_tie_in_the_auc(tmp_path):
    session = loaded(SAMPLES / "Default.csv")
    session.run("discrim knn i.student, group(default) k(5) folds(10)")
    frame = session.data
    expected = roc_auc_score(frame.default == "Yes", frame.student == "Yes")
    assert round(expected, 3) == 0.545
    for way in ("looclass", "cvclass"):
        assert session.run(f"estat metrics, {way}")["auc"] == pytest.approx(expected)
    session.run("knnplot roc, looclass saving(roc.svg)")
    drawing = (tmp_path / "roc.svg").read_text(encoding="utf-8")
    assert f"AUC = {expected:.4f}" in drawing
    assert "Scored 10,000 observations by leave-one-out" in drawing


def test_if_never_changes_how_a_row_is_scored():
    frame = gaussian(400, groups=2).assign(y=np.random.default_rng(1).integers(0, 2, 400))
    session = Session(frame)
    session.run("discrim knn x* in 1/300, group(y) k(5) vote(inverse)")
    session.run("predict own, looclass; predict new; replace own = new in 301/400")
    right = session.data.own == frame.y
    part = session.run("estat metrics if _n <= 200")
    assert (part["scored_by"], part["accuracy"]) == ("leave-one-out", right[:200].mean())

    mixed = session.run("replace x0 = . in 400; estat classtable in 251/400")
    assert (mixed["N_loo"], mixed["N_held_out"], mixed["N_passed_over"]) == (50, 99, 1)
    assert np.trace(mixed["counts"]) == right[250:399].sum()
    assert (
        "Scored 50 observations by leave-one-out and 99 observations held out; 1 not scored"
        in mixed.text
    )
    only_own = session.run("estat errorrate in 251/400, looclass")
    assert (only_own["N"], only_own["N_passed_over"]) == (50, 100)


def test_a_new_file_with_training_rows_says_so():
    frame = gaussian(300)
    session = Session(frame[:200])
    session.run("discrim knn x*, group(y) k(5) vote(inverse)")
    session.data = frame.sample(frac=1, random_state=0)
    whole = session.run("estat classtable")
    assert (whole["N_loo"], whole["N_passed_over"]) == (200, 100)
    assert "100 not scored" in whole.text
    assert session.run("estat classtable if !e(sample)")["N_held_out"] == 100
    session.data = frame[150:]
    some = session.run("estat metrics")
    assert (some["scored_by"], some["N"]) == ("held-out", 150)
    assert "equal to a training row: 50 observations" in some.notes[0]


@pytest.mark.parametrize("again", ["", "estimates save m; estimates use m;"])
def test_training_rows_are_known_after_their_file_is_loaded_again_and_cut(again):
    gaussian().to_csv("training.csv", index=False)
    session = Session()
    session.run("use training.csv; discrim knn x* in 1/150, group(y) k(5) vote(inverse)")
    expected = session.run("estat classtable if x0 > 0")
    session.run(f"{again} use training.csv, clear; keep if x0 > 0; sort q")
    found = session.run("estat classtable if x0 > 0")
    assert (counts(found), found["N_loo"]) == (counts(expected), expected["N_loo"])


def test_the_whole_sample_is_known_in_any_order_beside_a_copy_of_one_row():
    frame = gaussian(300)
    session = Session(frame[:200])
    session.run("discrim knn x*, group(y) k(5)")
    session.data = pd.concat([frame, frame[:1]]).sample(frac=1, random_state=0)
    assert session.run("estat classtable if !e(sample)")["N_held_out"] == 101


@pytest.mark.parametrize("new_rows", [500, 50_000])
def test_the_order_of_a_new_file_does_not_change_its_score(new_rows):
    random = np.random.default_rng(0)
    frame = table_of(random.integers(0, 10, (1000 + new_rows, 3)))
    frame["y"] = random.integers(0, 2, len(frame))
    session = Session(frame[:1000])
    session.run("discrim knn x*, group(y) k(5) vote(inverse)")
    mixed = pd.concat([frame[1000:], frame[:100]])
    scores = []
    for data in (mixed, mixed.sample(frac=1, random_state=0)):
        session.data = data
        scores.append(session.run("estat errorrate"))
    assert scores[0]["N_held_out"] == scores[1]["N_held_out"] == len(mixed)
    assert scores[0]["error_rate"] == scores[1]["error_rate"]


def test_rows_that_repeat_by_chance_or_design_are_held_out():
    random = np.random.default_rng(0)
    coarse = pd.DataFrame(random.integers(0, 3, (400, 4)), columns=["a", "b", "c", "y"])
    design = pd.DataFrame({"a": np.arange(200) % 100, "b": 0, "c": 0})
    design["y"] = random.random(200) < design.a / 100
    for frame in (coarse, design):
        session = Session(frame[: len(frame) // 2])
        session.run("discrim knn a b c, group(y) k(5)")
        session.data = frame[len(frame) // 2 :]
        assert session.run("estat metrics")["scored_by"] == "held-out"


def test_a_fit_keeps_its_weights():
    cells = "x,y,w / 0,a,{} / 0,b,{} / 1,a,{} / 1,b,{}"
    for again in ("", "estimates save m, replace; estimates use m"):
        session = Session(table(cells.format(2, 1, 1, 2)))
        session.run(f"discrim knn x [fw=w], group(y) k(1); {again}")
        session.data = table(cells.format(90, 10, 10, 90))
        found = session.run("estimates compare .")
        assert found["scored_by"] == {"current": "held-out"}
        assert found["error_rate"] == pytest.approx(0.1)
        session.data = pd.DataFrame({"x": [0, 1, 1], "y": list("aab"), "weight": [70, 80, 90]})
        unweighted = session.run("estat classtable")
        assert counts(unweighted) == "1 1 / 0 1"
        assert "each row counts once" in unweighted.notes[0]

    session = Session(table(cells.format(2, 1, 1, 2) + " / 0,a,5"))
    session.run("summarize x; discrim knn x in 1/4 [fw=w*(r(max)+1)], group(y) k(1)")
    assert counts(session.run("summarize w; estat classtable")) == "4 2 / 2 4"
    assert counts(session.run("estat classtable in 5")) == "10 0 / 0 0"


def test_copies_among_the_neighbors_get_a_note():
    session = Session(gaussian().assign(w=100))
    assert "pweight" in session.run("discrim knn x* [fw=w], group(y) k(3) lootable").notes[0]
    assert session.run("discrim knn x* [pw=w], group(y) k(3) lootable ties(first)").notes == ()


def test_a_model_that_names_the_largest_group_gets_a_note():
    session = loaded(SAMPLES / "Default.csv")
    [note] = session.run("discrim knn income, group(default) k(5 25) priors(proportional)").notes[
        :1
    ]
    assert "always naming No" in note
    assert "priors(equal)" in note
    assert session.run("discrim knn balance, group(default) k(5 25) notable").notes == ()


def test_predict_says_why_results_are_missing():
    session = with_data(x=[0, 2, 1, np.nan, 3.5], y=["a", "b", "", "", ""])
    session.run("discrim knn x, group(y) radius(1)")
    missing, empty, tied = session.run("predict c").notes
    assert missing.startswith("note: no prediction for 1 observation: every predictor is missing")
    assert "widen radius()" in empty
    assert "ties(first)" in tied


def test_imputing_needs_something_to_go_on():
    session = with_data(a=[0, 1, 9, np.nan], b=[0, 1, 9, np.nan], y=list("AABB"))
    assert session.run("discrim knn a b, group(y) k(1) impute(mean)")["N"] == 3
    session.data = pd.DataFrame({"a": [np.nan, np.nan, -99], "b": [np.nan, 9, 0]})
    imputed, far, missing = session.run("predict c").notes
    assert column(session, "c") == [None, "B", "A"]
    assert "imputed in 1 observation" in imputed
    assert "1 observation far outside the training data, in: a" in far
    assert "every predictor is missing" in missing


def noise(seed, kind):
    random = np.random.default_rng(seed)
    rows = 600
    x = {
        "continuous": random.normal(size=(rows, 2)),
        "few values": random.integers(0, 4, (rows, 2)),
        "pairs": random.normal(size=(rows // 2, 2)).repeat(2, axis=0),
    }[kind]
    frame = pd.DataFrame(x, columns=["a", "b"]).assign(
        y=random.random(rows) < 0.3, q=random.normal(size=rows), w=random.lognormal(0, 0.7, rows)
    )
    return frame.sample(frac=1, random_state=seed)


@pytest.mark.parametrize("kind", ["continuous", "few values", "pairs"])
@pytest.mark.parametrize(
    ("weight", "options"), [("", "k(1)"), ("[pw=w]", "k(7)"), ("[aw=w]", "k(4) vote(inverse)")]
)
def test_noise_scores_at_chance(kind, weight, options):
    ways = ["in 1/400, looclass", "in 1/400, cvclass", "in 401/600"]
    scores = []
    for seed in range(12):
        session = Session(noise(seed, kind))
        fit = f"std(a b) in 1/400 {weight}, {options} folds(5)"
        session.run(f"quietly discrim knn {fit} group(y) ties(random)")
        classes = [session.run(f"estat metrics {way}") for way in ways]
        session.run(f"quietly knnregress q {fit}")
        assert max(session.run(f"estat metrics {way}")["r2"] for way in ways) < 0.05
        scores.append([[found["auc"], found["error_rate"]] for found in classes])
    # One score has a standard deviation of up to .05, so the mean of twelve is within .04.
    np.testing.assert_allclose(np.mean(scores, axis=0), 0.5, atol=0.04)
