"""Parquet files, which need the `parquet` extra."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

from knncli import limits
from knncli.data import date_columns
from knncli.data.dataset import Dataset
from knncli.data.text.cells import CellOptions
from knncli.files import paths
from knncli.files.dataframes import from_frame, holds_collections, to_frame
from knncli.files.embeddings import with_lists_spread


def _require_pyarrow() -> None:
    if not find_spec("pyarrow"):
        raise paths.missing_extra("parquet", "Parquet")


def read_parquet(path: Path, options: CellOptions, hint: Callable[[str], None]) -> Dataset:
    _require_pyarrow()
    import pyarrow

    with paths.reading(path.name, "a Parquet file"):
        # Nullable types keep long integers whole beside missing values.
        frame = pd.read_parquet(path, dtype_backend="numpy_nullable")
        limits.check(len(frame.columns), limits.VARIABLES, "variables")
        # Arrow does not look at text until it is used.
        for _, series in frame.select_dtypes("string").items():
            pyarrow.array(series).validate(full=True)
    levels = [name for name in frame.index.names if name and name not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)
    frame = with_lists_spread(frame)
    for header, series in list(frame.items()):
        if holds_collections(series):
            hint(f"left out {header}, which holds lists, records or raw bytes")
            del frame[header]
        elif isinstance(series.dtype, pd.DatetimeTZDtype):
            hint(f"{header} has the times that clocks showed in {series.dt.tz}, without the zone")
    return from_frame(frame, options)


def write_parquet(data: Dataset, path: Path, *, labeled: bool) -> None:
    _require_pyarrow()
    frame = to_frame(data, labeled=labeled)
    for name in frame.select_dtypes("datetime"):
        moments = frame[name].dropna()
        is_clock = date_columns.unit_of(data.variables[name]) in ("c", "C")
        if not is_clock and moments.equals(moments.dt.normalize()):
            frame[name] = frame[name].dt.date  # Parquet has a type for days
    frame.to_parquet(path, index=False)
