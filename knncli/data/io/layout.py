"""Working out, from the top of a text file, its delimiter and where its header is."""

import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

from knncli.data.cells import is_number
from knncli.data.io.records import Record, records

# On a tie the first wins: commas turn up inside numbers and text far more than the others do.
DELIMITERS = "\t;|,"
SAMPLE_ROWS = 40
# R's write.table leaves its header one short, so not all of its rows agree in width.
R_TABLE_AGREEMENT = 0.6


class Layout(NamedTuple):
    """`skipped` lines come before the data, and `sample` is the data's first rows."""

    delimiter: str
    headers: list[str]
    skipped: int
    sample: list[Record]
    titles: int = 0


def find_layout(text: str, delimiter: str | None, header_line: int | None) -> Layout:
    """`header_line` is 0 if there is no header, and None to find out."""
    delimiter = delimiter or find_delimiter(text)
    rows = _top(text, delimiter, from_line=header_line or 1)
    if not header_line and re.match(r'"?sep=', text):
        rows = [row for row in rows if row.first > 1]
    if not rows:
        return Layout(delimiter, headers=[], skipped=0, sample=[])
    titles = find_header(rows) if header_line is None else 0
    first, *body = rows[titles:]
    if header_line == 0 or (header_line is None and _is_data(first, body)):
        return Layout(delimiter, [""] * len(first.cells), first.first - 1, [first, *body], titles)
    return Layout(delimiter, _headers(text, first, body), first.last, body, titles)


def _top(text: str, delimiter: str, from_line: int = 1) -> list[Record]:
    """The first records that are not blank."""
    filled = (row for row in records(text, delimiter) if row.filled and row.last >= from_line)
    return list(islice(filled, SAMPLE_ROWS))


def find_delimiter(text: str) -> str:
    """The one that gives the most rows the same number of cells."""
    declared = re.match(r'"?sep=([\t ,;:|^~])"?\s*\n', text)
    if declared:
        return declared[1]
    agreements = {delimiter: _agreement(text, delimiter) for delimiter in DELIMITERS}
    best = max(DELIMITERS, key=agreements.__getitem__)
    if agreements[best] > 0:
        return best
    return " " if _is_parted_by_blanks(text) else ","


def _agreement(text: str, delimiter: str) -> float:
    """The share of rows with the commonest number of cells, or 0 if that is a single cell."""
    if delimiter not in text:
        return 0
    rows = _top(text, delimiter)
    widths = Counter(len(row.cells) for row in rows)
    commonest = max(widths, key=lambda width: (widths[width], width), default=1)
    return widths[commonest] / len(rows) if commonest > 1 else 0


def _is_parted_by_blanks(text: str) -> bool:
    agreement = _agreement(text, " ")
    is_regular = agreement == 1 or (agreement > R_TABLE_AGREEMENT and text.startswith('"'))
    return is_regular and _top(text, " ")[-1].numbers() > 0


def find_header(rows: list[Record]) -> int:
    """Which of these non-blank rows starts the table, after any titles or notes."""
    width = max(row.filled for row in rows[len(rows) // 2 :])
    start = next(place for place, row in enumerate(rows) if row.filled >= width)
    candidate = rows[start]
    if candidate.all_numbers() or candidate.numbers() > candidate.filled / 2:
        return 0
    is_all_words = candidate.numbers() == 0
    has_only_titles_above = all(row.filled == 1 for row in rows[:start])
    if has_only_titles_above and (width > 2 or is_all_words):
        return start
    # A note with several cells could also be a header with too few, unless names clearly follow it.
    if is_all_words and any(row.numbers() for row in rows[start + 1 :]):
        return start
    return 0


def _headers(text: str, header: Record, body: list[Record]) -> list[str]:
    """The header's cells, and an empty one if the rows have a column that it leaves out."""
    headers = [" ".join(cell.split()) for cell in header.cells]
    if not body or any(len(row.cells) != len(headers) + 1 for row in body):
        return headers
    if not any(row.cells[-1].strip() for row in body):
        return [*headers, ""]  # a delimiter ends every row
    lines = text.splitlines()
    if all(lines[row.first - 1].startswith('"') for row in [header, *body]):
        return ["", *headers]  # R's write.table gives its row names no header
    return headers


def _is_data(first: Record, below: list[Record]) -> bool:
    """Whether a first row holds just numbers, and labels that turn up again under them."""
    filled = [cell for cell in first.cells if cell]
    counts_from_zero = filled == [str(number) for number in range(len(filled))]
    if len(first.cells) > 2 and counts_from_zero:
        # That is how pandas heads unnamed columns.
        has_decimals = any("." in cell for row in below for cell in row.cells)
        return first.cells[0] != "" and not has_decimals
    if first.all_numbers():
        return True
    return first.numbers() > 0 and all(
        is_number(cell.strip()) or _recurs(cell, place, below)
        for place, cell in enumerate(first.cells)
    )


def _recurs(cell: str, column: int, rows: list[Record]) -> bool:
    return any(column < len(row.cells) and row.cells[column] == cell for row in rows)
