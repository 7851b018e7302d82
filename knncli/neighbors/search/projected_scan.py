"""An L2 scan of wide data through a projection, whose keys are lower bounds alone.

Ever dearer tests rule pairs out: the cells' boxes, a screen on a few dozen axes, the filter on all
of the projection's, and last the exact distance.
"""

import numpy as np

from knncli.compute.arrays import Array
from knncli.compute.workers import Workers
from knncli.neighbors.filters.float_filters import Products
from knncli.neighbors.search.candidates import Candidates, UprightTile, rounded_up
from knncli.neighbors.search.cell_scan import CellScan
from knncli.neighbors.search.problem import Block, Problem
from knncli.neighbors.search.projection import Narrowing, Projection
from knncli.neighbors.search.settling import as_blocks, measured

SCREEN_WIDTH = 46
# A query's reach comes from the exact distances of this many points beyond k.
SPARE_POINTS = 4


class ProjectedScan(CellScan):
    def __init__(self, problem: Problem, projection: Projection, workers: Workers) -> None:
        keys = Products(problem.queries, problem.points, projection, workers=workers)
        super().__init__(problem, keys)
        self.projection = projection
        # Both filters have one scale, so the same bounds serve them.
        narrowing = Narrowing(min(SCREEN_WIDTH, projection.width))
        points = keys.point_coordinates
        queries = points if problem.self_join else keys.query_coordinates
        self.screen = Products(queries, points, narrowing, workers=workers)
        self.screen_in_order = self.screen.right.take(self.cells.order, axis=0)
        self.closer_look = min(problem.k_points + SPARE_POINTS, self.window)

    def measured_in_vain(self, queries: Array, pairs: Candidates) -> float:
        _, doubtful = self._sifted(queries, pairs)
        return len(doubtful.keys) / len(queries) + self.closer_look + SPARE_POINTS

    def bounds(self, queries: Array) -> Array:
        if self.problem.radius is not None:
            return self._largest_keys(np.full(len(queries), self.problem.radius), queries)
        bounds = []
        for near, window in self.neighbourly(queries):
            tile = UprightTile(self.filter, self.in_order[window], near, self.closer_look)
            best = tile.within(tile.kth_keys())
            best = best._replace(points=self.cells.order[window].take(best.points))
            bounds.append(self._bounds_from(near, measured(self.problem, near, best)))
        return np.concatenate(bounds)

    def _bounds_from(self, queries: Array, measured: Candidates) -> Array:
        """From at least k exact distances for each query."""
        scale = self.projection.scale  # the distances pass through float32
        scaled = measured._replace(keys=measured.keys * scale)
        kth_distances = scaled.kth_keys(len(queries), self.problem.k_points).astype(float)
        return self._largest_keys(kth_distances / scale, queries)

    def _largest_keys(self, distances: Array, queries: Array) -> Array:
        """The largest keys that points within these distances, or tied with them, can have."""
        rounding = self.projection.rounding / self.projection.scale
        with np.errstate(over="ignore"):
            reach = self.problem.measure.reach(distances)
            return self.filter.largest_key(reach + rounding, queries)

    def reached(self, queries: Array, bounds: Array) -> Array:
        """Of the cells whose boxes are in reach, those with a point that passes the screen."""
        reached = super().reached(queries, bounds)
        left = self.screen.left[queries]
        limits = rounded_up(bounds, left.dtype)
        for cell, lines in self.visits(reached):
            tile = self.screen.tile(self.screen_in_order[self.cells.runs[cell]], left[lines])
            reached[cell, lines] = tile.min(axis=0) <= limits.take(lines)
        return reached

    def _sifted(self, queries: Array, pairs: Candidates) -> tuple[Candidates, Candidates]:
        """The likeliest pairs, measured; and those of the others that they do not rule out."""
        if self.problem.radius is not None:
            return pairs.where(slice(0)), pairs
        is_likely = pairs.keys <= pairs.kth_keys(len(queries), self.closer_look)[pairs.lines]
        likely = measured(self.problem, queries, pairs.where(is_likely))
        is_within = pairs.keys <= self._bounds_from(queries, likely)[pairs.lines]
        return likely, pairs.where(is_within & ~is_likely)

    def settle(self, queries: Array, pairs: Candidates) -> list[Block]:
        likely, doubtful = self._sifted(queries, pairs)
        both = Candidates.join([likely, measured(self.problem, queries, doubtful)])
        return as_blocks(self.problem, queries, both.by_line())
