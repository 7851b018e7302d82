"""Percentiles, and the classes and ranks that come of putting values in order."""

import numpy as np

from knncli.compute.arrays import Array
from knncli.stats.summary import Summary

RANK_METHODS = {"mean": "average", "field": "min", "track": "min", "unique": "first"}


def even_percents(parts: int) -> Array:
    """The percents that cut the whole into this many equal parts."""
    return 100 * np.arange(1, parts) / parts


def at_ranks(ordered: Array, ranks: Array) -> Array:
    """Interpolate sorted values at ranks from 1. A rank past either end gets the value there."""
    if not len(ordered):
        return np.full(len(ranks), np.nan)
    places = ranks.clip(1, len(ordered)) - 1
    below = ordered[np.floor(places).astype(np.intp)]
    above = ordered[np.ceil(places).astype(np.intp)]
    return below + (places % 1) * (above - below)


def interpolated_percentiles(summary: Summary, percents: Array) -> Array:
    """The values at rank (n + 1) p / 100, which takes no account of weights."""
    ordered = summary.ordered
    return at_ranks(ordered, (len(ordered) + 1) * percents / 100)


def classes(values: Array, cuts: Array) -> Array:
    """Number the classes between cutpoints from 1. A value on a cutpoint goes below it."""
    numbers = Summary(cuts).ordered.searchsorted(values) + 1.0
    numbers[np.isnan(values)] = np.nan
    return numbers


def intervals(values: Array, breaks: Array, *, coded: bool) -> Array:
    """Each value's interval, as its left end or, if `coded`, its number from 0.

    A value on a break goes above it. One outside the breaks, or on the last, has no interval.
    """
    names = np.arange(len(breaks) - 1) if coded else breaks[:-1]
    with_outside = np.concatenate([[np.nan], names, [np.nan]])
    return with_outside[breaks.searchsorted(values, side="right")]


def even_breaks(values: Array, parts: int) -> Array:
    """Breaks for `intervals` that take in every value, in parts of about equal size."""
    summary = Summary(values)
    if not summary.count:
        return np.array([np.inf])
    return np.concatenate([[summary.min], summary.percentiles(even_percents(parts)), [np.inf]])


def ranks(values: Array, group: Array | None, kind: str) -> Array:
    """Rank the values within their groups, in one of the ways of RANK_METHODS."""
    import pandas as pd

    series = pd.Series(values, copy=False)
    ranked = series if group is None else series.groupby(group, sort=False)
    return ranked.rank(method=RANK_METHODS[kind], ascending=kind != "field").to_numpy()
