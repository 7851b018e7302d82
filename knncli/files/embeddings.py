"""Embeddings, whose numbers become numbered variables: columns of lists, and NumPy's files."""

from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from knncli import limits
from knncli.data import names
from knncli.errors import KnnError, ReturnCode, counted
from knncli.files import paths

STUB_OF_ARRAYS = "e"
LARGEST_EXACT_WHOLE = 2**53
_LISTS = (list, tuple, np.ndarray)


def _is_list_of_numbers(cell: Any) -> bool:
    if isinstance(cell, np.ndarray) and cell.dtype != object:
        return cell.ndim == 1 and cell.dtype.kind in "biuf"
    kinds = set(map(type, cell)) - {type(None)}
    return all(issubclass(kind, Real) for kind in kinds)


def _numbered(header: str, table: Any, taken: set[str]) -> pd.DataFrame:
    """All columns share a stub, which a wildcard can find. Their names are added to `taken`."""
    count = table.shape[1]
    limits.check(count, limits.VARIABLES, "variables")
    start = names.from_header(header, "preserve") or STUB_OF_ARRAYS
    room = names.LONGEST - len(str(count))
    for underscores in range(room):
        stub = start[: room - underscores] + "_" * underscores
        numbered = [f"{stub}{number + 1}" for number in range(count)]
        if not stub[-1].isdigit() and taken.isdisjoint(map(str.lower, numbered)):
            break
    taken.update(map(str.lower, numbered))
    return pd.DataFrame(np.asfortranarray(table), columns=numbered, copy=False)


def _table(header: str, series: pd.Series) -> Any:
    """None unless each cell is a list of numbers, or is missing or empty."""
    if series.dtype != object and not isinstance(series.dtype, pd.ArrowDtype):
        return None
    rows = np.flatnonzero(series.notna())
    if not len(rows) or not isinstance(series.iloc[rows[0]], _LISTS):
        return None
    cells = series.iloc[rows].tolist()
    if not all(isinstance(cell, _LISTS) and _is_list_of_numbers(cell) for cell in cells):
        return None
    lengths = np.array([len(cell) for cell in cells])
    if not lengths.any():
        return None
    cells = [cell for cell in cells if len(cell)]
    rows = rows[lengths > 0]
    lengths = lengths[lengths > 0]
    usual = np.bincount(lengths).argmax()
    if (lengths != usual).any():
        odd = (lengths != usual).argmax()
        raise KnnError(
            f"column {header}, row {rows[odd] + 1:,}: the list has "
            f"{counted(lengths[odd], 'number')}, where "
            f"row {rows[(lengths == usual).argmax()] + 1:,} has {usual:,}; only lists of one "
            "length can become variables, so mend that row, or save the file without the column",
            ReturnCode.FILE_UNREADABLE,
        )
    is_single = all(getattr(cell, "dtype", None) == np.float32 for cell in cells)
    table = np.full((len(series), usual), np.nan, dtype=np.float32 if is_single else float)
    table[rows] = cells
    huge = np.argwhere(np.abs(table[rows]) >= LARGEST_EXACT_WHOLE)
    if any(isinstance(cells[row][place], Integral) for row, place in huge):
        return None  # these are identifiers, which would lose their last digits
    return table


def with_lists_spread(frame: pd.DataFrame) -> pd.DataFrame:
    """In place of a column e of lists of numbers, columns e1, e2 and so on."""
    tables = [_table(str(header), series) for header, series in frame.items()]
    if all(table is None for table in tables):
        return frame
    taken = {names.from_header(str(header)) for header in frame.columns}
    parts = []
    for place, table in enumerate(tables):
        if table is None:
            parts.append(frame.iloc[:, [place]])
        else:
            parts.append(_numbered(str(frame.columns[place]), table, taken).set_axis(frame.index))
    return pd.concat(parts, axis="columns")


def array_as_frame(path: Path) -> pd.DataFrame:
    with paths.reading(path.name, "a NumPy array"):
        # A map checks the file's length against its header before any memory is taken.
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    if array.dtype.kind not in "biuf":
        raise KnnError(
            f"{path.name} holds values of type {array.dtype}, and knncli reads only real numbers "
            "from such a file; save other tables as CSV",
            ReturnCode.FILE_UNREADABLE,
        )
    if array.ndim != 2:
        raise KnnError(
            f"{path.name} holds an array of shape {array.shape}, and knncli reads a table; for a "
            "row each, save array.reshape(len(array), -1)",
            ReturnCode.FILE_UNREADABLE,
        )
    return _numbered(STUB_OF_ARRAYS, array.astype(array.dtype.newbyteorder("="), order="F"), set())
