"""Counting the values of one variable, or the pairs of values of two."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.dataset import Variable, factorize
from knncli.stats.cell_moments import CellMoments, cell_moments


class Factor(NamedTuple):
    """The distinct values in order, and for each row the place of its value among them."""

    codes: Array
    levels: Array

    @staticmethod
    def of(values: Array) -> "Factor":
        return Factor(*factorize(values))

    def missing_levels(self) -> Array:
        return Variable.of(self.levels, "double").is_missing()

    def indicators(self, places: Array) -> Iterator[Array]:
        """Yield a 0/1 column for each of these levels. Rows of any other level are missing."""
        counted = np.isin(np.arange(len(self.levels)), places)[self.codes]
        for place in places:
            yield np.where(counted, self.codes == place, np.nan)


class Frequencies(NamedTuple):
    """`places` says, for each factor, which of its levels the rows or the columns stand for.

    The counts of a single factor are one column.
    """

    counts: Array
    places: list[Array]

    def commonest_first(self) -> "Frequencies":
        order = np.argsort(-self.counts[:, 0], kind="stable")
        return Frequencies(self.counts[order], [self.places[0][order]])


def table_cells(factors: list[Factor]) -> tuple[Array, tuple[int, int]]:
    """Number each row's cell in the table of one or two factors, and give the table's shape."""
    first = factors[0]
    if len(factors) == 1:
        return first.codes, (len(first.levels), 1)
    across = len(factors[1].levels)
    return first.codes * across + factors[1].codes, (len(first.levels), across)


def frequencies(
    factors: list[Factor], weights: Array | None, *, missing: bool, analytic: bool = False
) -> Frequencies:
    """Count by one or two factors. Levels that nothing was counted for are left out.

    `analytic` weights are scaled to add up to the number of rows that are counted.
    """
    counts = _counts(factors, weights, missing=missing)
    if analytic and counts.any():
        counts = counts / counts.sum() * _counts(factors, None, missing=missing).sum()
    places = [np.flatnonzero(counts.any(axis=1)), np.flatnonzero(counts.any(axis=0))]
    return Frequencies(counts[np.ix_(*places)], places[: len(factors)])


def _counts(factors: list[Factor], weights: Array | None, *, missing: bool) -> Array:
    cells, shape = table_cells(factors)
    counts = np.bincount(cells, weights, math.prod(shape)).astype(float).reshape(shape)
    if not missing:
        for axis, factor in enumerate(factors):
            counts.swapaxes(0, axis)[factor.missing_levels()] = 0
    return counts


def moments_by(
    factors: list[Factor], places: list[Array], values: Array, weights: Array | None
) -> CellMoments:
    """Summarize values for the levels at `places`, with totals after each factor's levels."""
    moments = cell_moments(values, weights, *table_cells(factors))
    if len(factors) == 1:
        return moments.chosen(places[0], np.array([0])).with_total(axis=0)
    return moments.chosen(places[0], places[1]).with_total(axis=0).with_total(axis=1)
