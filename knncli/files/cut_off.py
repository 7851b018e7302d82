"""Signs that a file of SPSS or SAS is cut off, where pyreadstat would give the rows before the cut.

Each check raises ValueError, which `files.reading` words as it does a library's errors.
"""

import re
import struct

_RECORD = 80  # bytes in each record of a transport file
_ROWS_HEADER = re.compile(rb"HEADER RECORD\*{7}OBS(?:V8|  ) {3}HEADER RECORD!{7}(.{32})", re.DOTALL)
_MEMBER_HEADER = b"HEADER RECORD*******MEMB"
_SAV_HEADER = "64x4xiiii"  # slots in a row, compression, the weight's place, and rows
_SLOT = 8  # bytes for a number, or for a piece of text, in a .sav file
_END_OF_DICTIONARY = 999
_UNCOMPRESSED, _ZLIB = 0, 2
_NO_VALUE_CODES = bytes([0, 252])  # padding, and the end of the data
_VALUE_FOLLOWS = 253


def check_transport(content: bytes, row_width: int) -> None:
    """Rows follow their header without gaps, and blanks fill up the last record."""
    header = _ROWS_HEADER.search(content)
    if not header or len(content) % _RECORD:
        raise ValueError("it is cut off")
    if content.find(_MEMBER_HEADER, header.end()) >= 0:
        raise ValueError("it holds several datasets; export each to a file of its own")
    rows, spare = divmod(len(content) - header.end(), max(row_width, 1))
    padding = content[len(content) - spare :]
    if spare >= _RECORD or padding.strip(b" \0") or rows < _declared_rows(header[1]):
        raise ValueError("it is cut off")


def _declared_rows(field: bytes) -> int:
    """Version 8 may state its number of rows. Version 5 has zeros there."""
    digits = field[:15].strip()
    return int(digits) if digits.isdigit() else 0


def check_portable(content: bytes) -> None:
    """The letter Z ends the data, and fills up the last line."""
    if not content.rstrip(b"\r\n \0\x1a").endswith(b"Z"):
        raise ValueError("it is cut off")


def check_sav(content: bytes) -> None:
    """pyreadstat checks the number of rows, but a file that was written as a stream has none."""
    byte_order = "<" if content[64] else ">"  # a small number is stored there
    row_slots, compression, _, rows = struct.unpack_from(byte_order + _SAV_HEADER, content)
    if rows >= 0 or row_slots <= 0 or compression == _ZLIB:
        return
    _, _, data = content.partition(struct.pack(f"{byte_order}ii", _END_OF_DICTIONARY, 0))
    slots = len(data) // _SLOT if compression == _UNCOMPRESSED else _compressed_slots(data)
    if len(data) % _SLOT or slots % row_slots:
        raise ValueError("it is cut off")


def _compressed_slots(data: bytes) -> int:
    """Each block has eight codes, and then the values that were too large for a code."""
    slots = 0
    position = 0
    while position < len(data):
        codes = data[position : position + _SLOT]
        slots += len(codes.translate(None, delete=_NO_VALUE_CODES))
        position += _SLOT * (1 + codes.count(_VALUE_FOLLOWS))
    if position > len(data):
        raise ValueError("it is cut off")
    return slots
