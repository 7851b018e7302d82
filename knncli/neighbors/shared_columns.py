"""Distances between rows with gaps, over the variables that both have."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from knncli.compute.arrays import (
    Array,
    magnitude,
    power_of_two,
    squared_lengths,
)
from knncli.neighbors.filters.float_filters import FLOAT32_MARGIN, FLOAT32_UNDERFLOW, Direct, Filter
from knncli.neighbors.measures import Measure, Minkowski

# The distance of rows that share no variable. It is finite, so that a search can end on it.
UNRELATED = 1e300
# Their key in the filter, where scaled values stay below 2**39.
UNRELATED_KEY = 1e30


def _halves(rows: Array) -> tuple[Array, Array]:
    """The values of prepared rows, and the marks of those that are present."""
    width = rows.shape[-1] // 2
    return rows[..., :width], rows[..., width:]


class SharedColumns(Measure):
    """L1 or L2 over the shared variables, scaled up as if all were there.

    `shares` has the part of a variable that each column is, so that the indicators of a category
    count as one.
    """

    takes_missing = True

    def __init__(self, power: int, shares: Array | None = None) -> None:
        self.power = power
        self.shares = shares

    def for_sources(self, sources: Array) -> "SharedColumns":
        _, source_of_column, columns = np.unique(sources, return_inverse=True, return_counts=True)
        return SharedColumns(self.power, 1 / columns[source_of_column])

    def prepare(self, rows: Array) -> Array:
        """The values with 0 in each gap, and then 1 for each value that is present."""
        present = ~np.isnan(rows)
        return np.concatenate([np.where(present, rows, 0), present], axis=-1)

    def _shares(self, width: int) -> Array:
        return np.ones(width) if self.shares is None else self.shares

    def distance(self, x: Array, y: Array) -> Array:
        x_values, x_present = _halves(x)
        y_values, y_present = _halves(y)
        shared = x_present * y_present
        gaps = (x_values - y_values) * shared
        shares = self._shares(gaps.shape[-1])
        variables = np.einsum("...j,j->...", shared, shares)
        scaling = shares.sum() / np.where(variables > 0, variables, 1)
        distances = Minkowski(self.power).length(gaps) * scaling ** (1 / self.power)
        return np.where(variables > 0, distances, UNRELATED)

    def report(self, distance: Array) -> Array:
        return np.where(distance < UNRELATED, distance, np.inf)

    def filters(self, queries: Array, points: Array) -> Iterator[Filter]:
        shares = self._shares(points.shape[1] // 2)
        if self.power == 1:
            yield SharedGaps(queries, points, shares)
        else:
            yield SharedProducts(queries, points, shares, np.float32)
            yield SharedProducts(queries, points, shares, np.float64)
        yield from super().filters(queries, points)


class SharedProducts(Filter):
    """The mean squared gap over the shared variables, as one matrix product over another.

    With marks m of presence, the sum is that of x^2 m_y + m_x y^2 - 2xy, and the number of shared
    variables that of m_x m_y. The margin is as in `Products`, as that number is at least 1. One
    more column in each product turns 0/0 into UNRELATED_KEY, and adds at most 1 to any other key.
    """

    def __init__(self, queries: Array, points: Array, shares: Array, dtype: Any) -> None:
        width = len(shares)
        values, present = _halves(points)
        center = values.sum(axis=0) / np.maximum(present.sum(axis=0), 1)
        scale = power_of_two(2 * magnitude(values, _halves(queries)[0]), target=39)
        self.unit = shares.sum() ** 0.5 / scale  # turns the root of a key into a distance
        self.error = (4 * width + 16) * float(np.finfo(dtype).eps)
        self.cut = 3 * width + 1
        self.nanoseconds = (0.6 + 0.04 * width) * np.dtype(dtype).itemsize / 4

        def parts(rows: Array) -> tuple[Array, Array, Array, Array]:
            values, present = _halves(rows)
            placed = (values - center) * present * scale
            return placed, placed**2 * (1 - self.error), present, np.ones((len(rows), 1))

        placed, squares, present, ones = parts(points)
        self.right = np.hstack([placed, squares, present, ones, present, ones], dtype=dtype)
        if queries is not points:
            placed, squares, present, ones = parts(queries)
        counting = [present * shares, ones / UNRELATED_KEY]
        self.left = np.hstack([-2 * placed, present, squares, ones, *counting], dtype=dtype)
        self.norms = squared_lengths(placed)

    def tile(self, left: Array, right: Array) -> Array:
        keys = left[:, : self.cut] @ right[:, : self.cut].T
        keys /= left[:, self.cut :] @ right[:, self.cut :].T
        return keys

    def farthest(self, keys: Array, queries: Array) -> Array:
        square = np.maximum(keys, 0) + 6 * self.error * self.norms[queries] + 1
        distances = np.sqrt(square / (1 - 6 * self.error)) * self.unit
        return np.where(keys < UNRELATED_KEY / 2, distances, UNRELATED)

    def largest_key(self, distances: Array, queries: Array) -> Array:
        return ((distances / self.unit) ** 2 + 2) * (1 + self.error)


class SharedGaps(Direct):
    """L1 over the shared variables in float32, where a gap is NaN. The margin is as in `Powers`."""

    def __init__(self, queries: Array, points: Array, shares: Array) -> None:
        values, present = _halves(points)
        center = values.sum(axis=0) / np.maximum(present.sum(axis=0), 1)
        scale = power_of_two(2 * magnitude(values, _halves(queries)[0]))

        def placed(rows: Array) -> Array:
            values, present = _halves(rows)
            return np.where(present, (values - center) * scale, np.nan).astype(np.float32)

        left = placed(queries)
        rounding = FLOAT32_MARGIN * np.nansum(np.abs(left), axis=1, dtype=float)
        super().__init__(
            left,
            placed(points),
            self._sum,
            relative=FLOAT32_MARGIN * (len(shares) + 100),
            absolute=(rounding + len(shares) * FLOAT32_UNDERFLOW) * shares.sum(),
            scale=scale,
        )
        self.parts = (shares / shares.sum()).astype(np.float32)

    def _sum(self, x: Array, y: Array) -> Array:
        gaps = x - y
        np.abs(gaps, out=gaps)
        return np.fmax(gaps, 0, out=gaps).sum(axis=-1)

    def tile(self, left: Array, right: Array) -> Array:
        shared_part = (~np.isnan(left) * self.parts) @ (~np.isnan(right)).T.astype(np.float32)
        keys = np.full(shared_part.shape, UNRELATED_KEY, dtype=np.float32)
        return np.divide(super().tile(left, right), shared_part, out=keys, where=shared_part > 0)

    def farthest(self, keys: Array, queries: Array) -> Array:
        return np.where(keys < UNRELATED_KEY / 2, super().farthest(keys, queries), UNRELATED)

    def largest_key(self, distances: Array, queries: Array) -> Array:
        return np.where(distances < UNRELATED, super().largest_key(distances, queries), np.inf)
