"""A scan for measures whose filter gives a query's keys for all the points at once."""

import numpy as np

from knncli.compute.arrays import PIECE, Array
from knncli.neighbors.filters.float_filters import ExactLines, Filter
from knncli.neighbors.search.candidates import GROUPS_PER_KEY, Candidates, rounded_up
from knncli.neighbors.search.one_pass_scan import OnePassScan
from knncli.neighbors.search.problem import Problem

KEYS_PER_TILE = 8 * PIECE
FEWEST_QUERIES = 48
MOST_KEYS = 64 * PIECE
TILES_PER_STRIP = 8
LARGEST_GROUP = 64


class LineScan(OnePassScan):
    def __init__(self, problem: Problem, keys: Filter) -> None:
        super().__init__(problem, keys)
        count = len(problem.points)
        wanted = max(KEYS_PER_TILE // count, FEWEST_QUERIES)
        self.queries_per_tile = max(min(wanted, MOST_KEYS // count), 1)
        self.height = min(max(self.height, TILES_PER_STRIP * self.queries_per_tile), 4096)

    def of_one_tile(self, queries: Array) -> Candidates:
        """As in an upright tile, the minima of groups say which few are worth a second look."""
        keys = self.filter.lines(queries)
        count = keys.shape[1]
        k = self.problem.k_points
        size = min(max(count // (GROUPS_PER_KEY * k), 1), LARGEST_GROUP)
        groups = count // size
        minima = keys[:, : size * groups].reshape(len(keys), size, groups).min(axis=1)
        left_over = keys[:, size * groups :]
        kth_keys = np.partition(np.hstack([minima, left_over]), k - 1, axis=1)[:, k - 1]
        limits = rounded_up(self.loosen(kth_keys, queries), keys.dtype)[:, None]
        lines, passed = np.nonzero(minima <= limits)
        members = (lines * count + passed)[:, None] + np.arange(size) * groups
        last_lines, last = np.nonzero(left_over <= limits)
        positions = np.concatenate(
            [
                members[keys.take(members) <= limits[lines]],
                last_lines * count + size * groups + last,
            ]
        )
        return Candidates(*np.divmod(positions, count), keys.take(positions))

    def measured(self, queries: Array, pairs: Candidates) -> Candidates:
        return pairs if isinstance(self.filter, ExactLines) else super().measured(queries, pairs)
