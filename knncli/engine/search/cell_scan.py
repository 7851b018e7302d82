"""An L2 scan that visits only the cells that a query can reach.

Between about 7 and 15 effective dimensions a tree walks too many nodes, and a scan wastes most of
its pairs. So the points are split into cells of a few hundred, and each cell is scanned against
just those queries whose bounds reach it.
"""

from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import PIECE, Array, evenly, magnitude, power_of_two, slices
from knncli.engine.filters import Products
from knncli.engine.search.pairs import Pairs, rounded_up
from knncli.engine.search.problem import Problem
from knncli.engine.search.scan import STRIP_BUDGET, TALLEST_STRIP, Scan

MOST_AXES = 16
POINTS_FOR_AXES = 1000
NANOSECONDS_PER_CELL = 8
NANOSECONDS_PER_QUERY = 2048
# A pair costs this much more than in a plain scan, whose tiles are larger.
PAIR_COST = 1.4


class Node(NamedTuple):
    """Some points, and a box that holds them: a lowest and a highest value for each axis."""

    points: Array
    box: Array


class Level(NamedTuple):
    """For each node at one depth: its axis, and its own and its two halves' spans along it."""

    axes: Array
    spans: Array


class CellScan(Scan):
    can_halve = False

    def __init__(self, problem: Problem, keys: Products) -> None:
        super().__init__(problem, keys)
        points = problem.points
        k = problem.k_points
        self.window = min(self.window, int(max(6 * (k * len(points)) ** 0.5, 4 * k)))
        self.height = int(np.clip(STRIP_BUDGET // (32 * k), 1, TALLEST_STRIP))
        # Along the principal axes, each split separates as much as it can. Projecting on some
        # of them only shortens distances, so what is out of reach there is truly so.
        self.scale = power_of_two(magnitude(points, problem.queries))
        sample = points[evenly(len(points), POINTS_FOR_AXES)] * self.scale
        self.center = sample.mean(axis=0)
        sample -= self.center
        _, eigenvectors = np.linalg.eigh(sample.T @ sample)
        self.axes = eigenvectors[:, -MOST_AXES:]
        wanted_cells = 1.6 * len(points) ** 0.5
        self.levels, self.cells = _split(self._placed(points), round(np.log2(wanted_cells)))
        self.right = [keys.right[cell] for cell in self.cells]

    def _placed(self, rows: Array) -> Array:
        """The rows' coordinates on the principal axes, as axes by rows."""
        pieces = slices(len(rows), PIECE // rows.shape[1])
        return np.hstack(
            [self.axes.T @ (rows[part] * self.scale - self.center).T for part in pieces]
        )

    def reached(self, queries: Array, bounds: Array) -> Array:
        """Cells by queries: whether the cell may hold a point within the query's bound."""
        places = self._placed(self.problem.queries[queries])
        # Scaled coordinates are under 1, so the projection's rounding is well within this.
        rounding = 1e-14 * len(self.axes)
        with np.errstate(over="ignore"):
            radii = self.filter.farthest(bounds, queries) * self.scale * (1 + 1e-9) + rounding
            limits = radii**2
        result = np.empty((len(self.cells), len(queries)), dtype=bool)
        for part in slices(len(queries), max(PIECE // len(self.cells), 128)):
            result[:, part] = self._squared_distances(places[:, part]) <= limits[part]
        return result

    def _squared_distances(self, places: Array) -> Array:
        """Cells by queries: the squared distance from the query to the cell's box."""
        count = places.shape[1]
        squares = np.zeros((1, count))
        for axes, spans in self.levels:
            # A half's box differs from its node's on one axis, so just that term is replaced.
            values = places[axes]
            squares -= _gaps_squared(values, spans[:, 0])
            halves = np.empty((len(axes), 2, count))
            np.add(squares, _gaps_squared(values, spans[:, 1]), out=halves[:, 0])
            np.add(squares, _gaps_squared(values, spans[:, 2]), out=halves[:, 1])
            squares = halves.reshape(-1, count)
        return squares

    def seconds_per_query(self) -> float:
        queries, bounds = self.trial_bounds()
        reached_share = self.reached(queries, bounds).mean()
        pairs = self.window + PAIR_COST * reached_share * len(self.problem.points)
        routing = len(self.cells) * NANOSECONDS_PER_CELL + NANOSECONDS_PER_QUERY
        return (pairs * self.filter.nanoseconds + routing) * 1e-9

    def candidates(self, queries: Array, bounds: Array) -> Pairs | None:
        left = self.filter.left[queries]
        reached = self.reached(queries, bounds)
        limits = rounded_up(bounds, left.dtype)
        found = []
        count = 0
        for cell in np.flatnonzero(reached.any(axis=1)).tolist():
            reaching = reached[cell].nonzero()[0]
            points = self.cells[cell]
            for part in slices(len(reaching), PIECE // len(points)):
                lines = reaching[part]
                # Points by queries, so that the longer side runs along memory.
                tile = self.right[cell] @ left.take(lines, axis=0).T
                passed = (tile <= limits.take(lines)).ravel().nonzero()[0]
                count += len(passed)
                if count > STRIP_BUDGET and len(queries) > 1:
                    return None
                point, line = np.divmod(passed, len(lines))
                found.append(Pairs(lines.take(line), points.take(point), tile.take(passed)))
        if not found:
            return Pairs(queries[:0], queries[:0], limits[:0])
        return Pairs.join(found)


def _gaps_squared(values: Array, spans: Array) -> Array:
    """Nodes by queries: the square of how far each value lies outside its node's span."""
    gaps = np.minimum(np.maximum(values, spans[:, :1]), spans[:, 1:])
    gaps -= values
    return np.square(gaps, out=gaps)


def _split(places: Array, depth: int) -> tuple[list[Level], list[Array]]:
    """Halve the points `depth` times. Returns the levels, and the points of each cell."""
    axis_count, count = places.shape
    everywhere = np.tile([-np.inf, np.inf], (axis_count, 1))
    nodes = [Node(np.arange(count, dtype=np.int32), everywhere)]
    levels = []
    for _ in range(min(depth, int(np.log2(count)))):
        axes = []
        spans = []
        children = []
        for node in nodes:
            axis = _widest_axis(places, node)
            lower, upper = _halves(places, node, axis)
            axes.append(axis)
            spans.append([node.box[axis], lower.box[axis], upper.box[axis]])
            children += [lower, upper]
        levels.append(Level(np.array(axes), np.array(spans)))
        nodes = children
    return levels, [node.points for node in nodes]


def _widest_axis(places: Array, node: Node) -> int:
    """The axis on which a sample of the node's points spreads most."""
    sample = node.points[:: len(node.points) // 64 + 1]
    return int(places[:, sample].var(axis=1).argmax())


def _halves(places: Array, node: Node, axis: int) -> list[Node]:
    """The points below and above the node's median on an axis."""
    values = places[axis].take(node.points)
    middle = len(values) // 2
    order = values.argpartition(middle)
    halves = []
    for half in (order[:middle], order[middle:]):
        taken = values.take(half)
        box = node.box.copy()
        box[axis] = (taken.min(), taken.max())
        halves.append(Node(node.points.take(half), box))
    return halves
