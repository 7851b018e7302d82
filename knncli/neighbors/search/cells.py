"""Splitting points into cells, and telling which cells lie within a query's reach.

Coordinates come as axes by rows. The first axes are indicators, and the rest are continuous.
The distance to a cell is a sum with a term for each axis: the gap, to a power of 1 or 2. Each
kind's part of the sum is found in its own way.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import PIECE, Array, slices

SAMPLED_POINTS = 64
# Each cell costs some calls, so no split should set apart fewer points than this.
SMALLEST_CELL = 24
DEEPEST = 100
# A split leaves all of an indicator's spread between the halves, but little of another axis's.
INDICATOR_WORTH = 16


class Box(NamedTuple):
    """A lowest and a highest value for each axis. Only continuous splits narrow a box."""

    number: int
    depth: int
    spans: Array


class Node(NamedTuple):
    """Some points, the queries that fall among them, and a box that holds the points."""

    points: Array
    queries: Array
    box: Box
    depth: int


class Splits(NamedTuple):
    """Splits of boxes at one depth. `spans` has each box's along its axis, and its two halves'."""

    boxes: Array
    halves: Array
    axes: Array
    spans: Array


class Cells:
    """`order` lists the points cell by cell, and each of the `runs` is one cell's part of it.

    `homes` has, for each query, the middle of the run of the cell that it falls in.
    """

    def __init__(
        self, points: Array, queries: Array, *, indicators: int, power: int, largest: int
    ) -> None:
        self._term = np.square if power == 2 else np.abs
        self._points = points
        self._queries = queries
        self._indicators = indicators
        self._box_count = 1
        self._splits_by_depth: dict[int, list[tuple[object, ...]]] = defaultdict(list)
        leaves = self._leaves(largest)
        self._splits = [
            Splits(*map(np.array, zip(*splits, strict=True)))
            for _, splits in sorted(self._splits_by_depth.items())
        ]
        self._boxes = np.array([leaf.box.number for leaf in leaves])
        self.order = np.concatenate([leaf.points for leaf in leaves])
        self.sizes = np.array([len(leaf.points) for leaf in leaves])
        starts = self.sizes.cumsum() - self.sizes
        self.runs = list(map(slice, starts.tolist(), (starts + self.sizes).tolist()))
        self.homes = np.empty(queries.shape[1], np.intp)
        for leaf, middle in zip(leaves, starts + self.sizes // 2, strict=True):
            self.homes[leaf.queries] = middle
        values = points[:indicators].take(self.order, axis=1)
        lowest = np.minimum.reduceat(values, starts, axis=1)
        highest = np.maximum.reduceat(values, starts, axis=1)
        self._off = lowest.min(axis=1, keepdims=True)
        self._on = highest.max(axis=1, keepdims=True)
        is_all_off = highest == self._off
        is_all_on = (lowest == self._on) & ~is_all_off  # a constant must not count twice
        self._is_all_off = is_all_off.T.astype(points.dtype)
        self._is_all_on = is_all_on.T.astype(points.dtype)

    def _leaves(self, largest: int) -> list[Node]:
        axis_count, count = self._points.shape
        everywhere = np.tile(np.array([-np.inf, np.inf], self._points.dtype), (axis_count, 1))
        all_queries = np.arange(self._queries.shape[1])
        waiting = [Node(np.arange(count), all_queries, Box(0, 0, everywhere), depth=0)]
        leaves = []
        while waiting:
            node = waiting.pop()
            halves = []
            if len(node.points) > largest and node.depth < DEEPEST:
                halves = self._halves(node)
            if halves:
                waiting += halves
            else:
                leaves.append(node)
        return leaves

    def _best_cut(self, points: Array) -> tuple[int, float]:
        """The axis on which a sample of the points spreads most, and their mean there.

        Unlike a median, the mean parts the two values of an indicator however rare one is.
        """
        step = len(points) // SAMPLED_POINTS + 1
        sample = self._points.take(points[::step], axis=1)
        trim = min(SMALLEST_CELL // step, sample.shape[1] // 4)
        if trim:
            sample = np.sort(sample, axis=1)[:, trim:-trim]
        means = sample.sum(axis=1) / sample.shape[1]
        gaps = sample - means[:, None]
        spreads = np.vecdot(gaps, gaps)
        spreads[: self._indicators] *= INDICATOR_WORTH
        axis = int(spreads.argmax())
        return axis, means[axis]

    def _halves(self, node: Node) -> list[Node]:
        """There are no halves if the points are too much alike."""
        axis, cut = self._best_cut(node.points)
        values = self._points[axis].take(node.points)
        sides = _sides(values, cut)
        if not all(map(len, sides)):
            return []
        boxes = [node.box, node.box]
        if axis >= self._indicators:
            boxes = self._split_box(node.box, axis, [values.take(side) for side in sides])
        query_sides = sides
        if self._queries is not self._points:
            query_sides = _sides(self._queries[axis].take(node.queries), cut)
        return [
            Node(node.points.take(side), node.queries.take(query_side), box, node.depth + 1)
            for side, query_side, box in zip(sides, query_sides, boxes, strict=True)
        ]

    def _split_box(self, box: Box, axis: int, values_by_side: list[Array]) -> list[Box]:
        halves = []
        for values in values_by_side:
            spans = box.spans.copy()
            spans[axis] = (values.min(), values.max())
            halves.append(Box(self._box_count, box.depth + 1, spans))
            self._box_count += 1
        along_axis = [own.spans[axis] for own in (box, *halves)]
        numbers = [half.number for half in halves]
        self._splits_by_depth[box.depth].append((box.number, numbers, axis, along_axis))
        return halves

    def reached(self, queries: Array, largest_sums: Array) -> Array:
        """Cells by queries: whether the sum of terms to the cell is within the query's."""
        precision = np.finfo(self._points.dtype)
        # Each step rounds by a share of a sum that only grows.
        steps = 8 * len(self._splits) + 2 * self._indicators + 8
        with np.errstate(over="ignore"):
            limits = largest_sums * (1 + steps * float(precision.eps)) + precision.tiny
            limits = limits.astype(precision.dtype)
        result = np.empty((len(self.runs), len(queries)), dtype=bool)
        for part in slices(len(queries), max(PIECE // len(self.runs), 256)):
            places = self._queries.take(queries[part], axis=1)
            sums = self._sums_to_boxes(places)
            if self._indicators:
                sums += self._sums_by_indicators(places[: self._indicators])
            result[:, part] = sums <= limits[part]
        return result

    def _sums_to_boxes(self, places: Array) -> Array:
        """Cells by queries: the sum of terms to the cell's box."""
        sums = np.empty((self._box_count, places.shape[1]), places.dtype)
        sums[0] = 0
        for boxes, halves, axes, spans in self._splits:
            # A half differs from its box on one axis, so just that term is replaced.
            terms = _gaps(places[axes][:, None], spans)
            self._term(terms, out=terms)
            others = sums[boxes] - terms[:, 0]
            sums[halves] = others[:, None] + terms[:, 1:]
        return sums[self._boxes]

    def _sums_by_indicators(self, places: Array) -> Array:
        """Cells by queries: the sum of terms along the indicators that a cell agrees on."""
        from_off = self._is_all_off @ self._term(places - self._off)
        from_on = self._is_all_on @ self._term(places - self._on)
        return from_off + from_on


def _sides(values: Array, cut: float) -> tuple[Array, Array]:
    """The positions of the values up to the cut, and of those above."""
    is_above = values > cut
    return (~is_above).nonzero()[0], is_above.nonzero()[0]


def _gaps(values: Array, spans: Array) -> Array:
    """From each value to the nearest one within each span."""
    gaps = np.maximum(values, spans[..., :1])
    np.minimum(gaps, spans[..., 1:], out=gaps)
    gaps -= values
    return gaps
