"""Descriptive statistics, by Stata's definitions, with frequency or analytic weights."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from knncli.compute.arrays import Array, power_of_two, ratio, run_starts
from knncli.compute.keys import Keys

PERCENTILES = (1, 5, 10, 25, 50, 75, 90, 95, 99)
# Shares of a total that differ by less than these parts of it differ only by rounding.
_ROUNDING_OF_SHARE = 1e-15
ROUNDING_OF_SUM = 1e-12


def percentile_ranks(count: Array | float, percent: Array | float) -> tuple[Array, Array]:
    """The two ranks, from 1, whose values a percentile averages. Often they are the same."""
    share = np.asarray(count * percent / 100)
    whole = share.round()
    share = np.where(abs(share - whole) <= _ROUNDING_OF_SHARE * share, whole, share)
    return np.maximum(np.ceil(share), 1), np.minimum(np.floor(share) + 1, count)


class Summary:
    """Statistics of the values that are not missing, each computed when first asked for.

    A weight counts copies of its row, unless it is `analytic`: then each row counts once.
    """

    def __init__(
        self, values: Array, weights: Array | None = None, *, analytic: bool = False
    ) -> None:
        absent = np.isnan(values)
        if absent.any():
            values = values[~absent]
            if weights is not None:
                weights = weights[~absent]
        self.values = values
        self.weights = weights
        self.analytic = analytic
        self.total_weight = float(len(values) if weights is None else weights.sum())
        self.count = float(len(values)) if analytic else self.total_weight

    def _total(self, values: Array) -> float:
        with np.errstate(over="ignore", invalid="ignore"):
            return float(values.sum() if self.weights is None else self.weights @ values)

    @cached_property
    def sum(self) -> float:
        return self._total(self.values)

    @cached_property
    def min(self) -> float:
        return float(self.values.min()) if self.count else math.nan

    @cached_property
    def max(self) -> float:
        return float(self.values.max()) if self.count else math.nan

    @cached_property
    def mean(self) -> float:
        if not self.count:
            return math.nan
        # Rounding must not put the mean of a constant beside it.
        return min(max(self.sum / self.total_weight, self.min), self.max)

    @cached_property
    def scale(self) -> float:
        """A factor that keeps the powers of the gaps from overflowing."""
        return float(power_of_two(self.max - self.min)) if self.count else 1.0

    @cached_property
    def gaps(self) -> Array:
        """The values less their mean, times `scale`."""
        gaps = self.values - self.mean
        gaps *= self.scale
        return gaps

    @cached_property
    def _squares(self) -> float:
        """The sum of the squared gaps, with weights that add up to the count."""
        if not self.count:
            return 0
        return self._total(np.square(self.gaps)) * (self.count / self.total_weight)

    @cached_property
    def sd(self) -> float:
        if self.count <= 1:
            return math.nan
        return math.sqrt(self._squares / (self.count - 1)) / self.scale

    @property
    def variance(self) -> float:
        if self.count <= 1:
            return math.nan
        return self._squares / (self.count - 1) / self.scale / self.scale

    def moment(self, order: int) -> float:
        """Skewness for 3 and kurtosis for 4."""
        if not self._squares:
            return math.nan
        squares = np.square(self.gaps)
        powers = squares * (self.gaps if order == 3 else squares)
        return self._total(powers) / self.total_weight / (self._squares / self.count) ** (order / 2)

    @cached_property
    def _ordered(self) -> tuple[Array, Array | None]:
        """The sorted values, and the running total of their weights if they have any."""
        if self.weights is None:
            return np.sort(self.values), None
        order = self.values.argsort()
        return self.values[order], self.weights[order].cumsum()

    @property
    def ordered(self) -> Array:
        """The values, from the smallest."""
        return self._ordered[0]

    def ranked(self, rank: float) -> float:
        """The value at a rank, from 1 for the smallest."""
        values, running = self._ordered
        if not 1 <= rank <= self.count:
            return math.nan
        if running is None or self.analytic:
            return float(values[int(rank) - 1])
        return float(values[running.searchsorted(rank)])

    def percentiles(self, percents: Array) -> Array:
        """For each percent, the first value that has more than that share at or below it.

        If the value before has exactly that share, the two are averaged.
        """
        if not self.count:
            return np.full(len(percents), np.nan)
        values, running = self._ordered
        ranks = percentile_ranks(self.total_weight, percents)
        if running is None:
            places = [rank.astype(np.intp) - 1 for rank in ranks]
        elif self._has_whole_ranks:
            places = [running.searchsorted(rank) for rank in ranks]
        else:
            shares = self.total_weight * percents / 100
            slack = shares * ROUNDING_OF_SUM
            places = [running.searchsorted(edge) for edge in (shares - slack, shares + slack)]
        low, high = (values.take(place, mode="clip") for place in places)
        return low / 2 + high / 2

    @cached_property
    def _has_whole_ranks(self) -> bool:
        return self.weights is None or bool((np.trunc(self.weights) == self.weights).all())

    def percentile(self, percent: float) -> float:
        return float(self.percentiles(np.array([percent]))[0])

    def statistic(self, name: str) -> float:
        """One of STATISTICS, by its full name in lower case."""
        return _BY_NAME[name](self)


# Names in the form that options take: capitals mark the shortest abbreviation.
STATISTICS: dict[str, Callable[[Summary], float]] = {
    "MEan": lambda s: s.mean,
    "COunt": lambda s: s.count,
    "N": lambda s: s.count,
    "SUm": lambda s: s.sum,
    "MAx": lambda s: s.max,
    "MIn": lambda s: s.min,
    "Range": lambda s: s.max - s.min,
    "SD": lambda s: s.sd,
    "Variance": lambda s: s.variance,
    "CV": lambda s: float(ratio(s.sd, s.mean)),
    "SEMean": lambda s: float(ratio(s.sd, s.count**0.5)),
    "SKewness": lambda s: s.moment(3),
    "Kurtosis": lambda s: s.moment(4),
    "MEDian": lambda s: s.percentile(50),
    "IQR": lambda s: s.percentile(75) - s.percentile(25),
    **{f"P{p}": partial(Summary.percentile, percent=p) for p in PERCENTILES},
}
_BY_NAME = {name.lower(): function for name, function in STATISTICS.items()}


def statistics_table(
    columns: list[Array], weights: Array | None, names: list[str], *, analytic: bool = False
) -> Array:
    """A table with a row for each named statistic, and a column for each column."""
    summaries = [Summary(column, weights, analytic=analytic) for column in columns]
    return np.array([[summary.statistic(name) for summary in summaries] for name in names])


def group_rows(codes: Array) -> Iterator[Array]:
    """The rows of each code that occurs, in order of code."""
    order = Keys(codes, codes.max(initial=0) + 1).order()
    edges = run_starts(codes[order])
    return (order[start:stop] for start, stop in pairwise(edges))


def running_sums(values: Array, group: Array) -> Array:
    """Running sums within runs of rows, which `group` numbers in rising order.

    A missing value makes the rest of its run missing.
    """
    if not len(group) or group[0] == group[-1]:
        return values.cumsum()
    import pandas as pd

    return pd.Series(values).groupby(group, sort=False).cumsum(skipna=False).to_numpy()
