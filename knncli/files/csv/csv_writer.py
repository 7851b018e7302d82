"""Writing delimited text, so that no spreadsheet runs any of it as a formula.

An apostrophe goes before such text when it is written, and comes off when it is read.
"""

import csv
import re
from pathlib import Path
from typing import NamedTuple, TextIO

import pandas as pd

from knncli.data.dataset import Dataset
from knncli.data.headers import for_export
from knncli.files.dataframes import to_frame

GUARD = "'"
# A sign or @ is harmless without a call, a link to a program or a reference to another sheet.
# Text that looks guarded already is guarded again, so that it too reads back as it was.
NEEDS_GUARD = re.compile(r"'*\s*(?:=|[-+@][^(|!]*[(|!])")


def unguarded(cell: str) -> str:
    if cell.startswith(GUARD) and NEEDS_GUARD.match(cell):
        return cell.removeprefix(GUARD)
    return cell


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
