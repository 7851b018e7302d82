"""Parsing a plain file with numpy.

For a small file, that takes less time than importing pandas does. For short integers it is as
quick as pandas on two cores, and takes far less memory.
"""

from collections.abc import Collection
from itertools import groupby
from typing import Any

import numpy as np

from knncli.compute.arrays import PIECE, Array, slices
from knncli.compute.workers import Workers
from knncli.files.csv.text_file import TextFile
from knncli.files.layout.header import TablePlace


def plain_columns(
    file: TextFile, layout: TablePlace, text_columns: Collection[int], number_type: Any
) -> list[Array] | None:
    """The file's columns, or None unless they are sure to be what pandas would find.

    Every row must be full, and every cell outside the text columns a finite number of that type.
    """
    width = len(layout.headers)
    start = file.after_lines(layout.skipped)
    # pandas passes over blanks at the start of a cell, and keeps the blank lines of one column.
    if layout.delimiter == " " or width == 1 or file.is_blank(start):
        return None
    # The libraries differ over quotes, control characters and Unicode's blanks.
    if not file.is_plain(start):
        return None
    # Each run of columns of one kind is a field.
    fields = [
        (str(place), object if is_text else number_type, (len(list(run)),))
        for place, (is_text, run) in enumerate(groupby(range(width), text_columns.__contains__))
    ]
    try:
        with file.opened_at(start) as lines:
            table = np.loadtxt(lines, fields, delimiter=layout.delimiter, comments=None, ndmin=1)
    except ValueError:
        return None
    columns: list[Array] = []
    for name, kind, _ in fields:
        if kind is object:
            columns.extend(table[name].T)
        elif kind is float and not np.isfinite(table[name]).all():
            return None
        else:
            columns.extend(_by_column(table[name], file.workers))
    return columns


def _by_column(rows: Array, workers: Workers) -> Array:
    """The transpose, a cache-sized piece at a time."""
    columns = np.empty(rows.shape[::-1], rows.dtype)

    def turn(part: slice) -> None:
        columns[:, part] = rows[part].T

    workers.run(turn, slices(len(rows), PIECE // rows.shape[1]))
    return columns
