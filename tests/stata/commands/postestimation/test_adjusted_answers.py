"""Adjusted answers against a plain reference, and the commands that follow such a model.

The reference takes the fitted baselines and coordinates as given, so no fitted number is pinned.
"""

import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from knncli import KnnError, Session
from knncli.compute.workers import Workers
from knncli.learning.adjusting import Adjusting
from knncli.model.evaluation.decision_map import choose_plane
from knncli.model.evaluation.neighbors_share import neighbors_share
from knncli.model.storage.model_file import load_model
from knncli.neighbors.knn import Knn

import reference
from helpers import gaussian, with_data

LEARNED = "adjust relevance(learned) vote(kernel)"
WEIGHTS = ["", "[fweight=n]", "[pweight=w]"]
TRAINING = 90
K = 7


def grid(seed):
    """Few distinct points, so that rows coincide and distances tie. The last rows are new."""
    random = np.random.default_rng(seed)
    rows = TRAINING + 15
    a, b = random.integers(0, 6, (2, rows))
    q = a * b / 3 + random.normal(size=rows)
    return pd.DataFrame(
        {
            "a": a,
            "b": b,
            "q": q,
            "g": np.digitize(q, [0.7, 2.5]),
            "n": random.integers(1, 4, rows),
            "w": random.lognormal(0, 0.5, rows),
            "firm": np.arange(rows) % 11,
            "new": (np.arange(rows) >= TRAINING).astype(int),
        }
    )


def fitted(frame, command):
    session = Session(frame)
    session.run(f"{command}; estimates save model.knn, replace")
    return session, load_model(Path("model.knn"), Workers()).fit


def plain_weights(fit, query, present=None):
    """The weight of each training row in the answer. `present` has the weights that remain."""
    knn = fit.estimator
    sample = fit.sample
    weights = sample.weights if present is None else present
    copies = (weights > 0) if sample.surveyed else weights
    gaps = knn.transform.apply(sample.x) - knn.transform.apply(query[None])
    distances = np.linalg.norm(gaps, axis=1)
    edge = np.sort(distances.repeat(copies.astype(int)))[fit.spec.k - 1]
    votes = weights * (distances <= edge * (1 + 1e-9))
    if fit.spec.vote == "kernel":
        votes = votes * np.exp(-distances)
    return votes / (votes.sum() + knn.transform.step(Adjusting).reserve)


def plain_answer(fit, query):
    sample = fit.sample
    weights = plain_weights(fit, query)
    own = fit.estimator.baselines(query[None])[0]
    outcomes = np.eye(sample.groups)[sample.y] if sample.groups else sample.y[:, None]
    adjusted = outcomes + own - fit.estimator.baselines(sample.x)
    return weights @ adjusted + (1 - weights.sum()) * own


def queries(frame):
    return frame[["a", "b"]].to_numpy(float)


@pytest.mark.parametrize("weight", WEIGHTS)
@pytest.mark.parametrize("options", ["adjust", "adjust vote(kernel)", LEARNED])
def test_fitted_values_are_the_reference_s(options, weight):
    frame = grid(1)
    session, fit = fitted(frame, f"knnregress q a b if !new {weight}, k({K}) {options}")
    session.run("predict double f")
    expected = [plain_answer(fit, query)[0] for query in queries(frame)]
    np.testing.assert_allclose(session.data.f, expected, atol=1e-9)


@pytest.mark.parametrize("weight", WEIGHTS)
@pytest.mark.parametrize("options", ["adjust", LEARNED])
def test_posteriors_and_classes_follow_priors_and_costs(options, weight):
    frame = grid(2)
    session, fit = fitted(frame, f"discrim knn a b if !new {weight}, group(g) k({K}) {options}")
    priors = "priors(.2, .5, .3)"
    session.run(
        f"predict double p*, pr {priors}; matrix C = (0, 1, 4 \\ 2, 0, 1 \\ 7, 3, 0);"
        f"predict c, {priors} costs(C)"
    )
    shares = np.array([plain_answer(fit, query) for query in queries(frame)])
    scores = shares.clip(fit.estimator.adjustment.floor, 1) * [0.2, 0.5, 0.3]
    scores /= np.bincount(fit.sample.y, fit.sample.weights)
    posteriors = scores / scores.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(session.data[["p1", "p2", "p3"]], posteriors, atol=1e-9)
    costs = posteriors @ [[0, 1, 4], [2, 0, 1], [7, 3, 0]]
    assert session.data.c.tolist() == costs.argmin(axis=1).tolist()


@pytest.mark.parametrize("measure", ["L2", "L1", "Linfinity", "L2squared", "L(3)", "angular"])
def test_kernel_votes_fall_with_the_reported_distance(measure):
    frame = gaussian(60)
    session = Session(frame)
    session.run(f"knnregress q x0 x1 x2 in 1/45, k(5) vote(kernel) measure({measure})")
    session.run("predict double f")
    rows = frame[["x0", "x1", "x2"]].to_numpy().tolist()
    for query, value in zip(rows[45:], session.data.f[45:]):
        found = reference.neighbors(rows[:45], query, measure, k=5)
        votes = [np.exp(-reference.reported(measure, distance)) for distance, _ in found]
        outcomes = [frame.q[row] for _, row in found]
        assert value == pytest.approx(np.average(outcomes, weights=votes))


def listed_sums(found):
    """Each row's weighted adjusted outcomes and baseline, and the total of its weights."""
    row = np.searchsorted(found["row"], found["obs"])
    weights = np.array(found["weight"])
    own_weights = np.array(found["baseline_weight"])
    sums = np.bincount(row, weights * found["adjusted"]) + own_weights * found["baseline"]
    return sums, np.bincount(row, weights) + own_weights


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("options", ["adjust vote(inverse)", "adjust vote(dudani)", LEARNED])
def test_the_listing_adds_up_to_the_prediction(options, seed):
    frame = grid(seed)
    frame.loc[TRAINING + 2, "a"] = np.nan
    session = Session(frame)
    session.run(f"knnregress q a b if !new {WEIGHTS[seed]}, k({K}) {options}; predict double f")
    found = session.run("estat neighbors in 80/l")
    sums, weights = listed_sums(found)
    np.testing.assert_allclose(sums, session.data.f[np.array(found["row"]) - 1], atol=1e-9)
    np.testing.assert_allclose(weights, 1)
    np.testing.assert_allclose(np.add(found["outcome"], found["adjustment"]), found["adjusted"])


@pytest.mark.parametrize("positive", ["", "positive(2)"])
def test_the_listing_adds_up_to_the_share_of_a_stated_group(positive):
    frame = grid(4)
    session, fit = fitted(frame, f"discrim knn a b if !new, group(g) k({K}) {LEARNED}")
    found = session.run(f"estat neighbors if new, {positive}")
    shares = np.array([plain_answer(fit, query) for query in queries(frame[TRAINING:])])
    groups = np.array(found["share_of"], dtype=int)
    assert groups.tolist() == [2 if positive else int(group) for group in found["predicted"]]
    np.testing.assert_allclose(found["shares"], shares, atol=1e-9)
    np.testing.assert_allclose(listed_sums(found)[0], shares[np.arange(15), groups], atol=1e-9)


def test_the_printed_parts_add_up_though_top_hides_some():
    session = Session(grid(5))
    session.run(f"knnregress q a b if !new, k({K}) {LEARNED}")
    found = session.run("estat neighbors in 100, top(2)")
    lines = [line.split() for line in found.text.splitlines()]
    start = next(place for place, line in enumerate(lines) if "this" in line) + 1
    first, second, more, baseline, total = lines[start : start + 5]
    assert [more[1], baseline[0], total[0]] == ["more", "baseline", "total"]
    parts = [first[-3], second[-3], more[-1], baseline[-1]]
    assert sum(map(float, parts)) == pytest.approx(found["predicted"][0], abs=1e-5)
    assert float(total[-1]) == pytest.approx(found["predicted"][0], abs=1e-5)


@pytest.mark.parametrize("command", ["discrim knn a b, group(g)", "knnregress q a b,"])
def test_python_has_the_same_listing(command):
    frame = grid(5)
    frame.loc[3, "a"] = np.nan
    session = Session(frame)
    session.run(f"{command} k({K}) adjust vote(kernel)")
    expected = session.run("estat neighbors")
    found = session.neighbors()
    for name in ("weight", "adjustment", "adjusted"):
        np.testing.assert_allclose(found[name], expected[name])
    np.testing.assert_allclose(found.baseline.groupby(level=0).first(), expected["baseline"])


def test_a_map_takes_the_predictors_with_the_longest_learned_axes():
    frame = gaussian(200, columns=4)
    frame["q"] = frame.x2 / 3 + frame.x3
    _, fit = fitted(frame, f"knnregress q x0 x1 x2 x3, k({K}) relevance(learned)")
    assert set(choose_plane(fit, []).names) == {"x2", "x3"}


def test_tied_groups_go_to_the_nearest_neighbor():
    """Under these costs every decision ties, and each row is its own nearest neighbour."""
    session = with_data(x=[0.0, 1, 2, 3, 4, 5, 6, 7, 8, 9], g=[0, 1] * 5)
    session.run("discrim knn x, group(g) k(3) adjust; matrix C = (1, 1 \\ 2, 2)")
    session.run("predict c, costs(C) ties(nearest)")
    assert session.data.c.tolist() == [0, 1] * 5


@pytest.mark.parametrize("weight", WEIGHTS)
@pytest.mark.parametrize("cluster", [False, True])
def test_the_neighbors_share_is_that_of_rows_left_out(cluster, weight):
    frame = grid(6)[:TRAINING]
    command = f"knnregress q a b {weight}, k({K}) {LEARNED}"

    def fit_on(rows):
        _, fit = fitted(rows, command)
        sample = fit.sample._replace(clusters=rows.firm.to_numpy() if cluster else None)
        knn = Knn.train(sample, fit.estimator.settings, Workers(), fit.estimator.transform)
        return fit._replace(estimator=knn)

    fit = fit_on(frame)
    sample = fit.sample
    shares = []
    for row, query in enumerate(sample.x):
        present = sample.weights.copy()
        present[row] -= present[row] if sample.surveyed else 1
        if cluster:
            present[frame.firm == frame.firm[row]] = 0
        shares.append(plain_weights(fit, query, present).sum())
    found = neighbors_share(fit, Workers())
    # It meets each row a whole number of times, in 1,000.
    assert found == pytest.approx(np.average(shares, weights=sample.weights), abs=0.005)
    shuffled = fit_on(frame.sample(frac=1, random_state=0))
    assert neighbors_share(shuffled, Workers()) == pytest.approx(found)


def test_without_a_reserve_the_neighbors_have_the_whole_answer():
    _, fit = fitted(grid(0), "knnregress q a b, k(5) adjust")
    assert neighbors_share(fit, Workers()) == 1


def test_condensing_goes_by_plain_votes():
    session = Session(gaussian(120))
    fit = "discrim knn x0 x1 x2, group(y) k(5)"
    session.run(f"{fit}; estat condense, generate(plain); {fit} adjust")
    session.run("estat condense, generate(adjusted)")
    assert session.data.plain.tolist() == session.data.adjusted.tolist()


@pytest.mark.parametrize("command", ["discrim knn a b, group(g) auto", "knnregress q a b, auto"])
def test_a_saved_model_answers_as_it_did(command):
    session, _ = fitted(grid(7), command)
    expected = session.run("estat neighbors if new")
    session.run("estimates use model.knn")
    found = session.run("estat neighbors if new")
    for name in ("predicted", "adjusted", "weight", "baseline"):
        np.testing.assert_array_equal(found[name], expected[name])


DAMAGES = {
    "not numbers": lambda array: np.full(array.shape, np.nan),
    "shorter": lambda array: array.ravel()[:-1],
    "text": lambda array: array.astype(str),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_array_of_the_step_is_refused(damage):
    fitted(grid(8), f"discrim knn a b, group(g) k({K}) {LEARNED}")
    with zipfile.ZipFile("model.knn") as whole:
        contents = {name: whole.read(name) for name in whole.namelist()}
    names = [name for name in contents if name.startswith("adjust/")]
    assert names
    accepted = []
    for name in names:
        changed = io.BytesIO()
        np.save(changed, DAMAGES[damage](np.load(io.BytesIO(contents[name]))))
        with zipfile.ZipFile("edited.knn", "w") as edited:
            for part, content in (contents | {name: changed.getvalue()}).items():
                edited.writestr(part, content)
        try:
            load_model(Path("edited.knn"), Workers())
            accepted.append(name)
        except KnnError as error:
            assert "damaged" in str(error)
    assert not accepted
