"""Finding rows that are no data below a table's top: headers again, totals, comments and notes."""

import math
import re
from itertools import pairwise

from knncli.data.text.cells import NOTATIONS
from knncli.errors import counted
from knncli.files.layout.header import TablePlace
from knncli.files.layout.notes import BARE_TOTAL, find_notes, may_be_note
from knncli.files.layout.records import Record
from knncli.files.layout.reporter import Reporter

_TOTAL = re.compile(r"\b(?:tota(?:l|ls|le|al)|sum|summe|gesamt)\b", re.IGNORECASE)
_AVERAGE = re.compile(r"(?:average|avg|mean|median):?", re.IGNORECASE)
_RULE = re.compile(r"[-=_*`~]{3,}|\x1a")  # a drawn line, or the mark that ends a DOS file
_ROUNDING = 0.001  # how far a total may be from the sum of rounded numbers, as a share of it


def may_have_strays(rows: list[Record], headers: list[str]) -> bool:
    """Tell from a table's first or last rows whether all of them are worth going through."""
    if not rows or len(headers) < 2:
        return False
    has_comments = any(_is_comment(row, len(headers)) for row in rows)
    is_summary = _says_total(rows[-1]) or _says_average(rows[-1])
    return has_comments or may_be_note(rows[-1], len(headers)) or is_summary


def stray_rows(rows: list[Record], table: TablePlace, reporter: Reporter) -> list[Record]:
    """Pick out and report the strays among all of a table's rows that are not blank."""
    width = len(table.headers)
    skipped = [row for row in rows if row.first in reporter.choices.skipped]
    if width < 2:
        return skipped  # one cell is too little to go by
    apart = {row.first for above, row in pairwise(rows) if row.first > above.last + 1}
    unsettled = [row for row in without(rows, skipped) if row.first not in reporter.choices.kept]
    repeats = _repeats(unsettled, table.top)
    comments = [row for row in unsettled if _is_comment(row, width)]
    notes = find_notes(without(rows, skipped + comments), repeats, apart, width, reporter)
    totals = _totals(without(rows, skipped + repeats + comments + notes), reporter)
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
                f"at {reporter.place(found[0])}; {reporter.keeping(found[:1])} keeps that one"
            )
    return skipped + repeats + comments + notes + totals


def without(rows: list[Record], unwanted: list[Record]) -> list[Record]:
    starts = {row.first for row in unwanted}
    return [row for row in rows if row.first not in starts]


def _repeats(rows: list[Record], top: list[Record]) -> list[Record]:
    """Find the header wherever it comes again, with any of its further rows that follow it."""
    names = [row.texts() for row in top]
    found = []
    matched = 0
    for row in rows if top else []:
        if 0 < matched < len(top) and row.texts() == names[matched]:
            matched += 1
        else:
            matched = int(_is_repeat(row, names[0]))
        if matched:
            found.append(row)
    return found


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


def _says_total(row: Record) -> bool:
    return any(_TOTAL.search(cell) for cell in row.cells) and row.has_number()


def _says_average(row: Record) -> bool:
    return row.has_number() and bool(_AVERAGE.fullmatch(row.texts()[0]))


def _totals(rows: list[Record], reporter: Reporter) -> list[Record]:
    """Give a last row that says it is a total and holds the sums, and any averages below it."""
    kept = reporter.choices.kept
    rows = [row for row in rows if row.first not in kept or row.has_number()]
    averages: list[Record] = []
    while rows and _says_average(rows[-1]):
        average = rows.pop()
        if average.first not in kept:
            averages.insert(0, average)
    if len(rows) <= 2 or rows[-1].first in kept or not _says_total(rows[-1]):
        return []
    *above, last = rows
    unsettled = [row for row in above if row.first not in kept]  # the sums may lack an odd row
    if any(_adds_up(last, part, mark) for part in (above, unsettled) for mark in NOTATIONS):
        return [last, *averages]
    if BARE_TOTAL.fullmatch(last.texts()[0]) and not any(map(_says_total, above)):
        raise reporter.doubt([last, *averages], "a total, though it does not hold the sums")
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
