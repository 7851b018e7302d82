"""What a search is asked, and the blocks that it answers with."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array, gather, magnitude, running_totals
from knncli.neighbors.measures import Measure


class Block(NamedTuple):
    """The neighbours of some queries, a line each, nearest first.

    A line holds at least every neighbour asked for, ties included. It may go on with farther
    points, and is filled up with infinite distances. Lines are short and many, so the arrays are
    fastest in column-major order.
    """

    queries: Array
    neighbors: Array
    distances: Array

    def lines(self, chosen: Array | slice) -> "Block":
        """The lines picked by a slice, a mask or their numbers."""
        if isinstance(chosen, slice):
            return Block(self.queries[chosen], self.neighbors[chosen], self.distances[chosen])
        if chosen.dtype == bool:
            chosen = np.flatnonzero(chosen)
        # Taking from the transpose gives a column-major result.
        return Block(*(field.T.take(chosen, axis=-1).T for field in self))

    def within(self, limits: Array) -> "Block":
        """Drop the columns that no line needs."""
        needed = np.flatnonzero((self.distances <= limits[:, None]).any(axis=0))
        width = needed[-1] + 1 if len(needed) else 1
        return Block(self.queries, self.neighbors[:, :width], self.distances[:, :width])

    def kth_distance(self, running_copies: Array, k: float) -> Array:
        """The distance at which the running count of rows along each line reaches k."""
        last = self.distances.shape[1] - 1
        short_of_k = running_copies[:, : min(int(k), last)] < k
        position = short_of_k.sum(axis=1, dtype=np.int32)
        return self.distances[np.arange(len(position)), position]


def sorted_block(queries: Array, neighbors: Array, distances: Array) -> Block:
    """A block with each line nearest first, and its longer side running along memory."""
    if (distances[:, 1:] < distances[:, :-1]).any():
        order = np.ascontiguousarray(distances).argsort(axis=1)
        neighbors = np.take_along_axis(neighbors, order, axis=1)
        distances = np.take_along_axis(distances, order, axis=1)
    layout = np.asfortranarray if len(queries) >= distances.shape[1] else np.ascontiguousarray
    return Block(queries, layout(neighbors), layout(distances))


@dataclass(eq=False, repr=False)
class Problem:
    """Find, for each query, the points within its kth distance or else within `radius`.

    Point i counts as copies[i] rows. In a self-join, `queries` is `points` itself.
    `homes` has, for each query, the index of a point that is likely to be near it.
    """

    measure: Measure
    points: Array
    copies: Array
    queries: Array
    homes: Array
    k: int
    radius: float | None = None

    @property
    def self_join(self) -> bool:
        return self.queries is self.points

    @cached_property
    def magnitude(self) -> float:
        return magnitude(self.points, self.queries)

    @property
    def k_points(self) -> int:
        """This many points always hold k rows."""
        return min(self.k, len(self.points))

    def limits(self, block: Block) -> Array:
        """How far each line's neighbourhood reaches, if no nearer point is missing from it."""
        if self.radius is not None:
            return np.full(len(block.queries), self.measure.reach(self.radius))
        running = running_totals(gather(self.copies, block.neighbors))
        reached = self.measure.reach(block.kth_distance(running, self.k))
        return np.where(running[:, -1] >= self.k, reached, np.inf)

    def finish(self, block: Block, limits: Array) -> Block:
        """A compact copy, fit to be kept."""
        queries, neighbors, distances = block.within(limits)
        return Block(queries, neighbors.astype(np.int32), distances.copy("K"))
