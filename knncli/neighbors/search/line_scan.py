"""A scan for measures whose filter gives a query's keys for all the points at once."""

import numpy as np

from knncli.compute.arrays import PIECE, Array
from knncli.neighbors.filters.float_filters import ExactLines, Filter
from knncli.neighbors.search.candidates import GROUPS_PER_KEY, Candidates, rounded_up
from knncli.neighbors.search.one_pass_scan import OnePassScan
from knncli.neighbors.search.problem import Block, Problem
from knncli.neighbors.search.scan import TALLEST_STRIP
from knncli.neighbors.search.settling import as_blocks

KEYS_PER_TILE = 4 * PIECE
TILES_PER_STRIP = 2
LARGEST_GROUP = 32


class _Groups:
    """As in an upright tile, the minima of groups of keys say which few deserve a second look."""

    def __init__(self, keys: Array, wanted: int) -> None:
        self.keys = keys
        self.size = min(max(keys.shape[1] // (GROUPS_PER_KEY * wanted), 1), LARGEST_GROUP)
        self.count = keys.shape[1] // self.size
        self.grouped = self.size * self.count
        by_group = keys[:, : self.grouped].reshape(len(keys), self.size, self.count)
        self.minima = np.hstack([by_group.min(axis=1), keys[:, self.grouped :]])

    def within(self, limits: Array) -> Candidates:
        width = self.keys.shape[1]
        lines, groups = np.divmod(
            np.flatnonzero(self.minima <= limits[:, None]), self.minima.shape[1]
        )
        firsts = lines * width + groups
        is_whole = groups < self.count
        members = firsts[is_whole, None] + np.arange(0, self.grouped, self.count)
        passed = members[self.keys.take(members) <= limits[lines[is_whole], None]]
        positions = np.append(passed, firsts[~is_whole] + self.grouped - self.count)
        return Candidates(*np.divmod(positions, width), self.keys.take(positions))


class LineScan(OnePassScan):
    def __init__(self, problem: Problem, keys: Filter) -> None:
        super().__init__(problem, keys)
        width = min(len(problem.points), keys.widest_tile)
        self.queries_per_tile = max(KEYS_PER_TILE // width, 1)
        self.height = min(max(self.height, TILES_PER_STRIP * self.queries_per_tile), TALLEST_STRIP)

    def of_one_tile(self, queries: Array) -> Candidates:
        """The bounds tighten from tile to tile, and the last ones then apply to all."""
        k = self.problem.k_points
        best = np.full((len(queries), k), np.inf, dtype=np.float32)
        found = []
        start = 0
        for keys in self.filter.lines(queries):
            groups = _Groups(keys, k)
            best = np.partition(np.hstack([best, groups.minima]), k - 1, axis=1)[:, :k]
            limits = rounded_up(self.loosen(best[:, k - 1], queries), keys.dtype)
            passed = groups.within(limits)
            found.append(passed._replace(points=passed.points + start))
            start += keys.shape[1]
        pairs = Candidates.join(found)
        return pairs.where(pairs.keys <= limits[pairs.lines])

    def settle(self, queries: Array, pairs: Candidates) -> list[Block]:
        if isinstance(self.filter, ExactLines):
            return as_blocks(self.problem, queries, pairs.by_line())
        return super().settle(queries, pairs)
