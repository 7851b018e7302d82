"""An L2 scan of wide data through their leading principal components.

Real data with many columns vary mostly along a few axes. A row's coordinates on those, with the
length of what is left as one more, never lie farther apart than the rows do. So a narrow filter
rules out most pairs, and the full one looks at the rest, pair by pair.
"""

from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import PIECE, TINY, Array, evenly, magnitude, power_of_two, slices
from knncli.engine.filters import Products
from knncli.engine.search.pairs import Pairs
from knncli.engine.search.problem import Block
from knncli.engine.search.scan import Scan
from knncli.engine.workers import Workers
from knncli.engine.z_order import Grid

POINTS_FOR_AXES = 2000
COLUMNS_PER_AXIS = 6
ORDERING_AXES = 16
# The first pass takes a closer look at this many points beyond k.
SPARE_POINTS = 16
NANOSECONDS_PER_QUERY = 40_000
NANOSECONDS_PER_GATHERED_VALUE = 0.25


class Axes(NamedTuple):
    """Rows are multiplied by `scale`, so that no square overflows, and then centred.

    `left_over` is the share of the variance that lies along none of the `directions`.
    """

    scale: float
    center: Array
    directions: Array
    left_over: float

    @staticmethod
    def of(points: Array, queries: Array) -> "Axes":
        scale = power_of_two(magnitude(points, queries))
        sample = points[evenly(len(points), POINTS_FOR_AXES)] * scale
        center = sample.mean(axis=0)
        sample -= center
        variances, eigenvectors = np.linalg.eigh(sample.T @ sample)
        count = max(points.shape[1] // COLUMNS_PER_AXIS, 1)
        left_over = variances[:-count].sum() / max(variances.sum(), TINY)
        return Axes(scale, center, eigenvectors[:, ::-1][:, :count].copy(), left_over)

    @staticmethod
    def seconds_to_find(columns: int) -> float:
        return (columns + POINTS_FOR_AXES / 10) * columns**2 * 0.2e-9

    def placed(self, rows: Array, workers: Workers) -> Array:
        result = np.empty((len(rows), self.directions.shape[1] + 1))

        def place(part: slice) -> None:
            gaps = rows[part] * self.scale
            gaps -= self.center
            along = gaps @ self.directions
            left_over = np.einsum("ij,ij->i", gaps, gaps) - np.einsum("ij,ij->i", along, along)
            result[part, :-1] = along
            result[part, -1] = np.sqrt(np.maximum(left_over, 0))

        workers.run(place, slices(len(rows), PIECE // rows.shape[1]))
        return result

    @property
    def rounding(self) -> float:
        """More than rounding can add to a distance, mostly through the root of a difference."""
        columns = len(self.center)
        longest = 2 * columns**0.5  # every scaled gap is under 2
        return 8 * longest * float(columns * np.finfo(float).eps) ** 0.5


class ProjectedScan(Scan):
    """`full` is the plain scan, whose filter gives the keys that can be trusted both ways."""

    def __init__(self, full: Scan, axes: Axes, workers: Workers) -> None:
        problem = full.problem
        points = axes.placed(problem.points, workers)
        queries = points if problem.self_join else axes.placed(problem.queries, workers)
        super().__init__(problem, Products(queries, points, np.float32))
        self.full = full
        self.axes = axes
        # The leading axes tell far better than the columns do which rows are near each other.
        grid = Grid(points[:, :ORDERING_AXES])
        codes = grid.codes(points)
        self.order = codes.argsort(kind="stable")
        self.homes = codes[self.order].searchsorted(grid.codes(queries))
        self.in_order = self.filter.right[self.order]
        self.first_pass_height = max(min(self.height, 8 * PIECE // self.window), 1)

    def queries_in_order(self) -> Array:
        return self.homes.argsort(kind="stable")

    def seconds_per_query(self) -> float:
        queries, bounds = self.trial_bounds()
        keys = self.filter.tile(self.filter.left[queries], self.filter.right)
        candidates = np.count_nonzero(keys <= bounds[:, None]) / len(queries)
        gathering = candidates * self.problem.points.shape[1] * NANOSECONDS_PER_GATHERED_VALUE
        return super().seconds_per_query() + (gathering + NANOSECONDS_PER_QUERY) * 1e-9

    def _largest_keys(self, full_keys: Array, queries: Array) -> Array:
        """Given that k points have full keys this small, a narrow key that no neighbour exceeds."""
        with np.errstate(over="ignore"):
            reach = self.full.reach(full_keys, queries) * self.axes.scale
            return self.filter.largest_key(reach + self.axes.rounding, queries)

    def _full_keys(self, query: int, points: Array) -> Array:
        return self.full.filter.right.take(points, axis=0) @ self.full.filter.left[query]

    def _kth_full_key(self, query: int, points: Array, narrow_keys: Array) -> float:
        """Of the few points whose narrow keys are best."""
        k = self.problem.k_points
        if len(points) > k + SPARE_POINTS:
            points = points[narrow_keys.argpartition(k + SPARE_POINTS)[: k + SPARE_POINTS]]
        return np.partition(self._full_keys(query, points), k - 1)[k - 1]

    def bounds(self, queries: Array) -> Array:
        if self.problem.radius is not None:
            return self._largest_keys(np.zeros(0), queries)
        window = self.window_of(queries, self.homes)
        points = self.order[window]
        tile = self.filter.tile(self.filter.left[queries], self.in_order[window])
        kth_keys = [
            self._kth_full_key(query, points, keys)
            for query, keys in zip(queries, tile, strict=True)
        ]
        return self._largest_keys(np.array(kth_keys), queries)

    def settle(self, queries: Array, pairs: Pairs) -> list[Block]:
        pairs = pairs.by_line()
        if self.problem.radius is None:
            kth_keys = [
                self._kth_full_key(query, pairs.points[line], pairs.keys[line])
                for query, line in pairs.each_line(queries)
            ]
            bounds = self._largest_keys(np.array(kth_keys), queries)
            pairs = pairs.where(pairs.keys <= bounds[pairs.lines])
        keys = np.empty(len(pairs.keys), self.full.filter.right.dtype)
        for query, line in pairs.each_line(queries):
            keys[line] = self._full_keys(query, pairs.points[line])
        return self.full.settle(queries, pairs._replace(keys=keys))
