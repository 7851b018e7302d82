"""Where the parts lie in a .dta file of formats up to 115, which have lists of fixed widths."""

import struct
from typing import NamedTuple

# The bytes of each type of number. Before format 111, types are letters, and text starts at 127.
_NUMBER_WIDTHS = {251: 1, 252: 2, 253: 4, 254: 4, 255: 8}
_EARLY_NUMBER_WIDTHS = {ord("b"): 1, ord("i"): 2, ord("l"): 4, ord("f"): 4, ord("d"): 8}
_EARLY_TEXT_CODE = 127
_TIME_STAMP_WIDTH = 18
_PADDING = b"\0\x1a"  # which old systems added to the end of a file


class Parts(NamedTuple):
    byte_order: str
    type_codes: bytes
    sort_list: list[int]
    rows_start: int
    rows_end: int


def find_parts(content: bytes) -> Parts:
    version = content[0]
    byte_order = ">" if content[1] == 1 else "<"
    header = struct.Struct(f"{byte_order}4xHI")
    variables, rows = header.unpack_from(content)
    label_width = 81 if version >= 108 else 32
    position = header.size + label_width
    if version >= 105:
        position += _TIME_STAMP_WIDTH
    type_codes = content[position : position + variables]
    position += variables * (1 + _name_width(version))  # the type codes, and the names
    sort_field = struct.Struct(f"{byte_order}{variables + 1}H")
    sort_list = list(sort_field.unpack_from(content, position))
    position += sort_field.size
    # Then come formats, the names of value labels, variable labels, and characteristics.
    position += variables * (_format_width(version) + _name_width(version) + label_width)
    if version >= 105:
        heading = struct.Struct(f"{byte_order}BI" if version >= 110 else f"{byte_order}BH")
        position = _after_characteristics(content, position, heading)
    row_width = sum(_value_width(code, version) for code in type_codes)
    return Parts(byte_order, type_codes, sort_list, position, position + rows * row_width)


def check_ending(content: bytes) -> None:
    """Sets of value labels follow the rows. Each has its length, and the last ends the file."""
    version = content[0]
    parts = find_parts(content)
    if version >= 108:  # a length in bytes, a name and padding
        heading = struct.Struct(f"{parts.byte_order}I{_name_width(version) + 3}x")
        unit = 1
    else:  # a number of labels, a name and padding; each label is a code and 8 characters
        heading = struct.Struct(f"{parts.byte_order}H10x")
        unit = 10
    position = parts.rows_end
    while position + heading.size <= len(content):
        (length,) = heading.unpack_from(content, position)
        position += heading.size + length * unit
    if position > len(content) or content[position:].strip(_PADDING):
        raise ValueError("it is cut off")


def _after_characteristics(content: bytes, position: int, heading: struct.Struct) -> int:
    while True:
        kind, length = heading.unpack_from(content, position)
        position += heading.size + length
        if kind == 0:
            return position


def _name_width(version: int) -> int:
    return 33 if version >= 110 else 9


def _format_width(version: int) -> int:
    if version >= 114:
        return 49
    return 12 if version >= 105 else 7


def _value_width(type_code: int, version: int) -> int:
    if version >= 111:
        return _NUMBER_WIDTHS.get(type_code, type_code)
    return _EARLY_NUMBER_WIDTHS.get(type_code, type_code - _EARLY_TEXT_CODE)
