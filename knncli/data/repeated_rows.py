"""Rows that have the same values as others."""

import numpy as np

from knncli.data.dataset import Dataset, Variable
from knncli.engine.arrays import Array
from knncli.engine.grouped_summary import first_rows


class Repeats:
    """The chosen rows of a dataset, grouped by their values in some variables."""

    def __init__(self, data: Dataset, names: list[str], rows: Array | slice) -> None:
        self._data = data
        self._rows = rows
        self._codes = data.group_codes(names, rows, ordered=False)
        self._sizes = np.bincount(self._codes)
        self.size = len(self._codes)

    def table(self) -> list[tuple[int, int, int]]:
        """Each number of copies that occurs, the rows with that many, and the surplus ones."""
        groups = np.bincount(self._sizes)
        copies = np.flatnonzero(groups)
        rows = copies * groups[copies]
        surplus = rows - groups[copies]
        return list(zip(copies.tolist(), rows.tolist(), surplus.tolist(), strict=True))

    def tags(self) -> Variable:
        """How many other rows are like each, or missing for a row that was not chosen."""
        tags = np.full(len(self._data), np.nan)
        tags[self._rows] = (self._sizes - 1)[self._codes]
        return Variable.of(tags)

    def without_surplus(self) -> Dataset:
        """The data with only the first row of each group, and all that were not chosen."""
        if len(self._sizes) == len(self._codes):
            return self._data
        is_first = np.zeros(len(self._codes), dtype=bool)
        is_first[first_rows(self._codes, len(self._sizes))] = True
        kept = np.ones(len(self._data), dtype=bool)
        kept[self._rows] = is_first
        return self._data.rows(np.flatnonzero(kept))
