"""Judging the top of a table, in text or in a workbook: titles, header, labels and row names."""

from collections.abc import Callable
from itertools import takewhile
from statistics import median_high
from typing import NamedTuple

from knncli.data.text.cells import is_number
from knncli.errors import KnnError, ReturnCode, counted
from knncli.files.layout import evidence
from knncli.files.layout.evidence import CERTAIN, header_weight
from knncli.files.layout.records import Record

SAMPLE_ROWS = 100
_MANY_NAMES = 10  # the whole parts of so many decimals are seldom all different


class TablePlace(NamedTuple):
    """`skipped` lines come before the data, and `sample` is the data's first rows.

    Each header is "" if the table has none. Only a text file has a `delimiter`.
    """

    headers: list[str]
    labels: list[str]
    skipped: int
    sample: list[Record]
    delimiter: str = ""


class Voice(NamedTuple):
    """How to tell the user what was inferred about a file, and which options overrule it."""

    hint: Callable[[str], None]
    name: str
    unit: str = "line"
    header_option: str = "varnames({})"
    no_header_option: str = "varnames(nonames)"
    range_option: str = "rowrange()"
    rows_option: str = "rowrange({first}:{last})"
    skip_option: str = "rowrange({first}:)"

    def place(self, row: Record) -> str:
        return f"{self.unit} {row.first} of {self.name}"

    def as_header(self, row: Record) -> str:
        return self.header_option.format(row.first)


def without_titles(rows: list[Record], voice: Voice) -> list[Record]:
    """Drop the titles, notes and comments above a table, from rows that are not blank."""
    width = median_high(row.filled for row in rows[len(rows) // 2 :])
    titles = 0
    while _is_title(rows[titles], rows[titles + 1 :], width):
        titles += 1
    if titles:
        voice.hint(
            f"skipped {counted(titles, voice.unit)} above the table in {voice.name}; "
            f"{voice.as_header(rows[0])} starts at the top"
        )
    return rows[titles:]


def _is_title(row: Record, below: list[Record], width: int) -> bool:
    """Compare a row with the next one that is as wide as the table."""
    wide = (other for other in below if other.filled >= width and not other.is_comment)
    top = next(wide, None)
    if top is None:
        return False
    if row.is_comment and (len(row.cells) != len(top.cells) or below[0].is_comment):
        return True
    data = below[below.index(top) + 1 :]
    if _is_subheader(top, row, data):
        return False
    is_apart = below[0].first > row.last + 1
    is_shorter = len(row.texts()) < len(top.texts())
    is_small = len(row.texts()) <= len(top.texts()) / 2
    weight = header_weight(top, data)
    if weight == CERTAIN and not top.has_number():
        return is_apart or is_shorter or row.is_comment or row.has_number()
    if weight > 0 and not top.has_number() and (is_apart or row.is_comment):
        return True
    if weight >= 0:
        return is_small or (is_apart and is_shorter)
    return is_small and _is_title_over_data(row, top, is_apart=is_apart)


def _is_title_over_data(row: Record, top: Record, *, is_apart: bool) -> bool:
    """A few cells above data could also be a header or a row with gaps, so more must show."""
    is_phrase = len(row.texts()) == 1 and " " in row.texts()[0]
    if len(row.cells) >= top.filled:
        return not row.has_number() and (is_apart or is_phrase)
    # One name over two cells may head row names and a column, or numbers with decimal commas.
    may_be_header = top.filled == 2 and (not is_phrase or all(map(str.isdigit, top.texts())))
    is_alone = row.filled == 1 and not may_be_header
    return is_apart or is_alone or (row.has_number() and not is_number(row.texts()[-1]))


def has_header(rows: list[Record], voice: Voice) -> bool:
    """Decide whether the first row is a header, and say so unless it plainly is."""
    first, *body = rows
    weight = header_weight(first, body)
    numbers = [text for text in first.texts() if is_number(text)]
    if weight < 0 or (weight == 0 and len(numbers) >= len(first.texts()) / 2):
        voice.hint(
            f"{voice.place(first)} looks like data, so the variables are v1, v2 and so on; "
            f"{voice.as_header(first)} makes it the header"
        )
        return False
    if weight == 0 or len(numbers) > len(first.texts()) / 2:
        voice.hint(
            f"took {voice.place(first)} as the header, though it could be data; "
            f"{voice.no_header_option} keeps it as data"
        )
    return True


def headless(rows: list[Record]) -> TablePlace:
    """Lay out a table whose rows are all data."""
    blanks = [""] * len(rows[0].cells)
    return TablePlace(blanks, blanks, rows[0].first - 1, rows)


def headed(
    rows: list[Record], voice: Voice, *, find_labels: bool, delimiter: str = ""
) -> TablePlace:
    """Lay out a table whose first row is its header."""
    header, *body = rows
    label_rows = _label_rows(header, body, voice) if find_labels else []
    body = body[len(label_rows) :]
    before, after = _unnamed_columns(header, body, delimiter)
    headers = [*before, *header.tidy_cells(), *after]
    if before:
        voice.hint(f"the header of {voice.name} is one short, so v1 holds the names of the rows")
    if not label_rows:
        return TablePlace(headers, [""] * len(headers), header.last, body)
    if _is_subheader(label_rows[0], header, body) and not before:
        headers = _joined(headers, label_rows[0].tidy_cells())
    voice.hint(
        f"took {voice.place(label_rows[0])} as variable labels, and the data from {voice.unit} "
        f"{body[0].first}; {voice.as_header(label_rows[0])} makes it the header, and "
        f"{voice.range_option} keeps it as data"
    )
    return TablePlace(headers, [*before, *label_rows[0].tidy_cells()], label_rows[-1].last, body)


def _is_subheader(row: Record, header: Record, data: list[Record]) -> bool:
    """Whether a row of words names columns in the header's gaps, as under a survey's questions."""
    stacked = zip(header.tidy_cells(), row.tidy_cells(), strict=False)
    fills_gap = any(below and not above for above, below in stacked)
    is_next = row.first == header.last + 1 and len(header.texts()) > 1
    are_words = not (row.has_number() or header.has_number())
    return fills_gap and is_next and are_words and evidence.lacks_key(row, header, data)


def _joined(headers: list[str], parts: list[str]) -> list[str]:
    """A question with gaps after it heads several columns, and each adds its own part."""
    joined = list(headers)
    for place, part in enumerate(parts[: len(headers)]):
        if headers[place]:
            start = place
        elif part:
            joined[start] = f"{headers[start]} {parts[start]}".strip()
            joined[place] = f"{headers[start]} {part}"
    return joined


def _label_rows(header: Record, body: list[Record], voice: Voice) -> list[Record]:
    """Find the rows of questions or units under a header, and refuse a row that may be one."""
    wordy = max(evidence.wordy_rows(body), 1)
    data = body[wordy:]
    if not data or body[0].texts() == header.texts():
        return []
    first = body[0]
    if _is_subheader(first, header, data) or evidence.is_labels(first, header, data):
        more = takewhile(lambda row: evidence.is_unlike_data(row, data), body[1:wordy])
        return [first, *more]
    if evidence.may_be_labels(first, header, data):
        raise KnnError(
            f"{voice.place(first)} could be data, or more of the header; "
            f"{voice.rows_option.format(first=first.first, last='')} keeps it as data, "
            f"{voice.skip_option.format(first=data[0].first)} leaves it out, and "
            f"{voice.as_header(first)} makes it the header",
            ReturnCode.FILE_UNREADABLE,
        )
    return []


def _unnamed_columns(
    header: Record, body: list[Record], delimiter: str
) -> tuple[list[str], list[str]]:
    """Give an empty header to put before or after the others, if every row has one cell more."""
    if not body or any(len(row.cells) != len(header.cells) + 1 for row in body):
        return [], []
    if not any(row.cells[-1].strip() for row in body):
        return [], [""]  # a delimiter ends every row
    return ([""], []) if _are_row_names(body, delimiter) else ([], [])


def _are_row_names(body: list[Record], delimiter: str) -> bool:
    """Names differ from each other. Numbers must show that they are not halves of decimals."""
    names = [row.cells[0].strip() for row in body]
    if len(set(names)) < len(names):  # then only classes will do, before measurements
        others = [cell.strip() for row in body for cell in row.cells[1:]]
        are_measurements = all(map(is_number, others)) and any("." in cell for cell in others)
        return are_measurements and not any(map(is_number, names))
    if delimiter != "," or len(names) >= _MANY_NAMES:
        return True
    is_numbered = names == [str(place + 1) for place in range(len(names))]
    return is_numbered or not all(is_number(",".join(row.cells[:2])) for row in body)
