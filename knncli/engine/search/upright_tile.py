"""A tile of points by queries, from which each query's best keys are cheap to pick.

With the queries along memory, one pass takes the minima of groups of points for all of them. The
minima then say how small the kth key is, and which few groups are worth a second look.
"""

import numpy as np

from knncli.engine.arrays import Array
from knncli.engine.filters import Filter
from knncli.engine.search.pairs import Pairs, rounded_up

LARGEST_GROUP = 16
# With this many groups for each key that is wanted, two of the best seldom share a group.
GROUPS_PER_KEY = 16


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

    def within(self, bounds: Array) -> Pairs:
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
        return Pairs(lines, points, self.keys.take(positions))
