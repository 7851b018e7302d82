"""Tables by the values of one variable or two: counts, and the mean and spread in each cell."""

import math
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array, ratio
from knncli.data.dataset import Variable, factorize
from knncli.stats.grouped import GroupedSummary


class Factor(NamedTuple):
    """The distinct values in order, and for each row the place of its value among them."""

    codes: Array
    levels: Array

    @staticmethod
    def of(values: Array) -> "Factor":
        return Factor(*factorize(values))

    def missing_levels(self) -> Array:
        return Variable.of(self.levels, "double").is_missing()


class Modes:
    """The commonest values of each group, in rising order. `counts` says how many tie in each."""

    def __init__(self, values: Array, group: Array, *, count_missing: bool) -> None:
        factor = Factor.of(values)
        across = max(len(factor.levels), 1)
        cells = group * float(across) + factor.codes
        if not count_missing:
            cells = cells[~factor.missing_levels()[factor.codes]]
        codes, cells = factorize(cells)
        groups, levels = np.divmod(cells.astype(np.int64), across)
        sizes = np.bincount(codes)
        largest = np.zeros(group.max(initial=-1) + 1, dtype=sizes.dtype)
        np.maximum.at(largest, groups, sizes)
        is_mode = sizes == largest[groups]
        self._values = factor.levels[levels[is_mode]]
        self.counts = np.bincount(groups[is_mode], minlength=len(largest))

    def at(self, places: Array, blank: object) -> Array:
        """Each group's mode at its place, from 0, or the blank if it has none there."""
        found = np.full(len(places), blank, dtype=self._values.dtype)
        exists = (places >= 0) & (places < self.counts)
        found[exists] = self._values[(self.counts.cumsum() - self.counts + places)[exists]]
        return found


def indicator(codes: Array, code: int, label: str, indicates: str) -> Variable:
    """A variable that is 1 in the rows with this code, 0 with any other, and missing with none."""
    values = np.where(np.isnan(codes), np.nan, codes == code)
    return Variable(values, "byte", label, indicates=indicates)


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


class CellMoments(NamedTuple):
    """Grids of one shape. `squares` is the weighted sum of squared gaps from the cell's mean."""

    rows: Array
    weight: Array
    mean: Array
    squares: Array

    def chosen(self, rows: Array, columns: Array) -> "CellMoments":
        return CellMoments(*(grid[np.ix_(rows, columns)] for grid in self))

    def with_total(self, axis: int) -> "CellMoments":
        """Add a last row (along axis 0) or column (along axis 1) that pools the others."""

        def total(grid: Array) -> Array:
            return np.nansum(grid, axis=axis, keepdims=True)

        anchor = np.fmax.reduce(self.mean, axis=axis, keepdims=True)
        weight = total(self.weight)
        mean = anchor + ratio(total(self.weight * (self.mean - anchor)), weight)
        squares = total(self.squares) + total(self.weight * (self.mean - mean) ** 2)
        pooled = (total(self.rows), weight, mean, squares)
        pairs = zip(self, pooled, strict=True)
        return CellMoments(*(np.concatenate(pair, axis=axis) for pair in pairs))

    def sd(self, *, analytic: bool) -> Array:
        """The standard deviations, which are 0 for one observation and missing for none."""
        count = self.rows if analytic else self.weight
        return np.sqrt(ratio(self.squares, self.weight) * count / np.maximum(count - 1, 1))


def moments_by(
    factors: list[Factor], places: list[Array], values: Array, weights: Array | None
) -> CellMoments:
    """Summarize values for the levels at `places`, with totals after each factor's levels."""
    cells, shape = table_cells(factors)
    summary = GroupedSummary(values, cells, math.prod(shape), weights)
    by_cell = (summary.rows, summary.total_weight, summary.mean, summary.squares())
    moments = CellMoments(*(figures.reshape(shape) for figures in by_cell))
    if len(factors) == 1:
        return moments.chosen(places[0], np.array([0])).with_total(axis=0)
    return moments.chosen(places[0], places[1]).with_total(axis=0).with_total(axis=1)
