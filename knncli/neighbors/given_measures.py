"""Measures that a Python caller brings: a function, or a table of distances."""

from collections.abc import Callable, Iterator
from copy import copy
from typing import Any, Self

import numpy as np

from knncli.compute.arrays import Array, ComputeError
from knncli.neighbors.filters.float_filters import ExactLines, Filter
from knncli.neighbors.measures import LARGEST_DISTANCE, Measure


class ByFunction(Measure):
    """`pairwise` takes queries and points, and gives the table of their distances."""

    scans_whole_lines = True

    def __init__(self, pairwise: Callable[[Array, Array], Array]) -> None:
        self.pairwise = pairwise

    def filters(self, queries: Array, points: Array) -> Iterator[Filter]:
        def lines(chosen: Array) -> Array:
            distances = np.asarray(self.pairwise(queries[chosen], points), dtype=float)
            if not ((distances >= 0) & (distances < np.inf)).all():
                raise ComputeError("the metric gave a distance that is negative, infinite or NaN")
            return distances

        yield ExactLines(lines)


class Precomputed(Measure):
    """A point is the number of a row in the training `table`. New rows' numbers follow those.

    In a sparse table, a pair that is not stored is no pair of neighbours.
    """

    scans_whole_lines = True
    horizon = LARGEST_DISTANCE

    def __init__(self) -> None:
        self.table: Any = None
        self.of_new_rows: Any = None

    def of_training(self, table: Any) -> tuple[Array, Self]:
        """The points for these rows, and a measure that knows them."""
        measure = copy(self)
        measure.table = table
        return np.arange(table.shape[0], dtype=float)[:, None], measure

    def of_new(self, table: Any) -> tuple[Array, Self]:
        measure = copy(self)
        measure.of_new_rows = table
        return np.arange(table.shape[0], dtype=float)[:, None] + self.table.shape[0], measure

    @property
    def fewest_stored(self) -> int:
        """The distances that a new row has or, with no new rows, a training row has to others."""
        table = self.table if self.of_new_rows is None else self.of_new_rows
        if isinstance(table, np.ndarray):
            return table.shape[1]
        stored = table.tocoo()
        is_counted = (stored.row != stored.col) | (self.of_new_rows is not None)
        return int(np.bincount(stored.row[is_counted], minlength=table.shape[0]).min())

    def _lines(self, numbers: Array) -> Array:
        count = self.table.shape[0]
        is_new = numbers[0] >= count
        lines = self.of_new_rows[numbers - count] if is_new else self.table[numbers]
        if not isinstance(lines, np.ndarray):
            stored = lines.tocoo()
            lines = np.full(stored.shape, np.inf)
            lines[stored.row, stored.col] = stored.data
        if not is_new:  # a row is left out by way of its own place in its line
            lines[np.arange(len(numbers)), numbers] = 0
        return lines

    def filters(self, queries: Array, points: Array) -> Iterator[Filter]:
        numbers = queries[:, 0].astype(np.intp)
        columns = points[:, 0].astype(np.intp)
        yield ExactLines(lambda chosen: self._lines(numbers[chosen]).take(columns, axis=1))
