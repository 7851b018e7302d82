"""Finding the rows in a .dta file's bytes, and turning them into columns with numpy."""

import struct
from functools import cache
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.files.dta import dta_types, dta_untagged

# Formats up to 115 have a header and then lists of fixed widths, in place of tagged sections.
UNTAGGED_FORMATS = (113, 114, 115)
_UNTAGGED_TYPES = {251: "byte", 252: "int", 253: "long", 254: "float", 255: "double"}


class RowLayout(NamedTuple):
    """`sort_list` has variables' numbers, from 1, and ends at the first 0."""

    byte_order: str
    type_codes: list[int]
    sort_list: list[int]
    start: int
    long_texts: dict[int, str]

    def sort_order(self) -> list[int]:
        """The places, from 0, of the variables that the rows are sorted by."""
        end = [*self.sort_list, 0].index(0)
        return [number - 1 for number in self.sort_list[:end]]

    def columns(self, content: bytes, row_count: int) -> list[Array]:
        if not self.type_codes:
            return []
        dtype = dta_types.row_dtype(self.type_codes, self.byte_order)
        rows = np.frombuffer(content, dtype, row_count, self.start)
        fields = zip(dtype.names or (), self.type_codes, strict=True)
        return [self._column(rows[field], code) for field, code in fields]

    def _column(self, stored: Array, code: int) -> Array:
        if code in dta_types.NUMBER_TYPES_BY_CODE:
            return dta_types.NUMBER_TYPES_BY_CODE[code].from_stored(stored)
        if code == dta_types.STRL_CODE:
            return np.array([self.long_texts[key] for key in stored.tolist()], dtype=object)
        return np.array(list(map(cache(decoded), stored.tolist())), dtype=object)


def decoded(stored: bytes) -> str:
    """Text ends at a zero byte. Stata 14 and later write UTF-8, but pass on older text as it is."""
    stored = stored.partition(b"\0")[0]
    try:
        return stored.decode()
    except UnicodeDecodeError:
        return stored.decode("cp1252", errors="replace")


def untagged_layout(content: bytes) -> RowLayout:
    parts = dta_untagged.find_parts(content)
    codes = [
        dta_types.NUMBER_TYPES[_UNTAGGED_TYPES[code]].code if code in _UNTAGGED_TYPES else code
        for code in parts.type_codes
    ]
    return RowLayout(parts.byte_order, codes, parts.sort_list, parts.rows_start, long_texts={})


def tagged_layout(content: bytes, version: int, variables: int) -> RowLayout:
    """From format 117, a map says where each section starts."""
    byte_order = "<" if content[_after(content, b"<byteorder>")] == ord("L") else ">"

    def numbers(number_format: str, count: int, start: int) -> list[int]:
        return list(struct.unpack_from(f"{byte_order}{count}{number_format}", content, start))

    offsets = numbers("Q", len(dta_types.SECTIONS), _after(content, b"</header><map>"))
    starts = {
        name: offset + len(f"<{name}>")
        for name, offset in zip(dta_types.SECTIONS, offsets, strict=True)
    }
    return RowLayout(
        byte_order,
        type_codes=numbers("H", variables, starts["variable_types"]),
        sort_list=numbers("I" if version == 119 else "H", variables, starts["sortlist"]),
        start=starts["data"],
        long_texts=_long_texts(content, starts["strls"], version, byte_order),
    )


def _after(content: bytes, tag: bytes) -> int:
    return content.find(tag) + len(tag)


def _long_texts(content: bytes, position: int, version: int, byte_order: str) -> dict[int, str]:
    """Each strL, under the reference that rows have to it."""
    row_format = "I" if version == 117 else "Q"
    heading = struct.Struct(f"{byte_order}3sI{row_format}BI")
    variable_bits = dta_types.STRL_VARIABLE_BITS[version]
    texts = {0: ""}
    while content[position : position + len(b"GSO")] == b"GSO":
        _, variable, row, _, length = heading.unpack_from(content, position)
        if byte_order == "<":
            reference = variable | (row << variable_bits)
        else:
            reference = (variable << (64 - variable_bits)) | row
        position += heading.size
        texts[reference] = decoded(content[position : position + length])
        position += length
    return texts
