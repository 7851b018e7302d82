"""Writing delimited text, through pandas."""

import csv
from pathlib import Path
from typing import NamedTuple, TextIO

import pandas as pd

from knncli.data.dataset import Dataset
from knncli.data.headers import for_export
from knncli.files.csv.formula_guard import GUARD, NEEDS_GUARD
from knncli.files.dataframes import to_frame


class TextStyle(NamedTuple):
    delimiter: str
    header: bool
    labeled: bool
    quote_all_text: bool
    guard_formulas: bool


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
    frame.to_csv(
        target,
        sep=style.delimiter,
        header=for_export([data.heading(name) for name in data.variables])
        if style.header
        else False,
        quoting=quoting,
        index=False,
        lineterminator="\n",
        errors="replace",
    )
    return guarded


def _categories(column: pd.Series) -> set[str]:
    """Give the texts, such as value labels, that a numeric variable is written as."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return set(column.cat.categories)
    return set()
