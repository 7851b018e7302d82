"""Signs that a file of SPSS or SAS is cut off, where pyreadstat would give the rows before the cut.

Each check raises ValueError, which `files.reading` words as it does a library's errors.
"""

import re

_RECORD = 80  # bytes in each record of a transport file
_ROWS_HEADER = re.compile(rb"HEADER RECORD\*{7}OBS(?:V8|  ) {3}HEADER RECORD!{7}(.{32})", re.DOTALL)
_MEMBER_HEADER = b"HEADER RECORD*******MEMB"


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
