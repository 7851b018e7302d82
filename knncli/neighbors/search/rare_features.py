"""Search among sparse vectors by their rare features alone.

A name and its misspelling share rare runs of letters, and few other names have any of those. The
common features can add no more to a product than the lengths of the vectors' common parts allow.
So if a query has close neighbours, the points that share no rare feature need no look at all.

Each round takes more features as rare, and so settles queries whose neighbours are farther. Those
that no round settles are left for a scan.
"""

from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np

from knncli.compute.arrays import PIECE, ROUNDING, TINY, Array, batches, evenly, magnitude
from knncli.compute.workers import Advance, Workers
from knncli.neighbors.filters.sparse_filter import LARGEST_VALUE, shares_of_pairs
from knncli.neighbors.search.candidates import Candidates
from knncli.neighbors.search.problem import Block, Problem
from knncli.neighbors.search.settling import as_blocks, measured
from knncli.neighbors.sparse_measures import SparseMeasure

# In each round, a feature is rare if at most this share of the pairs have it in common.
RARE_SHARES = (2e-5, 2e-4, 2e-3)
TRIAL_QUERIES = 32
GROUPS_PER_NEIGHBOR = 4
# A query with more candidates than this, beyond k, is cheaper in a later round.
MOST_EXTRA_CANDIDATES = 100
NANOSECONDS_PER_PRODUCT = 12
NANOSECONDS_PER_NEIGHBOR = 5000
NANOSECONDS_PER_SCANNED_POINT = 3


class _Side(NamedTuple):
    """The queries or the points. `norms` are squared lengths, less a margin for all rounding."""

    squares: Any
    norms: Array

    @staticmethod
    def of(vectors: Any, error: float) -> "_Side":
        squares = vectors.power(2)
        return _Side(squares, squares.sum(axis=1) * (1 - error) - TINY)

    def lengths_over(self, features: Array) -> Array:
        return np.sqrt(self.squares @ features.astype(float) + TINY)


class FeatureLists:
    """What the rounds share: above all, the points that have each feature."""

    def __init__(self, problem: Problem, queries: Any, points: Any) -> None:
        self.problem = problem
        self.query_vectors = queries
        self.points_by_feature = points.T.tocsr()
        self.shares = shares_of_pairs(queries, points)
        terms = max(np.diff(queries.indptr).max(), np.diff(points.indptr).max())
        error = ROUNDING + 4 * terms * float(np.finfo(float).eps)
        self.queries = _Side.of(queries, error)
        self.points = _Side.of(points, error)


class Answered(NamedTuple):
    settled: Array
    blocks: list[Block]


class Round:
    """No squared distance is below its key, |x|^2 + |y|^2 less twice the most that xy can be."""

    def __init__(self, lists: FeatureLists, rare_share: float) -> None:
        self.problem = lists.problem
        self.points_by_feature = lists.points_by_feature
        is_common = lists.shares > rare_share
        self.rare_of_queries = lists.query_vectors.copy()
        self.rare_of_queries.data *= np.where(is_common, 0, -2)[self.rare_of_queries.indices]
        self.rare_of_queries.eliminate_zeros()
        self.query_norms = lists.queries.norms
        self.point_norms = lists.points.norms
        self.common_of_queries = lists.queries.lengths_over(is_common)
        self.common_of_points = lists.points.lengths_over(is_common)
        points_with_feature = np.diff(self.points_by_feature.indptr).astype(float)
        self.products = self.rare_of_queries.astype(bool) @ points_with_feature
        # For each query, the least key of a point that shares no rare feature with it.
        most_in_common = self.common_of_queries * self.common_of_points.max()
        self.floors = self.query_norms + self.point_norms.min() - 2 * most_in_common

    def is_worthwhile(self, queries: Array) -> bool:
        """Whether it costs less than scanning the queries that it settles, by a trial of a few."""
        trial = queries[evenly(len(queries), TRIAL_QUERIES)]
        cost = self.products[trial].mean() * NANOSECONDS_PER_PRODUCT
        cost += self.problem.k_points * NANOSECONDS_PER_NEIGHBOR
        scanning = len(self.problem.points) * NANOSECONDS_PER_SCANNED_POINT
        if cost >= scanning:
            return False
        return cost < scanning * len(self.answer(trial).settled) / len(trial)

    def strips(self, queries: Array) -> list[Array]:
        costs = self.products[queries] + self.problem.k_points + MOST_EXTRA_CANDIDATES
        return [queries[part] for part in batches(costs, 2 * PIECE)]

    def answer(self, queries: Array) -> Answered:
        pairs, starts = self._sharing_a_rare_feature(queries)
        with np.errstate(over="ignore"):
            limits = self._reach_at_most(queries, pairs, starts) ** 2
        is_settled = limits < self.floors[queries]
        limits[~is_settled] = -np.inf
        pairs = pairs.where(np.flatnonzero(pairs.keys <= limits.repeat(np.diff(starts))))
        is_settled &= self._are_few(pairs, len(queries))
        settled = queries[is_settled]
        pairs = pairs.where(is_settled[pairs.lines])
        pairs = pairs._replace(lines=(is_settled.cumsum() - 1)[pairs.lines])
        exact = measured(self.problem, settled, pairs)
        return Answered(settled, as_blocks(self.problem, settled, exact))

    def _sharing_a_rare_feature(self, queries: Array) -> tuple[Candidates, Array]:
        """The pairs by line, and where each line starts."""
        products = self.rare_of_queries[queries] @ self.points_by_feature
        points = products.indices
        sizes = np.diff(products.indptr)
        keys = self.common_of_points.take(points)
        keys *= (-2 * self.common_of_queries[queries]).repeat(sizes)
        keys += products.data
        keys += self.point_norms.take(points)
        keys += self.query_norms[queries].repeat(sizes)
        lines = np.arange(len(queries), dtype=np.int32).repeat(sizes)
        return Candidates(lines, points, keys), products.indptr

    def _are_few(self, pairs: Candidates, line_count: int) -> Array:
        counts = np.bincount(pairs.lines, minlength=line_count)
        return counts <= self.problem.k_points + MOST_EXTRA_CANDIDATES

    def _reach_at_most(self, queries: Array, pairs: Candidates, starts: Array) -> Array:
        """A distance that no neighbour is beyond, from the likeliest points. It may be infinite."""
        if self.problem.radius is not None:
            return np.full(len(queries), self.problem.measure.reach(self.problem.radius))
        k = self.problem.k_points
        cutoffs = _small_keys(pairs.keys, starts, k)
        likely = pairs.where(np.flatnonzero(pairs.keys <= cutoffs.repeat(np.diff(starts))))
        likely = likely.where(self._are_few(likely, len(queries))[likely.lines])
        distances = np.empty(len(queries))
        for block in as_blocks(self.problem, queries, measured(self.problem, queries, likely)):
            distances[np.searchsorted(queries, block.queries)] = self.problem.limits(block)
        return distances


def _small_keys(keys: Array, starts: Array, k: int) -> Array:
    """For each line, a key that k of its keys do not exceed, and seldom many more."""
    groups = GROUPS_PER_NEIGHBOR * k
    sizes = np.diff(starts).astype(np.intp)
    firsts = starts[:-1, None] + sizes[:, None] * np.arange(groups) // groups
    minima = np.minimum.reduceat(np.append(keys, np.inf), firsts.ravel()).reshape(firsts.shape)
    kth = np.partition(minima, k - 1, axis=1)[:, k - 1]
    return np.where(sizes < groups, np.inf, kth)  # a short line has empty groups


def by_rare_features(
    problem: Problem, workers: Workers, advance: Advance
) -> Generator[Block, None, Array]:
    """Yield the neighbourhoods that the rounds settle, and return the other queries.

    Dense columns only add to a distance, so the keys can ignore them.
    """
    assert isinstance(problem.measure, SparseMeasure)
    waiting = np.arange(len(problem.queries))
    queries = problem.measure.side_by_side(problem.queries)
    points = queries if problem.self_join else problem.measure.side_by_side(problem.points)
    if magnitude(queries.data, points.data) > LARGEST_VALUE:
        return waiting
    lists = FeatureLists(problem, queries, points)
    is_settled = np.zeros(len(waiting), dtype=bool)
    for rare_share in RARE_SHARES:
        this_round = Round(lists, rare_share)
        if not this_round.is_worthwhile(waiting):
            continue
        with workers.sharing(this_round) as run:
            for settled, blocks in run(Round.answer, this_round.strips(waiting)):
                is_settled[settled] = True
                advance(len(settled) / len(is_settled))
                yield from blocks
        waiting = np.flatnonzero(~is_settled)
        if not len(waiting):
            break
    return waiting
