"""Rows with equal values: numbering their groups, and counting or dropping the duplicates."""

import numpy as np

from knncli.compute.arrays import Array
from knncli.compute.keys import NO_ROW, Keys
from knncli.data.dataset import Dataset, Variable, countable
from knncli.data.subsets import incomplete_rows


def last_rows(codes: Array, size: int, rows: Array) -> Array:
    """For each of `size` codes, the last of these rows that has it, or NO_ROW."""
    found = np.full(size, NO_ROW)
    found[codes[rows]] = rows
    return found


def first_rows(codes: Array, size: int) -> Array:
    """For each of `size` codes, the first row that has it, or NO_ROW."""
    found = np.full(size, NO_ROW)
    found[codes[::-1]] = np.arange(len(codes))[::-1]
    return found


def places_in_groups(codes: Array) -> Array:
    """For each row, how many earlier rows have its code."""
    sizes = np.bincount(codes)
    places = np.empty(len(codes), dtype=np.intp)
    order = Keys(codes, len(sizes)).order()
    places[order] = np.arange(len(codes)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return places


def group_numbers(data: Dataset, names: list[str], rows: Array, *, keep_missing: bool) -> Array:
    """Each of these rows' group, counted from 1 in sort order.

    The rows are in ascending order. One with a missing value has no group, unless
    `keep_missing` is on.
    """
    known = np.ones(len(rows), dtype=bool)
    if not keep_missing:
        known = ~incomplete_rows(data, names)[rows]
    numbers = np.full(len(rows), np.nan)
    numbers[known] = data.group_codes(names, rows[known]) + 1
    return numbers


def group_labels(data: Dataset, names: list[str], rows: Array, numbers: Array) -> dict[float, str]:
    """For each group number, the values that make the group, as reports print them."""
    groups, firsts = np.unique(numbers, return_index=True)
    known = ~np.isnan(groups)
    examples = rows[firsts[known]]
    columns = [data.shown(name, data.variables[name].values[examples]) for name in names]
    texts = [" ".join(parts) for parts in zip(*columns, strict=True)]
    return dict(zip(groups[known].tolist(), texts, strict=True))


def group_tags(data: Dataset, names: list[str], rows: Array, *, keep_missing: bool) -> Array:
    """A whole column that is 1 in the first of these rows of each group, and otherwise 0."""
    codes = data.group_codes(names, slice(None) if len(rows) == len(data) else rows)
    firsts = np.full(codes.max(initial=-1) + 1, len(data))
    np.minimum.at(firsts, codes, rows)
    if not keep_missing:
        for name in names:
            firsts = firsts[~np.isnan(countable(data.variables[name].values[firsts]))]
    tags = np.zeros(len(data))
    tags[firsts] = 1
    return tags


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

    def copies(self, names: list[str]) -> tuple[Array, Array]:
        """The rows that are like another, sorted by these variables, and their groups from 1."""
        rows = np.arange(len(self._data))[self._rows][self._sizes[self._codes] > 1]
        groups = self._data.group_codes(names, rows)
        order = groups.argsort(kind="stable")
        return rows[order], groups[order] + 1

    def without_surplus(self) -> Dataset:
        """The data with only the first row of each group, and all that were not chosen."""
        if len(self._sizes) == len(self._codes):
            return self._data
        is_first = np.zeros(len(self._codes), dtype=bool)
        is_first[first_rows(self._codes, len(self._sizes))] = True
        kept = np.ones(len(self._data), dtype=bool)
        kept[self._rows] = is_first
        return self._data.rows(np.flatnonzero(kept))
