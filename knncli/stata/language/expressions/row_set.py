"""Some rows of a dataset, and the by-groups that they fall in."""

from functools import cached_property

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset
from knncli.stata.language.expressions.operators import Value, is_text

Rows = Array | slice


class RowSet:
    """Rows in ascending order. A slice is kept as one, so that reading it copies nothing.

    Under `by`, `edges` holds the first row of each group, and then the end of the last group.
    """

    def __init__(self, data: Dataset, rows: Rows, edges: Array | None) -> None:
        self.data = data
        self.rows = rows
        self.edges = edges
        if isinstance(rows, slice):
            self.size = len(range(len(data))[rows])
        else:
            self.size = len(rows)

    @cached_property
    def positions(self) -> Array:
        """Each row's number in the data, from 0."""
        if isinstance(self.rows, slice):
            return np.arange(*self.rows.indices(len(self.data)))
        return self.rows

    @cached_property
    def group(self) -> Array:
        """The number of each row's by-group."""
        if self.edges is None or len(self.edges) <= 2:
            return np.zeros(self.size, dtype=np.intp)
        sizes = np.diff(self.edges)
        return np.repeat(np.arange(len(sizes)), sizes)[self.rows]

    @cached_property
    def group_start(self) -> Value:
        """The first row of each row's by-group."""
        if self.edges is None:
            return 0
        return self.edges[self.group]

    @cached_property
    def group_size(self) -> Value:
        """The size of each row's by-group."""
        if self.edges is None:
            return len(self.data)
        return np.diff(self.edges)[self.group]

    def positions_where(self, chosen: Array) -> Array:
        """Number the rows for which `chosen` is true."""
        if isinstance(self.rows, slice) and self.size == len(self.data):
            return np.flatnonzero(chosen)
        return self.positions[chosen]

    def spread(self, values: Array) -> Array:
        """Make a whole variable of values for these rows. It is missing in the other rows."""
        if self.size == len(self.data):
            return values
        if is_text(values):
            result = np.full(len(self.data), "", dtype=object)
        else:
            result = np.full(len(self.data), np.nan)
        result[self.rows] = values
        return result
