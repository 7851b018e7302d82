"""The measures. Each has one float64 definition, `distance`, which settles every search.

To add one, add a row to MEASURES, and a class only if it is of a new family.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from knncli.engine import filters
from knncli.engine.arrays import Array, magnitude, power_of_two

RELATIVE_TIE = 1e-9
ABSOLUTE_TIE = 1e-12


class Embedding(NamedTuple):
    """Coordinates for a k-d tree. Rows r apart in its norm are at least floor(r) apart."""

    place: Callable[[Array], Array]
    power: float
    floor: Callable[[Array], Array]


class Measure:
    """`distance` rises with dissimilarity; `report` turns it into the number that users see."""

    binary = False
    categorical = False
    similarity = False
    # True when moving every row by the same amount changes no distance.
    shift_invariant = False
    relative_tie = RELATIVE_TIE
    absolute_tie = 0.0
    # The reported dissimilarity is factor * distance**exponent.
    factor = 1.0
    exponent = 1.0

    def prepare(self, rows: Array) -> Array:
        """The form of the rows that `distance` takes."""
        return rows

    def distance(self, x: Array, y: Array) -> Array:
        """Distances between rows, with variables on the last axis and the others broadcast."""
        raise NotImplementedError

    def reach(self, distance: Any) -> Any:
        """The largest distance that ties with this one."""
        return distance * (1 + self.relative_tie) + self.absolute_tie

    def report(self, distance: Array) -> Array:
        with np.errstate(over="ignore"):
            return (
                self.factor * np.where(distance > self.absolute_tie, distance, 0) ** self.exponent
            )

    def unreport(self, dissimilarity: float) -> float:
        with np.errstate(over="ignore"):
            distance = np.float64(dissimilarity / self.factor) ** (1 / self.exponent)
        return min(float(distance), 1e307)

    def use_one_minus(self) -> None:
        """Report a similarity s as 1 - s, in place of sqrt(2(1 - s))."""

    def embedding(self, queries: Array, points: Array) -> Embedding | None:
        """How to search by tree, if that can be done."""
        return None

    def filters(self, queries: Array, points: Array) -> Iterator[filters.Filter]:
        """Ways to scan, from the fastest to the most precise."""
        yield filters.Direct(queries, points, self.distance, relative=1e-11)


class Minkowski(Measure):
    shift_invariant = True

    def __init__(self, power: float, rooted: bool = True) -> None:
        self.power = power
        self.exponent = 1.0 if rooted else power

    def distance(self, x: Array, y: Array) -> Array:
        gaps = x - y
        if self.power != 2:
            return self._norm(gaps)
        result = np.sqrt(np.einsum("...j,...j->...", gaps, gaps))
        # Squares may have overflowed, or underflowed for rows that differ.
        unsafe = (result > 1e140) | ((result < 1e-140) & (gaps != 0).any(axis=-1))
        if unsafe.any():
            result[unsafe] = self._norm(gaps[unsafe])
        return result

    def _norm(self, gaps: Array) -> Array:
        np.abs(gaps, out=gaps)
        if self.power == 1:
            return gaps.sum(axis=-1, dtype=gaps.dtype)
        largest = gaps.max(axis=-1, keepdims=True)
        if self.power == np.inf:
            return largest[..., 0]
        gaps /= np.where(largest > 0, largest, 1)
        return largest[..., 0] * (gaps**self.power).sum(axis=-1) ** (1 / self.power)

    def embedding(self, queries: Array, points: Array) -> Embedding | None:
        if 16 < self.power < np.inf:  # the tree's own powers would underflow
            return None
        largest = magnitude(queries, points)
        scale = 1 if 1e-3 < largest < 2**40 else power_of_two(largest, target=30)
        underflow = 1e-300 ** (1 / self.power) if self.power < np.inf else 1e-300
        return Embedding(
            lambda rows: rows if scale == 1 else rows * scale,
            self.power,
            lambda r: (r * (1 - 1e-11) - underflow) / scale,
        )

    def filters(self, queries: Array, points: Array) -> Iterator[filters.Filter]:
        if self.power == 2:
            yield filters.Products(queries, points, np.float32)
            yield filters.Products(queries, points, np.float64)
        elif self.power in (1, np.inf):
            yield filters.quantized(queries, points, self.distance, self.power)
        else:
            yield filters.Powers(queries, points, self.power)
        yield from super().filters(queries, points)


class Angular(Minkowski):
    """L2 between rows of length 1, which is sqrt(2(1 - s)) for their cosine s."""

    similarity = True
    shift_invariant = False
    absolute_tie = ABSOLUTE_TIE

    def __init__(self, centered: bool = False, one_minus: bool = False) -> None:
        super().__init__(2)
        self.centered = centered
        if one_minus:
            self.use_one_minus()

    def use_one_minus(self) -> None:
        self.factor, self.exponent = 0.5, 2.0

    def prepare(self, rows: Array) -> Array:
        rows = rows * power_of_two(np.abs(rows).max(axis=-1, keepdims=True))
        if self.centered:
            rows = rows - rows[..., :1]  # makes a constant row exactly 0
            rows -= rows.mean(axis=-1, keepdims=True)
        length = np.sqrt(np.einsum("...j,...j->...", rows, rows))[..., None]
        # Rows with no direction get an axis of their own, at right angles to all others.
        return np.concatenate([rows / np.where(length > 0, length, 1), length == 0], axis=-1)


class Canberra(Measure):
    def distance(self, x: Array, y: Array) -> Array:
        # The smallest float turns 0/0 into 0, and is lost in any other sum.
        sizes = np.maximum(np.abs(x), np.finfo(x.dtype).smallest_subnormal) + np.abs(y)
        gaps = x - y
        np.abs(gaps, out=gaps)
        gaps /= sizes
        return gaps.sum(axis=-1)

    def embedding(self, queries: Array, points: Array) -> Embedding:
        # A term is tanh(|ln x - ln y| / 2) for like signs, and 1 otherwise; tanh is subadditive.
        def place(rows: Array) -> Array:
            return np.sign(rows) * (1000 + np.log(np.where(rows == 0, 1, np.abs(rows))))

        rounding = 1e-11 * points.shape[1]
        return Embedding(place, 1, lambda r: np.tanh(r / 2) * (1 - 1e-11) - rounding)

    def filters(self, queries: Array, points: Array) -> Iterator[filters.Filter]:
        sizes = (np.abs(rows[rows != 0]) for rows in (queries, points))
        if all(((size > 1e-30) & (size < 1e30)).all() for size in sizes):
            error = 1e-6 * points.shape[1]
            left, right = queries.astype(np.float32), points.astype(np.float32)
            yield filters.Direct(left, right, self.distance, relative=error, absolute=error)
        yield from super().filters(queries, points)


class Hamming(Measure):
    categorical = True

    def distance(self, x: Array, y: Array) -> Array:
        counter = np.float64 if x.dtype.kind == "f" else np.min_scalar_type(x.shape[-1])
        return (x != y).view(np.uint8).sum(axis=-1, dtype=counter)

    def filters(self, queries: Array, points: Array) -> Iterator[filters.Filter]:
        both = np.concatenate([queries, points])
        codes = np.column_stack([np.unique(column, return_inverse=True)[1] for column in both.T])
        codes = codes.astype(np.min_scalar_type(codes.max()))
        yield filters.Direct(codes[: len(queries)], codes[len(queries) :], self.distance)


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

    def __init__(self, formula: Formula, opposites: int = 0) -> None:
        self.formula = formula
        self.opposites = opposites

    def use_one_minus(self) -> None:
        self.factor = self.exponent = 1.0

    def prepare(self, rows: Array) -> Array:
        return rows != 0

    def distance(self, x: Array, y: Array) -> Array:
        both, in_x, in_y = (np.count_nonzero(rows, axis=-1) * 1.0 for rows in (x & y, x, y))
        return self.from_counts(both, in_x, in_y, x.shape[-1])

    def from_counts(self, a: Array, in_x: Array, in_y: Array, variables: int) -> Array:
        b, c = in_x - a, in_y - a
        d = (variables - in_x) - c
        with np.errstate(invalid="ignore"):
            similarity = self.formula(a, b, c, d)
        # Every special case is a 0/0: equal rows get 1, and the rest 0 unless they are opposites.
        undefined = np.isnan(similarity)
        if undefined.any():
            a, b, c, d = (count[undefined] for count in (a, b, c, d))
            similarity[undefined] = np.where(b + c == 0, 1, np.where(a + d == 0, self.opposites, 0))
        return np.subtract(1, similarity, out=similarity)

    def filters(self, queries: Array, points: Array) -> Iterator[filters.Filter]:
        yield filters.Overlaps(queries, points, self.from_counts)


def _margins(a: Array, b: Array, c: Array, d: Array) -> Array:
    return np.sqrt((a + b) * (a + c) * (b + d) * (c + d))


def _binary(formula: Formula, opposites: int = 0) -> Callable[[], Measure]:
    return lambda: Binary(formula, opposites)


# Names and aliases, with the shortest form in capitals; "(#)" passes a number of at least 1.
MEASURES: dict[str, Callable[..., Measure]] = {
    "L2 EUClidean": lambda: Minkowski(2),
    "L2SQUARED": lambda: Minkowski(2, rooted=False),
    "L1 ABSolute CITYBlock MANHATtan": lambda: Minkowski(1),
    "LINFinity MAXimum CHEBYSHEV": lambda: Minkowski(np.inf),
    "L(#) MINKOWSKI(#)": Minkowski,
    "LPOWer(#)": lambda power: Minkowski(power, rooted=False),
    "CANBerra": Canberra,
    "ANGular ANGle": Angular,
    "COSINE": lambda: Angular(one_minus=True),
    "CORRelation": lambda: Angular(centered=True),
    "HAMMING": Hamming,
    "MATCHing": _binary(lambda a, b, c, d: (a + d) / (a + b + c + d)),
    "JACcard": _binary(lambda a, b, c, d: a / (a + b + c)),
    "RUSSell": _binary(lambda a, b, c, d: a / (a + b + c + d)),
    "HAMANN": _binary(lambda a, b, c, d: (a + d - b - c) / (a + b + c + d)),
    "DICE": _binary(lambda a, b, c, d: 2 * a / (2 * a + b + c)),
    "ANTIDICE": _binary(lambda a, b, c, d: a / (a + 2 * (b + c))),
    "SNEATH": _binary(lambda a, b, c, d: 2 * (a + d) / (2 * (a + d) + b + c)),
    "ROGERS": _binary(lambda a, b, c, d: (a + d) / (a + d + 2 * (b + c))),
    "OCHIAI": _binary(lambda a, b, c, d: a / np.sqrt((a + b) * (a + c))),
    "KULCzynski": _binary(lambda a, b, c, d: (a / (a + b) + a / (a + c)) / 2),
    "YULE": _binary(lambda a, b, c, d: (a * d - b * c) / (a * d + b * c), opposites=-1),
    "PEARSON": _binary(lambda a, b, c, d: (a * d - b * c) / _margins(a, b, c, d), opposites=-1),
    "ANDERberg": _binary(
        lambda a, b, c, d: (a / (a + b) + a / (a + c) + d / (c + d) + d / (b + d)) / 4
    ),
    "GOWER2": _binary(lambda a, b, c, d: a * d / _margins(a, b, c, d)),
}
