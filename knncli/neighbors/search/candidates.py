"""Candidates of a scan: the pairs of a query and a point whose keys got through the filter.

With the queries along memory, one pass takes the minima of groups of points for all of them. The
minima then say how small the kth key is, and which few groups are worth a second look.
"""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.neighbors.filters.float_filters import Filter

LARGEST_GROUP = 16
# With this many groups for each key that is wanted, two of the best seldom share a group.
GROUPS_PER_KEY = 16


class Candidates(NamedTuple):
    """For each candidate: the query's line within its strip, the point, and their key."""

    lines: Array
    points: Array
    keys: Array

    def where(self, chosen: Array | slice) -> "Candidates":
        return Candidates(self.lines[chosen], self.points[chosen], self.keys[chosen])

    def by_line(self) -> "Candidates":
        return self.where(np.argsort(self.lines.astype(np.uint16), kind="stable"))

    @staticmethod
    def join(parts: list["Candidates"]) -> "Candidates":
        return Candidates(
            np.concatenate([part.lines for part in parts]),
            np.concatenate([part.points for part in parts]),
            np.concatenate([part.keys for part in parts]),
        )

    def kth_keys(self, line_count: int, k: int) -> Array:
        """For each line, a shade more than its kth smallest key, or its last. None may be empty."""
        # Floats that are not negative sort as their bits do. So one sort of integers, with the
        # line in the high half and the key in the low half, orders the keys of every line.
        with np.errstate(over="ignore"):
            keys = np.abs(np.maximum(self.keys, 0).astype(np.float32))  # abs turns -0.0 into 0.0
        packed = np.sort((self.lines.astype(np.int64) << 32) | keys.view(np.uint32))
        edges = packed.searchsorted(np.arange(line_count + 1, dtype=np.int64) << 32)
        places = np.minimum(edges[:-1] + k, edges[1:]) - 1
        kth = packed[places].astype(np.uint32).view(np.float32)
        return np.nextafter(kth, np.inf)


def rounded_up(bounds: Array, dtype: np.dtype) -> Array:
    """The bounds in a key's type, such that no key that passed before now fails."""
    if dtype.kind != "f":
        return np.minimum(bounds, np.iinfo(dtype).max).astype(dtype)
    with np.errstate(over="ignore"):
        return np.nextafter(bounds.astype(dtype), np.inf)


def _group_minima(keys: Array, most: int, wanted: int) -> Array:
    """Group g has the rows g, g + groups, g + 2 * groups and so on. A few may be left over."""
    size = min(len(keys) // (GROUPS_PER_KEY * wanted), most)
    if size < 2:
        return keys
    groups = len(keys) // size
    return keys[: size * groups].reshape(size, groups, -1).min(axis=0)


class UprightTile:
    """The keys of some rows of a filter's `right`, of which each query's `wanted` best matter."""

    def __init__(self, keys: Filter, right: Array, queries: Array, wanted: int) -> None:
        self.keys = keys.tile(right, keys.left.take(queries, axis=0))
        self.wanted = wanted
        self.minima = _group_minima(self.keys, LARGEST_GROUP, wanted)

    def kth_keys(self) -> Array:
        """For each query, a key that the wanted number do not exceed; mostly the last of them."""
        by_query = _group_minima(self.minima, len(self.minima), self.wanted).T.copy()
        by_query.partition(self.wanted - 1, axis=1)
        return by_query[:, self.wanted - 1]

    def within(self, bounds: Array) -> Candidates:
        """The pairs whose keys are within their queries' bounds."""
        limits = rounded_up(bounds, self.keys.dtype)
        # Positions are those in the flattened tile.
        positions = np.flatnonzero(self.minima <= limits)
        if self.minima is not self.keys:
            grouped = len(self.keys) // len(self.minima) * self.minima.size
            members = np.arange(0, grouped, self.minima.size)[:, None] + positions
            passed = self.keys.take(members) <= limits.take(positions % len(limits))
            left_over = np.flatnonzero(self.keys[grouped // len(limits) :] <= limits)
            positions = np.concatenate([members[passed], grouped + left_over])
        points, lines = np.divmod(positions, len(limits))
        return Candidates(lines, points, self.keys.take(positions))
