"""Working out, from the top of a text file, its delimiter and where its header is."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from knncli.data.cells import is_number, means_missing

# On a tie the first wins: commas turn up inside numbers and text far more than the others do.
DELIMITERS = "\t;|,"
SAMPLE_ROWS = 40
csv.field_size_limit(2**31 - 1)


class Record(NamedTuple):
    """Cells, and the first and last lines of the file that they take up."""

    cells: list[str]
    first: int
    last: int

    @property
    def filled(self) -> int:
        """The number of cells, not counting empty ones at the end."""
        return next(
            (len(self.cells) - n for n, cell in enumerate(reversed(self.cells)) if cell.strip()), 0
        )

    def numbers(self) -> int:
        return sum(is_number(cell.strip()) for cell in self.cells)

    def all_numbers(self) -> bool:
        return all(is_number(cell.strip()) or means_missing(cell.strip()) for cell in self.cells)


def records(text: str, delimiter: str) -> Iterator[Record]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    last = 0
    for cells in reader:
        yield Record(cells, last + 1, reader.line_num)
        last = reader.line_num


def _top(text: str, delimiter: str) -> list[Record]:
    return list(
        islice((record for record in records(text, delimiter) if record.filled), SAMPLE_ROWS)
    )


def find_delimiter(text: str) -> str:
    """The one that gives the most rows the same number of cells."""
    if declared := re.match(r'"?sep=([\t ,;:|^~])"?\s*\n', text):
        return declared[1]

    @cache
    def agreement(delimiter: str) -> float:
        rows = _top(text, delimiter) if delimiter in text else []
        counts = Counter(len(row.cells) for row in rows)
        width, votes = max(counts.items(), key=lambda item: item[::-1], default=(1, 0))
        return votes / len(rows) if width > 1 else 0

    best = max(DELIMITERS, key=agreement)
    # R's write.table leaves its header one short.
    spaced = agreement(" ") == 1 or (agreement(" ") > 0.6 and text.startswith('"'))
    if not agreement(best) and spaced and _top(text, " ")[-1].numbers():
        return " "
    return best if agreement(best) else ","


def find_header(rows: list[Record]) -> int:
    """Which of these non-blank rows starts the table, after any titles or notes."""
    width = max(row.filled for row in rows[len(rows) // 2 :])
    start = next(place for place, row in enumerate(rows) if row.filled >= width)
    above, candidate = rows[:start], rows[start]
    if candidate.all_numbers() or 2 * candidate.numbers() > candidate.filled:
        return 0
    if all(row.filled == 1 for row in above) and (width > 2 or not candidate.numbers()):
        return start
    # A note with several cells could also be a header with too few, unless names clearly follow it.
    return (
        start if not candidate.numbers() and any(row.numbers() for row in rows[start + 1 :]) else 0
    )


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
    rows = [
        row for row in _top(text, delimiter) if not (row.first == 1 and re.match(r'"?sep=', text))
    ]
    if header_line:
        rows = list(
            islice(
                (r for r in records(text, delimiter) if r.filled and r.last >= header_line),
                SAMPLE_ROWS,
            )
        )
    if not rows:
        return Layout(delimiter, [], 0, [])
    titles = find_header(rows) if header_line is None else 0
    header, *body = rows[titles:]
    if header_line == 0 or (header_line is None and _is_data(header, body)):
        return Layout(
            delimiter, [""] * len(header.cells), header.first - 1, [header, *body], titles
        )
    headers = [" ".join(cell.split()) for cell in header.cells]
    if body and all(len(row.cells) == len(headers) + 1 for row in body):
        lines = text.splitlines()
        if not any(row.cells[-1].strip() for row in body):
            headers.append("")  # a delimiter ends every row
        elif all(lines[row.first - 1].startswith('"') for row in [header, *body]):
            headers.insert(0, "")  # R's write.table gives its row names no header
    return Layout(delimiter, headers, header.last, body, titles)


def _is_data(first: Record, below: list[Record]) -> bool:
    """Whether a first row holds just numbers, and labels that turn up again under them."""
    counting = [cell for cell in first.cells if cell]
    if len(first.cells) > 2 and counting == [str(number) for number in range(len(counting))]:
        # That is how pandas heads unnamed columns.
        return first.cells[0] != "" and not any("." in cell for row in below for cell in row.cells)
    return first.all_numbers() or (
        first.numbers() > 0
        and all(
            is_number(cell.strip()) or any(row.cells[place : place + 1] == [cell] for row in below)
            for place, cell in enumerate(first.cells)
        )
    )
