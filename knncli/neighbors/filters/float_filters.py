"""Cheap estimates of many distances at once, each with a proven margin of error."""

import sys
from collections.abc import Callable, Iterator
from copy import copy
from typing import Any, NamedTuple, Protocol

import numpy as np

from knncli.compute.arrays import (
    PIECE,
    ROUNDING,
    Array,
    evenly,
    magnitude,
    power_of_two,
    slices,
    squared_lengths,
)
from knncli.compute.workers import Workers

# More than three times the relative error of rounding to float32.
FLOAT32_MARGIN = 2e-7
# More than a float32 term can lose by underflowing.
FLOAT32_UNDERFLOW = 1e-36
# The largest power that is passed to float32 arithmetic.
HIGHEST_POWER = 1e30
ROWS_FOR_CENTER = 63


class Filter:
    """`tile` gives a key for every pair of a row of `left` (queries) and one of `right` (points).

    Keys rise with distance, and the two bounds below say how far they can be trusted.
    """

    left: Array
    right: Array
    # Rough time per pair. It guides choices that affect speed alone.
    nanoseconds: float
    # How many tiles to take as one: a filter that loops within a tile likes long lines.
    breadth = 1
    # The most points in a tile of `lines`.
    widest_tile = sys.maxsize
    # Whether compiled_filters.py has a faster form of it.
    can_be_compiled = False
    # If cells can serve it: the power of the gaps that its distance adds up.
    cell_power: int | None = None

    def tile(self, left: Array, right: Array) -> Array:
        """The keys of some rows of `left` by some of `right`, or the reverse."""
        raise NotImplementedError

    def lines(self, queries: Array) -> Iterator[Array]:
        """For a measure that `scans_whole_lines`: tiles that, side by side, have all the points."""
        raise NotImplementedError

    def farthest(self, keys: Array, queries: Array) -> Array:
        """The largest distance from each query that a point with this key can have."""
        raise NotImplementedError

    def largest_key(self, distances: Array, queries: Array) -> Array:
        """The largest key that a point within this distance of each query can have."""
        raise NotImplementedError

    @property
    def point_coordinates(self) -> Array:
        """The points as the filter has them, scaled and rounded. Cells are made of these."""
        return self.right

    @property
    def query_coordinates(self) -> Array:
        return self.left

    def largest_sums(self, keys: Array, queries: Array, directions: int) -> Array:
        """The most that a point with this key can add up to, in gaps to the `cell_power`.

        The gaps are those of the coordinates, along so many directions at right angles.
        """
        return keys


class ExactLines(Filter):
    """Its keys are the distances themselves."""

    nanoseconds = 20.0

    def __init__(self, distances: Callable[[Array], Array]) -> None:
        self.distances = distances

    def lines(self, queries: Array) -> Iterator[Array]:
        yield self.distances(queries)

    def farthest(self, keys: Array, queries: Array) -> Array:
        return keys

    def largest_key(self, distances: Array, queries: Array) -> Array:
        return distances


def typical_row(points: Array) -> Array:
    """Measuring from it keeps the numbers small, whatever the outliers."""
    sample = np.sort(points[evenly(len(points), ROWS_FOR_CENTER)], axis=0)
    return sample[len(sample) // 2]


class Coordinates(Protocol):
    """A way to `place` rows in float64: `width` numbers under 2**40, in units of 1 / `scale`."""

    @property
    def scale(self) -> float: ...

    @property
    def width(self) -> int: ...

    def place(self, rows: Array) -> Array: ...


class Centered(NamedTuple):
    """The rows as they are, but moved and scaled."""

    center: Array
    scale: float

    @staticmethod
    def of(queries: Array, points: Array) -> "Centered":
        scale = power_of_two(magnitude(points, queries), target=39)
        return Centered(typical_row(points).astype(float), scale)

    @property
    def width(self) -> int:
        return len(self.center)

    def place(self, rows: Array) -> Array:
        gaps = rows - self.center
        gaps *= self.scale
        return gaps


class Products(Filter):
    """Squared L2 distance as |x|^2 + |y|^2 - 2xy, in one matrix product.

    Rounding the p coordinates and summing the p + 2 products errs by less than
    e(|x|^2 + |y|^2), where e = (2p + 16) units of roundoff. Shrinking both norms by e makes the key
    a lower bound. With |y|^2 <= 2|x|^2 + 2d^2, it follows that d^2 <= (key + 6e|x|^2) / (1 - 4e).
    """

    cell_power = 2

    def __init__(
        self,
        queries: Array,
        points: Array,
        coordinates: Coordinates,
        dtype: Any = np.float32,
        workers: Workers | None = None,
    ) -> None:
        width = coordinates.width
        self.scale = coordinates.scale
        self.error = (width + 8) * float(np.finfo(dtype).eps)
        self.underflow = 8 * width * float(np.finfo(dtype).tiny)
        self.nanoseconds = Products.nanoseconds_for(width, dtype)

        self.coordinates = coordinates
        self.dtype = dtype
        # A point is (y, |y|^2, 1) and a query (-2x, 1, |x|^2), so their product is the key.
        self.right = self._with_norms(points, workers)
        self._take(self.right.copy() if queries is points else self._with_norms(queries, workers))

    def _with_norms(self, rows: Array, workers: Workers | None) -> Array:
        width = self.coordinates.width
        result = np.empty((len(rows), width + 2), dtype=self.dtype)

        def fill(part: slice) -> None:
            placed = self.coordinates.place(rows[part])
            result[part, :width] = placed
            result[part, width] = squared_lengths(placed) * (1 - self.error)
            result[part, width + 1] = 1

        if workers:
            workers.run(fill, slices(len(rows), PIECE // rows.shape[1]))
        else:
            for part in slices(len(rows), PIECE // 8 // rows.shape[1]):
                fill(part)
        return result

    def _take(self, queries_with_norms: Array) -> None:
        self.left = queries_with_norms
        norms = self.left[:, -2].copy()
        self.left *= -2
        self.left[:, -2] = 1
        self.left[:, -1] = norms
        self.norms = norms.astype(float) / (1 - 2 * self.error)

    def for_queries(self, queries: Array) -> "Products":
        """They may be a thousand times larger than the rows that set the scale."""
        keys = copy(self)
        keys._take(self._with_norms(queries, None))
        return keys

    def lines(self, queries: Array) -> Iterator[Array]:
        yield self.tile(self.left[queries], self.right)

    @staticmethod
    def nanoseconds_for(width: int, dtype: Any = np.float32) -> float:
        return (0.2 + 0.01 * width) * np.dtype(dtype).itemsize / 4

    def tile(self, left: Array, right: Array) -> Array:
        return left @ right.T

    @property
    def point_coordinates(self) -> Array:
        return self.right[:, :-2]

    @property
    def query_coordinates(self) -> Array:
        return self.left[:, :-2] / -2

    def largest_sums(self, keys: Array, queries: Array, directions: int) -> Array:
        """Rounding moves a row x by under e|x| along each, and |x| + |y| <= 2|x| + d."""
        with np.errstate(over="ignore"):
            radii = self.farthest(keys, queries) * self.scale
            lengths = 2 * np.sqrt(self.norms[queries]) + radii
            return (radii + lengths * self.error * directions**0.5) ** 2

    def farthest(self, keys: Array, queries: Array) -> Array:
        square = np.maximum(keys, 0) + 6 * self.error * self.norms[queries] + self.underflow
        return np.sqrt(square / (1 - 4 * self.error)) / self.scale

    def largest_key(self, distances: Array, queries: Array) -> Array:
        return (distances * self.scale) ** 2 * (1 + ROUNDING) + self.underflow


def broadcast_tile(distance: Callable[[Array, Array], Array], left: Array, right: Array) -> Array:
    """The distances of all pairs of rows."""
    # With each variable contiguous, numpy's inner loops run along `right`. They should be long.
    if len(left) > len(right):
        return np.ascontiguousarray(broadcast_tile(distance, right, left).T)
    right = np.asfortranarray(right)[None]
    parts = slices(len(left), 8 * PIECE // right.nbytes)
    return np.concatenate([distance(left[part, None], right) for part in parts])


class Direct(Filter):
    """A distance function, applied to rows that may be scaled and rounded.

    A key is `scale` times the true distance, give or take the `relative` and `absolute` errors.
    """

    breadth = 4

    def __init__(
        self,
        left: Array,
        right: Array,
        distance: Callable[[Array, Array], Array],
        *,
        relative: float = 0,
        absolute: Any = 0,
        scale: float = 1,
    ) -> None:
        self.left = left
        self.right = right
        self.distance = distance
        self.relative = relative
        self.scale = scale
        self.absolute = np.broadcast_to(absolute, len(left))
        self.nanoseconds = 0.2 + 0.045 * right.shape[1] * right.itemsize

    def tile(self, left: Array, right: Array) -> Array:
        return broadcast_tile(self.distance, left, right)

    def farthest(self, keys: Array, queries: Array) -> Array:
        return (keys + self.absolute[queries]) * (1 + self.relative) / self.scale

    def largest_key(self, distances: Array, queries: Array) -> Array:
        return distances * self.scale * (1 + self.relative) + self.absolute[queries]


class Powers(Direct):
    """Any other Minkowski distance in float32, keyed by its sum of powers."""

    def __init__(self, queries: Array, points: Array, power: float) -> None:
        center = typical_row(points)
        query_gaps = queries - center
        point_gaps = points - center
        scale = power_of_two(magnitude(query_gaps, point_gaps), target=-1)
        left = (query_gaps * scale).astype(np.float32)
        right = (point_gaps * scale).astype(np.float32)
        width = points.shape[1]
        # Rounding x and y moves their distance d by under 6e-8 (|x| + |y|) <= 6e-8 (2|x| + d).
        rounding = FLOAT32_MARGIN * np.abs(left).sum(axis=1, dtype=float)
        underflow = (width * FLOAT32_UNDERFLOW) ** (1 / power)
        super().__init__(
            left,
            right,
            self._sum,
            relative=FLOAT32_MARGIN * (width + 100),
            absolute=rounding + underflow,
            scale=scale,
        )
        self.power = power
        self.nanoseconds = 1.0 * width

    def _sum(self, x: Array, y: Array) -> Array:
        gaps = np.abs(x - y)
        return np.power(gaps, min(self.power, HIGHEST_POWER), out=gaps).sum(axis=-1)

    def farthest(self, keys: Array, queries: Array) -> Array:
        return super().farthest(keys ** (1 / self.power), queries)

    def largest_key(self, distances: Array, queries: Array) -> Array:
        return super().largest_key(distances, queries) ** self.power


class Overlaps(Direct):
    """A binary measure in float32. One product counts the shared ones, and exactly."""

    breadth = 1
    can_be_compiled = True

    def __init__(self, queries: Array, points: Array, from_counts: Callable[..., Array]) -> None:
        left = queries.astype(np.float32)
        right = points.astype(np.float32)
        super().__init__(left, right, from_counts, absolute=4e-6)
        self.from_counts = from_counts
        self.nanoseconds = 1 + 0.015 * points.shape[1]

    def tile(self, left: Array, right: Array) -> Array:
        ones = np.ones(left.shape[1], dtype=np.float32)
        shared = left @ right.T
        in_left = left @ ones
        in_right = right @ ones
        return self.from_counts(shared, in_left[:, None], in_right, len(ones))
