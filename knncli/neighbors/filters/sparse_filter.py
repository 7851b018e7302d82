"""Squared L2 distances between sparse vectors, for some queries and all points at once."""

from collections.abc import Callable, Iterator
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from knncli.compute.arrays import (
    Array,
    ComputeError,
    magnitude,
    power_of_two,
    slices,
    squared_lengths,
)
from knncli.neighbors.filters.float_filters import Products, broadcast_tile, typical_row

# A feature goes through the dense product if more than this share of the pairs have it in common.
LEAST_SHARE_OF_PAIRS = 0.0015
MOST_DENSE_CELLS = 50_000_000
FEATURES_PER_POINT = 64
LARGEST_SCALED = 1e10
LARGEST_VALUE = 1e150  # the measure squares its gaps


def shares_of_pairs(queries: Any, points: Any) -> Array:
    """For each feature, the share of the pairs in which both rows have it."""
    shares = np.ones(points.shape[1])
    for rows in (queries, points):
        shares *= np.bincount(rows.indices, minlength=rows.shape[1]) / rows.shape[0]
    return shares


def _common_features(queries: Any, points: Any) -> Array:
    """The features that are quicker dense, even though most rows lack them."""
    shares = shares_of_pairs(queries, points)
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


class PointBlock(NamedTuple):
    """Some points: their `common` features and norms, `rare` ones by feature, and `dense` part."""

    common: Array
    rare: Any
    dense: Array


class SparseProducts(Products):
    """As `Products`, with the rare features' part of xy in a second, sparse product.

    Only the features that a point has add to its sums, so those alone count in the margin. Dense
    columns join the first product, unless they have gaps: then their measure is added as it is.
    """

    nanoseconds = 5.0
    widest_tile = 4096
    can_be_compiled = True

    def __init__(
        self,
        queries: Any,
        points: Any,
        dense_queries: Array,
        dense_points: Array,
        with_gaps: Callable[[Array, Array], Array] | None,
    ) -> None:
        self.with_gaps = with_gaps
        self.center = typical_row(dense_points)
        varies = (dense_queries != self.center).any(axis=0) | (dense_points != self.center).any(
            axis=0
        )
        self.is_added = varies & (with_gaps is None)
        point_gaps = (dense_points - self.center)[:, self.is_added]
        query_gaps = (dense_queries - self.center)[:, self.is_added]
        largest = magnitude(queries.data, points.data)
        if largest > LARGEST_VALUE:
            raise ComputeError("the values are too large for distances; rescale them")
        self.scale = power_of_two(max(largest, magnitude(query_gaps, point_gaps)))
        self.dtype = np.float64 if with_gaps or self.is_added.any() else np.float32
        terms = np.diff(points.indptr).max() + self.is_added.sum()
        self.error = (terms + 8) * float(np.finfo(self.dtype).eps)
        self.underflow = 8 * (terms + 1) * float(np.finfo(self.dtype).tiny)

        self.common = _common_features(queries, points)
        rare_of_points = _without(points, self.common, self.scale, self.dtype)
        point_norms = self._norms(points, point_gaps) * (1 - self.error)
        right = self._placed(points[:, self.common], point_gaps, self.scale, point_norms, 1)
        # Each block has its features' numbers, so very many features need wider blocks.
        self.widest_tile = max(self.widest_tile, points.shape[1] // FEATURES_PER_POINT)
        self.blocks = [
            PointBlock(right[part], rare_of_points[part].T.tocsr(), dense_points[part])
            for part in slices(len(right), self.widest_tile)
        ]
        self._take_sparse(queries, dense_queries)

    def _take_sparse(self, queries: Any, dense_queries: Array) -> None:
        self.dense_queries = dense_queries
        self.query_gaps = (dense_queries - self.center)[:, self.is_added]
        self.common_of_queries = queries[:, self.common]
        self.rare_of_queries = _without(queries, self.common, -2 * self.scale, self.dtype)
        self.norms = self._norms(queries, self.query_gaps)

    def for_sparse_queries(self, queries: Any, dense_queries: Array) -> "SparseProducts | None":
        """None if they are too unlike the rows that it was made for."""
        gaps = dense_queries - self.center
        is_in_range = magnitude(queries.data, gaps) * self.scale < LARGEST_SCALED
        if not is_in_range or gaps[:, ~self.is_added].any():
            return None
        keys = copy(self)
        keys._take_sparse(queries, dense_queries)
        return keys

    def _norms(self, vectors: Any, gaps: Array) -> Array:
        return (vectors * self.scale).power(2).sum(axis=1) + squared_lengths(gaps * self.scale)

    def _placed(self, common: Any, gaps: Array, factor: float, *last: Array | float) -> Array:
        placed = np.empty((len(gaps), common.shape[1] + gaps.shape[1] + 2), dtype=self.dtype)
        placed[:, : common.shape[1]] = (common * factor).astype(self.dtype).toarray()
        placed[:, common.shape[1] : -2] = gaps * factor
        placed[:, -2], placed[:, -1] = last
        return placed

    def prepared(self, left: Array) -> Any:
        """The form of the queries' common features that `products` takes."""
        return left

    def products(self, left: Any, rare: Any, block: PointBlock) -> Array:
        keys = left @ block.common.T
        keys += (rare @ block.rare).toarray()
        return keys

    def lines(self, queries: Array) -> Iterator[Array]:
        norms = self.norms[queries] * (1 - self.error)
        common = self.common_of_queries[queries]
        left = self._placed(common, self.query_gaps[queries], -2 * self.scale, 1, norms)
        left = self.prepared(left)
        rare = self.rare_of_queries[queries]
        for block in self.blocks:
            keys = self.products(left, rare, block)
            if self.with_gaps:
                distances = broadcast_tile(self.with_gaps, self.dense_queries[queries], block.dense)
                with np.errstate(over="ignore"):
                    keys += (distances * self.scale) ** 2
            yield keys
