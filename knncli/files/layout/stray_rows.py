"""Finding rows that are no data below a table's top: headers again, totals, comments and notes."""

import math
import re
from itertools import groupby

from knncli.data.text.cells import NOTATIONS, is_number
from knncli.errors import KnnError, ReturnCode, counted
from knncli.files.layout.header import Reporter
from knncli.files.layout.records import Record

_TOTAL = re.compile(r"\b(?:tota(?:l|ls|le|al)|sum|summe|gesamt)\b", re.IGNORECASE)
_RULE = re.compile(r"[-=_*`~]{3,}|\x1a")  # a drawn line, or the mark that ends a DOS file
_ROUNDING = 0.001  # how far a total may be from the sum of rounded numbers, as a share of it


def may_have_strays(rows: list[Record], headers: list[str]) -> bool:
    """Tell from a table's first or last rows whether all of them are worth going through."""
    if not rows or len(headers) < 2:
        return False
    has_comments = any(_is_comment(row, len(headers)) for row in rows)
    return has_comments or _is_sparse(rows[-1], len(headers)) or _says_total(rows[-1])


def stray_rows(rows: list[Record], headers: list[str], reporter: Reporter) -> list[Record]:
    """Pick out and report the strays among all of a table's rows that are not blank."""
    width = len(headers)
    if width < 2:
        return []  # one cell is too little to go by
    names = [header for header in headers if header]
    repeats = [row for row in rows if _is_repeat(row, names)]
    comments = [row for row in rows if _is_comment(row, width)]
    data = without(rows, repeats + comments)
    notes = []
    for is_header, run in groupby(without(rows, comments), lambda row: _is_repeat(row, names)):
        if not is_header:
            section = list(run)
            notes += _notes_below(section, width, reporter, before_header=section[-1] != data[-1])
    totals = _totals(without(data, notes), reporter)
    kinds = {
        "repeating the header": repeats,
        "of comment": comments,
        "of notes below the table": notes,
        "of totals": totals,
    }
    for kind, found in kinds.items():
        if found:
            reporter.hint(
                f"skipped {counted(len(found), reporter.unit)} {kind}, "
                f"at {reporter.place(found[0])}; {reporter.range_option} keeps all that it covers"
            )
    return repeats + comments + notes + totals


def without(rows: list[Record], unwanted: list[Record]) -> list[Record]:
    starts = {row.first for row in unwanted}
    return [row for row in rows if row.first not in starts]


def _is_repeat(row: Record, names: list[str]) -> bool:
    """Files that were joined end to end may each bring a byte-order mark."""
    if len(names) < 2 or row.cells[row.filled - 1].split() != names[-1].split():
        return False
    return [text.lstrip("\ufeff").strip('"') for text in row.texts()] == names


def _is_comment(row: Record, width: int) -> bool:
    """A row such as `#1,5,7` is data: it has the table's width, and is no phrase on its own."""
    if len(row.cells) == 1 and _RULE.fullmatch(row.cells[0]):
        return True
    return row.is_comment and (row.is_phrase or (len(row.cells) != width and not row.has_number()))


def _is_sparse(row: Record, width: int) -> bool:
    return len(row.texts()) <= width / 2 and not row.has_number()


def _notes_below(
    rows: list[Record], width: int, reporter: Reporter, *, before_header: bool
) -> list[Record]:
    """Find the notes, or the next section's title, among the sparse rows that end a table."""
    end = len(rows)
    while end > 1 and _is_sparse(rows[end - 1], width):
        end -= 1
    column = {row.cells[0].strip() for row in rows[:end]} if end < len(rows) else set()
    most_words = max((len(cell.split()) for cell in column), default=0)
    has_colons = any(":" in cell for cell in column)
    for place in range(end, len(rows)):
        row = rows[place]
        is_apart = row.first > rows[place - 1].last + 1
        if is_apart and any(" " in text for note in rows[place:] for text in note.texts()):
            return rows[place:]
        start = row.cells[0].strip()
        if len(row.texts()) < row.filled:
            continue  # a note starts in the first cell, and has no gaps
        is_prose = len(start.split()) > max(most_words, 1) or (":" in start[1:] and not has_colons)
        if is_prose and row.filled == 1 and (before_header or all(map(is_number, column))):
            return rows[place:]
        if is_prose or (before_header and start not in column):
            without_it = reporter.rows_option.format(first=rows[0].first, last=rows[place - 1].last)
            with_it = reporter.rows_option.format(first=rows[0].first, last=row.last)
            raise KnnError(
                f"{reporter.place(row)} could be a note, or data with missing values; "
                f"{without_it} ends the table above it, and {with_it} keeps it as data",
                ReturnCode.FILE_UNREADABLE,
            )
    return []


def _says_total(row: Record) -> bool:
    return any(_TOTAL.search(cell) for cell in row.cells) and row.has_number()


def _totals(rows: list[Record], reporter: Reporter) -> list[Record]:
    """Give the last row, if it says that it is a total and its numbers bear that out."""
    if len(rows) <= 2 or not _says_total(rows[-1]):
        return []
    *above, last = rows
    if any(_adds_up(last, above, mark) for mark in NOTATIONS):
        return [last]
    if not any(map(_says_total, above)):
        reporter.hint(
            f"kept {reporter.place(last)}, which says total but does not hold the sums; "
            f"{reporter.range_option} can leave it out"
        )
    return []


def _adds_up(last: Record, above: list[Record], mark: str) -> bool:
    """Half of the numbers are enough, as a row of totals often has means or rates too."""
    notation = NOTATIONS[mark]
    matches = []
    for place, cell in enumerate(last.tidy_cells()):
        if notation.fits(cell) and notation.read(cell) != 0:
            column = [row.cells[place].strip() for row in above if place < len(row.cells)]
            total = sum(map(notation.read, filter(notation.fits, column)))
            matches.append(math.isclose(total, notation.read(cell), rel_tol=_ROUNDING))
    return any(matches) and sum(matches) >= len(matches) / 2
