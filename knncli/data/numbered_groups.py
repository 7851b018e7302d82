"""Numbering and labelling the combinations of several variables' values."""

import numpy as np

from knncli.data.dataset import Dataset, countable
from knncli.engine.arrays import Array


def group_numbers(data: Dataset, names: list[str], rows: Array, *, keep_missing: bool) -> Array:
    """Each of these rows' group, counted from 1 in sort order.

    The rows are in ascending order. One with a missing value has no group, unless
    `keep_missing` is on.
    """
    known = np.ones(len(rows), dtype=bool)
    if not keep_missing:
        for name in names:
            absent = data.variables[name].is_missing()
            known &= ~(absent if len(rows) == len(data) else absent[rows])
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
