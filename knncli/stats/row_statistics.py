"""Statistics that give every row a value: of its group, or across its columns."""

from functools import reduce

import numpy as np

from knncli.compute.arrays import Array, ratio
from knncli.stats.grouped import GroupedSummary
from knncli.stats.summary import Summary


def _summary(values: Array, group: Array | None) -> Summary | GroupedSummary:
    if group is None:
        return Summary(values)
    return GroupedSummary(values, group, size=group.max(initial=0) + 1)


def _by_row(found: Array | float, values: Array, group: Array | None) -> Array:
    return np.full(len(values), found) if group is None else np.asarray(found)[group]


def group_statistic(
    values: Array, group: Array | None, name: str, *, missing_total: bool = False
) -> Array:
    """For each row, a statistic of its group, or of all rows if there are no groups.

    The total of no values is 0, or missing if `missing_total`.
    """
    if name == "median" and group is not None:
        import pandas as pd

        # In many small groups, pandas takes half the time of GroupedSummary, which sorts.
        categories = pd.RangeIndex(group.max(initial=0) + 1)
        codes = pd.Categorical.from_codes(group, categories, validate=False)
        medians = pd.Series(values, copy=False).groupby(codes, observed=False).median()
        return medians.to_numpy()[group]
    summary = _summary(values, group)
    found = summary.statistic("sum" if name == "total" else name)
    if missing_total:
        found = np.where(summary.count > 0, found, np.nan)
    return _by_row(found, values, group)


def group_percentile(values: Array, group: Array | None, percent: float) -> Array:
    return _by_row(_summary(values, group).percentile(percent), values, group)


def standardized(values: Array, group: Array | None) -> Array:
    """The values with mean 0 and standard deviation 1, in each group or in all."""
    summary = _summary(values, group)
    if isinstance(summary, Summary):
        return ratio(values - summary.mean, summary.sd)
    return ratio(values - summary.mean[group], summary.sd[group])


def row_statistic(columns: list[Array], name: str, *, missing_total: bool = False) -> Array:
    """A statistic across the columns, over the values that are not missing."""
    if name == "min":
        return reduce(np.fmin, columns)
    if name == "max":
        return reduce(np.fmax, columns)
    absent = [np.isnan(column) for column in columns]
    missing = np.zeros(len(columns[0]), np.int32)
    for flags in absent:
        missing += flags.view(np.uint8)
    if name == "miss":
        return missing.astype(float)
    known = len(columns) - missing
    if name == "nonmiss":
        return known.astype(float)
    total = reduce(np.add, map(_zero_where, absent, columns))
    if name == "mean":
        return ratio(total, known)
    return np.where(missing_total & (known == 0), np.nan, total)


def _zero_where(flags: Array, column: Array) -> Array:
    return np.where(flags, 0, column) if flags.any() else column
