"""The rows that descriptive statistics are taken over."""

from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.data.dataset import Dataset
from knncli.engine import statistics
from knncli.engine.arrays import Array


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
        return statistics.statistics_table(own_columns, own_weights, names, analytic=analytic)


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
    for members in statistics.group_rows(codes):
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
