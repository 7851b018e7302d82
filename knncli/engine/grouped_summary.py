"""One statistic for each of many groups at once, by the definitions of Stata's `collapse`."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from knncli.engine.arrays import Array
from knncli.engine.pairing import NO_ROW, Keys
from knncli.engine.statistics import Summary, group_rows

_ROWS_WORTH_A_SORT = 20  # In groups that are smaller on average, one sort of all is faster.


def last_rows(codes: Array, size: int, rows: Array) -> Array:
    """For each of `size` codes, the last of these rows that has it, or NO_ROW."""
    found = np.full(size, NO_ROW)
    found[codes[rows]] = rows
    return found


def first_rows(codes: Array, size: int) -> Array:
    """For each of `size` codes, the first row that has it, or NO_ROW."""
    found = np.full(size, NO_ROW)
    found[codes[::-1]] = np.arange(len(codes))[::-1]
    return found


class GroupedSummary:
    """Statistics of the values that are not missing, in each of `size` groups.

    Weights count as copies of a row. If they are `analytic`, they are first scaled to add up to
    the number of values in their group.
    """

    def __init__(
        self, values: Array, codes: Array, size: int, weights: Array | None, *, analytic: bool
    ) -> None:
        absent = np.isnan(values)
        if absent.any():
            present = np.flatnonzero(~absent)
            values = values[present]
            codes = codes[present]
            if weights is not None:
                weights = weights[present]
        self.values = values
        self.codes = codes
        self.size = size
        self.weights = weights
        self.analytic = analytic

    def _added(self, values: Array | None) -> Array:
        return np.bincount(self.codes, values, self.size).astype(float)

    def _weighted_total(self, values: Array) -> Array:
        return self._added(values if self.weights is None else values * self.weights)

    @cached_property
    def _total_weight(self) -> Array:
        return self._added(self.weights)

    @cached_property
    def count(self) -> Array:
        return self._added(None) if self.analytic else self._total_weight

    @cached_property
    def mean(self) -> Array:
        return self._weighted_total(self.values) / self._total_weight

    def sum(self) -> Array:
        if self.analytic:
            return np.where(self.count > 0, self.mean * self.count, 0)
        return self._weighted_total(self.values)

    def raw_sum(self) -> Array:
        return self._added(self.values)

    @cached_property
    def sd(self) -> Array:
        gaps = self.values - self.mean[self.codes]
        mean_square = self._weighted_total(np.square(gaps, out=gaps)) / self._total_weight
        variance = mean_square * self.count / (self.count - 1)
        return np.sqrt(np.where(self.count > 1, variance, np.nan))

    def extreme(self, choose: np.ufunc, start: float) -> Array:
        found = np.full(self.size, start)
        choose.at(found, self.codes, self.values)
        return np.where(found == start, np.nan, found)

    @cached_property
    def _ordered(self) -> tuple[Array, Array]:
        """The values sorted within groups, and where each group starts and the last one ends."""
        keys = Keys(self.codes, self.size)
        edges = np.concatenate([[0], keys.counts.cumsum()])
        if len(self.values) < self.size * _ROWS_WORTH_A_SORT:
            return self.values[np.lexsort([self.values, self.codes])], edges
        values = self.values[keys.order()]
        for start, stop in pairwise(edges.tolist()):
            values[start:stop].sort()
        return values, edges

    def percentile(self, percent: float) -> Array:
        found = np.full(self.size, np.nan)
        if self.weights is not None:
            for rows in group_rows(self.codes):
                summary = Summary(self.values[rows], self.weights[rows])
                found[self.codes[rows[0]]] = summary.percentile(percent)
            return found
        values, edges = self._ordered
        counts = np.diff(edges)
        filled = counts > 0
        starts = edges[:-1][filled]
        share = counts[filled] * percent / 100
        below = values[starts + np.ceil(share).astype(np.intp) - 1]
        above = values[starts + np.floor(share).astype(np.intp)]
        found[filled] = below / 2 + above / 2
        return found


GROUP_STATISTICS: dict[str, Callable[[GroupedSummary], Array]] = {
    "mean": lambda s: s.mean,
    "median": lambda s: s.percentile(50),
    "sd": lambda s: s.sd,
    "semean": lambda s: s.sd / np.sqrt(s.count),
    "sum": GroupedSummary.sum,
    "rawsum": GroupedSummary.raw_sum,
    "count": lambda s: s.count,
    "percent": lambda s: 100 * s.count / s.count.sum(),
    "min": lambda s: s.extreme(np.minimum, np.inf),
    "max": lambda s: s.extreme(np.maximum, -np.inf),
    "iqr": lambda s: s.percentile(75) - s.percentile(25),
    **{f"p{p}": partial(GroupedSummary.percentile, percent=p) for p in range(1, 100)},
}
