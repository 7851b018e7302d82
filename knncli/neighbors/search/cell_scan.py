"""An L1 or L2 scan that visits only the cells that a query can reach.

With indicators, or between about 7 and 15 effective dimensions, a tree walks too many nodes and a
scan wastes most of its pairs. So the points are split into cells of a few hundred, and each cell
is scanned against just those queries whose bounds reach it.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import PIECE, Array, even_slices, evenly, run_starts, slices
from knncli.neighbors.filters.float_filters import Filter
from knncli.neighbors.search.candidates import Candidates, UprightTile, rounded_up
from knncli.neighbors.search.cells import Cells
from knncli.neighbors.search.problem import Problem
from knncli.neighbors.search.projection import principal_axes
from knncli.neighbors.search.scan import (
    NANOSECONDS_PER_CANDIDATE,
    STRIP,
    STRIP_BUDGET,
    TALLEST_STRIP,
    Scan,
)

MOST_AXES = 16
POINTS_FOR_AXES = 500
LARGEST_CELL = 400
FEWEST_TO_SHARE = 32  # queries, for one window
QUERIES_FOR_FORECAST = 16
NANOSECONDS_PER_CELL = 4
NANOSECONDS_PER_QUERY = 1000
NANOSECONDS_PER_MEASURED_VALUE = 1.2
# To make the cells.
NANOSECONDS_PER_POINT = 200
NANOSECONDS_PER_COORDINATE = 8
NANOSECONDS_PER_CUBE = 0.2
# A pair costs this much more than in a plain scan, whose tiles are larger. A filter that likes
# long lines loses most.
PAIR_COST = 1.3
PAIR_COST_IF_BROAD = 2.5
# Strips are planned to fill this share of their budget, and to let the progress bar move.
PLANNED_SHARE = 0.3
LONGEST_STRIP_SECONDS = 1.0


class Forecast(NamedTuple):
    """For a typical query: the points in its cells, its candidates, and those measured in vain."""

    reached_points: float
    candidates: float
    measured: float


def _largest_cell(count: int) -> int:
    """Smaller cells would save pairs, but cost more calls. More points call for larger ones."""
    return max(LARGEST_CELL, int(count**0.5))


def _window(count: int, k: int) -> int:
    """Narrower than a plain scan's, as a query's own cell has many of its neighbours."""
    wanted = max(2 * (k * count) ** 0.5, 4 * k, 1.5 * _largest_cell(count))
    return min(count, int(wanted))


def _seconds(keys: Filter, pairs: float, cells: float) -> float:
    routing = cells * NANOSECONDS_PER_CELL + NANOSECONDS_PER_QUERY
    pair_cost = PAIR_COST_IF_BROAD if keys.breadth > 1 else PAIR_COST
    return (pair_cost * pairs * keys.nanoseconds + routing) * 1e-9


def _directions(sample: Array, *, can_turn: bool) -> tuple[Array, int]:
    """Columns at right angles, along which splits separate most; and how many are indicators.

    An indicator does that as it is, and the other variables along their principal axes.
    """
    is_extreme = (sample == sample.min(axis=0)) | (sample == sample.max(axis=0))
    is_indicator = is_extreme.all(axis=0)
    identity = np.identity(sample.shape[1])
    others = identity[:, ~is_indicator]
    if can_turn:
        values = sample[:, ~is_indicator].astype(float)
        _, axes = principal_axes(values - values.mean(axis=0))
        others = others @ axes[:, :MOST_AXES]
    directions = np.hstack([identity[:, is_indicator], others])
    return directions.astype(np.result_type(sample, np.float32)), int(is_indicator.sum())


class CellScan(Scan):
    """Cells are made in the filter's own coordinates, seen along some directions.

    That only shortens distances, so what is out of reach there is truly so.
    """

    can_halve = False

    def __init__(self, problem: Problem, keys: Filter) -> None:
        super().__init__(problem, keys)
        count = len(problem.points)
        self.window = _window(count, problem.k_points)
        assert keys.cell_power
        sample = keys.point_coordinates[evenly(count, POINTS_FOR_AXES)]
        directions, indicators = _directions(sample, can_turn=keys.cell_power == 2)
        points = directions.T @ keys.point_coordinates.T
        queries = points if problem.self_join else directions.T @ keys.query_coordinates.T
        self.direction_count = len(points)
        self.cells = Cells(
            points,
            queries,
            indicators=indicators,
            power=keys.cell_power,
            largest=_largest_cell(count),
        )
        self.homes = self.cells.homes
        self.in_order = keys.right.take(self.cells.order, axis=0)

    @staticmethod
    def seconds_to_build(problem: Problem) -> float:
        count, columns = problem.points.shape
        rows = max(count, len(problem.queries))
        splitting = rows * (NANOSECONDS_PER_POINT + columns * NANOSECONDS_PER_COORDINATE)
        # Finding the directions and turning the rows to them count only if the data are very wide.
        turning = (columns + rows / 20) * columns**2 * NANOSECONDS_PER_CUBE
        return (splitting + turning) * 1e-9

    @staticmethod
    def best_seconds_per_query(problem: Problem, keys: Filter) -> float:
        """Known before any cell is made: the forecast if each query reached just its own."""
        count = len(problem.points)
        size = _largest_cell(count)
        return _seconds(keys, _window(count, problem.k_points) + size, 2 * count / size)

    def queries_in_order(self) -> Array:
        return self.homes.argsort(kind="stable")

    def neighbourly(self, queries: Array) -> Iterator[tuple[Array, slice]]:
        """Runs of these queries, which are in order, that can share a window; and that window."""
        homes = self.homes[queries]
        edges = run_starts(homes // max(self.window // 2, 1)).tolist()
        longest_run = max(2 * PIECE // self.window, FEWEST_TO_SHARE * self.filter.breadth)
        for start, stop in pairwise(edges):
            for part in even_slices(stop - start, longest_run):
                own = homes[start:stop][part]
                yield queries[start:stop][part], self.window_at((own[0] + own[-1]) // 2)

    def bounds(self, queries: Array) -> Array:
        if self.problem.radius is not None:
            return self.loosen(np.zeros(0), queries)
        kth_keys = [
            UprightTile(self.filter, self.in_order[window], near, self.problem.k_points).kth_keys()
            for near, window in self.neighbourly(queries)
        ]
        return self.loosen(np.concatenate(kth_keys), queries)

    def reached(self, queries: Array, bounds: Array) -> Array:
        """Cells by queries: whether the cell may hold a point within the query's bound."""
        largest_sums = self.filter.largest_sums(bounds, queries, self.direction_count)
        return self.cells.reached(queries, largest_sums)

    @cached_property
    def forecast(self) -> Forecast:
        queries = evenly(len(self.homes), QUERIES_FOR_FORECAST)
        queries = queries[self.homes[queries].argsort()]
        bounds = self.bounds(queries)
        reached_points = (self.cells.sizes @ self.reached(queries, bounds)).mean()
        pairs = self.sweep(self.filter.left[queries], self.filter.right, bounds)
        if pairs is None:
            return Forecast(reached_points, candidates=reached_points, measured=reached_points)
        return Forecast(
            reached_points, len(pairs.keys) / len(queries), self.measured_in_vain(queries, pairs)
        )

    def measured_in_vain(self, queries: Array, pairs: Candidates) -> float:
        """How many candidates of a query are measured, but are no neighbours. Here, hardly any."""
        return 0

    def seconds_per_query(self) -> float:
        reached_points, candidates, measured = self.forecast
        sweeping = _seconds(self.filter, self.window + reached_points, len(self.cells.runs))
        holding = max(candidates - self.problem.k_points, 0) * NANOSECONDS_PER_CANDIDATE
        measuring = measured * self.problem.points.shape[1] * NANOSECONDS_PER_MEASURED_VALUE
        return sweeping + (holding + measuring) * 1e-9

    def strip_height(self) -> int:
        """Tall, so that many queries share each visit to a cell."""
        fitting = PLANNED_SHARE * STRIP_BUDGET / max(self.forecast.candidates, 1)
        timely = max(LONGEST_STRIP_SECONDS / self.seconds_per_query(), STRIP)
        return max(int(min(fitting, timely, TALLEST_STRIP)), 1)

    def visits(self, reached: Array) -> Iterator[tuple[int, Array]]:
        """Each cell with the lines that reach it, as many at a time as make a tile."""
        for cell in np.flatnonzero(reached.any(axis=1)).tolist():
            lines = reached[cell].nonzero()[0]
            for part in slices(len(lines), PIECE // int(self.cells.sizes[cell])):
                yield cell, lines[part]

    def candidates(self, queries: Array) -> Candidates | None:
        left = self.filter.left[queries]
        bounds = self.bounds(queries)
        reached = self.reached(queries, bounds)
        limits = rounded_up(bounds, left.dtype)
        found = []
        count = 0
        for cell, lines in self.visits(reached):
            run = self.cells.runs[cell]
            # Points by queries, so that the longer side runs along memory.
            tile = self.filter.tile(self.in_order[run], left.take(lines, axis=0))
            passed = (tile <= limits.take(lines)).ravel().nonzero()[0]
            count += len(passed)
            if count > STRIP_BUDGET and len(queries) > 1:
                return None
            point, line = np.divmod(passed, len(lines))
            points = self.cells.order[run].take(point)
            found.append(Candidates(lines.take(line), points, tile.take(passed)))
        if not found:
            return Candidates(queries[:0], queries[:0], limits[:0])
        return Candidates.join(found)
