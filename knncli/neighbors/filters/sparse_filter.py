"""Squared L2 distances between sparse vectors, for some queries and all points at once."""

from collections.abc import Callable
from typing import Any

import numpy as np

from knncli.compute.arrays import Array, ComputeError, magnitude, power_of_two, squared_lengths
from knncli.neighbors.filters.float_filters import Products, broadcast_tile, typical_row

# A feature goes through the dense product if more than this share of the pairs have it in common.
LEAST_SHARE_OF_PAIRS = 0.003
MOST_DENSE_CELLS = 50_000_000
LARGEST_VALUE = 1e150  # the measure squares its gaps


def _common_features(queries: Any, points: Any) -> Array:
    """The features that are quicker dense, even though most rows lack them."""
    shares = np.ones(points.shape[1])
    for rows in (queries, points):
        shares *= np.bincount(rows.indices, minlength=rows.shape[1]) / rows.shape[0]
    common = np.flatnonzero(shares > LEAST_SHARE_OF_PAIRS)
    most = MOST_DENSE_CELLS // points.shape[0]
    return np.sort(common[np.argsort(-shares[common])[:most]])


def _without(rows: Any, features: Array, factor: float, dtype: Any) -> Any:
    factors = np.full(rows.shape[1], factor)
    factors[features] = 0
    rest = rows.copy()
    rest.data *= factors[rest.indices]
    rest.eliminate_zeros()
    return rest.astype(dtype)


class SparseProducts(Products):
    """As `Products`, with the rare features' part of xy in a second, sparse product.

    Only the features that a query has add to its sums, so those alone count in the margin. Dense
    columns join the first product, unless they have gaps: then their measure is added as it is.
    """

    nanoseconds = 3.0

    def __init__(
        self,
        queries: Any,
        points: Any,
        dense_queries: Array,
        dense_points: Array,
        with_gaps: Callable[[Array, Array], Array] | None,
    ) -> None:
        self.with_gaps = with_gaps
        self.dense = (dense_queries, dense_points)
        center = typical_row(dense_points)
        is_added = (dense_queries != center).any(axis=0) | (dense_points != center).any(axis=0)
        if with_gaps:
            is_added[:] = False
        self.query_gaps = (dense_queries - center)[:, is_added]
        point_gaps = (dense_points - center)[:, is_added]
        largest = magnitude(queries.data, points.data)
        if largest > LARGEST_VALUE:
            raise ComputeError("the values are too large for distances; rescale them")
        self.scale = power_of_two(max(largest, magnitude(self.query_gaps, point_gaps)))
        self.dtype = np.float64 if with_gaps or is_added.any() else np.float32
        terms = np.diff(queries.indptr).max() + is_added.sum()
        self.error = (terms + 8) * float(np.finfo(self.dtype).eps)
        self.underflow = 8 * (terms + 1) * float(np.finfo(self.dtype).tiny)

        common = _common_features(queries, points)
        self.common_of_queries = queries[:, common]
        self.rare_of_queries = _without(queries, common, -2 * self.scale, self.dtype)
        self.rare_of_points = _without(points, common, self.scale, self.dtype).T.tocsr()
        self.norms = self._norms(queries, self.query_gaps)
        point_norms = self._norms(points, point_gaps) * (1 - self.error)
        self.right = self._placed(points[:, common], point_gaps, self.scale, point_norms, 1)

    def _norms(self, vectors: Any, gaps: Array) -> Array:
        return (vectors * self.scale).power(2).sum(axis=1) + squared_lengths(gaps * self.scale)

    def _placed(self, common: Any, gaps: Array, factor: float, *last: Array | float) -> Array:
        placed = np.empty((len(gaps), common.shape[1] + gaps.shape[1] + 2), dtype=self.dtype)
        placed[:, : common.shape[1]] = (common * factor).astype(self.dtype).toarray()
        placed[:, common.shape[1] : -2] = gaps * factor
        placed[:, -2], placed[:, -1] = last
        return placed

    def lines(self, queries: Array) -> Array:
        norms = self.norms[queries] * (1 - self.error)
        common = self.common_of_queries[queries]
        left = self._placed(common, self.query_gaps[queries], -2 * self.scale, 1, norms)
        keys = left @ self.right.T
        keys += (self.rare_of_queries[queries] @ self.rare_of_points).toarray()
        if self.with_gaps:
            distances = broadcast_tile(self.with_gaps, self.dense[0][queries], self.dense[1])
            with np.errstate(over="ignore"):
                keys += (distances * self.scale) ** 2
        return keys
