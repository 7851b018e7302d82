"""Statistics that give every row a value: of its group, or across its columns."""

from functools import reduce

import numpy as np

from knncli.compute.arrays import Array, ratio
from knncli.stats.summary import Summary


def group_statistic(
    values: Array, group: Array | None, name: str, *, missing_total: bool = False
) -> Array:
    """For each row, a statistic of its group, or of all rows if there are no groups.

    The total of no values is 0, or missing if `missing_total`.
    """
    if name == "total":
        name = "sum"
    if group is None:
        summary = Summary(values)
        if missing_total and not summary.count:
            return np.full(len(values), np.nan)
        return np.full(len(values), summary.statistic(name))
    import pandas as pd

    # Codes as categories spare pandas from finding the groups again.
    categories = pd.RangeIndex(group.max(initial=0) + 1)
    codes = pd.Categorical.from_codes(group, categories, validate=False)
    grouped = pd.Series(values, copy=False).groupby(codes, observed=False)
    if name == "sum":
        result = grouped.sum(min_count=1 if missing_total else 0)
    else:
        result = grouped.agg("std" if name == "sd" else name)
    return result.to_numpy(dtype=float)[group]


def standardized(values: Array, group: Array | None) -> Array:
    """The values with mean 0 and standard deviation 1, in each group or in all."""
    if group is None:
        summary = Summary(values)
        return ratio(values - summary.mean, summary.sd)
    gaps = values - group_statistic(values, group, "mean")
    return ratio(gaps, group_statistic(values, group, "sd"))


def rescaled(values: Array, group: Array | None, *, mean: float, sd: float) -> Array:
    """The values, moved and stretched to this mean and standard deviation within each group."""
    return standardized(values, group) * sd + mean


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
