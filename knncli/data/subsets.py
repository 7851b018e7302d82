"""The rows that a command covers: their weights, their groups, and variables that mark them."""

from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array
from knncli.data import missing
from knncli.data.dataset import Dataset, Variable
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stats import summary

FREQUENCY = "fweight"
# Weights are capped at this before they are added up, so that their sum cannot overflow.
_HUGE_WEIGHT = 1e18


def counted_rows(weights: Array, kind: str, span: Span | None = None, advice: str = "") -> Array:
    """Which rows count: those with a positive weight. `advice` is for fractional frequencies."""
    if (weights < 0).any():
        raise KnnError("negative weights encountered", ReturnCode.NEGATIVE_WEIGHTS, span)
    used = weights > 0
    if kind == FREQUENCY:
        if (weights % 1 > 0).any():
            raise KnnError(
                f"may not use noninteger frequency weights{advice}",
                ReturnCode.FRACTIONAL_WEIGHTS,
                span,
            )
        total = weights[used].clip(max=_HUGE_WEIGHT).sum()
        limits.check(total, limits.TOTAL_WEIGHT, "weighted rows", span=span)
    return used


class Subset(NamedTuple):
    """Some of the chosen rows. Only the subset of all of them has an empty label."""

    label: str
    rows: Array | slice

    def statistics(
        self,
        columns: list[Array],
        weights: Array | None,
        names: list[str],
        *,
        analytic: bool = False,
    ) -> Array:
        """Return a table of the named statistics by the columns."""
        own_weights = None if weights is None else weights[self.rows]
        own_columns = [column[self.rows] for column in columns]
        return summary.statistics_table(own_columns, own_weights, names, analytic=analytic)


EVERY_ROW = Subset("", slice(None))


def subsets_by(
    data: Dataset, name: str, positions: Array, *, missing: bool, total: bool
) -> list[Subset]:
    """Split the rows at `positions` by a variable. Subsets count their rows within `positions`.

    Rows where the variable is missing are left out, even of the total, unless `missing` is set.
    With no groups, there is always a total.
    """
    key = data.variables[name]
    known = np.flatnonzero(~key.is_missing()[positions] | missing)
    codes = data.group_codes([name], positions[known])
    limits.check(codes.max(initial=0), limits.TABLE_ROWS, "groups in a table")
    subsets = []
    for members in summary.group_rows(codes):
        rows = known[members]
        (label,) = data.shown(name, key.values[positions[rows[:1]]])
        subsets.append(Subset(label or " ", rows))
    if total or not subsets:
        subsets.append(EVERY_ROW if len(known) == len(positions) else Subset("", known))
    return subsets


def complete_rows(columns: list[Array], weights: Array) -> tuple[list[Array], Array]:
    """Drop the rows in which any column is missing."""
    incomplete = np.logical_or.reduce([np.isnan(column) for column in columns])
    if not incomplete.any():
        return columns, weights
    complete = ~incomplete
    return [column[complete] for column in columns], weights[complete]


def marker_of(data: Dataset, rows: Array | slice) -> Variable:
    """A variable that is 1 in these rows."""
    values = np.zeros(len(data))
    values[rows] = 1
    return Variable(values, "byte")


def incomplete_rows(data: Dataset, names: list[str], *, allow_plain: bool = False) -> Array:
    """Which rows miss a value. With `allow_plain`, only .a to .z count among the numbers."""
    incomplete = np.zeros(len(data), dtype=bool)
    for name in names:
        variable = data.variables[name]
        absent = variable.is_missing()
        if allow_plain and not variable.is_text:
            absent &= missing.codes(variable.values) > 0
        incomplete |= absent
    return incomplete
