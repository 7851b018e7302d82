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


class Reporter(NamedTuple):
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


def without_titles(rows: list[Record], reporter: Reporter) -> list[Record]:
    """Drop the titles, notes and comments above a table, from rows that are not blank."""
    width = median_high(row.filled for row in rows[len(rows) // 2 :])
    titles = 0
    while _is_title(rows[titles], rows[titles + 1 :], width):
        titles += 1
    if titles:
        reporter.hint(
            f"skipped {counted(titles, reporter.unit)} above the table in {reporter.name}; "
            f"{reporter.as_header(rows[0])} starts at the top"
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
    if weight < 0:
        # Above data, a few cells could also be a header, or a row with gaps.
        is_pair_of_digits = top.filled == 2 and all(map(str.isdigit, top.texts()))
        heads_decimal_commas = len(row.cells) == 1 and is_pair_of_digits
        is_caption = is_apart or (row.is_phrase and not heads_decimal_commas)
        return is_small and is_caption and not row.has_number()
    if weight > 0 and not top.has_number() and (is_apart or row.is_comment):
        return True
    if weight == CERTAIN and not top.has_number():
        return is_shorter or row.has_number()
    return is_small or (is_apart and is_shorter)


def has_header(rows: list[Record], reporter: Reporter) -> bool:
    """Decide whether the first row is a header, and say so unless it plainly is."""
    first, *body = rows
    weight = header_weight(first, body)
    numbers = [text for text in first.texts() if is_number(text)]
    if weight < 0 or (weight == 0 and len(numbers) >= len(first.texts()) / 2):
        reporter.hint(
            f"{reporter.place(first)} looks like data, so the variables are v1, v2 and so on; "
            f"{reporter.as_header(first)} makes it the header"
        )
        return False
    if weight == 0 or len(numbers) > len(first.texts()) / 2:
        reporter.hint(
            f"took {reporter.place(first)} as the header, though it could be data; "
            f"{reporter.no_header_option} keeps it as data"
        )
    return True


def headless(rows: list[Record]) -> TablePlace:
    """Lay out a table whose rows are all data."""
    blanks = [""] * len(rows[0].cells)
    return TablePlace(blanks, blanks, rows[0].first - 1, rows)


def headed(
    rows: list[Record], reporter: Reporter, *, find_labels: bool, delimiter: str = ""
) -> TablePlace:
    """Lay out a table whose first row is its header."""
    header, *body = rows
    label_rows = _label_rows(header, body, reporter) if find_labels else []
    body = body[len(label_rows) :]
    before, after = _unnamed_columns(header, body, delimiter)
    headers = [*before, *header.tidy_cells(), *after]
    if before:
        reporter.hint(
            f"the header of {reporter.name} is one short, so v1 holds the names of the rows"
        )
    if not label_rows:
        return TablePlace(headers, [""] * len(headers), header.last, body)
    if _is_subheader(label_rows[0], header, body) and not before:
        headers = _joined(headers, label_rows[0].tidy_cells())
    reporter.hint(
        f"took {reporter.place(label_rows[0])} as variable labels, and the data from "
        f"{reporter.unit} {body[0].first}; {reporter.as_header(label_rows[0])} makes it the "
        f"header, and {reporter.range_option} keeps it as data"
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


def _label_rows(header: Record, body: list[Record], reporter: Reporter) -> list[Record]:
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
            f"{reporter.place(first)} could be data, or more of the header; "
            f"{reporter.rows_option.format(first=first.first, last='')} keeps it as data, "
            f"{reporter.skip_option.format(first=data[0].first)} leaves it out, and "
            f"{reporter.as_header(first)} makes it the header",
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
    """Names differ from each other, and are not the whole parts of numbers with decimal commas."""
    names = {row.cells[0].strip() for row in body}
    may_be_decimals = delimiter == "," and all(is_number(",".join(row.cells[:2])) for row in body)
    return len(names) == len(body) and (len(names) >= _MANY_NAMES or not may_be_decimals)
