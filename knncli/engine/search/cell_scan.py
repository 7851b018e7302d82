"""An L2 scan that visits only the cells that a query can reach.

Between about 7 and 15 effective dimensions a tree walks too many nodes, and a scan wastes most of
its pairs. So the points are split into cells of a few hundred, and each cell is scanned against
just those queries whose bounds reach it.
"""

from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import PIECE, Array, evenly, magnitude, power_of_two, slices
from knncli.engine.filters import Products
from knncli.engine.search.problem import Problem
from knncli.engine.search.scan import STRIP_BUDGET, Pairs, Scan, rounded_up

MOST_AXES = 16
NANOSECONDS_PER_CELL = 8


class Level(NamedTuple):
    """For each node at one depth: its axis, and its own and its two halves' spans along it."""

    axes: Array
    spans: Array


def _gaps_squared(values: Array, span: Array) -> Array:
    gaps = np.minimum(np.maximum(values, span[:, :1]), span[:, 1:])
    gaps -= values
    return np.square(gaps, out=gaps)


class CellScan(Scan):
    halves = False

    def __init__(self, problem: Problem, keys: Products) -> None:
        super().__init__(problem, keys)
        points, k = problem.points, problem.k_points
        self.window = min(self.window, int(max(6 * (k * len(points)) ** 0.5, 4 * k)))
        self.height = int(np.clip(STRIP_BUDGET // (32 * k), 1, 8192))
        # Along the principal axes, each split separates as much as it can. Projecting on some
        # of them only shortens distances, so what is out of reach there is truly so.
        self.scale = power_of_two(magnitude(points, problem.queries))
        sample = points[evenly(len(points), 1000)] * self.scale
        self.center = sample.mean(axis=0)
        sample -= self.center
        self.axes = np.linalg.eigh(sample.T @ sample)[1][:, -MOST_AXES:]
        self.levels, self.cells = _split(
            self._placed(points), round(np.log2(1.6 * len(points) ** 0.5))
        )
        self.right = [keys.right[cell] for cell in self.cells]

    def _placed(self, rows: Array) -> Array:
        """Axes by rows."""
        pieces = slices(len(rows), PIECE // rows.shape[1])
        return np.hstack(
            [self.axes.T @ (rows[part] * self.scale - self.center).T for part in pieces]
        )

    def reached(self, queries: Array, bounds: Array) -> Array:
        """Cells by queries: whether the cell may hold a point within the query's bound."""
        places = self._placed(self.problem.queries[queries])
        with np.errstate(over="ignore"):
            # Scaled coordinates are under 1, so the projection's rounding is well within this.
            rounding = 1e-14 * len(self.axes)
            limits = (
                self.filter.farthest(bounds, queries) * self.scale * (1 + 1e-9) + rounding
            ) ** 2
        result = np.empty((len(self.cells), len(queries)), dtype=bool)
        for part in slices(len(queries), max(PIECE // len(self.cells), 128)):
            squares = np.zeros((1, part.stop - part.start))
            for axes, spans in self.levels:
                values = places[axes, part]
                squares -= _gaps_squared(values, spans[:, 0])
                halves = np.empty((len(axes), 2, values.shape[1]))
                for half in (0, 1):
                    np.add(squares, _gaps_squared(values, spans[:, 1 + half]), out=halves[:, half])
                squares = halves.reshape(-1, values.shape[1])
            result[:, part] = squares <= limits[part]
        return result

    def seconds_per_query(self) -> float:
        queries = evenly(len(self.problem.queries), 16)
        bounds = np.concatenate([self.bounds(query) for query in queries[:, None]])
        pairs = self.window + 1.4 * self.reached(queries, bounds).mean() * len(self.problem.points)
        routing = (len(self.cells) + 256) * NANOSECONDS_PER_CELL
        return (pairs * self.filter.nanoseconds + routing) * 1e-9

    def candidates(self, queries: Array, bounds: Array) -> Pairs | None:
        left, reached = self.filter.left[queries], self.reached(queries, bounds)
        limits = rounded_up(bounds, left.dtype)
        found, count = [], 0
        for cell in np.flatnonzero(reached.any(axis=1)).tolist():
            reaching, points = reached[cell].nonzero()[0], self.cells[cell]
            for part in slices(len(reaching), PIECE // len(points)):
                lines = reaching[part]
                # Points by queries, so that the longer side runs along memory.
                tile = self.right[cell] @ left.take(lines, axis=0).T
                flat = (tile <= limits.take(lines)).ravel().nonzero()[0]
                count += len(flat)
                if count > STRIP_BUDGET and len(queries) > 1:
                    return None
                point, line = np.divmod(flat, len(lines))
                found.append(Pairs(lines.take(line), points.take(point), tile.take(flat)))
        return Pairs.join(found or [Pairs(queries[:0], queries[:0], limits[:0])])


def _split(places: Array, depth: int) -> tuple[list[Level], list[Array]]:
    """Halve the points `depth` times, each time along the axis on which they spread most."""
    count = places.shape[1]
    nodes = [(np.arange(count, dtype=np.int32), np.tile([-np.inf, np.inf], (len(places), 1)))]
    levels = []
    for _ in range(min(depth, int(np.log2(count)))):
        axes, spans, children = [], [], []
        for members, box in nodes:
            axis = int(places[:, members[:: len(members) // 64 + 1]].var(axis=1).argmax())
            values, middle = places[axis].take(members), len(members) // 2
            order = values.argpartition(middle)
            for half in (order[:middle], order[middle:]):
                narrowed, taken = box.copy(), values.take(half)
                narrowed[axis] = taken.min(), taken.max()
                children.append((members.take(half), narrowed))
            axes.append(axis)
            spans.append([box[axis], children[-2][1][axis], children[-1][1][axis]])
        levels.append(Level(np.array(axes), np.array(spans)))
        nodes = children
    return levels, [members for members, _ in nodes]
