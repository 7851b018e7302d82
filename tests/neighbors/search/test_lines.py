"""Scans by whole lines, and what repeated searches keep, against plain brute force."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

from knncli import NearestNeighbors
from knncli.neighbors.filters.sparse_filter import SparseProducts
from knncli.neighbors.search import choose, repeated


def assert_nearest(model, queries, distances):
    found, neighbors = model.kneighbors(queries)
    # Distances within 1e-9 of each other tie, and then come in the order of the rows.
    np.testing.assert_allclose(found, np.sort(distances, axis=1)[:, : found.shape[1]], 1e-7, 1e-12)
    np.testing.assert_allclose(np.take_along_axis(distances, neighbors, axis=1), found, 1e-9, 1e-12)


@pytest.mark.parametrize("is_compiled", [False, True])
@settings(max_examples=25)
@given(seed=st.integers(0, 10_000), k=st.integers(1, 40), tile=st.sampled_from([7, 300, 4096]))
def test_sparse_rows_in_tiles_of_any_width(is_compiled, seed, k, tile):
    random = np.random.default_rng(seed)
    is_filled = random.random((720, 200)) < 1 / np.arange(1, 201)
    x = is_filled * random.integers(1, 4, is_filled.shape) * random.choice([1, 1e-4, 1e4], (720, 1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SparseProducts, "widest_tile", tile)
        patch.setattr(choose, "_deserves_compiling", lambda *arguments: is_compiled)
        model = NearestNeighbors(n_neighbors=k).fit(sparse.csr_array(x[20:]))
        assert_nearest(model, sparse.csr_array(x[:20]), cdist(x[:20], x[20:]))


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "cityblock", "canberra"])
@pytest.mark.parametrize("columns", [3, 60])
def test_rows_one_by_one(is_sparse, metric, columns):
    random = np.random.default_rng(columns)
    x = random.normal(size=(3020, columns)).round(1) + 0.01
    x[-8:] *= 10.0 ** np.arange(-8, 24, 4)[:, None]  # some are too large for what was kept
    if is_sparse:
        x = np.pad(x, ((0, 0), (0, 10 * columns)))
    form = sparse.csr_array if is_sparse else np.asarray
    model = NearestNeighbors(metric=metric).fit(form(x[:3000]))
    for place, row in enumerate(x[3000:]):
        model.n_neighbors = 1 + place
        assert_nearest(model, form(row[None]), cdist(row[None], x[:3000], metric))
    assert_nearest(pickle.loads(pickle.dumps(model)), form(x[:1]), cdist(x[:1], x[:3000], metric))


def test_the_points_are_prepared_only_a_few_times(monkeypatch):
    searches = []
    monkeypatch.setattr(
        repeated, "search", lambda *parts: searches.append(1) or choose.search(*parts)
    )
    x = np.random.default_rng(0).normal(size=(500, 8))
    model = NearestNeighbors().fit(x)
    for row in x[:20]:
        model.kneighbors(row[None])
    assert len(searches) == repeated.SEARCHES_BEFORE_KEEPING


@settings(max_examples=40)
@given(st.integers(0, 10_000), st.sampled_from([0, 1e9]), st.sampled_from([1, 1e-8, 1e8]))
def test_l1_over_shared_columns(seed, offset, unit):
    random = np.random.default_rng(seed)
    x = random.normal(size=(120, 3)) * [1, unit, 1] + offset
    x[random.random(x.shape) < 0.4] = np.nan
    gaps = np.abs(x[:20, None] - x[20:])
    shared = np.count_nonzero(~np.isnan(gaps), axis=2)
    distances = np.where(shared, np.nansum(gaps, axis=2) * 3 / np.maximum(shared, 1), np.inf)
    assert_nearest(NearestNeighbors(metric="nan_manhattan").fit(x[20:]), x[:20], distances)
