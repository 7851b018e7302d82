"""The measures. Each has one float64 definition, `distance`, which settles every search.

To add one, add a row to MEASURES. A binary measure also needs a function for its formula, and a new
family a class. Measures are pickled with a fit, so an instance must hold no lambda.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from knncli.compute.arrays import (
    ROUNDING,
    TINY,
    Array,
    ComputeError,
    magnitude,
    power_of_two,
    row_sums,
    squared_lengths,
)
from knncli.neighbors.filters import float_filters
from knncli.neighbors.filters.quantized_filters import Quantized, with_indicators_apart

# Two distances tie if they differ by no more than this share, or this amount.
RELATIVE_TIE = 1e-9
ABSOLUTE_TIE = 1e-12
CONSTANT_ROW = 1e-13  # the largest gap from a row's mean, beside its largest value
# Distances are kept below this, so that adding a margin to one cannot overflow.
LARGEST_DISTANCE = 1e307
# Between these, the square of an L2 distance neither underflows nor overflows.
SMALLEST_SAFE_ROOT = 1e-140
LARGEST_SAFE_ROOT = 1e140
# Above this Minkowski power, a tree's own powers would underflow.
HIGHEST_TREE_POWER = 16
# Data whose largest value is between these go into a tree unscaled.
SMALLEST_UNSCALED = 1e-3
LARGEST_UNSCALED = 2**40
# No float64 has a logarithm below minus this.
LOGARITHM_OFFSET = 1000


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
    # Whether a tree can search for it, and whether `distance` is plain L2.
    has_embedding = False
    is_euclidean = False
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

    def distance_overwriting(self, x: Array, y: Array) -> Array:
        """The same, for rows of one shape. It may use x as its workspace."""
        return self.distance(x, y)

    def reach(self, distance: Any) -> Any:
        """The largest distance that ties with this one."""
        return distance * (1 + self.relative_tie) + self.absolute_tie

    def report(self, distance: Array) -> Array:
        """The dissimilarity that users see. A distance that ties with 0 is shown as 0."""
        with np.errstate(over="ignore"):
            return self.factor * self.zeroed(distance) ** self.exponent

    def zeroed(self, distance: Array) -> Array:
        """The distances, with 0 in place of those that tie with it."""
        return np.where(distance > self.absolute_tie, distance, 0)

    def unreport(self, dissimilarity: float) -> float:
        """The distance that would be reported as this dissimilarity."""
        with np.errstate(over="ignore"):
            distance = np.float64(dissimilarity / self.factor) ** (1 / self.exponent)
        return min(float(distance), LARGEST_DISTANCE)

    def use_one_minus(self) -> None:
        """Report a similarity s as 1 - s, in place of sqrt(2(1 - s))."""

    def embedding(self, queries: Array, points: Array) -> Embedding:
        """How to search by tree, for a measure that `has_embedding`."""
        raise NotImplementedError

    def filters(self, queries: Array, points: Array) -> Iterator[float_filters.Filter]:
        """Ways to scan, from the fastest to the most precise."""
        yield float_filters.Direct(queries, points, self.distance, relative=ROUNDING)


class Minkowski(Measure):
    """The sum of the gaps to some power. Users see its root, if it is `rooted`."""

    shift_invariant = True

    def __init__(self, power: float, *, rooted: bool = True) -> None:
        self.power = power
        self.exponent = 1.0 if rooted else power
        self.has_embedding = power <= HIGHEST_TREE_POWER or power == np.inf
        self.is_euclidean = power == 2

    def distance(self, x: Array, y: Array) -> Array:
        return self._length(x - y)

    def distance_overwriting(self, x: Array, y: Array) -> Array:
        return self._length(np.subtract(x, y, out=x))

    def _length(self, gaps: Array) -> Array:
        if self.power != 2:
            return self._norm(gaps)
        result = np.sqrt(squared_lengths(gaps))
        # Squares may have overflowed, or underflowed for rows that differ.
        unsafe = (result < SMALLEST_SAFE_ROOT) | (result > LARGEST_SAFE_ROOT)
        if unsafe.any() and _any_gap(gaps, unsafe):
            result[unsafe] = self._norm(gaps[unsafe])
        return result

    def _norm(self, gaps: Array) -> Array:
        """The length of each row of gaps, at any scale. The gaps are overwritten."""
        np.abs(gaps, out=gaps)
        if self.power == 1:
            return row_sums(gaps)
        largest = gaps.max(axis=-1, keepdims=True)
        if self.power == np.inf:
            return largest[..., 0]
        gaps /= np.where(largest > 0, largest, 1)
        return largest[..., 0] * (gaps**self.power).sum(axis=-1) ** (1 / self.power)

    def embedding(self, queries: Array, points: Array) -> Embedding:
        largest = magnitude(queries, points)
        scale = 1
        if not SMALLEST_UNSCALED < largest < LARGEST_UNSCALED:
            scale = power_of_two(largest, target=30)
        underflow = TINY ** (1 / self.power) if self.power < np.inf else TINY

        def place(rows: Array) -> Array:
            return rows if scale == 1 else rows * scale

        def floor(apart: Array) -> Array:
            return (apart * (1 - ROUNDING) - underflow) / scale

        return Embedding(place, self.power, floor)

    def filters(self, queries: Array, points: Array) -> Iterator[float_filters.Filter]:
        if self.power == 2:
            centered = float_filters.Centered.of(queries, points)
            yield float_filters.Products(queries, points, centered, np.float32)
            yield float_filters.Products(queries, points, centered, np.float64)
        elif self.power in (1, np.inf):
            quantized = Quantized(queries, points, self.distance, self.power)
            yield with_indicators_apart(quantized) if self.power == 1 else quantized
        else:
            yield float_filters.Powers(queries, points, self.power)
        yield from super().filters(queries, points)


def _any_gap(gaps: Array, chosen: Array) -> bool:
    """Whether any of the chosen rows is not all 0, found in the way that suits their layout."""
    if gaps.flags.c_contiguous:
        return bool(gaps[chosen].any())
    return bool(((gaps != 0).any(axis=-1) & chosen).any())


class Angular(Minkowski):
    """L2 between rows of length 1, which is sqrt(2(1 - s)) for their cosine s."""

    similarity = True
    shift_invariant = False
    absolute_tie = ABSOLUTE_TIE

    def __init__(self, *, centered: bool = False, one_minus: bool = False) -> None:
        super().__init__(2)
        self.centered = centered
        if one_minus:
            self.use_one_minus()

    def use_one_minus(self) -> None:
        self.factor = 0.5
        self.exponent = 2.0

    def prepare(self, rows: Array) -> Array:
        rows = rows * power_of_two(np.abs(rows).max(axis=-1, keepdims=True))
        if self.centered:
            rows = rows - rows[..., :1]  # makes a constant row exactly 0
            rows -= rows.mean(axis=-1, keepdims=True)
            # Standardised values that are equal but for rounding make a constant row too.
            rows[np.abs(rows).max(axis=-1) < CONSTANT_ROW] = 0
        length = np.sqrt(np.einsum("...j,...j->...", rows, rows))[..., None]
        # Rows with no direction get an axis of their own, at right angles to all others.
        return np.concatenate([rows / np.where(length > 0, length, 1), length == 0], axis=-1)


class Canberra(Measure):
    """The sum of |x - y| / (|x| + |y|) over the variables."""

    has_embedding = True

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
            return np.sign(rows) * (LOGARITHM_OFFSET + np.log(np.where(rows == 0, 1, np.abs(rows))))

        def floor(apart: Array) -> Array:
            return np.tanh(apart / 2) * (1 - ROUNDING) - rounding

        rounding = ROUNDING * points.shape[1]
        return Embedding(place, 1, floor)

    def filters(self, queries: Array, points: Array) -> Iterator[float_filters.Filter]:
        if _fits_float32(queries) and _fits_float32(points):
            error = 1e-6 * points.shape[1]  # each term is at most 1, and good to six digits
            left = queries.astype(np.float32)
            right = points.astype(np.float32)
            yield float_filters.Direct(left, right, self.distance, relative=error, absolute=error)
        yield from super().filters(queries, points)


def _fits_float32(rows: Array) -> bool:
    """Whether every value is 0, or well within the range of float32."""
    sizes = np.abs(rows[rows != 0])
    return bool(((sizes > 1e-30) & (sizes < 1e30)).all())


class Hamming(Measure):
    """The number of variables in which two rows differ."""

    categorical = True

    def distance(self, x: Array, y: Array) -> Array:
        # The filter passes small integer codes, and counts in a small type too.
        counter = np.float64 if x.dtype.kind == "f" else np.min_scalar_type(x.shape[-1])
        return (x != y).view(np.uint8).sum(axis=-1, dtype=counter)

    def filters(self, queries: Array, points: Array) -> Iterator[float_filters.Filter]:
        both = np.concatenate([queries, points])
        codes = np.column_stack([np.unique(column, return_inverse=True)[1] for column in both.T])
        codes = codes.astype(np.min_scalar_type(codes.max()))
        yield float_filters.Direct(codes[: len(queries)], codes[len(queries) :], self.distance)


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


# Names and aliases, with the shortest form in capitals; "(#)" passes a number of at least 1.
MEASURES: dict[str, Callable[..., Measure]] = {
    "L2 EUClidean": partial(Minkowski, 2),
    "L2SQUARED": partial(Minkowski, 2, rooted=False),
    "L1 ABSolute CITYBlock MANHATtan": partial(Minkowski, 1),
    "LINFinity MAXimum CHEBYSHEV": partial(Minkowski, np.inf),
    "L(#) MINKOWSKI(#)": Minkowski,
    "LPOWer(#)": partial(Minkowski, rooted=False),
    "CANBerra": Canberra,
    "ANGular ANGle": Angular,
    "COSINE": partial(Angular, one_minus=True),
    "CORRelation": partial(Angular, centered=True),
    "HAMMING": Hamming,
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


def measure_named(name: str) -> Measure:
    """A new measure from its name or alias, in full and in any case, such as "L2" or "l(3)"."""
    builders = {
        spelling: build
        for spellings, build in MEASURES.items()
        for spelling in spellings.lower().split()
    }
    stem, bracket, rest = name.strip().lower().partition("(")
    if not bracket and stem in builders:
        return builders[stem]()
    if rest.endswith(")") and f"{stem}(#)" in builders:
        return builders[f"{stem}(#)"](_power(rest.removesuffix(")"), name))
    raise ComputeError(f"unknown measure {name}; choose one of {', '.join(builders)}")


def _power(text: str, name: str) -> float:
    complaint = f"the power in measure {name} must be a finite number of at least 1"
    try:
        power = float(text)
    except ValueError:
        raise ComputeError(complaint) from None
    if not 1 <= power < np.inf:
        raise ComputeError(complaint)
    return power
