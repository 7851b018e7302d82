"""Parquet files, which need the `parquet` extra."""

from importlib.util import find_spec
from pathlib import Path

import pandas as pd

from knncli.data.cells import CellOptions
from knncli.data.dataset import Dataset
from knncli.data.io import files
from knncli.data.io.frames import from_frame, to_frame


def _require_pyarrow() -> None:
    if not find_spec("pyarrow"):
        raise files.missing_extra("parquet", "Parquet")


def read_parquet(path: Path, options: CellOptions) -> Dataset:
    _require_pyarrow()
    with files.reading(path.name, "a Parquet file"):
        # Nullable types keep long integers whole beside missing values.
        frame = pd.read_parquet(path, dtype_backend="numpy_nullable")
    if any(frame.index.names):
        frame = frame.reset_index()
    return from_frame(frame, options)


def write_parquet(data: Dataset, path: Path, *, labeled: bool) -> None:
    _require_pyarrow()
    to_frame(data, labeled=labeled).to_parquet(path, index=False)
