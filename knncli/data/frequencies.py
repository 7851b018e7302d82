"""Counting the values of one variable, or the pairs of values of two."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from knncli.data.dataset import Variable, factorize
from knncli.engine.arrays import Array


class Factor(NamedTuple):
    """The distinct values in order, and for each row the place of its value among them."""

    codes: Array
    levels: Array

    @staticmethod
    def of(values: Array) -> "Factor":
        return Factor(*factorize(values))

    def missing_levels(self) -> Array:
        return Variable.of(self.levels, "double").is_missing()

    def indicators(self, places: Array) -> Iterator[Array]:
        """Yield a 0/1 column for each of these levels. Rows of any other level are missing."""
        counted = np.isin(np.arange(len(self.levels)), places)[self.codes]
        for place in places:
            yield np.where(counted, self.codes == place, np.nan)


class Frequencies(NamedTuple):
    """`places` says, for each factor, which of its levels the rows or the columns stand for.

    The counts of a single factor are one column.
    """

    counts: Array
    places: list[Array]

    def commonest_first(self) -> "Frequencies":
        order = np.argsort(-self.counts[:, 0], kind="stable")
        return Frequencies(self.counts[order], [self.places[0][order]])


def frequencies(factors: list[Factor], weights: Array | None, *, missing: bool) -> Frequencies:
    """Count by one or two factors. Levels that nothing was counted for are left out."""
    shape = [len(factors[0].levels), 1]
    cells = factors[0].codes
    if len(factors) == 2:
        shape[1] = len(factors[1].levels)
        cells = cells * shape[1] + factors[1].codes
    counts = np.bincount(cells, weights, math.prod(shape)).astype(float).reshape(shape)
    if not missing:
        for axis, factor in enumerate(factors):
            counts.swapaxes(0, axis)[factor.missing_levels()] = 0
    places = [np.flatnonzero(counts.any(axis=1)), np.flatnonzero(counts.any(axis=0))]
    return Frequencies(counts[np.ix_(*places)], places[: len(factors)])
