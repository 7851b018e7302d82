"""Reading JSON records: one list of flat objects, or one such object on each line."""

import json
import re
from pathlib import Path
from typing import Any

import pandas as pd

from knncli.data.cells import CellOptions
from knncli.data.dataset import Dataset
from knncli.data.io import files
from knncli.data.io.frames import from_frame, holds_collections
from knncli.errors import KnnError, ReturnCode

_NOT_BLANK = re.compile(r"\S")


def read_json(path: Path, options: CellOptions) -> Dataset:
    with files.reading(path.name, "JSON"):
        records = _records(path.read_text(encoding="utf-8-sig"))
    if not records:
        raise KnnError(f"{path.name} has no data", ReturnCode.FILE_UNREADABLE)
    if not all(isinstance(record, dict) for record in records):
        raise _not_records(f"{path.name} is JSON whose rows are not objects")
    # As objects, long integers stay whole beside missing values.
    frame = pd.DataFrame(records, dtype=object)
    for key, series in frame.items():
        if holds_collections(series):
            raise _not_records(f'{path.name} is nested JSON: "{key}" holds lists or objects')
    return from_frame(frame, options)


def _records(text: str) -> list[Any]:
    """The values that follow one another in the text or, if there is just one list, its items."""
    decoder = json.JSONDecoder()
    values = []
    start = _NOT_BLANK.search(text)
    while start:
        value, end = decoder.raw_decode(text, start.start())
        values.append(value)
        start = _NOT_BLANK.search(text, end)
    if len(values) == 1 and isinstance(values[0], list):
        return values[0]
    return values


def _not_records(problem: str) -> KnnError:
    return KnnError(
        f'{problem}; knncli reads flat records, such as [{{"x": 1}}, {{"x": 2}}], which pandas '
        'makes with json_normalize() and writes with to_json(orient="records")',
        ReturnCode.FILE_UNREADABLE,
    )
