"""Pairing the rows of two tables by their keys, which come as codes counted from 0."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array

NO_ROW = -1


class JoinedRows(NamedTuple):
    """For each row of a join, its row in the left and in the right table, or NO_ROW."""

    left: Array
    right: Array

    def where(self, kept: Array) -> "JoinedRows":
        return JoinedRows(self.left[kept], self.right[kept])


class Keys:
    """The code of each row of a table, and how many rows have each of `size` codes."""

    def __init__(self, codes: Array, size: int) -> None:
        self.codes = codes
        self.counts = np.bincount(codes, minlength=size)
        self.unique = bool(self.counts.max(initial=0) <= 1)

    def row_of_each_code(self) -> Array:
        """The last row that has each code, or NO_ROW."""
        rows = np.full(len(self.counts), NO_ROW)
        rows[self.codes] = np.arange(len(self.codes))
        return rows

    def order(self) -> Array:
        """The rows in order of code. Rows with one code keep their order."""
        if self.unique:
            return self.row_of_each_code()[self.counts > 0]
        narrow = self.codes.astype(np.min_scalar_type(len(self.counts)))  # these sort faster
        return narrow.argsort(kind="stable")


def paired(left: Keys, right: Keys) -> JoinedRows:
    """Join two tables, of which at least one has unique keys.

    The left rows come in order of key, each once for every match, and then the right rows that
    have no match.
    """
    left_rows = left.order()
    right_order = right.order()
    has_match = np.repeat(left.counts > 0, right.counts)
    if right.unique:
        right_rows = np.repeat(right.row_of_each_code(), left.counts)
    else:
        matches = right.counts[left.counts > 0]
        copies = np.maximum(matches, 1)
        left_rows = np.repeat(left_rows, copies)
        right_rows = np.full(len(left_rows), NO_ROW)
        right_rows[np.repeat(matches > 0, copies)] = right_order[has_match]
    unmatched = right_order[~has_match]
    return JoinedRows(
        np.concatenate([left_rows, np.full(len(unmatched), NO_ROW)]),
        np.concatenate([right_rows, unmatched]),
    )
