"""Cheap estimates of many distances at once, each with a proven margin of error."""

from collections.abc import Callable
from typing import Any

import numpy as np

from knncli.engine.arrays import (
    PIECE,
    ROUNDING,
    TINY,
    Array,
    evenly,
    magnitude,
    power_of_two,
    slices,
)

# Rounded gaps and their sums must fit a 16-bit integer, with room to spare.
LARGEST_QUANTIZED = 32000
# More than three times the relative error of rounding to float32.
FLOAT32_MARGIN = 2e-7
# More than a float32 term can lose by underflowing.
FLOAT32_UNDERFLOW = 1e-36
# The largest power that is passed to float32 arithmetic.
HIGHEST_POWER = 1e30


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
    # Whether compiled_filters.py has a faster form of it.
    can_be_compiled = False

    def tile(self, left: Array, right: Array) -> Array:
        """The keys of some rows of `left` by some rows of `right`."""
        raise NotImplementedError

    def farthest(self, keys: Array, queries: Array) -> Array:
        """The largest distance from each query that a point with this key can have."""
        raise NotImplementedError

    def largest_key(self, distances: Array, queries: Array) -> Array:
        """The largest key that a point within this distance of each query can have."""
        raise NotImplementedError


def _centered(queries: Array, points: Array, target: int) -> tuple[Array, float]:
    """A typical row, and a scale that puts every gap from it under 2**target."""
    sample = np.sort(points[evenly(len(points), 101)], axis=0)
    center = sample[len(sample) // 2]
    sides = [points] if queries is points else [queries, points]
    extremes = []
    for rows in sides:
        extremes.append(rows.min(axis=0) - center)
        extremes.append(rows.max(axis=0) - center)
    return center, power_of_two(magnitude(*extremes), target)


class Products(Filter):
    """Squared L2 distance as |x|^2 + |y|^2 - 2xy, in one matrix product.

    Rounding the p coordinates and summing the p + 2 products errs by less than
    e(|x|^2 + |y|^2), where e = (2p + 16) units of roundoff. Shrinking both norms by e makes the key
    a lower bound. With |y|^2 <= 2|x|^2 + 2d^2, it follows that d^2 <= (key + 6e|x|^2) / (1 - 4e).
    """

    def __init__(self, queries: Array, points: Array, dtype: Any) -> None:
        width = points.shape[1]
        self.error = (width + 8) * float(np.finfo(dtype).eps)
        self.underflow = 8 * width * float(np.finfo(dtype).tiny)
        self.nanoseconds = (0.2 + 0.015 * width) * np.dtype(dtype).itemsize / 4
        center, self.scale = _centered(queries, points, target=40)

        def with_norms(rows: Array) -> Array:
            result = np.ones((len(rows), width + 2), dtype=dtype)
            for part in slices(len(rows), PIECE // 8 // width):
                gaps = (rows[part] - center) * self.scale
                result[part, :width] = gaps
                result[part, width] = np.einsum("ij,ij->i", gaps, gaps) * (1 - self.error)
            return result

        # A point is (y, |y|^2, 1) and a query (-2x, 1, |x|^2), so their product is the key.
        self.right = with_norms(points)
        side = self.right if queries is points else with_norms(queries)
        self.norms = side[:, width].astype(float) / (1 - 2 * self.error)
        self.left = side * dtype(-2)
        self.left[:, width] = 1
        self.left[:, width + 1] = side[:, width]

    def tile(self, left: Array, right: Array) -> Array:
        return left @ right.T

    def farthest(self, keys: Array, queries: Array) -> Array:
        square = np.maximum(keys, 0) + 6 * self.error * self.norms[queries] + self.underflow
        return np.sqrt(square / (1 - 4 * self.error)) / self.scale

    def largest_key(self, distances: Array, queries: Array) -> Array:
        return (distances * self.scale) ** 2 * (1 + ROUNDING) + self.underflow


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
        # With each variable contiguous, numpy's inner loops run along the points.
        right = np.asfortranarray(right)[None]
        parts = slices(len(left), 8 * PIECE // right.nbytes)
        return np.concatenate([self.distance(left[part, None], right) for part in parts])

    def farthest(self, keys: Array, queries: Array) -> Array:
        return (keys + self.absolute[queries]) * (1 + self.relative) / self.scale

    def largest_key(self, distances: Array, queries: Array) -> Array:
        return distances * self.scale * (1 + self.relative) + self.absolute[queries]


def quantized(
    queries: Array, points: Array, distance: Callable[[Array, Array], Array], power: float
) -> Filter:
    """L1 or Linfinity on 16-bit integers. Rounding moves each variable's gap by at most 1."""
    low = np.minimum(queries.min(axis=0), points.min(axis=0))
    high = np.maximum(queries.max(axis=0), points.max(axis=0))
    terms = points.shape[1] if power == 1 else 1
    diameter = max(float(distance(high[None], low[None])[0]), TINY)
    scale = max(LARGEST_QUANTIZED - terms, 1e-3) / diameter
    left = np.rint((queries - low) * scale).astype(np.int16)
    right = np.rint((points - low) * scale).astype(np.int16)
    keys = Direct(left, right, distance, relative=ROUNDING, absolute=terms * 1.001, scale=scale)
    keys.can_be_compiled = power == 1
    return keys


class Powers(Direct):
    """Any other Minkowski distance in float32, keyed by its sum of powers."""

    def __init__(self, queries: Array, points: Array, power: float) -> None:
        center, scale = _centered(queries, points, target=-1)
        left = ((queries - center) * scale).astype(np.float32)
        right = ((points - center) * scale).astype(np.float32)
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
