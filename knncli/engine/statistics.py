"""Descriptive statistics, by Stata's definitions, with frequency weights."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, partial, reduce

import numpy as np

from knncli.engine.arrays import PIECE, Array, power_of_two, run_starts, slices
from knncli.engine.scores import ratio

PERCENTILES = (1, 5, 10, 25, 50, 75, 90, 95, 99)


class Summary:
    """Of the values that are not missing. Each figure is computed when first asked for."""

    def __init__(self, values: Array, weights: Array | None = None) -> None:
        absent = np.isnan(values)
        if absent.any():
            values, weights = values[~absent], None if weights is None else weights[~absent]
        self.values, self.weights = values, weights
        self.count = float(len(values) if weights is None else weights.sum())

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
        # Rounding must not put the mean of a constant beside it.
        return min(max(self.sum / self.count, self.min), self.max) if self.count else math.nan

    @cached_property
    def _gaps(self) -> tuple[Array, float]:
        """From the mean, and scaled so that their powers cannot overflow."""
        scale = float(power_of_two(self.max - self.min)) if self.count else 1.0
        gaps = self.values - self.mean
        gaps *= scale
        return gaps, scale

    @cached_property
    def _squares(self) -> float:
        return self._total(np.square(self._gaps[0]))

    @cached_property
    def sd(self) -> float:
        return (
            math.sqrt(self._squares / (self.count - 1)) / self._gaps[1]
            if self.count > 1
            else math.nan
        )

    @property
    def variance(self) -> float:
        scale = self._gaps[1]
        return self._squares / (self.count - 1) / scale / scale if self.count > 1 else math.nan

    def moment(self, order: int) -> float:
        """Skewness for 3 and kurtosis for 4."""
        if not self._squares:
            return math.nan
        gaps = self._gaps[0]
        powers = np.square(gaps) * (gaps if order == 3 else np.square(gaps))
        return self._total(powers) / self.count / (self._squares / self.count) ** (order / 2)

    @cached_property
    def _ordered(self) -> tuple[Array, Array | None]:
        if self.weights is None:
            return np.sort(self.values), None
        order = self.values.argsort()
        return self.values[order], self.weights[order].cumsum()

    def ranked(self, rank: float) -> float:
        """The value at a rank, from 1 for the smallest."""
        values, running = self._ordered
        if not 1 <= rank <= self.count:
            return math.nan
        return float(values[int(rank) - 1 if running is None else running.searchsorted(rank)])

    def percentile(self, percent: float) -> float:
        share = self.count * percent / 100
        return self.ranked(math.ceil(share)) / 2 + self.ranked(math.floor(share) + 1) / 2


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


def statistics_table(columns: list[Array], weights: Array | None, names: list[str]) -> Array:
    """Statistics by columns."""
    summaries = [Summary(column, weights) for column in columns]
    return np.array([[_BY_NAME[name](summary) for summary in summaries] for name in names])


def group_rows(codes: Array) -> Iterator[Array]:
    """The rows of each code that occurs, in order of code."""
    order = np.argsort(codes.astype(np.min_scalar_type(codes.max(initial=0))), kind="stable")
    edges = run_starts(codes[order])
    return (order[start:stop] for start, stop in zip(edges[:-1], edges[1:], strict=True))


def association(columns: list[Array], weights: Array, covariance: bool = False) -> Array:
    """The correlation or covariance matrix of complete columns."""
    if not len(weights):
        return np.full((len(columns), len(columns)), np.nan)
    gaps, scales = zip(*(Summary(column, weights)._gaps for column in columns), strict=True)
    rows = np.array(gaps)
    products = (rows * weights) @ rows.T
    if covariance:
        with np.errstate(over="ignore"):
            return ratio(products, weights.sum() - 1) / scales / np.array(scales)[:, None]
    roots = np.sqrt(np.diag(products))
    return ratio(products, np.outer(roots, roots)).clip(-1, 1)


def pairwise_correlations(columns: list[Array], weights: Array) -> tuple[Array, Array]:
    """Each from the rows where both are known, with the number of those rows."""
    gaps = [
        (column - (summary := Summary(column)).mean) * power_of_two(summary.max - summary.min)
        for column in columns
    ]
    counts, sums, squares, products = np.zeros((4, len(columns), len(columns)))
    for part in slices(len(weights), PIECE // 4 // len(columns) + 256):
        rows = np.array([column[part] for column in gaps])
        known = ~np.isnan(rows)
        rows[~known] = 0
        present = (known * weights[part]).T
        counts += known @ present
        sums += rows @ present
        squares += np.square(rows) @ present
        products += (rows * weights[part]) @ rows.T
    spreads = squares - ratio(sums**2, counts)
    spreads[spreads < 1e-13 * squares] = 0  # constant on the rows that the pair shares
    return ratio(products - ratio(sums * sums.T, counts), np.sqrt(spreads * spreads.T)).clip(
        -1, 1
    ), counts


def correlation_p_values(correlations: Array, counts: Array) -> Array:
    from scipy.special import betainc

    return betainc((counts - 2) / 2, 0.5, 1 - correlations**2)


def pearson_chi2(counts: Array) -> tuple[float, int, float]:
    """The statistic, its degrees of freedom and its p-value."""
    from scipy.special import chdtrc

    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    statistic, freedom = (
        float(((counts - expected) ** 2 / expected).sum()),
        (len(counts) - 1) * (counts.shape[1] - 1),
    )
    return statistic, freedom, float(chdtrc(freedom, statistic))


def group_statistic(
    values: Array, group: Array | None, name: str, missing_total: bool = False
) -> Array:
    """For each row, a statistic of its group, or of all rows. The total of nothing is 0 unless
    `missing_total`.
    """
    name = "sum" if name == "total" else name
    if group is None:
        summary = Summary(values)
        return np.full(
            len(values), np.nan if missing_total and not summary.count else _BY_NAME[name](summary)
        )
    import pandas as pd

    # Codes as categories spare pandas from finding the groups again.
    codes = pd.Categorical.from_codes(
        group, pd.RangeIndex(group.max(initial=0) + 1), validate=False
    )
    grouped = pd.Series(values, copy=False).groupby(codes, observed=False)
    result = (
        grouped.sum(min_count=int(missing_total))
        if name == "sum"
        else grouped.agg("std" if name == "sd" else name)
    )
    return result.to_numpy(dtype=float)[group]


def running_sums(values: Array, group: Array) -> Array:
    """Within runs of rows, numbered in rising order. A missing value makes the rest of its run
    missing.
    """
    if not len(group) or group[0] == group[-1]:
        return values.cumsum()
    import pandas as pd

    return pd.Series(values).groupby(group, sort=False).cumsum(skipna=False).to_numpy()


def standardized(values: Array, group: Array | None) -> Array:
    if group is None:
        summary = Summary(values)
        return ratio(values - summary.mean, summary.sd)
    return ratio(
        values - group_statistic(values, group, "mean"), group_statistic(values, group, "sd")
    )


def row_statistic(columns: list[Array], name: str, missing_total: bool = False) -> Array:
    """Across the columns, over the values that are not missing."""
    if name in ("min", "max"):
        return reduce(np.fmin if name == "min" else np.fmax, columns)
    absent = [np.isnan(column) for column in columns]
    known = len(columns) - reduce(
        np.add, (flags.view(np.uint8) for flags in absent), np.zeros(len(columns[0]), np.int32)
    )
    if name in ("miss", "nonmiss"):
        return (len(columns) - known if name == "miss" else known).astype(float)
    total = reduce(
        np.add,
        (
            np.where(flags, 0, c) if flags.any() else c
            for c, flags in zip(columns, absent, strict=True)
        ),
    )
    return (
        ratio(total, known)
        if name == "mean"
        else np.where(missing_total & (known == 0), np.nan, total)
    )
