"""Percentiles with confidence limits, by the methods of Stata's `centile`."""

from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array, ratio
from knncli.stats.quantiles import at_ranks, interpolated_percentiles
from knncli.stats.summary import Summary


class Centiles(NamedTuple):
    """Each array has an entry for each percent. `held` marks limits that the sample cut short."""

    size: int
    estimates: Array
    lower: Array
    upper: Array
    held: Array


def centiles(values: Array, percents: Array, level: float, method: str) -> Centiles:
    """Estimate percentiles by one of METHODS. The confidence level is a percentage."""
    summary = Summary(values)
    if not summary.count:
        unknown = np.full(len(percents), np.nan)
        return Centiles(0, unknown, unknown, unknown, np.zeros(len(percents), dtype=bool))
    tail = (100 - level) / 200
    return METHODS[method](summary, percents, tail)


def _binomial_rank(size: int, share: float, chance: float) -> float:
    """Find where the line through the points (F(i - 1), i) reaches a chance, F being binomial.

    The rank is 0 or size + 1 if that is before the first point or after the last.
    """
    from scipy.special import betaincc

    def at_most(successes: int) -> float:
        return float(betaincc(successes + 1, size - successes, share))

    rank = bisect_right(range(size), chance, key=at_most)
    if rank == 0:
        return 0
    if rank == size:
        return size + 1
    before = at_most(rank - 1)
    return rank + (chance - before) / (at_most(rank) - before)


def _binomial_ranks(summary: Summary, percents: Array, chance: float) -> Array:
    size = len(summary.values)
    return np.array([_binomial_rank(size, share, chance) for share in percents / 100], dtype=float)


def _between_ranks(summary: Summary, percents: Array, lower: Array, upper: Array) -> Centiles:
    ordered = summary.ordered
    return Centiles(
        len(ordered),
        interpolated_percentiles(summary, percents),
        at_ranks(ordered, lower),
        at_ranks(ordered, upper),
        held=(lower < 1) | (upper > len(ordered)),
    )


def _interpolated(summary: Summary, percents: Array, tail: float) -> Centiles:
    lower = _binomial_ranks(summary, percents, tail)
    upper = _binomial_ranks(summary, percents, 1 - tail)
    return _between_ranks(summary, percents, lower, upper)


def _conservative(summary: Summary, percents: Array, tail: float) -> Centiles:
    lower = np.floor(_binomial_ranks(summary, percents, tail))
    upper = np.ceil(_binomial_ranks(summary, percents, 1 - tail))
    return _between_ranks(summary, percents, lower, upper)


def _around(summary: Summary, estimates: Array, errors: Array, tail: float) -> Centiles:
    from scipy.special import ndtri

    margins = ndtri(1 - tail) * errors
    held = np.zeros(len(estimates), dtype=bool)
    return Centiles(len(summary.values), estimates, estimates - margins, estimates + margins, held)


def _normal(summary: Summary, percents: Array, tail: float) -> Centiles:
    estimates = interpolated_percentiles(summary, percents)
    scores = ratio(estimates - summary.mean, summary.sd)
    densities = ratio(np.exp(-(scores**2) / 2), summary.sd * np.sqrt(2 * np.pi))
    shares = percents / 100
    errors = ratio(np.sqrt(shares * (1 - shares) / summary.count), densities)
    return _around(summary, estimates, errors, tail)


def _from_mean_and_sd(summary: Summary, percents: Array, tail: float) -> Centiles:
    from scipy.special import ndtri

    scores = ndtri(percents / 100)
    scores[np.isinf(scores)] = np.nan  # a normal distribution has no ends
    size = summary.count
    errors = summary.sd * np.sqrt(1 / size + ratio(scores**2, 2 * size - 2))
    return _around(summary, summary.mean + scores * summary.sd, errors, tail)


METHODS: dict[str, Callable[[Summary, Array, float], Centiles]] = {
    "interpolated": _interpolated,
    "cci": _conservative,
    "normal": _normal,
    "meansd": _from_mean_and_sd,
}
