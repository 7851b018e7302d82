"""Judging the top of a table, in text or in a workbook: titles, header, labels and row names."""

from itertools import takewhile
from statistics import median_high
from typing import NamedTuple

from knncli.data.text.cells import is_number
from knncli.errors import counted
from knncli.files.layout import label_rows
from knncli.files.layout.evidence import CERTAIN, MOST_LABEL_ROWS, header_weight
from knncli.files.layout.records import Record
from knncli.files.layout.reporter import Reporter

SAMPLE_ROWS = 100
_MANY_NAMES = 10  # the whole parts of so many decimals are seldom all different


class TablePlace(NamedTuple):
    """`skipped` lines come before the data, and `sample` is the data's first rows.

    Each header is "" if the table has none, and `top` is the header's rows as written.
    Only a text file has a `delimiter`.
    """

    headers: list[str]
    labels: list[str]
    skipped: int
    sample: list[Record]
    top: list[Record]
    delimiter: str = ""


def without_titles(rows: list[Record], reporter: Reporter) -> list[Record]:
    """Drop the titles, notes and comments above a table, from rows that are not blank."""
    width = median_high(row.filled for row in rows[len(rows) // 2 :])
    titles = []
    for place, row in enumerate(rows):
        if row.first in reporter.choices.skipped:
            continue
        if row.first in reporter.choices.kept or not _is_title(row, rows[place + 1 :], width):
            break
        titles.append(row)
    if titles:
        reporter.hint(
            f"skipped {counted(len(titles), reporter.unit)} above the table in {reporter.name}; "
            f"{reporter.header_option.format(titles[0].first)} starts at the top"
        )
    return rows[place:]


def _is_title(row: Record, below: list[Record], width: int) -> bool:
    """Compare a row with the next one that is as wide as the table."""
    wide = (other for other in below if other.filled >= width and not other.is_comment)
    top = next(wide, None)
    if top is None:
        return False
    if row.is_comment and (len(row.cells) != len(top.cells) or below[0].is_comment):
        return True
    data = below[below.index(top) + 1 :]
    if label_rows.fills_gaps(top, row, _typical(data)) or label_rows.pandas_levels(row, below):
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
    weight = header_weight(
        first, [row for row in body if row.first not in reporter.choices.skipped]
    )
    numbers = [text for text in first.texts() if is_number(text)]
    if weight < 0 or (weight == 0 and len(numbers) >= len(first.texts()) / 2):
        reporter.hint(
            f"{reporter.place(first)} looks like data, so the variables are v1, v2 and so on; "
            f"{reporter.header_option.format(first.first)} makes it the header"
        )
        return False
    if weight == 0 or len(numbers) > len(first.texts()) / 2:
        reporter.hint(
            f"took {reporter.place(first)} as the header, though it could be data; "
            f"{reporter.no_header_option.format(first.first)} keeps it as data"
        )
    return True


def headless(rows: list[Record]) -> TablePlace:
    """Lay out a table whose rows are all data."""
    blanks = [""] * len(rows[0].cells)
    return TablePlace(blanks, blanks, rows[0].first - 1, rows, top=[])


def headed(
    rows: list[Record], reporter: Reporter, *, find_labels: bool, delimiter: str = ""
) -> TablePlace:
    """Lay out a table whose first row is its header."""
    header, *body = rows
    levels = label_rows.pandas_levels(header, body) if find_labels else []
    if levels and reporter.choices.kept.isdisjoint(row.first for row in levels):
        reporter.hint(
            f"joined the {len(levels) + 1} header {reporter.unit}s of {reporter.name}; "
            f"{reporter.keeping(levels)} keeps all but the first as data"
        )
        headers = _stacked([header, *levels])
        return TablePlace(headers, [], levels[-1].last, body[len(levels) :], [header, *levels])
    top = _top_rows(header, body, reporter) if find_labels else [header]
    body = [row for row in rows[len(top) :] if row.first not in reporter.choices.skipped]
    before, after = _unnamed_columns(header, body, delimiter)
    headers = [*before, *header.tidy_cells(), *after]
    if before:
        reporter.hint(
            f"the header of {reporter.name} is one short, so v1 holds the names of the rows"
        )
    labels = [row for row in top[1:] if row.first not in reporter.choices.skipped]
    if not labels:
        return TablePlace(headers, [], top[-1].last, body, top)
    if label_rows.is_subheader(labels[0], header, _typical(body)) and not before:
        headers = _joined(headers, labels[0].tidy_cells())
    reporter.hint(
        f"took {reporter.place(labels[0])} as variable labels; {reporter.keeping(labels)} keeps "
        f"it as data, and {reporter.skipping([header])} makes it the header"
    )
    return TablePlace(headers, [*before, *labels[0].tidy_cells()], top[-1].last, body, top)


def _stacked(rows: list[Record]) -> list[str]:
    """The last row names the index, and those above it share the name of each other column."""
    index = rows[-1].tidy_cells()[: rows[-1].filled]
    levels = [row.tidy_cells() for row in rows[:-1]]
    for level in levels[:-1]:  # a workbook merges the cells of a name that repeats
        for place in range(len(index) + 1, len(level)):
            level[place] = level[place] or level[place - 1]
    stacks = zip(*levels, strict=False)
    return index + [" ".join(stack).strip() for stack in stacks][len(index) :]


def _joined(headers: list[str], parts: list[str]) -> list[str]:
    """A name with gaps or repeats heads several columns, and each adds its own part."""
    joined = list(headers)
    start = None
    for place, part in enumerate(parts[: len(headers)]):
        if headers[place]:
            start = place
            if headers.count(headers[place]) > 1:
                joined[place] = f"{headers[place]} {part}".strip()
        elif part and start is not None:
            joined[start] = f"{headers[start]} {parts[start]}".strip()
            joined[place] = f"{headers[start]} {part}"
    return joined


def _top_rows(header: Record, body: list[Record], reporter: Reporter) -> list[Record]:
    """Give the header with the rows of labels under it, and refuse a row that may be one."""
    top = [header]
    for place, row in enumerate(body[:MOST_LABEL_ROWS]):
        below = [
            other for other in body[place + 1 :] if other.first not in reporter.choices.skipped
        ]
        below = list(takewhile(lambda other: other.cells != header.cells, below))
        data = _typical(below)
        if not data or row.first in reporter.choices.kept or row.texts() == header.texts():
            break
        if not (
            row.first in reporter.choices.skipped
            or label_rows.is_subheader(row, header, data)
            or label_rows.is_labels(row, header, below, data)
        ):
            if label_rows.may_be_labels(row, header, below, data):
                further = label_rows.further_labels(below, data)
                unsettled = [other for other in further if other.first not in reporter.choices.kept]
                raise reporter.doubt([row, *unsettled], "more of the header")
            break
        top.append(row)
    return top


def _typical(rows: list[Record]) -> list[Record]:
    """Where most rows have numbers, the others may be labels or notes, and are poor evidence."""
    with_numbers = [row for row in rows if row.has_number()]
    return with_numbers if len(with_numbers) >= len(rows) / 2 else rows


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
