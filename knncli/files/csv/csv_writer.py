"""Writing delimited text, through pandas."""

import csv
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np
import orjson
import pandas as pd

from knncli.compute.arrays import slices
from knncli.data.dataset import Dataset
from knncli.data.headers import for_export
from knncli.files.csv.formula_guard import GUARD, NEEDS_GUARD
from knncli.files.dataframes import to_frame
from knncli.files.paths import COMPRESSED

CELLS_AT_ONCE = 1_000_000
PLAIN_DECIMALS = (1e-4, 1e16)  # between these, Python writes no exponent


class TextStyle(NamedTuple):
    delimiter: str
    header: bool = True
    labeled: bool = True
    quote_all_text: bool = False
    guard_formulas: bool = True


def write_delimited(data: Dataset, target: Path | TextIO, style: TextStyle) -> int:
    """Write the data, and return how many cells were guarded against being taken for formulas."""
    frame = to_frame(data, labeled=style.labeled, as_text=True)
    quoting = csv.QUOTE_NONNUMERIC if style.quote_all_text else csv.QUOTE_MINIMAL
    guarded = 0
    for name, variable in data.variables.items():
        texts = set(variable.values) if variable.is_text else _categories(frame[name])
        if "\r" in "".join(texts):
            # Before Python 3.13, the csv module sees no need to quote a carriage return.
            quoting = csv.QUOTE_NONNUMERIC
        formulas = set(filter(NEEDS_GUARD.match, texts))
        if formulas and style.guard_formulas:
            cells = frame[name].astype(object)
            risky = cells.isin(formulas)
            frame[name] = cells.mask(risky, GUARD + cells[risky])
            guarded += int(risky.sum())
    header = for_export([data.heading(name) for name in data.variables]) if style.header else False
    settings = {
        "sep": style.delimiter,
        "quoting": quoting,
        "index": False,
        "lineterminator": "\n",
        "errors": "replace",
    }
    is_packed = isinstance(target, Path) and target.suffix.lower() in COMPRESSED
    if quoting != csv.QUOTE_MINIMAL or is_packed or frame.empty:
        frame.to_csv(target, header=header, **settings)
        return guarded
    for part in slices(len(frame), CELLS_AT_ONCE // frame.shape[1]):
        piece = frame.iloc[part]
        for name, values in piece.select_dtypes("float64").items():
            piece[name] = _spelled(values)
        is_first = part.start == 0
        piece.to_csv(target, mode="w" if is_first else "a", header=is_first and header, **settings)
    return guarded


def _spelled(column: pd.Series) -> pd.Series:
    """Decimals as pandas would write them. Finding their digits is most of its time."""
    values = np.ascontiguousarray(column)
    listed = orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    texts = np.array(listed[1:-1].split(","), dtype=object)
    sizes = np.abs(values)
    with_exponent = (sizes >= PLAIN_DECIMALS[1]) | ((sizes > 0) & (sizes < PLAIN_DECIMALS[0]))
    texts[with_exponent] = list(map(repr, values[with_exponent].tolist()))
    texts[np.isnan(values)] = None
    return pd.Series(texts, column.index, dtype=object)


def _categories(column: pd.Series) -> set[str]:
    """Give the texts, such as value labels, that a numeric variable is written as."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return set(column.cat.categories)
    return set()
