"""Weighing whether a row names the columns under it, or is one more row of them.

Each cell is compared with its column. A positive weight speaks for a header, a negative one for
data, and 0 means that the evidence is even.
"""

import re
from collections import Counter
from itertools import pairwise

from knncli.data.cells import INFINITE, NOTATIONS, is_number, means_missing
from knncli.data.io.records import Record

CERTAIN = 1000  # outweighs all the other cells of a row
MOST_LABEL_ROWS = 3
_COLUMNS_WEIGHED = 64
_MOST_REPEATS = 2
_NEARLY_ALL = 0.9
_YEARS = range(1800, 2101)
# Numbers in a row of data are seldom in order for this long, or in equal steps for this long.
_LONG_ORDER = 12
_LONG_STEPS = 5
_SHORT_STEPS = 3
# With this many values in a column, one that is so many times their spread away is a stranger.
_ENOUGH_VALUES = 20
_FAR_SPREADS = 3


def header_weight(row: Record, below: list[Record]) -> int:
    """Add up what the cells of a row say about its being the header of the rows below."""
    others = [other for other in below if other.cells != row.cells]
    body = others[wordy_rows(others) :]
    cells = row.tidy_cells()[:_COLUMNS_WEIGHED]
    for place, cell in enumerate(cells):
        if _is_value(cell) and is_word_over_numbers(cell, values_under(place, body)):
            return CERTAIN
    if _numbers_the_columns(row, body):
        return CERTAIN
    # A header may come again now and then, but not at once or all the time.
    if len(below) - len(others) > _MOST_REPEATS or (below and below[0].cells == row.cells):
        body = below
    return sum(_cell_weight(cell, values_under(place, body)) for place, cell in enumerate(cells))


def wordy_rows(rows: list[Record]) -> int:
    """Count the few rows without a number that come before the first row with one."""
    for place, row in enumerate(rows[: MOST_LABEL_ROWS + 1]):
        if row.has_number():
            return place
    return 0


def values_under(place: int, rows: list[Record]) -> list[str]:
    """List the cells of a column, apart from those that stand for no value."""
    column = [" ".join(row.cells[place].split()) for row in rows if place < len(row.cells)]
    return [cell for cell in column if _is_value(cell)]


def is_word_over_numbers(cell: str, column: list[str]) -> bool:
    if means_missing(cell) or is_number(cell) or INFINITE.fullmatch(cell) or cell in column:
        return False
    return len(_numbers(column)) > _NEARLY_ALL * len(column)


def is_unlike_data(row: Record, data: list[Record], *, share: float = _NEARLY_ALL) -> bool:
    """Whether no cell of a row is like its column, and more than a share of them stand out."""
    weights = []
    for place, cell in enumerate(row.tidy_cells()):
        column = values_under(place, data)
        if is_word_over_numbers(cell, column):
            weights.append(1)
        elif cell:
            weights.append(_cell_weight(cell, column))
    return -1 not in weights and weights.count(1) > share * len(weights)


def _is_value(cell: str) -> bool:
    """A cell of punctuation alone, such as a dash, is a placeholder."""
    return not means_missing(cell) and any(character.isalnum() for character in cell)


def _numbers(cells: list[str]) -> list[float]:
    numbers = []
    for cell in cells:
        for notation in NOTATIONS.values():
            if notation.fits(cell):
                numbers.append(notation.read(cell))
                break
    return numbers


def _cell_weight(cell: str, column: list[str]) -> int:
    if not cell:
        return 0
    if means_missing(cell) or cell in column:
        return -1
    if is_number(cell):
        return 1 if _is_stranger(_numbers([cell])[0], _numbers(column)) else -1
    if not column:
        return 0
    shapes = [_shape(value) for value in column]
    if _shape(cell) in shapes:
        return -1  # one more date or code
    if _shape(cell) == cell and all("9" in shape for shape in shapes):
        return 1  # a word over dates or codes
    seen_once = list(Counter(column).values()).count(1)
    words_recur = len(column) > 2 and seen_once < len(column) / 2
    return 1 if words_recur else 0  # there, a new word stands out


def _shape(cell: str) -> str:
    return re.sub(r"[0-9]+", "9", cell)


def _is_stranger(number: float, column: list[float]) -> bool:
    """Whether a number is unlike those of its column."""
    if not column:
        return False
    low = min(column)
    high = max(column)
    if _is_year(number) and (high < _YEARS.start / 2 or low > _YEARS.stop * 2):
        return True
    if len(column) < _ENOUGH_VALUES:
        return False
    if number.is_integer() and not any(value.is_integer() for value in column):
        return True
    reach = _FAR_SPREADS * (high - low)
    return reach > 0 and not low - reach <= number <= high + reach


def _is_year(number: float) -> bool:
    return number.is_integer() and int(number) in _YEARS


def _numbers_the_columns(row: Record, body: list[Record]) -> bool:
    """Whether the numbers of a row are a series, such as years or 0, 1, 2, and the next are not."""
    numbers = _numbers(row.texts())
    following = _numbers(body[0].texts()) if body else []
    if len(numbers) < 2 or not _is_ordered(numbers):
        return False
    if len(numbers) < _SHORT_STEPS:  # two numbers prove little, unless they are successive years
        are_successive = all(map(_is_year, numbers)) and numbers[1] == numbers[0] + 1
        return are_successive and not any(map(_is_year, following))
    if numbers == list(range(len(numbers))):  # as pandas heads columns that have no names
        has_fractions = not all(value.is_integer() for value in following)
        if has_fractions or not row.cells[0].strip():
            return True
    if all(map(_is_year, numbers)):
        return not following or not all(map(_is_year, following))
    if len(numbers) >= _LONG_STEPS and _has_equal_steps(numbers):
        return not _has_equal_steps(following)
    return len(numbers) >= _LONG_ORDER and not _is_ordered(following)


def _steps(numbers: list[float]) -> set[float]:
    return {after - before for before, after in pairwise(numbers)}


def _is_ordered(numbers: list[float]) -> bool:
    steps = _steps(numbers)
    return all(step > 0 for step in steps) or all(step < 0 for step in steps)


def _has_equal_steps(numbers: list[float]) -> bool:
    return len(_steps(numbers)) == 1 and _is_ordered(numbers)
