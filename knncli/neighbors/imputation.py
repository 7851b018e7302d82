"""Filling each gap from the nearest rows that have that value, its donors.

One search of a few dozen neighbours serves all the gaps of a row. A gap that finds too few donors
there is searched again more widely, and at last among the donors of its column alone.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from knncli.compute import row_ids
from knncli.compute.arrays import PIECE, Array, expand, run_starts, slices
from knncli.compute.workers import Workers
from knncli.learning.sample import Sample
from knncli.learning.step import Recipe, Step
from knncli.learning.transform import Imputing
from knncli.neighbors.index import Index, Metric, Neighborhoods
from knncli.neighbors.search.problem import Block
from knncli.neighbors.shared_columns import UNRELATED, SharedColumns
from knncli.neighbors.votes import vote_weights

# The first search takes this many times the rows that should hold k donors, and the second more.
SPARE = 1.5
SPARE_ROWS = 6
GROWTH = 6
LEAST_SHARE_OF_DONORS = 0.25  # for rarer ones, a search of their own is quicker than a wider one
# If so large a share of the index's own rows have gaps, searching them all is quicker.
SHARE_FOR_SELF_JOIN = 0.55
VOTE_TIE = 1e-9
STEP_K = 5


class Gaps(NamedTuple):
    """Cells of a table whose rows are `x`. A row is not its own donor, which its id tells."""

    x: Array
    ids: Array
    rows: Array
    columns: Array

    @staticmethod
    def of(x: Array, ids: Array, fillable: Array) -> "Gaps":
        """All gaps in the columns that are flagged, but for rows with nothing to go by."""
        absent = np.isnan(x)
        rows, columns = np.nonzero(absent & fillable & ~absent.all(axis=1, keepdims=True))
        return Gaps(x, ids, rows, columns)

    def where(self, chosen: Array) -> "Gaps":
        return self._replace(rows=self.rows[chosen], columns=self.columns[chosen])


class FillRule(NamedTuple):
    """How donors make a value, for each of the rising `ks`. Donors that tie with the kth count too.

    The columns flagged `categorical` hold codes from 0, and get the commonest. With `needs_k`, a
    gap stays open unless k donors exist; otherwise any will do.
    """

    ks: Sequence[int]
    categorical: Array
    vote: str = "uniform"
    median: bool = False
    needs_k: bool = True


def filled(index: Index, gaps: Gaps, rule: FillRule, workers: Workers) -> Array:
    """The value for each gap, or NaN, as ks by gaps. The index's measure is SharedColumns."""
    values = np.full((len(rule.ks), len(gaps.rows)), np.nan)
    has_value = ~np.isnan(index.rows.x)
    shares = has_value.mean(axis=0)[gaps.columns]
    is_open = shares > 0
    common = shares >= LEAST_SHARE_OF_DONORS

    def fill(donors: Index, chosen: Array, depth: int) -> None:
        if chosen.any():
            search = _DonorSearch(donors, gaps.where(chosen), rule, depth)
            values[:, chosen], is_open[chosen] = search.run(workers)

    k = rule.ks[-1]
    depth = math.ceil((SPARE * k + SPARE_ROWS) / shares.min(where=common, initial=1))
    fill(index, is_open & common, depth)
    fill(index, is_open & common, depth * GROWTH)
    for column in np.unique(gaps.columns[is_open]):
        chosen = is_open & (gaps.columns == column)
        for donors, served in _donor_pools(has_value, column, gaps, chosen, k):
            if len(donors) and served.any():
                fill(index.of_rows(donors, workers), served, k + 1)
    return values


def _donor_pools(
    has_value: Array, column: int, gaps: Gaps, chosen: Array, k: int
) -> Iterator[tuple[Array, Array]]:
    """Donors of the column, and which of the chosen gaps to search among them.

    A search that runs out of related donors would list all the others, as they tie. That can happen
    only to a row whose every column is scarce among donors, and few donors have any such column.
    """
    donors = np.flatnonzero(has_value[:, column])
    donor_has_value = has_value[donors]
    is_scarce = donor_has_value.sum(axis=0) <= k
    has_plenty = chosen.copy()
    has_plenty[chosen] = ~np.isnan(gaps.x[gaps.rows[chosen]][:, ~is_scarce]).all(axis=1)
    yield donors, has_plenty
    yield donors[donor_has_value[:, is_scarce].any(axis=1)], chosen & ~has_plenty


class _DonorSearch:
    """Looks for each gap's donors among the `depth` rows nearest to its row."""

    def __init__(self, index: Index, gaps: Gaps, rule: FillRule, depth: int) -> None:
        self.index = index
        self.gaps = gaps
        self.rule = rule
        self.depth = depth
        points = index.distinct
        self.point_values = index.rows.x[points.order[points.starts[:-1]]]
        own_rows = row_ids.places(index.rows.ids, gaps.ids[gaps.rows])
        self.own_points = np.where(own_rows >= 0, points.point_of_rows()[own_rows], -1)
        self.values = np.full((len(rule.ks), len(gaps.rows)), np.nan)
        self.is_open = np.ones(len(gaps.rows), dtype=bool)

    def _neighborhoods(self, workers: Workers) -> tuple[Neighborhoods, Array]:
        """Also gives the query that serves each gap."""
        gaps = self.gaps
        rows, row_of_gap = np.unique(gaps.rows, return_inverse=True)
        if len(rows) > SHARE_FOR_SELF_JOIN * len(gaps.x) and self.index.has_just(gaps.x, gaps.ids):
            found = self.index.around_own_rows(self.depth - 1, None, workers)
            return found, found.queries.point_of_rows()[gaps.rows]
        found = self.index.around(gaps.x[rows], self.depth, None, workers)
        return found, found.queries.point_of_rows()[row_of_gap]

    def run(self, workers: Workers) -> tuple[Array, Array]:
        """The values, and which gaps need a wider search."""
        found, query_of_gap = self._neighborhoods(workers)
        by_query = query_of_gap.argsort()
        starts = run_starts(query_of_gap[by_query])
        run_of_query = np.full(len(found.queries.points), -1)
        run_of_query[query_of_gap[by_query[starts[:-1]]]] = np.arange(len(starts) - 1)

        def fill_block(block: Block) -> None:
            block = block.lines(run_of_query[block.queries] >= 0)
            positions, lines = expand(starts, run_of_query[block.queries])
            for part in slices(len(lines), PIECE // block.neighbors.shape[1]):
                self._fill(by_query[positions[part]], block.lines(lines[part]))

        workers.run(fill_block, found.blocks())
        return self.values, self.is_open

    def _fill(self, chosen: Array, block: Block) -> None:
        """The block has a line for each of the chosen gaps."""
        index = self.index
        distances = block.distances
        columns = self.gaps.columns[chosen]
        values = self.point_values[block.neighbors, columns[:, None]]
        is_own = block.neighbors == self.own_points[chosen, None]
        is_donor = ~np.isnan(values) & (distances < UNRELATED)
        copies = index.copies[block.neighbors]
        weights = (index.weights[block.neighbors] - is_own) * is_donor
        donors_so_far = ((copies - is_own) * is_donor).cumsum(axis=1)
        for place, k in enumerate(self.rule.ks):
            wanted = k if self.rule.needs_k else np.minimum(donors_so_far[:, -1], k)
            edge = _distance_at(distances, donors_so_far, wanted)
            inside = (weights > 0) & (distances <= index.measure.reach(edge)[:, None])
            inside &= np.isfinite(edge)[:, None]
            votes = weights * inside
            if self.rule.vote != "uniform":
                votes *= vote_weights(index.measure, distances, inside, self.rule.vote, edge)
            self.values[place, chosen] = self._combined(columns, values, votes, distances)
        # A line is complete only as far as its search was asked to go.
        searched_to = _distance_at(distances, copies.cumsum(axis=1), self.depth)
        needed = _distance_at(distances, donors_so_far, self.rule.ks[-1])
        self.is_open[chosen] = (needed > searched_to) & (searched_to < UNRELATED)

    def _combined(self, columns: Array, values: Array, votes: Array, distances: Array) -> Array:
        values = np.where(votes > 0, values, 0)
        result = np.full(len(columns), np.nan)
        has_donors = votes.any(axis=1)
        numbers = has_donors & ~self.rule.categorical[columns]
        average = _medians if self.rule.median else _means
        result[numbers] = average(values[numbers], votes[numbers])
        levels = has_donors & self.rule.categorical[columns]
        if levels.any():
            result[levels] = self._commonest(values[levels], votes[levels], distances[levels])
        return result

    def _commonest(self, values: Array, votes: Array, distances: Array) -> Array:
        """Of levels with equal votes, the one with the nearest donor wins, and then the first."""
        lines, places = np.nonzero(votes)
        levels = values[lines, places].astype(np.intp)
        level_count = levels.max() + 1
        cells, cell_of_donor = np.unique(lines * level_count + levels, return_inverse=True)
        totals = np.bincount(cell_of_donor, votes[lines, places])
        nearest = np.full(len(cells), np.inf)
        np.minimum.at(nearest, cell_of_donor, distances[lines, places])
        line = cells // level_count
        starts = run_starts(line)[:-1]
        nearest[totals < np.maximum.reduceat(totals, starts)[line] * (1 - VOTE_TIE)] = np.inf
        wins = nearest <= self.index.measure.reach(np.minimum.reduceat(nearest, starts))[line]
        return np.minimum.reduceat(np.where(wins, cells % level_count, level_count), starts)


def _distance_at(distances: Array, running: Array, count: Array | int) -> Array:
    """Where each line's running count gets to `count`, or infinity if it never does."""
    reached = running >= np.reshape(count, (-1, 1))
    return np.where(reached, distances, np.inf).min(axis=1)


def _means(values: Array, votes: Array) -> Array:
    """Equal values are their own mean, and whole numbers give one mean in whatever order."""
    first = values[np.arange(len(values)), votes.argmax(axis=1)]
    are_equal = ((values == first[:, None]) | (votes == 0)).all(axis=1)
    return np.where(are_equal, first, np.einsum("ij,ij->i", values, votes) / votes.sum(axis=1))


def _medians(values: Array, votes: Array) -> Array:
    """The value with half the vote on each side, or the midpoint of two such values."""
    order = values.argsort(axis=1)
    values = np.take_along_axis(values, order, axis=1)
    running = np.take_along_axis(votes, order, axis=1).cumsum(axis=1)
    half = running[:, -1:] / 2
    lines = np.arange(len(values))
    lower = values[lines, (running >= half * (1 - VOTE_TIE)).argmax(axis=1)]
    upper = values[lines, (running > half * (1 + VOTE_TIE)).argmax(axis=1)]
    return lower / 2 + upper / 2


@dataclass(frozen=True, eq=False, repr=False)
class FillingFromDonors(Step):
    """impute(knn), with the training rows as donors. What they cannot fill gets the mean."""

    name = "donors"
    x: Array
    weights: Array
    surveyed: Array
    categorical: Array
    functions: Array
    starts: Array

    @classmethod
    def is_wanted(cls, recipe: Recipe) -> bool:
        return recipe.requested.get(Imputing.name) == "knn"

    @classmethod
    def learn(cls, recipe: Recipe, sample: Sample, sources: Array) -> Self:
        return cls(
            sample.x,
            sample.weights,
            surveyed=np.array(sample.surveyed),
            categorical=np.array(recipe.indicators),
            functions=np.array(list(recipe.functions.values()), dtype=str),
            starts=np.array(list(recipe.functions), dtype=int),
        )

    @cached_property
    def _recipe(self) -> Recipe:
        return Recipe(
            standardized=tuple(~self.categorical),
            indicators=tuple(self.categorical),
            functions=dict(zip(self.starts.tolist(), self.functions.tolist(), strict=True)),
            keeps_missing=True,
        )

    @cached_property
    def _index(self) -> Index:
        rows = Sample.of_rows(self.x, np.arange(len(self.x)))
        rows = rows._replace(weights=self.weights, surveyed=bool(self.surveyed))
        return Index.build(rows, Metric(self._recipe, SharedColumns(2)), Workers(threads=1))

    def apply(self, x: Array) -> Array:
        gaps = Gaps.of(x, np.full(len(x), -1), fillable=~self._recipe.function_inputs())
        if not len(gaps.rows):
            return x
        rule = FillRule([STEP_K], self.categorical, needs_k=False)
        x = x.copy()
        # Steps run inside the threads of a search for a model, so this starts none of its own.
        x[gaps.rows, gaps.columns] = filled(self._index, gaps, rule, Workers(threads=1))[0]
        return x
