"""Reading Stata's .dta files.

pyreadstat reads the names, types, formats and labels, and the values of files from before Stata 13.
It makes a Python object of every value, which is slow, so numpy reads the rows of later files.
"""

import mmap
import re
import struct
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyreadstat

from knncli.data import missing
from knncli.data.dataset import DEFAULT_FORMATS, Dataset, Variable
from knncli.data.io import dta_types, files
from knncli.engine.arrays import Array
from knncli.errors import KnnError, ReturnCode

_TYPE_NAMES = {
    "int8": "byte",
    "int16": "int",
    "int32": "long",
    "float": "float",
    "double": "double",
    "string": "str",
}
_HEADER = re.compile(rb"<stata_dta><header><release>(\d+)</release><byteorder>(LSF|MSF)")
_LAST_FORMAT = 119
# Up to format 105, a missing double was this number, which pyreadstat does not know.
_LAST_EARLY_FORMAT = 105
_EARLY_MISSING_DOUBLE = 2.0**333
# Latin-1 has a character for every byte, so text read as Latin-1 can be turned back into its bytes.
_BYTE_FOR_BYTE = "latin1"


def read_dta(path: Path) -> Dataset:
    with files.reading(path.name, "a Stata dataset"):
        with path.open("rb") as file:
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        header = _HEADER.match(content)
        if header is None:
            return _read_old(path, version=content[0])
        version = int(header[1])
        if version > _LAST_FORMAT:
            raise KnnError(
                f"{path.name} is in .dta format {version}, and the last that can be read is "
                f"{_LAST_FORMAT}; in Stata, drop its alias variables and save it again",
                ReturnCode.FILE_UNREADABLE,
            )
        _, details = _pyreadstat(path, metadataonly=True)
        byte_order = "<" if header[2] == b"LSF" else ">"
        sections = _Sections(content, version, byte_order, details.number_columns)
        return _dataset(sections.columns(details.number_rows), details, sections.sort_order())


def _pyreadstat(path: Path, *, metadataonly: bool) -> tuple[Any, Any]:
    return pyreadstat.read_dta(
        path,
        metadataonly=metadataonly,
        encoding=_BYTE_FOR_BYTE,
        user_missing=True,
        disable_datetime_conversion=True,
        output_format="dict",
    )


def _decoded(stored: bytes) -> str:
    """Text ends at a zero byte. Stata 14 and later write UTF-8, but pass on older text as it is."""
    stored = stored.partition(b"\0")[0]
    try:
        return stored.decode()
    except UnicodeDecodeError:
        return stored.decode("cp1252", errors="replace")


def _text(from_pyreadstat: str | None) -> str:
    return _decoded((from_pyreadstat or "").encode(_BYTE_FOR_BYTE))


def _number(value: float | str | None) -> float:
    """pyreadstat gives None for the plain missing value, and letters for .a to .z."""
    if value is None:
        return np.nan
    if isinstance(value, str):
        return missing.BY_NAME[f".{value}"]
    return float(value)


def _read_old(path: Path, version: int) -> Dataset:
    cells, details = _pyreadstat(path, metadataonly=False)
    columns = []
    for name in details.column_names:
        if details.readstat_variable_types[name] == "string":
            values = np.array(list(map(cache(_text), cells.pop(name))), dtype=object)
        elif name in details.missing_user_values:
            values = np.array([_number(cell) for cell in cells.pop(name)])
        else:
            values = np.array(cells.pop(name), dtype=float)
            if version <= _LAST_EARLY_FORMAT:
                values[values == _EARLY_MISSING_DOUBLE] = np.nan
        columns.append(values)
    return _dataset(columns, details, sort_order=[])


def _dataset(columns: list[Array], details: Any, sort_order: list[int]) -> Dataset:
    variables = {}
    for name, values in zip(details.column_names, columns, strict=True):
        kind = _TYPE_NAMES[details.readstat_variable_types[name]]
        variable = Variable(
            values,
            kind,
            label=_text(details.column_names_to_labels[name]),
            value_label=_text(details.variable_to_label.get(name)),
            format=_text(details.original_variable_types[name]),
        )
        if kind not in DEFAULT_FORMATS:
            variable = _without_default_format(variable)
        variables[_text(name)] = variable
    value_labels = {
        _text(name): {missing.sortable(_number(key)): _text(text) for key, text in texts.items()}
        for name, texts in details.value_labels.items()
    }
    names = list(variables)
    return Dataset.of(
        variables,
        value_labels=value_labels,
        label=_text(details.file_label),
        sorted_by=tuple(names[place] for place in sort_order),
    )


def _without_default_format(text: Variable) -> Variable:
    """A text variable with no format of its own widens as its values do."""
    plain = text._replace(format="")
    return plain if plain.format_text() == text.format else text


class _Sections:
    """The parts of a file of format 117 or later, found through its map."""

    def __init__(self, content: mmap.mmap, version: int, byte_order: str, variables: int) -> None:
        self.content = content
        self.version = version
        self.byte_order = byte_order
        self.variables = variables
        map_start = content.find(b"</header><map>") + len(b"</header><map>")
        offsets = struct.unpack_from(f"{byte_order}{len(dta_types.SECTIONS)}Q", content, map_start)
        self.starts = {
            name: offset + len(f"<{name}>")
            for name, offset in zip(dta_types.SECTIONS, offsets, strict=True)
        }

    def _array(self, section: str, dtype: Any, count: int) -> Array:
        start = self.starts[section]
        tag = f"<{section}>".encode()
        if self.content[start - len(tag) : start] != tag:
            # Some programs write a wrong map, which Stata does not mind.
            start = self.content.find(tag) + len(tag)
        return np.frombuffer(self.content, dtype, count, start)

    def sort_order(self) -> list[int]:
        """The places, from 0, of the variables that the rows are sorted by."""
        dtype = "u4" if self.version == _LAST_FORMAT else "u2"
        numbers = self._array("sortlist", self.byte_order + dtype, self.variables).tolist()
        end = [*numbers, 0].index(0)
        return [number - 1 for number in numbers[:end]]

    def columns(self, row_count: int) -> list[Array]:
        if not self.variables:
            return []
        codes = self._array("variable_types", f"{self.byte_order}u2", self.variables).tolist()
        rows = self._array("data", dta_types.row_dtype(codes, self.byte_order), row_count)
        long_texts = self._long_texts() if dta_types.STRL_CODE in codes else {}
        columns = []
        for code, field in zip(codes, rows.dtype.names or (), strict=True):
            stored = rows[field]
            if code in dta_types.NUMBER_TYPES_BY_CODE:
                values = dta_types.NUMBER_TYPES_BY_CODE[code].from_stored(stored)
            elif code == dta_types.STRL_CODE:
                values = np.array([long_texts[key] for key in stored.tolist()], dtype=object)
            else:
                values = np.array(list(map(cache(_decoded), stored.tolist())), dtype=object)
            columns.append(values)
        return columns

    def _long_texts(self) -> dict[int, str]:
        """Each strL, under the reference that rows have to it."""
        row_format = "I" if self.version == 117 else "Q"
        heading = struct.Struct(f"{self.byte_order}3sI{row_format}BI")
        variable_bits = dta_types.STRL_VARIABLE_BITS[self.version]
        texts = {0: ""}
        position = self.starts["strls"]
        while self.content[position : position + len(b"GSO")] == b"GSO":
            _, variable, row, _, length = heading.unpack_from(self.content, position)
            if self.byte_order == "<":
                reference = variable | (row << variable_bits)
            else:
                reference = (variable << (64 - variable_bits)) | row
            position += heading.size
            texts[reference] = _decoded(self.content[position : position + length])
            position += length
        return texts
