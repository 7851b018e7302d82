"""Turning uniform draws into samples and splits, within strata numbered from 0."""

import numpy as np

from knncli.compute.arrays import Array


def _ranked(draws: Array, strata: Array) -> tuple[Array, Array, Array]:
    """The rows by stratum and draw; and in that order, their ranks and their strata's sizes."""
    order = draws.argsort()
    sizes = np.bincount(strata)
    if len(sizes) <= 1:
        return order, np.arange(len(order)), sizes
    narrow = strata[order].astype(np.min_scalar_type(len(sizes)))  # small types sort faster
    order = order[np.argsort(narrow, kind="stable")]
    starts = sizes.cumsum() - sizes
    ranks = np.arange(len(order)) - np.repeat(starts, sizes)
    return order, ranks, np.repeat(sizes, sizes)


def lowest_draws(draws: Array, strata: Array, amount: float, *, is_count: bool) -> Array:
    """A count or a percentage, rounded half up, of each stratum's rows, in order of their draws."""
    order, ranks, sizes = _ranked(draws, strata)
    wanted = amount if is_count else np.floor(sizes * amount / 100 + 0.5)
    return order[ranks < wanted]


def splits(draws: Array, strata: Array, shares: Array) -> Array:
    """Each row's split, from 0. The lowest draws form the first."""
    order, ranks, sizes = _ranked(draws, strata)
    # The nudge gives a row that lies on a border to the earlier split, however the shares round.
    borders = shares.cumsum()[:-1] / shares.sum() * (1 + 1e-14)
    result = np.empty(len(order), dtype=np.intp)
    result[order] = borders.searchsorted((ranks + 0.5) / sizes)
    return result
