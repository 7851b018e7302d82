"""Parsing a small, plain file with numpy, which takes less time than importing pandas does."""

import io
from collections.abc import Collection

import numpy as np

from knncli.engine.arrays import Array

# The libraries differ over quotes, control characters and Unicode's blanks, but not over these.
_PLAIN_BYTES = bytes(range(ord(" "), ord("~") + 1)).replace(b'"', b"") + b"\t\n"


def plain_columns(
    rows: bytes, delimiter: str, width: int, text_columns: Collection[int]
) -> list[Array] | None:
    """The columns of these rows, or None unless they are sure to be what pandas would find.

    Every row must be full, and every cell outside the text columns must be a finite number.
    """
    rows = rows.replace(b"\r\n", b"\n")
    has_other_bytes = bool(rows.translate(None, delete=_PLAIN_BYTES))
    # pandas passes over blanks at the start of a cell, and keeps the blank lines of one column.
    if has_other_bytes or delimiter == " " or width == 1 or not rows.strip():
        return None
    fields = [(str(column), object if column in text_columns else float) for column in range(width)]
    try:
        table = np.loadtxt(
            io.StringIO(rows.decode()), dtype=fields, delimiter=delimiter, comments=None, ndmin=1
        )
    except ValueError:
        return None
    columns = [table[name].copy() for name, _ in fields]
    if all(np.isfinite(values).all() for values in columns if values.dtype.kind == "f"):
        return columns
    return None
