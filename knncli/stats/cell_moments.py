"""The mean and the spread of a variable in each cell of a table, and in its margins."""

import math
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array, ratio


class CellMoments(NamedTuple):
    """Grids of one shape. `squares` is the weighted sum of squared gaps from the cell's mean."""

    rows: Array
    weight: Array
    mean: Array
    squares: Array

    def chosen(self, rows: Array, columns: Array) -> "CellMoments":
        return CellMoments(*(grid[np.ix_(rows, columns)] for grid in self))

    def with_total(self, axis: int) -> "CellMoments":
        """Add a last row (along axis 0) or column (along axis 1) that pools the others."""

        def total(grid: Array) -> Array:
            return np.nansum(grid, axis=axis, keepdims=True)

        anchor = np.fmax.reduce(self.mean, axis=axis, keepdims=True)
        weight = total(self.weight)
        mean = anchor + ratio(total(self.weight * (self.mean - anchor)), weight)
        squares = total(self.squares) + total(self.weight * (self.mean - mean) ** 2)
        pooled = (total(self.rows), weight, mean, squares)
        pairs = zip(self, pooled, strict=True)
        return CellMoments(*(np.concatenate(pair, axis=axis) for pair in pairs))

    def sd(self, *, analytic: bool) -> Array:
        """The standard deviations, which are 0 for one observation and missing for none."""
        count = self.rows if analytic else self.weight
        return np.sqrt(ratio(self.squares, self.weight) * count / np.maximum(count - 1, 1))


def cell_moments(
    values: Array, weights: Array | None, cells: Array, shape: tuple[int, int]
) -> CellMoments:
    """Summarize values, none of them missing. `cells` number the table's cells row by row."""
    size = math.prod(shape)
    rows = np.bincount(cells, minlength=size).astype(float)
    weight = rows if weights is None else np.bincount(cells, weights, size)
    # Gaps from any one of a cell's own values lose no digits, and leave a constant no spread.
    anchors = np.zeros(size)
    anchors[cells] = values
    gaps = values - anchors[cells]
    weighted_gaps = gaps if weights is None else gaps * weights
    sums = np.bincount(cells, weighted_gaps, size)
    shifts = ratio(sums, weight)
    squares = np.bincount(cells, weighted_gaps * gaps, size) - sums * shifts
    grids = (rows, weight, anchors + shifts, squares.clip(min=0))
    return CellMoments(*(grid.reshape(shape) for grid in grids))
