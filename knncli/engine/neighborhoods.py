"""One search, many uses: blocks of neighbours, kept for reuse while they fit in memory."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import Array, run_starts
from knncli.engine.distinct import Distinct, distinct
from knncli.engine.measures import Measure
from knncli.engine.sample import Sample
from knncli.engine.search.method import search
from knncli.engine.search.problem import Block, Problem
from knncli.engine.workers import Advance, Workers

# Neighbours worth keeping, at 12 bytes each: so many in all or, if that is more, for each query.
KEPT_IN_ALL, KEPT_PER_QUERY = 32_000_000, 32


class Members(NamedTuple):
    """Distinct outcomes and their weights. Point i has those in starts[i]:starts[i + 1]."""

    starts: Array
    outcomes: Array
    weights: Array


class Index:
    """Training rows as distinct points."""

    def __init__(self, sample: Sample, measure: Measure, rows: Distinct) -> None:
        self.sample = sample
        self.measure = measure
        self.distinct = rows
        self.copies = rows.totals(sample.weights)

    @cached_property
    def members(self) -> Members:
        order, starts = self.distinct.order, self.distinct.starts
        _, y, weights, _, groups = self.sample
        if len(order) == len(self.copies):
            return Members(starts, y.take(order), self.copies)
        levels, ranks = (np.arange(groups), y) if groups else np.unique(y, return_inverse=True)
        cells = self.distinct.point_of_rows() * len(levels) + ranks
        if len(self.copies) * len(levels) <= 4 * len(order):  # counting is quicker than sorting
            totals = np.bincount(cells, weights)
            cells, totals = np.flatnonzero(totals), totals[totals > 0]
        else:
            cells, cell_of_row = np.unique(cells, return_inverse=True)
            totals = np.bincount(cell_of_row, weights)
        return Members(run_starts(cells // len(levels)), levels[cells % len(levels)], totals)

    def neighborhoods(
        self, workers: Workers, k: int, radius: float | None = None, of: Array | None = None
    ) -> "Neighborhoods":
        """Those of the given prepared rows, or else of the training rows."""
        own = self.distinct
        if of is None:
            queries, homes = own, np.arange(len(own.points))
        else:
            queries = distinct(of, workers, own.grid)
            homes = own.cells.searchsorted(queries.cells)
        k = int(min(k, self.copies.sum()))
        problem = Problem(self.measure, own.points, self.copies, queries.points, homes, k, radius)
        return Neighborhoods(
            self, queries, workers, lambda advance: search(problem, workers, advance)
        )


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

    def blocks(self) -> Iterator[Block]:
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
