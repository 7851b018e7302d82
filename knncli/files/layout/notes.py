"""Telling the notes below a table, and the titles of its sections, from rows with few values."""

import re
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

from knncli.data.text.cells import is_number, means_missing
from knncli.files.layout.records import Record
from knncli.files.layout.reporter import Reporter

BARE_TOTAL = re.compile(r"(?:grand )?totals?:?", re.IGNORECASE)
_NOTE_WORD = re.compile(
    r"(?:data )?sources?|(?:foot)?notes?|quelle|fuente|fonte|nota", re.IGNORECASE
)
_NOTE = re.compile(
    rf"(?:{_NOTE_WORD.pattern}) ?:"
    r"|[*†‡]+ |©|\(c\) |end of (?:report|table|file)$|\(?[0-9]+ rows\b",
    re.IGNORECASE,
)
_LONGEST_NAME = 5  # words, as in Saint Vincent and the Grenadines
_LONGEST_EXCUSE = 2  # words in place of a number, as in "not recorded"


class _Column(NamedTuple):
    """What the data above a possible note look like."""

    is_numeric: bool
    note_marks: set[str]
    has_colons: bool
    most_words: int


def may_be_note(row: Record, width: int) -> bool:
    texts = row.texts()
    is_sparse = len(texts) <= width / 2 and not row.has_number()
    return is_sparse or (":" in texts[0] and bool(_NOTE.match(texts[0])))


def find_notes(
    rows: list[Record], repeats: list[Record], apart: set[int], width: int, reporter: Reporter
) -> list[Record]:
    """Go through the last rows of each section. Those in `apart` follow a blank row."""
    headers = {row.first for row in repeats}
    runs = groupby(rows, lambda row: row.first in headers)
    notes: list[Record] = []
    doubts: list[Record] = []
    for section in (list(run) for is_header, run in runs if not is_header):
        end = len(section)
        while end and section[end - 1].first not in reporter.choices.kept:
            if not may_be_note(section[end - 1], width):
                break
            end -= 1
        end = end or max(len(section) - 1, 1)  # where all rows are sparse, that tells nothing
        column_at = cache(partial(_column, section[:end]))
        is_doubtful = section[-1] is not rows[-1]  # it may be the title of the next section
        for place, row in enumerate(section[end:], start=end):
            text = row.texts()[0]
            column = column_at(row.tidy_cells().index(text))
            is_comment = not (row.cells[0].strip() or column.is_numeric)  # which may say anything
            says_note = _note_mark(text) not in {"", *column.note_marks}
            is_plain = (
                says_note and not (is_comment or row.has_number()) and len(row.texts()) < width
            )
            if is_plain and BARE_TOTAL.fullmatch(text):
                notes.append(row)  # which tells nothing of the rows below it
                continue
            if is_plain or (row.first in apart and _has_phrase(section[place:])):
                notes += section[place:]
                break
            is_doubtful = is_doubtful or says_note or (_is_prose(text, column) and not is_comment)
            # Alone, Notes or Fuente is a name like any other. Over a phrase, it may be a heading.
            if _NOTE_WORD.fullmatch(text) and _has_phrase(section[place:]):
                is_doubtful = True
            if is_doubtful:
                doubts.append(row)
    if doubts:
        raise reporter.doubt(doubts, "a note or a title")
    return notes


def _note_mark(cell: str) -> str:
    """The word or sign by which a cell says that it is no data, or ""."""
    match = _NOTE.match(cell) or BARE_TOTAL.fullmatch(cell)
    return match[0] if match else ""


def _has_phrase(rows: list[Record]) -> bool:
    return any(" " in text for row in rows for text in row.texts())


def _column(data: list[Record], place: int) -> _Column:
    cells = {row.cells[place].strip() for row in data if place < len(row.cells)}
    values = [cell for cell in cells if not means_missing(cell)]
    return _Column(
        is_numeric=bool(values) and all(map(is_number, values)),
        note_marks=set(map(_note_mark, values)),
        has_colons=any(": " in value for value in values),
        most_words=max((len(value.split()) for value in values), default=0),
    )


def _is_prose(text: str, column: _Column) -> bool:
    longest = _LONGEST_EXCUSE if column.is_numeric else max(_LONGEST_NAME, 2 * column.most_words)
    return len(text.split()) > longest or (": " in text and not column.has_colons)
