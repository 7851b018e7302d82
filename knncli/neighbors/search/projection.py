"""Coordinates for wide data: their leading principal components.

Real data with many columns vary mostly along a few axes. A row's coordinates on those, with the
length of what is left as one more, never lie farther apart than the rows do.
"""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import TINY, Array, evenly, power_of_two, squared_lengths
from knncli.neighbors.search.problem import Problem

POINTS_FOR_AXES = 4000
COLUMNS_PER_AXIS = 3


def principal_axes(centered: Array) -> tuple[Array, Array]:
    """The rows' sum of squares along each axis, from the largest down; and the axes as columns."""
    sums, axes = np.linalg.eigh(centered.T @ centered)
    return sums[::-1], axes[:, ::-1]


class Projection(NamedTuple):
    """Rows are multiplied by `scale`, so that no square overflows, and then centred.

    `left_over` is the share of the variance that lies along none of the `directions`.
    """

    scale: float
    center: Array
    directions: Array
    left_over: float

    @staticmethod
    def of(problem: Problem) -> "Projection":
        scale = power_of_two(problem.magnitude)
        sample = problem.points[evenly(len(problem.points), POINTS_FOR_AXES)]
        sample *= scale
        center = sample.mean(axis=0)
        sample -= center
        sums, axes = principal_axes(sample)
        count = max(len(center) // COLUMNS_PER_AXIS, 1)
        left_over = sums[count:].sum() / max(sums.sum(), TINY)
        return Projection(scale, center, axes[:, :count].copy(), left_over)

    @staticmethod
    def seconds_to_find(columns: int) -> float:
        return (columns + POINTS_FOR_AXES / 15) * columns**2 * 0.2e-9

    @property
    def width(self) -> int:
        return self.directions.shape[1] + 1

    def place(self, rows: Array) -> Array:
        gaps = rows * self.scale
        gaps -= self.center
        along = gaps @ self.directions
        left_over = squared_lengths(gaps) - squared_lengths(along)
        return np.column_stack([along, np.sqrt(np.maximum(left_over, 0))])

    @property
    def rounding(self) -> float:
        """More than rounding can add to a scaled distance, mostly through the root above."""
        columns = len(self.center)
        longest = 2 * columns**0.5  # every scaled gap is under 2
        in_float64 = float(columns * np.finfo(float).eps) ** 0.5
        return 8 * longest * (in_float64 + float(np.finfo(np.float32).eps))


class Narrowing(NamedTuple):
    """From a projection's coordinates to fewer of the same kind."""

    width: int
    scale: float = 1.0

    def place(self, rows: Array) -> Array:
        rows = rows.astype(float)
        kept = self.width - 1
        return np.column_stack([rows[:, :kept], np.sqrt(squared_lengths(rows[:, kept:]))])
