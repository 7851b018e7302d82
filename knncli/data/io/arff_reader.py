"""Reading Weka's ARFF files, dense or sparse."""

import re
from collections.abc import Callable
from pathlib import Path

import arff
import pandas as pd

from knncli.data import cells
from knncli.data.cells import CellOptions
from knncli.data.dataset import Dataset
from knncli.data.io import files
from knncli.data.io.frames import from_frame
from knncli.errors import KnnError, ReturnCode

_DECLARATION = r"""^([ \t]*@attribute\s+(?P<name>'[^'\n]*'|"[^"\n]*"|[^\s{]+))[ \t]*"""
_FLAGS = re.IGNORECASE | re.MULTILINE
# The library knows no dates, cuts the fractions off "integers", which Weka keeps, and takes no
# comment after a list of levels. These declarations are respelled for it.
_DATE = re.compile(_DECLARATION + r"""[ \t]date\b[ \t'"]*(?P<pattern>.*)""", _FLAGS)
_NUMBER = re.compile(_DECLARATION + r"[ \t](?:integer|real|numeric)\b.*", _FLAGS)
_LEVELS = re.compile(_DECLARATION + r"(?P<levels>\{.*\})[ \t]*(?:%.*)?$", _FLAGS)
_RELATIONAL = re.compile(_DECLARATION + r"[ \t]relational\b", _FLAGS)
_ISO_PATTERN = "yyyy-MM-dd"


def read_arff(path: Path, options: CellOptions, hint: Callable[[str], None]) -> Dataset:
    text = files.decode(path.read_bytes(), path.name, hint).replace("\r\n", "\n")
    if _RELATIONAL.search(text):
        raise KnnError(
            f"{path.name} is relational ARFF, with tables in its cells, which knncli does not "
            "read; flatten it in Weka",
            ReturnCode.FILE_UNREADABLE,
        )
    with files.reading(path.name, "an ARFF file"):
        content = arff.loads(_respelled(text))
        kinds = dict(content["attributes"])
        frame = pd.DataFrame(content["data"], columns=list(kinds), dtype=object)
        for name in _iso_dates(text):
            frame[name] = pd.to_datetime(frame[name], format="ISO8601")
    for name, kind in kinds.items():
        if kind == "NUMERIC" or _are_numbers(kind):
            frame[name] = frame[name].astype(float)
    return from_frame(frame, options)


def _respelled(text: str) -> str:
    text = _DATE.sub(r"\1 string", text)
    text = _NUMBER.sub(r"\1 numeric", text)
    return _LEVELS.sub(r"\1 \g<levels>", text)


def _iso_dates(text: str) -> list[str]:
    """Name the dates that are written year first. Others stay text."""
    return [
        match["name"].strip("'\"")
        for match in _DATE.finditer(text)
        if not match["pattern"] or match["pattern"].startswith(_ISO_PATTERN)
    ]


def _are_numbers(kind: str | list[str | None]) -> bool:
    """Whether these are levels such as {0, 1}, which would be numbers in a CSV file too."""
    if isinstance(kind, str):
        return False
    return all(
        level and re.fullmatch("-?[0-9]+", level) and not cells.is_identifier(level)
        for level in kind
    )
