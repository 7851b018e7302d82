"""The measure between every two rows, as a square table."""

from collections.abc import Callable

import numpy as np

from knncli.compute.arrays import Array, ratio
from knncli.neighbors.measures import Measure


def _symmetric(rows: Array, between: Callable[[Array, Array], Array]) -> Array:
    table = np.empty((len(rows), len(rows)))
    for place in range(len(rows)):
        figures = between(rows[: place + 1], rows[place : place + 1])
        table[place, : place + 1] = figures
        table[: place + 1, place] = figures
    return table


def dissimilarities(rows: Array, measure: Measure) -> Array:
    return measure.report(_symmetric(measure.prepare(rows), measure.distance))


def similarities(rows: Array, measure: Measure) -> Array:
    measure.use_one_minus()
    return 1 - dissimilarities(rows, measure)


def standard_dissimilarities(similar: Array) -> Array:
    own = np.diag(similar)
    return np.sqrt((own[:, None] + own - 2 * similar).clip(0))


def gower(rows: Array) -> Array:
    """The mean gap, as a share of each variable's range, over the variables that both rows have."""
    lowest = np.fmin.reduce(rows, axis=0)
    spans = np.fmax.reduce(rows, axis=0) - lowest

    def between(some: Array, one: Array) -> Array:
        gaps = np.abs(some - one)
        return ratio(np.nansum(gaps, axis=1), np.count_nonzero(~np.isnan(gaps), axis=1))

    return _symmetric((rows - lowest) / np.where(spans > 0, spans, 1), between)
