"""Reading JSON records: one list of flat objects, or one such object on each line."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from knncli import limits
from knncli.data.dataset import Dataset
from knncli.data.text.cells import CellOptions
from knncli.errors import KnnError, ReturnCode
from knncli.files import paths
from knncli.files.dataframes import from_frame, holds_collections
from knncli.files.embeddings import with_lists_spread

_NOT_BLANK = re.compile(r"\S")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def read_json(path: Path, options: CellOptions) -> Dataset:
    with paths.reading(path.name, "JSON"):
        text = path.read_text(encoding="utf-8-sig")
        records = _records(text)
        if _SURROGATE_ESCAPE.search(text):
            json.dumps(records, ensure_ascii=False).encode()  # which fails on half a character
    if not records:
        raise KnnError(f"{path.name} has no data", ReturnCode.FILE_UNREADABLE)
    if not all(isinstance(record, dict) for record in records):
        raise _not_records(f"{path.name} is JSON whose rows are not objects")
    _check_size(records, path.name)
    # As objects, long integers stay whole beside missing values.
    frame = with_lists_spread(pd.DataFrame(records, dtype=object))
    for key, series in frame.items():
        if holds_collections(series):
            raise _not_records(f'{path.name} is nested JSON: "{key}" holds lists or objects')
    return from_frame(frame, options)


def _check_size(records: list[dict[str, Any]], name: str) -> None:
    keys = set().union(*records)
    advice = "each key becomes a variable, so give every record the same keys"
    limits.check(len(keys), limits.VARIABLES, "variables", advice)
    limits.check_mostly_empty(name, len(records) * len(keys), sum(map(len, records)), advice)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Left to itself, the decoder would keep only the last value of a repeated key."""
    record = dict(pairs)
    if len(record) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"an object has the key {key!r} twice")
    return record


def _records(text: str) -> list[Any]:
    """The values that follow one another in the text or, if there is just one list, its items."""
    decoder = json.JSONDecoder(object_pairs_hook=_object)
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
