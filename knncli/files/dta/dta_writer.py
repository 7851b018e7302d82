"""Writing Stata's .dta format 118, which Stata 14 and later read.

No library's public interface keeps types, formats, .a to .z, value-label names and the sort order.
"""

import re
import struct
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np

from knncli.compute.arrays import Array, slices
from knncli.data import missing
from knncli.data.dataset import Dataset, Variable
from knncli.errors import KnnError, ReturnCode
from knncli.files.dta import dta_types

FORMAT = 118
MOST_VARIABLES = 32_767
LONGEST_LABEL = 80  # characters
LONGEST_VALUE_LABEL = 32_000  # bytes
# The widths in bytes of fields, with the zero that ends their text.
NAME_WIDTH = 129
FORMAT_WIDTH = 57
LABEL_WIDTH = 321
# Stata reserves these names, besides those that no variable has here.
RESERVED_NAME = re.compile(r"_b|_coef|_cons|_pred|_se|_skip|_weight|str[0-9]+")
BYTES_AT_ONCE = 1 << 22
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def write_dta(data: Dataset, path: Path) -> None:
    if len(data.variables) > MOST_VARIABLES:
        raise _does_not_fit(f"it holds {MOST_VARIABLES:,} variables; use export delimited")
    for name in data.variables:
        if RESERVED_NAME.fullmatch(name):
            raise _does_not_fit(f"{name} is a reserved name; rename it")
    with path.open("wb") as file:
        file.write(b"<stata_dta>" + _header(data))
        offsets = [0]
        for name, pieces in _sections(data).items():
            offsets.append(file.tell())
            _write_section(file, name, pieces)
        offsets.append(file.tell())
        file.write(b"</stata_dta>")
        offsets.append(file.tell())
        file.seek(offsets[dta_types.SECTIONS.index("map")])
        _write_section(file, "map", [_packed("Q", offsets)])


def cut_labels(data: Dataset) -> list[str]:
    """Name the owners of the labels that are too long to be saved whole."""
    labels = {name: variable.label for name, variable in data.variables.items()}
    labels["the dataset"] = data.label
    return [owner for owner, label in labels.items() if len(label) > LONGEST_LABEL]


def _sections(data: Dataset) -> dict[str, Iterable[bytes]]:
    """What follows the header, in order. The map is blank until the rest is written."""
    names = list(data.variables)
    variables = list(data.variables.values())
    codes = [_type_code(variable) for variable in variables]
    sort_order = [names.index(name) + 1 for name in data.sorted_by]
    sort_order += [0] * (len(names) + 1 - len(sort_order))
    blank_map = [0] * (len(dta_types.SECTIONS) + 2)  # also the closing tag, and the file's end
    return {
        "map": [_packed("Q", blank_map)],
        "variable_types": [_packed("H", codes)],
        "varnames": [_field(name, NAME_WIDTH) for name in names],
        "sortlist": [_packed("H", sort_order)],
        "formats": [_field(variable.format_text(), FORMAT_WIDTH) for variable in variables],
        "value_label_names": [_field(variable.value_label, NAME_WIDTH) for variable in variables],
        "variable_labels": [
            _field(variable.label[:LONGEST_LABEL], LABEL_WIDTH) for variable in variables
        ],
        "characteristics": [],
        "data": _rows(variables, codes, len(data)),
        "strls": _long_texts(variables, codes),
        "value_labels": [_value_label(name, texts) for name, texts in data.value_labels.items()],
    }


def _write_section(file: BinaryIO, name: str, pieces: Iterable[bytes]) -> None:
    file.write(f"<{name}>".encode())
    file.writelines(pieces)
    file.write(f"</{name}>".encode())


def _does_not_fit(reason: str) -> KnnError:
    return KnnError(f"the data do not fit Stata's format: {reason}", ReturnCode.FILE_FAILED)


def _packed(number_format: str, numbers: list[int]) -> bytes:
    return struct.pack(f"<{len(numbers)}{number_format}", *numbers)


def _encoded(text: str) -> bytes:
    if "\0" in text:
        raise _does_not_fit(
            "a zero byte would end some text early; "
            r'remove each, as in: replace s = regexr(s, "\x00", "")'
        )
    return text.encode(errors="replace")


def _field(text: str, width: int) -> bytes:
    encoded = _encoded(text)
    if len(encoded) >= width:
        raise _does_not_fit(f"{text} is longer than {width - 1} bytes; shorten it")
    return encoded.ljust(width, b"\0")


def _header(data: Dataset) -> bytes:
    label = _encoded(data.label[:LONGEST_LABEL])
    now = time.localtime()
    stamp = time.strftime(f"%d {MONTHS[now.tm_mon - 1]} %Y %H:%M", now).encode()
    return b"".join(
        [
            b"<header><release>%d</release><byteorder>LSF</byteorder>" % FORMAT,
            b"<K>%b</K>" % struct.pack("<H", len(data.variables)),
            b"<N>%b</N>" % struct.pack("<Q", len(data)),
            b"<label>%b%b</label>" % (struct.pack("<H", len(label)), label),
            b"<timestamp>%b%b</timestamp></header>" % (struct.pack("B", len(stamp)), stamp),
        ]
    )


def _type_code(variable: Variable) -> int:
    if not variable.is_text:
        return dta_types.NUMBER_TYPES[variable.type].code
    width = variable.text_width()
    return width if width <= dta_types.WIDEST_FIXED_TEXT else dta_types.STRL_CODE


def _rows(variables: list[Variable], codes: list[int], count: int) -> Iterator[bytes]:
    dtype = dta_types.row_dtype(codes, "<")
    for part in slices(count, max(BYTES_AT_ONCE // dtype.itemsize, 1)):
        rows = np.empty(len(variables[0].values[part]), dtype)
        for place, field in enumerate(dtype.names or ()):
            values = variables[place].values[part]
            if codes[place] == dta_types.STRL_CODE:
                rows[field] = _references(values, place + 1, part.start + 1)
            elif variables[place].is_text:
                rows[field] = [_encoded(text) for text in values]
            else:
                rows[field] = dta_types.NUMBER_TYPES_BY_CODE[codes[place]].to_stored(values)
        yield rows.tobytes()


def _references(texts: Array, variable_number: int, first_row: int) -> Array:
    """What rows hold in place of strLs. Variables and rows count from 1, and 0 is empty text."""
    rows = np.arange(first_row, first_row + len(texts))
    references = variable_number | (rows << dta_types.STRL_VARIABLE_BITS[FORMAT])
    return np.where(texts == "", 0, references)


def _long_texts(variables: list[Variable], codes: list[int]) -> Iterator[bytes]:
    """The strLs, in the order that the rows refer to them."""
    places = [place for place, code in enumerate(codes) if code == dta_types.STRL_CODE]
    rows = zip(*(variables[place].values for place in places), strict=True)
    for row_number, texts in enumerate(rows, start=1):
        for place, text in zip(places, texts, strict=True):
            if text:
                stored = _encoded(text) + b"\0"
                heading = (place + 1, row_number, dta_types.STRL_IS_TEXT, len(stored))
                yield b"GSO" + struct.pack("<IQBI", *heading) + stored


def _value_label(name: str, texts: Mapping[float, str]) -> bytes:
    keys = sorted(texts)
    starts = []
    all_text = bytearray()
    for key in keys:
        text = _encoded(texts[key])
        if len(text) > LONGEST_VALUE_LABEL:
            raise _does_not_fit(
                f"value label {name} has text over {LONGEST_VALUE_LABEL:,} bytes; shorten it"
            )
        starts.append(len(all_text))
        all_text += text + b"\0"
    values = dta_types.NUMBER_TYPES["long"].to_stored(missing.from_sortable(keys))
    table = _packed("i", [len(keys), len(all_text), *starts]) + values.tobytes() + all_text
    padding = bytes(3)
    heading = struct.pack("<i", len(table)) + _field(name, NAME_WIDTH) + padding
    return b"<lbl>" + heading + table + b"</lbl>"
