"""Embeddings, whose numbers become numbered variables: columns of lists, and NumPy's files."""

from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from knncli import limits
from knncli.errors import KnnError, ReturnCode, counted
from knncli.files import paths

STUB_OF_ARRAYS = "e"
_LISTS = (list, tuple, np.ndarray)


def _is_list_of_numbers(cell: Any) -> bool:
    if isinstance(cell, np.ndarray) and cell.dtype != object:
        return cell.ndim == 1 and cell.dtype.kind in "biuf"
    kinds = set(map(type, cell)) - {type(None)}
    return all(issubclass(kind, Real) for kind in kinds)


def _numbered(stub: str, table: Any) -> pd.DataFrame:
    limits.check(table.shape[1], limits.VARIABLES, "variables")
    joint = "_" if stub[-1:].isdigit() else ""
    names = [f"{stub}{joint}{number + 1}" for number in range(table.shape[1])]
    return pd.DataFrame(np.asfortranarray(table), columns=names, copy=False)


def _spread(header: str, series: pd.Series) -> pd.DataFrame | None:
    """None unless each cell is a list of numbers, or is missing."""
    if series.dtype != object and not isinstance(series.dtype, pd.ArrowDtype):
        return None
    rows = np.flatnonzero(series.notna())
    if not len(rows) or not isinstance(series.iloc[rows[0]], _LISTS):
        return None
    cells = series.iloc[rows].tolist()
    if not all(isinstance(cell, _LISTS) and _is_list_of_numbers(cell) for cell in cells):
        return None
    lengths = np.array([len(cell) for cell in cells])
    usual = np.bincount(lengths).argmax()
    if (lengths != usual).any():
        odd = (lengths != usual).argmax()
        raise KnnError(
            f"column {header}, row {rows[odd] + 1:,}: the list has "
            f"{counted(lengths[odd], 'number')}, where "
            f"row {rows[(lengths == usual).argmax()] + 1:,} has {usual:,}; only lists of one "
            "length can become variables, so mend that row or leave the column out",
            ReturnCode.FILE_UNREADABLE,
        )
    if not usual:
        return None
    is_single = all(getattr(cell, "dtype", None) == np.float32 for cell in cells)
    table = np.full((len(series), usual), np.nan, dtype=np.float32 if is_single else float)
    table[rows] = cells
    return _numbered(header, table)


def with_lists_spread(frame: pd.DataFrame) -> pd.DataFrame:
    """In place of a column e of lists of numbers, columns e1, e2 and so on."""
    spread = [_spread(str(header), series) for header, series in frame.items()]
    if all(table is None for table in spread):
        return frame
    parts = [
        frame.iloc[:, [place]] if table is None else table.set_axis(frame.index)
        for place, table in enumerate(spread)
    ]
    return pd.concat(parts, axis="columns")


def array_as_frame(path: Path) -> pd.DataFrame:
    with paths.reading(path.name, "a NumPy array"):
        # A map checks the file's length against its header before any memory is taken.
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise KnnError(
            f"{path.name} holds an array of shape {array.shape} and type {array.dtype}, and "
            "knncli reads a table of numbers; for a row each, save array.reshape(len(array), -1)",
            ReturnCode.FILE_UNREADABLE,
        )
    return _numbered(STUB_OF_ARRAYS, array.astype(array.dtype.newbyteorder("="), order="F"))
