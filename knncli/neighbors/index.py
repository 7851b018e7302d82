"""The index: rows as points in a fitted space, which gives any query its neighbours.

It knows no outcome. Votes, fitted values and lists of pairs are all reductions over the blocks of
one search, which are kept for reuse while they fit in memory.
"""

from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array, magnitude
from knncli.compute.distinct_rows import Distinct, distinct
from knncli.compute.workers import Advance, Workers
from knncli.learning.sample import Sample
from knncli.learning.step import Recipe
from knncli.learning.text_vectors import Vectorizing
from knncli.learning.transform import NEGLIGIBLE, Rotating, Transform, learn
from knncli.neighbors.measures import Measure
from knncli.neighbors.search.problem import Block, Problem
from knncli.neighbors.search.repeated import RepeatedSearch

# Neighbours worth keeping, at 12 bytes each: so many in all or, if that is more, for each query.
KEPT_IN_ALL = 32_000_000
KEPT_PER_QUERY = 32


class Metric(NamedTuple):
    """How distances are made: the transform to learn, and then the measure."""

    recipe: Recipe
    measure: Measure


class Index:
    """Rows as distinct points. Its answers never change once it is made, and it can be pickled."""

    def __init__(
        self, rows: Sample, transform: Transform, measure: Measure, points: Distinct
    ) -> None:
        self.rows = rows.without_outcome()
        self.transform = transform
        self.measure = measure
        self.distinct = points
        # For each point: the weight of its votes, and the places that it takes among k.
        self.weights = points.totals(rows.weights)
        self.copies = points.totals(rows.copies) if rows.surveyed else self.weights
        self._size = self.copies.sum()
        self._search = RepeatedSearch()

    @staticmethod
    def build(
        rows: Sample, metric: Metric, workers: Workers, transform: Transform | None = None
    ) -> "Index":
        """The transform is learned from the rows, unless one is given."""
        if transform is None:
            transform, coordinates = learn(metric.recipe, rows)
        else:
            coordinates = transform.apply(rows.x)
        measure = metric.measure.for_sources(transform.sources())
        if transform.step(Rotating) and measure.shift_invariant:
            # Rows that differ only in dropped components coincide, but for rounding.
            measure = copy(measure)
            measure.absolute_tie = NEGLIGIBLE * magnitude(coordinates)
        vectorizing = transform.step(Vectorizing)
        if vectorizing:
            from knncli.neighbors.sparse_measures import TextMeasure

            is_alone = len(vectorizing.columns) == transform.predictors
            measure = TextMeasure(measure, vectorizing.vocabularies, is_alone=is_alone)
        points = distinct(measure.place(coordinates, rows.x), workers)
        return Index(rows, transform, measure.knowing(points.points), points)

    def measured_by(self, measure: Measure) -> "Index":
        """The same points, under a variant of their measure."""
        index = copy(self)
        index.measure = measure
        return index

    def of_rows(self, chosen: Array, workers: Workers) -> "Index":
        """An index of just these rows, in the same space."""
        rows = self.rows.rows(chosen)
        return Index(
            rows, self.transform, self.measure, distinct(self.coordinates(rows.x), workers)
        )

    def coordinates(self, x: Array) -> Array:
        return self.measure.place(self.transform.apply(x), x)

    def own_weights(self, rows: Array) -> Array | float:
        """The weight that leave-one-out takes away for each of these rows."""
        return self.rows.weights[rows] if self.rows.surveyed else 1.0

    def around(self, x: Array, k: int, radius: float | None, workers: Workers) -> "Neighborhoods":
        """The neighbourhoods of new rows. A radius is in the measure's reported units."""
        own = self.distinct
        queries = distinct(self.coordinates(x), workers, own.grid)
        homes = own.codes.searchsorted(queries.codes)
        return self._neighborhoods(queries, homes, k, radius, workers)

    def around_own_rows(self, k: int, radius: float | None, workers: Workers) -> "Neighborhoods":
        """It finds one more than k, so that each row can be left out of its own neighbours."""
        homes = np.arange(len(self.distinct.points))
        return self._neighborhoods(self.distinct, homes, k + 1, radius, workers)

    def has_just(self, x: Array, ids: Array) -> bool:
        """Whether these are the index's own rows, for which a search takes half the work."""
        return np.array_equal(ids, self.rows.ids) and np.array_equal(x, self.rows.x, equal_nan=True)

    def _neighborhoods(
        self, queries: Distinct, homes: Array, k: int, radius: float | None, workers: Workers
    ) -> "Neighborhoods":
        problem = Problem(
            self.measure if queries is self.distinct else self.measure.knowing(queries.points),
            self.distinct.points,
            self.copies,
            queries.points,
            homes,
            k=int(min(k, self._size)),
            radius=None if radius is None else self.measure.unreport(radius),
        )
        return Neighborhoods(self, queries, workers, partial(self._search.search, problem, workers))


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
