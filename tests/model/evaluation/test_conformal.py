"""predict, interval and predict, set."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from knncli import Session
from knncli.model.model import Model

from helpers import FIXTURES, failure, gaussian, printed, with_data

TRAINING = 1500


def population(rows=6000, seed=0):
    """Noise that grows with x0, and groups of about 70, 20 and 10 percent."""
    random = np.random.default_rng(seed)
    y = random.choice(3, rows, p=[0.7, 0.2, 0.1])
    x0 = random.uniform(0, 3, rows)
    x1 = random.normal(size=rows) + 1.5 * y
    q = x1 + random.normal(size=rows) * (0.1 + x0)
    new = (np.arange(rows) >= TRAINING).astype(int)
    return pd.DataFrame({"x0": x0, "x1": x1, "y": y, "q": q, "new": new})


def new_rows(frame, commands):
    session = Session(frame)
    session.run(commands)
    return session.data.query("new == 1")


def in_own_set(found):
    return found[["s1", "s2", "s3"]].to_numpy()[np.arange(len(found)), found.y.astype(int)]


@pytest.mark.parametrize("level", [80, 95])
@pytest.mark.parametrize("model", ["k(1)", "k(30)", "k(5) folds(4)", "radius(.3)", "auto"])
def test_coverage_of_new_rows(model, level):
    found = new_rows(
        population(),
        f"knnregress q x0 x1 if !new, {model}; predict lo hi, interval level({level});"
        f"discrim knn x0 x1 if !new, group(y) {model}; predict s*, set level({level})",
    ).dropna()
    assert 100 * found.q.between(found.lo, found.hi).mean() == pytest.approx(level, abs=2.5)
    assert 100 * in_own_set(found).mean() == pytest.approx(level, abs=2.5)


def test_intervals_are_those_of_a_plain_calculation():
    frame = gaussian(120).assign(new=(np.arange(120) >= 100).astype(int))
    x = frame[["x0", "x1", "x2"]].to_numpy()
    known = frame.q.to_numpy()[:100]
    distances = cdist(x, x[:100])
    np.fill_diagonal(distances, np.inf)
    nearest = distances.argsort(axis=1)
    fitted = known[nearest[:, :4]].mean(axis=1)
    residuals = np.abs(known - fitted[:100])
    difficulty = residuals[nearest[:, :25]].mean(axis=1) + 0.2 * residuals.mean()
    limit = np.sort(residuals / difficulty[:100])[90]  # the 91st: 90% of 101, rounded up
    found = new_rows(frame, "knnregress q x? if !new, k(4); predict lo hi, interval level(90)")
    assert found.lo.to_numpy() == pytest.approx((fitted - limit * difficulty)[100:], abs=1e-5)
    assert found.hi.to_numpy() == pytest.approx((fitted + limit * difficulty)[100:], abs=1e-5)


def test_intervals_are_wider_where_the_noise_is():
    found = new_rows(population(), "knnregress q x0 x1 if !new, k(20); predict lo hi, interval")
    width = found.hi - found.lo
    assert width[found.x0 > 2.5].mean() > 2.5 * width[found.x0 < 0.5].mean()


@pytest.mark.parametrize("priors", ["proportional", ".1 .1 .8"])
def test_the_level_is_for_rows_like_the_training_rows_whatever_the_priors(priors):
    fit = "discrim knn x0 x1 if !new, group(y) k(9)"
    found = new_rows(population(), f"{fit}; predict s*, set level(85) priors({priors})")
    assert in_own_set(found).mean() == pytest.approx(0.85, abs=0.025)


def test_bygroup_covers_the_group_that_a_note_names():
    session = Session(
        population(30_000).assign(new=lambda rows: (rows.index >= 15_000).astype(int))
    )
    session.run("discrim knn x0 x1 if !new, group(y) k(9) priors(proportional)")
    result = session.run("predict t if new, set level(80)")
    assert "of group 1 are covered; bygroup" in " ".join(result.notes)
    session.run("predict s* if new, set level(80) bygroup")
    found = session.data.query("new == 1")
    by_group = found.assign(hit=in_own_set(found)).groupby("y").hit.mean()
    assert by_group.tolist() == pytest.approx([0.8] * 3, abs=0.03)


def test_survey_weights_give_the_level_in_the_population():
    frame = population(9000)
    frame["new"] = (frame.index >= 5000).astype(int)
    is_thinned = (frame.new == 0) & (frame.y == 0)
    frame = frame.assign(w=np.where(is_thinned, 5, 1))[~is_thinned | (frame.index % 5 == 0)]
    fit = "discrim knn x0 x1 if !new [pweight=w], group(y) k(9) priors(proportional)"
    found = new_rows(frame, f"{fit}; predict s*, set level(85)")
    assert in_own_set(found).mean() == pytest.approx(0.85, abs=0.025)


def test_folds_of_whole_clusters_give_the_level_for_new_clusters():
    frame = population(4000)
    frame["fold"] = frame.index % 5
    frame = frame.loc[frame.index.repeat(np.where(frame.new, 1, 12))]
    found = new_rows(
        frame,
        "knnregress q x0 x1 if !new, k(60) folds(fold); predict lo hi, interval level(90);"
        "discrim knn x0 x1 if !new, group(y) k(1) folds(fold); predict s*, set level(90)",
    )
    assert found.q.between(found.lo, found.hi).mean() == pytest.approx(0.9, abs=0.025)
    assert in_own_set(found).mean() == pytest.approx(0.9, abs=0.025)


def test_rows_with_twins_in_other_groups_do_not_fill_every_set():
    frame = population()
    frame[["x0", "x1"]] = (frame[["x0", "x1"]] * 10).round()
    found = new_rows(frame, "discrim knn x0 x1 if !new, group(y) k(1); predict s*, set level(95)")
    assert in_own_set(found).mean() == pytest.approx(0.95, abs=0.025)


def test_text_lists_the_indicated_groups_and_empty_sets_are_counted():
    labels = ["(none)", "a, b", "c"]
    frame = gaussian().assign(y=lambda rows: np.array(labels)[rows.y])
    session = Session(frame)
    session.run("discrim knn x?, group(y) k(5); replace x0 = . in 1")
    for level in (30, 90):
        text = printed(session, f"predict t, set level({level}); predict s*, set level({level})")
        found = session.data
        members = found[["s1", "s2", "s3"]][1:].to_numpy(dtype=bool)
        shown = np.array(['"(none)"', '"a, b"', "c"])
        assert found.t[1:].tolist() == [", ".join(shown[row]) or "(none)" for row in members]
        assert pd.isna(found.s1[0])
        empty = (~members.any(axis=1)).sum()
        assert (f"({empty} empty set" in text) == (empty > 0)
        assert empty or level == 90
        session.run("drop t s?")


def test_the_fewest_rows_for_a_level():
    session = Session(gaussian(19))
    session.run("knnregress q x?, k(2); predict lo hi, interval level(95)")
    assert (session.data.lo < session.data.hi).all()
    session.run("knnregress q x? in 1/18, k(2)")
    message = failure(session, "predict a b, interval level(95)").message
    assert "at least 19" in message
    assert "level(94)" in message
    session.run("predict a b, interval level(94); discrim knn x?, group(y) k(2)")
    assert "of group" in failure(session, "predict s, set bygroup").message
    session.run("discrim knn x?, group(y) radius(1e-6)")
    assert "there are 0" in failure(session, "predict s, set").message


def test_an_outcome_that_is_always_predicted_exactly():
    session = with_data(x=[0] * 15 + [9] * 15, q=[1] * 15 + [4] * 15)
    session.run("knnregress q x, k(3); predict lo hi, interval")
    assert session.data.lo.tolist() == session.data.hi.tolist() == session.data.q.tolist()


@pytest.mark.parametrize(
    ("commands", "message"),
    [
        ("knnregress q x?, k(3); predict a, interval", "lower and the upper"),
        ("knnregress q x?, k(3); predict a, set", "not allowed after knnregress"),
        ("knnregress q x?, k(3); predict a b, interval loo", "loo"),
        ("knnregress q x?, k(3); predict a, level(90)", "only with interval"),
        ("knnregress q x?, k(3); predict a b, interval level(.9)", "between 10 and 99.99"),
        ("discrim knn x?, group(y) k(3); predict a b, interval", "not allowed after discrim"),
        ("discrim knn x?, group(y) k(3); predict a b, set", "one for each group"),
        ("discrim knn x?, group(y) k(3); predict a, set threshold(.5)", "threshold"),
        ("discrim lda x?, group(y); predict a, set", "needs a nearest-neighbor fit"),
    ],
)
def test_misuse(commands, message):
    assert message in failure(Session(gaussian()), commands).message


@pytest.mark.parametrize("model", ["k(4)", "k(1/5) folds(3)", "auto"])
@pytest.mark.parametrize(
    ("fit", "asked"),
    [("knnregress q x?,", "lo hi, interval"), ("discrim knn x?, group(y)", "s, set")],
)
def test_a_saved_model_gives_the_same(fit, asked, model):
    commands = f"predict {asked} level(90)"
    first = Session(gaussian(300).assign(new=(np.arange(300) >= 200).astype(int)))
    first.run(f"{fit.replace(',', ' if !new,')} {model}; estimates save m; keep if new")
    second = Session(first.data)
    first.run(commands)
    second.run(f"estimates use m; {commands}")
    pd.testing.assert_frame_equal(first.data, second.data, check_dtype=False)


@pytest.mark.parametrize(
    "name", ["v1_plain", "v1_jaccard", "v1_regression", "v2_auto", "v2_regression", "v3_filled"]
)
def test_model_files_of_each_format(name):
    folder = FIXTURES / "models"
    session = Session()
    session.run(f'import delimited "{folder}/v1_new.csv"; estimates use "{folder}/{name}.knn"')
    if "regression" in name:
        session.run("predict f; predict lo hi, interval level(80)")
        found = session.data.dropna(subset="f")
        assert ((found.lo < found.f) & (found.f < found.hi)).all()
    else:
        session.run("predict p*, pr; predict s*, set level(80)")
        assert (session.data.s1.isna() == session.data.p1.isna()).all()
        assert session.data.s1.sum() > 0


def test_a_model_is_calibrated_once(monkeypatch):
    session = Session(gaussian())
    session.run("knnregress q x?, k(4); predict a b, interval")
    monkeypatch.setattr(Model, "predict_sample", None)
    session.run("predict lo hi, interval level(80)")
    assert (session.data.a < session.data.lo).all()
