"""The search by rare features, against plain brute force and against the scan."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

from knncli import NearestNeighbors, Session
from knncli.neighbors.search import choose, rare_features


def always_by_rare_features(patch):
    """Returns a list that gets the number of queries that each strip settles."""
    settled = []
    answer = rare_features.Round.answer

    def counted(self, queries):
        answered = answer(self, queries)
        settled.append(len(answered.settled))
        return answered

    patch.setattr(choose, "QUERIES_PER_FEATURE", 0)
    patch.setattr(rare_features, "RARE_SHARES", (1e-3, 2e-2))
    patch.setattr(rare_features, "MOST_EXTRA_CANDIDATES", 20)
    patch.setattr(rare_features.Round, "is_worthwhile", lambda self, queries: True)
    patch.setattr(rare_features.Round, "answer", counted)
    return settled


def families(random, values):
    """Rows in families of six, which differ in a few cells. Some features are far commoner."""
    is_filled = random.random((40, 300)) < 0.02 + 1 / np.arange(1, 301)
    x = (is_filled * random.choice(values, is_filled.shape)).repeat(6, axis=0)
    is_changed = random.random(x.shape) < 0.004
    x[is_changed] = random.choice(values, is_changed.sum())
    return random.permutation(x)


@settings(max_examples=40)
@given(
    seed=st.integers(0, 10_000),
    k=st.integers(1, 8),
    metric=st.sampled_from(["cosine", "euclidean"]),
    values=st.sampled_from([(1.0,), (1.0, -1.0), (0.3, 1.1, 7.0)]),
    unit=st.sampled_from([1, 1e-100, 1e100]),
)
def test_nearest_rows(seed, k, metric, values, unit):
    x = families(np.random.default_rng(seed), values)
    distances = cdist(x[:40], x[40:], metric)
    with pytest.MonkeyPatch.context() as patch:
        always_by_rare_features(patch)
        model = NearestNeighbors(n_neighbors=k, metric=metric).fit(sparse.csr_array(x[40:] * unit))
        _, neighbors = model.kneighbors(sparse.csr_array(x[:40] * unit))
    expected = distances.round(9).argsort(axis=1, kind="stable")[:, :k]
    np.testing.assert_array_equal(neighbors, expected)


@pytest.mark.parametrize("radius", [0, 0.1, 0.5])
def test_rows_within_a_radius(monkeypatch, radius):
    settled = always_by_rare_features(monkeypatch)
    x = families(np.random.default_rng(0), (1.0, 2.0))
    model = NearestNeighbors(radius=radius, metric="cosine").fit(sparse.csr_array(x[40:]))
    _, found = model.radius_neighbors(sparse.csr_array(x[:40]))
    expected = [np.flatnonzero(line <= radius + 1e-12) for line in cdist(x[:40], x[40:], "cosine")]
    assert [sorted(line) for line in found] == [list(line) for line in expected]
    assert sum(settled) > 0


@pytest.mark.parametrize(
    "command",
    [
        "knnfind text(name), k(1) long",
        "knnfind text(name), k(3) long",
        "knnfind text(name) text(town), k(2) long",
        "knnfind text(name) size, k(2) long",
        "knnfind text(name) in 1/50, among(_n > 50) radius(.4) long",
        "knnregress size text(name) [fweight=copies], k(3); predict guess, loo",
    ],
)
def test_misspelt_names_get_the_answers_of_a_scan(monkeypatch, command):
    random = np.random.default_rng(0)
    letters = random.choice(list("abcdefghijklmnopqrstuvwxyz"), (60, 12)).repeat(4, axis=0)
    letters[np.arange(240), random.integers(0, 12, 240)] = "e"
    frame = pd.DataFrame(
        {
            "name": ["".join(row) + " Ltd" for row in random.permutation(letters)],
            "town": random.choice(["Leeds", "Lewes"], 240),
            "size": random.integers(0, 3, 240) / 10,
            "copies": random.integers(1, 4, 240),
        }
    )
    scanned = Session(frame)
    scanned.run(command)
    settled = always_by_rare_features(monkeypatch)
    session = Session(frame)
    session.run(command)
    pd.testing.assert_frame_equal(session.data, scanned.data, check_exact=True)
    assert sum(settled) > 0
