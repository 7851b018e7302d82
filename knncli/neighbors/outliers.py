"""How unusual a row is: the mean distance to its neighbours, or the local outlier factor."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array, gather
from knncli.compute.workers import Workers
from knncli.neighbors.index import Index, Neighborhoods
from knncli.neighbors.search.choose import search
from knncli.neighbors.search.problem import Block, Problem
from knncli.neighbors.votes import Ballot, Rule


class _Lines(NamedTuple):
    """Some queries' neighbouring points, with their distances and how many rows each counts for."""

    points: Array
    distances: Array
    copies: Array

    def mean_of(self, values: Array) -> Array:
        return np.einsum("ij,ij->i", values, self.copies) / self.copies.sum(axis=1)


def _for_each_query(
    found: Neighborhoods, k: int, summarize: Callable[[_Lines], Array], *, leave_out: bool
) -> Array:
    """Reduce each neighbourhood, with all its ties, to a number."""
    result = np.empty(len(found.queries.points))

    def reduce(block: Block) -> None:
        ballot = Ballot(block, found.index, leave_out=leave_out)
        block, inside, *_ = ballot.count_points(Rule(k))
        distances = np.where(inside, found.index.measure.report(block.distances), 0)
        copies = ballot.copies[:, : inside.shape[1]] * inside
        result[block.queries] = summarize(_Lines(block.neighbors, distances, copies))

    found.workers.run(reduce, found.blocks())
    return result


def _search(index: Index, x: Array | None, k: int, workers: Workers) -> Neighborhoods:
    if x is None:
        return index.around_own_rows(k, None, workers)
    return index.around(x, k, None, workers)


def mean_distances(index: Index, x: Array | None, k: int, workers: Workers) -> Array:
    """To the k nearest: of new rows or, with no x, of the index's own rows, each left out."""

    def mean_of_first_k(lines: _Lines) -> Array:
        counted_so_far = np.minimum(lines.copies.cumsum(axis=1), k)
        copies = np.diff(counted_so_far, axis=1, prepend=0)
        return lines._replace(copies=copies).mean_of(lines.distances)

    found = _search(index, x, k, workers)
    means = _for_each_query(found, k, mean_of_first_k, leave_out=x is None)
    return means[found.queries.point_of_rows()]


class LocalDensity(NamedTuple):
    """What the local outlier factor of Breunig and others (2000) needs of each point.

    That is its k-distance and its density. `own_factors` has the factor of each of its rows.
    """

    points: Index
    k: int
    k_distances: Array
    densities: Array
    own_factors: Array

    @staticmethod
    def of(index: Index, k: int, workers: Workers) -> "LocalDensity":
        found = _search(index, None, k, workers)
        k_distances = _for_each_query(
            found, k, lambda lines: lines.distances.max(axis=1), leave_out=True
        )
        _lift_zeros(k_distances, index, workers)
        densities = _densities(found, k, k_distances, leave_out=True)
        factors = _factors(found, k, densities, densities, leave_out=True)
        return LocalDensity(index, k, k_distances, densities, factors)

    def factors(self, x: Array, workers: Workers) -> Array:
        """For new rows."""
        found = _search(self.points, x, self.k, workers)
        own = _densities(found, self.k, self.k_distances, leave_out=False)
        return _factors(found, self.k, self.densities, own, leave_out=False)


def _densities(found: Neighborhoods, k: int, k_distances: Array, *, leave_out: bool) -> Array:
    def density(lines: _Lines) -> Array:
        return 1 / lines.mean_of(np.maximum(lines.distances, gather(k_distances, lines.points)))

    return _for_each_query(found, k, density, leave_out=leave_out)


def _factors(
    found: Neighborhoods, k: int, of_points: Array, of_queries: Array, *, leave_out: bool
) -> Array:
    """Each row's factor, from the densities."""

    def around(lines: _Lines) -> Array:
        return lines.mean_of(gather(of_points, lines.points))

    factors = _for_each_query(found, k, around, leave_out=leave_out) / of_queries
    return factors[found.queries.point_of_rows()]


def _lift_zeros(k_distances: Array, index: Index, workers: Workers) -> None:
    """Among more than k duplicates the k-distance is 0, and the density would be infinite.

    The distance to the nearest other point takes its place.
    """
    crowded = np.flatnonzero(k_distances == 0)
    points = index.distinct.points
    if len(crowded) and len(points) > 1:
        problem = Problem(index.measure, points, np.ones(len(points)), points[crowded], crowded, 2)
        for block in search(problem, workers):
            k_distances[crowded[block.queries]] = index.measure.report(block.distances[:, 1])
    # Points can differ and still tie, and all rows can be the same.
    is_positive = k_distances > 0
    k_distances[~is_positive] = k_distances[is_positive].min() if is_positive.any() else 1
