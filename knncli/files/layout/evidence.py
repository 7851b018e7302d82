"""Weighing whether a row names the columns under it, or is one more row of them.

Each cell is compared with its column. A positive weight speaks for a header, a negative one for
data, and 0 means that the evidence is even.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from knncli.data.text.cells import INFINITE, NOTATIONS, is_number, means_missing
from knncli.files.layout.records import Record

CERTAIN = 1000  # outweighs all the other cells of a row
MOST_LABEL_ROWS = 3
_COLUMNS_WEIGHED = 64
_MOST_REPEATS = 2
_NEARLY_ALL = 0.9
_YEARS = range(1800, 2101)
_LONG_ORDER = 12  # numbers in a row of data are seldom in order for this long,
_LONG_STEPS = 5  # or in equal steps for this long
# With this many values in a column, one that is so many times their spread away is a stranger.
_ENOUGH_VALUES = 20
_FAR_SPREADS = 3


def header_weight(row: Record, below: list[Record]) -> int:
    """Add up what the cells of a row say about its being the header of the rows below."""
    others = [other for other in below if other.cells != row.cells]
    body = others[_wordy_rows(others) :]
    if any(map(is_value, words_over_numbers(row, body))) or _is_series(row, body):
        return CERTAIN
    # A header may come again now and then, but not at once or all the time.
    if len(below) - len(others) > _MOST_REPEATS or (below and below[0].cells == row.cells):
        body = below
    return sum(cell_weight(cell, column) for cell, column in columns(row, body) if cell)


def _wordy_rows(rows: list[Record]) -> int:
    """Count the few rows without a number that come before the first row with one."""
    for place, row in enumerate(rows[: MOST_LABEL_ROWS + 1]):
        if row.has_number():
            return place
    return 0


def columns(row: Record, rows: list[Record]) -> Iterator[tuple[str, list[str]]]:
    """Give each cell, with the values under it."""
    for place, cell in enumerate(row.tidy_cells()[:_COLUMNS_WEIGHED]):
        column = [" ".join(row.cells[place].split()) for row in rows if place < len(row.cells)]
        yield cell, list(filter(is_value, column))


def words_over_numbers(row: Record, rows: list[Record]) -> list[str]:
    words = []
    for cell, column in columns(row, rows):
        if means_missing(cell) or is_number(cell) or INFINITE.fullmatch(cell):
            continue
        if cell not in column and len(_numbers(column)) > _NEARLY_ALL * len(column):
            words.append(cell)
    return words


def is_value(cell: str) -> bool:
    """A cell of punctuation alone, such as a dash, is a placeholder."""
    return not means_missing(cell) and any(character.isalnum() for character in cell)


def _numbers(cells: list[str]) -> list[float]:
    marked = [(cell, "." if NOTATIONS["."].fits(cell) else ",") for cell in cells]
    return [NOTATIONS[mark].read(cell) for cell, mark in marked if NOTATIONS[mark].fits(cell)]


def cell_weight(cell: str, column: list[str]) -> int:
    if means_missing(cell) or cell in column:
        return -1
    if is_number(cell):
        return 1 if _is_stranger(_numbers([cell])[0], _numbers(column)) else -1
    shapes = [_shape(value) for value in column]
    if _shape(cell) in shapes:
        return -1  # one more date or code
    if _shape(cell) == cell and shapes and all("9" in shape for shape in shapes):
        return 1  # a word over dates or codes
    seen_once = list(Counter(column).values()).count(1)
    words_recur = len(column) > 2 and seen_once < len(column) / 2
    return 1 if words_recur else 0  # there, a new word stands out


def _shape(cell: str) -> str:
    return re.sub(r"[0-9]+", "9", cell)


def _is_stranger(number: float, column: list[float]) -> bool:
    """Whether a number is unlike those of its column."""
    low = min(column, default=number)
    high = max(column, default=number)
    if _in_years(number) and (high < _YEARS.start / 2 or low > _YEARS.stop * 2):
        return True
    reach = _FAR_SPREADS * (high - low)
    return len(column) >= _ENOUGH_VALUES and reach > 0 and not low - reach <= number <= high + reach


def is_year(cell: str) -> bool:
    return any(map(_in_years, _numbers([cell])))


def _in_years(number: float) -> bool:
    return number.is_integer() and int(number) in _YEARS


def _is_series(row: Record, body: list[Record]) -> bool:
    """Whether the numbers of a row are a series, such as years, and those of the next are not."""
    numbers = _numbers(row.texts())
    following = _numbers(body[0].texts()) if body else []
    steps = _steps(numbers)
    if not steps or min(steps) <= 0 <= max(steps):
        return False
    if all(map(_in_years, numbers)) and (len(numbers) > 2 or steps == {1}):
        return not following or not all(map(_in_years, following))
    if len(numbers) >= _LONG_STEPS and len(steps) == 1:
        return len(_steps(following)) != 1
    if len(numbers) >= _LONG_ORDER:
        return sorted(following) not in (following, following[::-1])
    # pandas heads columns that have no names 0, 1, 2.
    has_fractions = not all(value.is_integer() for value in following)
    return numbers[:3] == [0, 1, 2] and steps == {1} and (has_fractions or not row.cells[0].strip())


def _steps(numbers: list[float]) -> set[float]:
    return {after - before for before, after in pairwise(numbers)}
