"""One statistic for each of many groups at once, by the definitions of Stata's `collapse`."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from knncli.compute.arrays import Array, ratio
from knncli.compute.keys import Keys
from knncli.stats.summary import ROUNDING_OF_SUM, percentile_ranks, running_sums

_ROWS_WORTH_A_SORT = 20  # In groups that are smaller on average, one sort of all is faster.


class GroupedSummary:
    """Statistics of the values that are not missing, in each of `size` groups.

    Weights count as copies of a row. If they are `analytic`, they are first scaled to add up to
    the number of values in their group.
    """

    def __init__(
        self,
        values: Array,
        codes: Array,
        size: int,
        weights: Array | None = None,
        *,
        analytic: bool = False,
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
    def rows(self) -> Array:
        return self._added(None)

    @cached_property
    def total_weight(self) -> Array:
        return self.rows if self.weights is None else self._added(self.weights)

    @property
    def count(self) -> Array:
        return self.rows if self.analytic else self.total_weight

    @cached_property
    def mean(self) -> Array:
        """The mean of a constant is exact, so that it has no spread."""
        with np.errstate(invalid="ignore"):  # an empty group has no mean
            means = self._weighted_total(self.values) / self.total_weight
        # Extremes take time, so first see whether any mean is one of its values, but for rounding.
        examples = np.zeros(self.size)
        examples[self.codes] = self.values
        gaps = np.abs(means - examples)
        rounding = np.abs(examples) * (2 * len(self.values) * np.finfo(float).eps)
        if ((gaps > 0) & (gaps <= rounding)).any():
            return np.where(self.min == self.max, self.min, means)
        return means

    def sum(self) -> Array:
        if self.analytic:
            return np.where(self.count > 0, self.mean * self.count, 0)
        return self._weighted_total(self.values)

    def raw_sum(self) -> Array:
        return self._added(self.values)

    def squares(self) -> Array:
        """The weighted sums of the squared gaps from the means."""
        gaps = self.values - self.mean[self.codes]
        return self._weighted_total(np.square(gaps, out=gaps))

    @cached_property
    def sd(self) -> Array:
        freedom = np.where(self.count > 1, self.count - 1, np.nan)
        return np.sqrt(ratio(self.squares(), self.total_weight) * self.count / freedom)

    @cached_property
    def min(self) -> Array:
        return self._extreme(np.minimum, np.inf)

    @cached_property
    def max(self) -> Array:
        return self._extreme(np.maximum, -np.inf)

    def _extreme(self, choose: np.ufunc, start: float) -> Array:
        found = np.full(self.size, start)
        choose.at(found, self.codes, self.values)
        return np.where(found == start, np.nan, found)

    @cached_property
    def _keys(self) -> Keys:
        return Keys(self.codes, self.size)

    @cached_property
    def _order(self) -> Array:
        """The rows by group, and by value within it. This is several times faster than lexsort."""
        by_value = self.values.argsort()
        count = len(by_value)
        group_and_rank = self.codes[by_value] * count + np.arange(count)
        group_and_rank.sort()
        return by_value[group_and_rank % max(count, 1)]

    @cached_property
    def _sorted_values(self) -> Array:
        if self.weights is not None or len(self.values) < self.size * _ROWS_WORTH_A_SORT:
            return self.values[self._order]
        values = self.values[self._keys.order()]
        for start, stop in pairwise([0, *self._keys.counts.cumsum().tolist()]):
            values[start:stop].sort()
        return values

    def _places(self, percent: float) -> tuple[Array, Array]:
        """In each sorted group, the first row to reach a share of its weight, and to pass it."""
        if self.weights is None:
            reaching, passing = percentile_ranks(self.rows, percent)
            return reaching.astype(np.intp) - 1, passing.astype(np.intp) - 1
        share = self.total_weight * percent / 100
        codes = self.codes[self._order]
        running = running_sums(self.weights[self._order], codes)
        short = running < (share * (1 - ROUNDING_OF_SUM))[codes]
        within = running <= (share * (1 + ROUNDING_OF_SUM))[codes]
        return (
            np.bincount(codes[short], minlength=self.size),
            np.bincount(codes[within], minlength=self.size),
        )

    def percentile(self, percent: float) -> Array:
        counts = self._keys.counts
        if not len(self.values):
            return np.full(self.size, np.nan)
        starts = counts.cumsum() - counts
        reaching, passing = self._places(percent)
        below = self._sorted_values.take(starts + reaching, mode="clip")
        above = self._sorted_values.take(starts + passing, mode="clip")
        return np.where(counts > 0, below / 2 + above / 2, np.nan)

    def statistic(self, name: str) -> Array:
        """One of GROUP_STATISTICS."""
        return GROUP_STATISTICS[name](self)


GROUP_STATISTICS: dict[str, Callable[[GroupedSummary], Array]] = {
    "mean": lambda s: s.mean,
    "median": lambda s: s.percentile(50),
    "sd": lambda s: s.sd,
    "semean": lambda s: s.sd / np.sqrt(s.count),
    "sum": GroupedSummary.sum,
    "rawsum": GroupedSummary.raw_sum,
    "count": lambda s: s.count,
    "percent": lambda s: 100 * s.count / s.count.sum(),
    "min": lambda s: s.min,
    "max": lambda s: s.max,
    "iqr": lambda s: s.percentile(75) - s.percentile(25),
    **{f"p{p}": partial(GroupedSummary.percentile, percent=p) for p in range(1, 100)},
}
