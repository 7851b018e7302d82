"""The measures. Each has one float64 definition, `distance`, which settles every search.

Measures are pickled with a fit, so an instance must hold no lambda.
"""

from collections.abc import Callable, Iterator
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from knncli.compute.arrays import (
    ROUNDING,
    TINY,
    Array,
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
    takes_missing = False
    # True when moving every row by the same amount changes no distance.
    shift_invariant = False
    # Whether a tree can search for it, and whether `distance` is plain L2.
    has_embedding = False
    is_euclidean = False
    scans_whole_lines = False
    # No farther row is a neighbour, however few the nearer ones are.
    horizon = np.inf
    relative_tie = RELATIVE_TIE
    absolute_tie = 0.0
    # The reported dissimilarity is factor * distance**exponent.
    factor = 1.0
    exponent = 1.0

    def for_sources(self, sources: Array) -> "Measure":
        """The measure for coordinates that came from these predictors."""
        return self

    def prepare(self, rows: Array) -> Array:
        """The form of the rows that `distance` takes."""
        return rows

    def place(self, coordinates: Array, x: Array) -> Array:
        """The points for the rows x, which a transform gave these coordinates."""
        return self.prepare(coordinates)

    def knowing(self, points: Array) -> "Measure":
        """The measure with all that it needs to know of these points, besides their columns."""
        return self

    def features_per_point(self) -> float:
        """The mean number of filled cells in a point's sparse vectors; 0 if it has none."""
        return 0

    def without_horizon(self) -> "Measure":
        measure = copy(self)
        measure.horizon = np.inf
        return measure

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

    def for_votes(self, distance: Array) -> Array:
        """Numbers whose ratios, to the `exponent`, are those of the reported dissimilarities."""
        return self.zeroed(distance)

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

    def refiltered(self, keys: float_filters.Filter, queries: Array) -> float_filters.Filter | None:
        """One of its filters for other queries, with `lines`, if the points' side can stay."""
        return keys.for_queries(queries) if isinstance(keys, float_filters.Products) else None


class Minkowski(Measure):
    """The sum of the gaps to some power. Users see its root, if it is `rooted`."""

    shift_invariant = True

    def __init__(self, power: float, *, rooted: bool = True) -> None:
        self.power = power
        self.exponent = 1.0 if rooted else power
        self.has_embedding = power <= HIGHEST_TREE_POWER or power == np.inf
        self.is_euclidean = power == 2

    def distance(self, x: Array, y: Array) -> Array:
        return self.length(x - y)

    def distance_overwriting(self, x: Array, y: Array) -> Array:
        return self.length(np.subtract(x, y, out=x))

    def length(self, gaps: Array) -> Array:
        """The length of each row of gaps, which may be overwritten."""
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
