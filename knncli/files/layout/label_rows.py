"""Judging the rows just under a header: more of the names, labels, or the first observations."""

import re

from knncli.data.text.amounts import DASHES
from knncli.data.text.cells import is_number
from knncli.data.text.units import is_unit
from knncli.files.layout.evidence import (
    MOST_LABEL_ROWS,
    cell_weight,
    columns,
    is_value,
    is_year,
    words_over_numbers,
)
from knncli.files.layout.records import Record

_QUALTRICS_ID = '{"ImportId"'
_RDB_FORMAT = re.compile(r"[0-9]+[sdn]")  # a width and a type, in the files of the USGS
# As pandas and Campbell's data loggers write them.
_STATISTIC = re.compile(r"mean|median|std|var|sem|min|max|sum|count|size|Avg|Smp|Min|Max|Tot|Std")


def fills_gaps(row: Record, header: Record, data: list[Record]) -> bool:
    """Whether a row has cells where the header leaves columns of values without a name."""
    is_next = row.first == header.last + 1 and len(header.texts()) > 1 and not header.has_number()
    return is_next and _lacks_key(row, header, data) and bool(_gap_cells(row, header, data))


def is_subheader(row: Record, header: Record, data: list[Record]) -> bool:
    """The gaps hold words or years over other numbers, or the one answer of each column."""
    names = header.texts()
    if len(set(names)) < len(names) and _names_statistics(row, data):
        return True
    if not fills_gaps(row, header, data):
        return False
    gaps = _gap_cells(row, header, data)
    if row.has_number():
        return all(is_year(cell) and not any(map(is_year, column)) for cell, column in gaps)
    words = [word for word in words_over_numbers(row, data) if is_value(word) or is_unit(word)]
    return any(cell in words or set(column) == {cell} for cell, column in gaps)


def is_labels(row: Record, header: Record, below: list[Record], data: list[Record]) -> bool:
    """Two signs prove it: units, questions, the columns' names, or an empty first cell."""
    if any(other.cells[0].startswith(_QUALTRICS_ID) for other in [row, *below[:1]]):
        return True
    if all(map(_RDB_FORMAT.fullmatch, row.cells)) and len({cell[-1] for cell in row.cells}) > 1:
        return all(cell_weight(cell, column) >= 0 for cell, column in columns(row, data))
    if row.has_number() or _recurs(row, data):
        return False
    if set("".join(row.texts())) <= DASHES:  # a line under the names, or numbers with no unit
        return len(row.texts()) == len(header.cells) or _lacks_key(row, header, data)
    if _names_statistics(row, data):
        return True
    units = 0
    descriptions = 0
    for name, (cell, column) in zip(header.tidy_cells(), columns(row, data), strict=False):
        has_digits = bool(column) and all(re.search("[0-9]", value) for value in column)
        if has_digits and _letters(cell) == _letters(name) != "":
            return True
        if has_digits and (is_unit(cell) or _is_question(cell)):
            units += 1
        elif has_digits and _describes(cell, name) and not any(map(_has_word, column)):
            descriptions += 1
    key = row.cells[0].strip()
    return units + descriptions > 1 or (units == 1 and (not key or is_unit(key)))


def may_be_labels(row: Record, header: Record, below: list[Record], data: list[Record]) -> bool:
    """Whether a row is unlike the data, though it could be an odd observation."""
    numbering = [str(place + 1) for place in range(row.filled)]
    if row.texts() == numbering and len(numbering) > 2:
        numbered = list(columns(row, data))[: row.filled]
        return any(column and not any(map(is_number, column)) for _, column in numbered)
    if fills_gaps(row, header, data):
        return row.has_number() or not _recurs(row, below)
    weights = [cell_weight(cell, column) for cell, column in columns(row, data) if is_value(cell)]
    if -1 in weights or _recurs(row, below):
        return False
    words = list(filter(is_value, words_over_numbers(row, data)))
    if len(words) > 1 or any(is_unit(word) or _is_question(word) for word in words):
        return True
    for cell, column in columns(row, data):
        if _is_question(cell) and cell_weight(cell, column) == 1:
            return True  # a question over answers that recur
    is_filled = len(row.texts()) >= len(header.texts()) / 2
    stands_out = 1 in weights or len(set(row.texts())) < len(row.texts())
    is_odd = bool(words) or (is_filled and stands_out)
    return is_odd and _lacks_key(row, header, data)


def further_labels(below: list[Record], data: list[Record]) -> list[Record]:
    """Give the rows that share the doubt about the one above them, as `Date,,,` over dates does."""
    found = []
    for row in below[: MOST_LABEL_ROWS - 1]:
        weights = [cell_weight(*pair) for pair in columns(row, data) if is_value(pair[0])]
        stands_out = 1 in weights or not row.cells[0].strip()
        if row in data or -1 in weights or not stands_out:
            break
        found.append(row)
    return found


def pandas_levels(header: Record, body: list[Record]) -> list[Record]:
    """Under the header, pandas writes a row for each further level, then the index's names."""
    names_repeat = len(set(header.texts())) < len(header.texts())
    for place, row in enumerate(body[1:3], start=1):
        if row.has_number() or any(header.tidy_cells()[1 : row.filled]):
            continue
        if header.cells[0].strip():
            is_index = names_repeat and bool(words_over_numbers(row, body[place + 1 :]))
        else:
            is_index = names_repeat or not body[0].cells[0].strip()
        return body[: place + 1] if is_index else []
    return []


def _names_statistics(row: Record, data: list[Record]) -> bool:
    """Whether a row starts empty, and has only words such as mean and std over numbers."""
    texts = row.texts()
    if row.cells[0].strip() or len(texts) < 2 or not all(map(_STATISTIC.fullmatch, texts)):
        return False
    return bool(words_over_numbers(row, data)) and not _recurs(row, data)


def _gap_cells(row: Record, header: Record, data: list[Record]) -> list[tuple[str, list[str]]]:
    stacked = zip(header.tidy_cells(), columns(row, data), strict=False)
    return [(cell, column) for name, (cell, column) in stacked if cell and column and not name]


def _lacks_key(row: Record, header: Record, data: list[Record]) -> bool:
    """Whether this row alone leaves the first column empty, or has its name there (if merged)."""
    has_no_key = row.cells[0].strip() in ("", header.cells[0].strip())
    return has_no_key and all(other.cells[0].strip() for other in [header, *data])


def _recurs(row: Record, rows: list[Record]) -> bool:
    return any(cell in column for cell, column in columns(row, rows))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _is_question(cell: str) -> bool:
    return cell.endswith("?") and " " in cell


def _describes(cell: str, name: str) -> bool:
    return len(_letters(name)) > 2 and _letters(name) in _letters(cell)


def _has_word(cell: str) -> bool:
    return any(character.isalpha() for character in cell)
