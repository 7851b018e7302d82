"""One search, many uses: blocks of neighbours, kept for reuse while they fit in memory."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array, run_starts
from knncli.compute.distinct_rows import Distinct, distinct
from knncli.compute.workers import Advance, Workers
from knncli.learning.sample import Sample
from knncli.neighbors.measures import Measure
from knncli.neighbors.search.choose import search
from knncli.neighbors.search.problem import Block, Problem

# Neighbours worth keeping, at 12 bytes each: so many in all or, if that is more, for each query.
KEPT_IN_ALL = 32_000_000
KEPT_PER_QUERY = 32


class Members(NamedTuple):
    """Distinct outcomes and their weights. Point i has those in starts[i]:starts[i + 1]."""

    starts: Array
    outcomes: Array
    weights: Array


def _members(sample: Sample, rows: Distinct, weights: Array) -> Members:
    """Merge the rows of each point that have the same outcome."""
    if len(rows.order) == len(rows.points):
        return Members(rows.starts, sample.y.take(rows.order), weights)
    if sample.groups:
        levels = np.arange(sample.groups)
        ranks = sample.y
    else:
        levels, ranks = np.unique(sample.y, return_inverse=True)
    # One number stands for each pairing of a point and an outcome.
    row_pairings = rows.point_of_rows() * len(levels) + ranks
    if len(rows.points) * len(levels) <= 4 * len(rows.order):  # counting is quicker than sorting
        totals = np.bincount(row_pairings, sample.weights)
        pairings = np.flatnonzero(totals)
        weights = totals[pairings]
    else:
        pairings, member_of_row = np.unique(row_pairings, return_inverse=True)
        weights = np.bincount(member_of_row, sample.weights)
    starts = run_starts(pairings // len(levels))
    return Members(starts, levels[pairings % len(levels)], weights)


class Index:
    """Training rows as distinct points. It never changes once made, and can be pickled."""

    def __init__(self, sample: Sample, measure: Measure, rows: Distinct) -> None:
        self.sample = sample
        self.measure = measure
        self.distinct = rows
        # For each point: the weight of its votes, and the places that it takes among k.
        self.weights = rows.totals(sample.weights)
        self.copies = rows.totals(sample.copies) if sample.surveyed else self.weights
        self.members = _members(sample, rows, self.weights)

    def own_weights(self, rows: Array) -> Array | float:
        """The weight that leave-one-out takes away for each of these training rows."""
        return self.sample.weights[rows] if self.sample.surveyed else 1.0

    def neighborhoods(
        self, workers: Workers, k: int, radius: float | None = None, of: Array | None = None
    ) -> "Neighborhoods":
        """The neighbourhoods of the given prepared rows, or else of the training rows."""
        own = self.distinct
        if of is None:
            queries = own
            homes = np.arange(len(own.points))
        else:
            queries = distinct(of, workers, own.grid)
            homes = own.codes.searchsorted(queries.codes)
        k = int(min(k, self.copies.sum()))
        problem = Problem(self.measure, own.points, self.copies, queries.points, homes, k, radius)
        return Neighborhoods(self, queries, workers, partial(search, problem, workers))


class Neighborhoods:
    """Searches when first asked. Only neighbourhoods too large to keep are ever searched again."""

    def __init__(
        self,
        index: Index,
        queries: Distinct,
        workers: Workers,
        find: Callable[[Advance], Iterator[Block]],
    ) -> None:
        self.index = index
        self.queries = queries
        self.workers = workers
        self._find = find
        self._kept: list[Block] | None = None

    @property
    def is_kept(self) -> bool:
        return self._kept is not None

    @property
    def kept_size(self) -> int:
        """How many neighbours are being kept."""
        return sum(block.distances.size for block in self._kept or ())

    def blocks(self) -> Iterator[Block]:
        """Every query's line, in no particular order."""
        if self._kept is not None:
            yield from self._kept
            return
        room = max(KEPT_IN_ALL, KEPT_PER_QUERY * len(self.queries.points))
        kept = []
        with self.workers.progress() as advance:
            for block in self._find(advance):
                room -= block.distances.size
                kept.append(block)
                if room < 0:
                    kept.clear()
                yield block
        if room >= 0:
            self._kept = kept
