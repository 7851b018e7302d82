"""Statistics that give every row a value: of its group, or across its columns."""

from functools import reduce

import numpy as np

from knncli.compute.arrays import Array, ratio
from knncli.stats.grouped import GroupedSummary
from knncli.stats.summary import Summary


class OwnGroup:
    """For each row, statistics of its group, or of all rows if there are no groups."""

    def __init__(self, values: Array, group: Array | None) -> None:
        self._values = values
        self._group = group
        self._summary: Summary | GroupedSummary
        if group is None:
            self._summary = Summary(values)
        else:
            self._summary = GroupedSummary(values, group, size=group.max(initial=0) + 1)

    def _by_row(self, found: Array | float) -> Array:
        if self._group is None:
            return np.full(len(self._values), found)
        return np.asarray(found)[self._group]

    def statistic(self, name: str) -> Array:
        return self._by_row(self._summary.statistic(name))

    def percentile(self, percent: float) -> Array:
        return self._by_row(self._summary.percentile(percent))

    def median(self) -> Array:
        if self._group is None:
            return self.percentile(50)
        import pandas as pd

        # In many small groups, pandas takes half the time of `percentile`, which sorts.
        categories = pd.RangeIndex(self._group.max(initial=0) + 1)
        codes = pd.Categorical.from_codes(self._group, categories, validate=False)
        grouped = pd.Series(self._values, copy=False).groupby(codes, observed=False)
        return self._by_row(grouped.median().to_numpy())

    def total(self, *, missing_total: bool) -> Array:
        """The total of no values is 0, or missing if `missing_total`."""
        totals = self._summary.statistic("sum")
        if missing_total:
            totals = np.where(self._summary.count > 0, totals, np.nan)
        return self._by_row(totals)

    def standardized(self) -> Array:
        """The values, with mean 0 and standard deviation 1 in each group."""
        sd = self._summary.sd
        return (self._values - self.statistic("mean")) / self._by_row(np.where(sd > 0, sd, np.nan))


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
