"""How a file spelled the cells that were read as numbers.

A column of NA and 1.10 is read as numbers, though the same cells beside EU are text. Where it turns
out that they were text after all, the file is read again, so that no other load pays for it.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from knncli.compute.arrays import Array
from knncli.compute.row_ids import place_in_file
from knncli.data.dataset import Dataset, as_float, factorize
from knncli.data.formats import exact
from knncli.data.text import cells
from knncli.data.text.cells import CellOptions

_COLUMNS_READ_SINGLY = 2  # after these, one reading takes all the others as text


def stamp(source: Path | bytes) -> tuple[int, int] | None:
    """A file's size and time, which tell whether it has changed."""
    if isinstance(source, bytes) or not source.is_file():
        return None
    status = source.stat()
    return status.st_size, status.st_mtime_ns


class Rereader:
    """Gives a column of a file as text, unless the file has changed since it was loaded."""

    def __init__(
        self, source: Path | bytes, options: CellOptions, read: Callable[[CellOptions], Dataset]
    ) -> None:
        self._source = source
        self._stamp = stamp(source)
        self._options = options._replace(numeric_columns=frozenset())
        self._read = read
        self._readings = 0
        self._texts: dict[str, Array] = {}

    def __call__(self, column: int, name: str) -> Array | None:
        if name not in self._texts and stamp(self._source) == self._stamp:
            self._readings += 1
            wanted = cells.ALL_COLUMNS if self._readings > _COLUMNS_READ_SINGLY else column + 1
            chosen = self._options.string_columns | {wanted}
            data = self._read(self._options._replace(string_columns=chosen))
            for own, variable in data.variables.items():
                if variable.is_text:
                    self._texts[own] = variable.values
        return self._texts.get(name)


def written_cells(data: Dataset, name: str, rows: Array | slice) -> Array | None:
    """A numeric variable's cells as its file had them, or None if that is not known."""
    variable = data.variables[name]
    texts = variable.written() if variable.written else None
    if texts is None:
        return None
    texts = texts[place_in_file(data.ids[rows])]
    values = variable.values[rows]
    codes, distinct = factorize(texts, ordered=False)
    unchanged = np.zeros(len(values), dtype=bool)
    for mark in cells.NOTATIONS:
        numbers = np.array([cells.number_in(cell, mark) for cell in distinct], dtype=float)
        if variable.type == "float":
            numbers = as_float(numbers)
        unchanged |= numbers[codes] == values
    blank = np.array([cells.means_missing(cell) for cell in distinct], dtype=bool)
    unchanged |= blank[codes] & np.isnan(values)
    edited = values[~unchanged].tolist()
    texts[~unchanged] = ["" if np.isnan(value) else exact(value) for value in edited]
    return texts
