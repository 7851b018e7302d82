"""The similarities of rows of 0 and 1. To add one, write its formula and give it a row below."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

import numpy as np

from knncli.compute.arrays import Array
from knncli.neighbors.filters import float_filters
from knncli.neighbors.measures import ABSOLUTE_TIE, Measure

# Takes the counts of variables that are 1 in both rows, in one only (twice), and in neither.
Formula: TypeAlias = Callable[[Array, Array, Array, Array], Array]


class Binary(Measure):
    """A similarity s of two rows of 0 and 1, searched as 1 - s."""

    binary = True
    similarity = True
    relative_tie = 0.0
    absolute_tie = ABSOLUTE_TIE
    factor = 2**0.5
    exponent = 0.5

    def __init__(self, formula: Formula, *, opposites: int = 0) -> None:
        """`opposites` is the similarity of rows that agree nowhere, if the formula gives 0/0."""
        self.formula = formula
        self.opposites = opposites

    def use_one_minus(self) -> None:
        self.factor = 1.0
        self.exponent = 1.0

    def prepare(self, rows: Array) -> Array:
        return rows != 0

    def distance(self, x: Array, y: Array) -> Array:
        return self.from_counts(_ones(x & y), _ones(x), _ones(y), x.shape[-1])

    def from_counts(self, a: Array, in_x: Array, in_y: Array, variables: int) -> Array:
        """Distances from the number of ones that the rows share, `a`, and that each has."""
        b = in_x - a
        c = in_y - a
        d = (variables - in_x) - c
        with np.errstate(invalid="ignore"):
            similarity = self.formula(a, b, c, d)
        # Every special case is a 0/0: equal rows get 1, and the rest 0 unless they are opposites.
        undefined = np.isnan(similarity)
        if undefined.any():
            a, b, c, d = (count[undefined] for count in (a, b, c, d))
            if_unequal = np.where(a + d == 0, self.opposites, 0)
            similarity[undefined] = np.where(b + c == 0, 1, if_unequal)
        return np.subtract(1, similarity, out=similarity)

    def filters(self, queries: Array, points: Array) -> Iterator[float_filters.Filter]:
        yield float_filters.Overlaps(queries, points, self.from_counts)


def _ones(rows: Array) -> Array:
    return np.count_nonzero(rows, axis=-1).astype(float)


def _margins(a: Array, b: Array, c: Array, d: Array) -> Array:
    return np.sqrt((a + b) * (a + c) * (b + d) * (c + d))


def _matching(a: Array, b: Array, c: Array, d: Array) -> Array:
    return (a + d) / (a + b + c + d)


def _jaccard(a: Array, b: Array, c: Array, d: Array) -> Array:
    return a / (a + b + c)


def _russell(a: Array, b: Array, c: Array, d: Array) -> Array:
    return a / (a + b + c + d)


def _hamann(a: Array, b: Array, c: Array, d: Array) -> Array:
    return (a + d - b - c) / (a + b + c + d)


def _dice(a: Array, b: Array, c: Array, d: Array) -> Array:
    return 2 * a / (2 * a + b + c)


def _antidice(a: Array, b: Array, c: Array, d: Array) -> Array:
    return a / (a + 2 * (b + c))


def _sneath(a: Array, b: Array, c: Array, d: Array) -> Array:
    return 2 * (a + d) / (2 * (a + d) + b + c)


def _rogers(a: Array, b: Array, c: Array, d: Array) -> Array:
    return (a + d) / (a + d + 2 * (b + c))


def _ochiai(a: Array, b: Array, c: Array, d: Array) -> Array:
    return a / np.sqrt((a + b) * (a + c))


def _kulczynski(a: Array, b: Array, c: Array, d: Array) -> Array:
    return (a / (a + b) + a / (a + c)) / 2


def _yule(a: Array, b: Array, c: Array, d: Array) -> Array:
    return (a * d - b * c) / (a * d + b * c)


def _pearson(a: Array, b: Array, c: Array, d: Array) -> Array:
    return (a * d - b * c) / _margins(a, b, c, d)


def _anderberg(a: Array, b: Array, c: Array, d: Array) -> Array:
    return (a / (a + b) + a / (a + c) + d / (c + d) + d / (b + d)) / 4


def _gower2(a: Array, b: Array, c: Array, d: Array) -> Array:
    return a * d / _margins(a, b, c, d)


BINARY_MEASURES: dict[str, Callable[..., Measure]] = {
    "MATCHing": partial(Binary, _matching),
    "JACcard": partial(Binary, _jaccard),
    "RUSSell": partial(Binary, _russell),
    "HAMANN": partial(Binary, _hamann),
    "DICE": partial(Binary, _dice),
    "ANTIDICE": partial(Binary, _antidice),
    "SNEATH": partial(Binary, _sneath),
    "ROGERS": partial(Binary, _rogers),
    "OCHIAI": partial(Binary, _ochiai),
    "KULCzynski": partial(Binary, _kulczynski),
    "YULE": partial(Binary, _yule, opposites=-1),
    "PEARSON": partial(Binary, _pearson, opposites=-1),
    "ANDERberg": partial(Binary, _anderberg),
    "GOWER2": partial(Binary, _gower2),
}
