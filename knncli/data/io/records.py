"""Splitting delimited text into records, each with the lines that it came from."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from knncli.data.cells import is_number, means_missing

LINE_END = r"\r\n?|\n"
COMMENT_MARKS = ("#", "%", ";")
_INSIDE_QUOTES = r'(?:[^"]++|"")*+'


class Record(NamedTuple):
    """Cells, and the first and last lines of the file that they take up."""

    cells: list[str]
    first: int
    last: int

    @property
    def filled(self) -> int:
        """The number of cells, not counting empty ones at the end."""
        count = len(self.cells)
        while count and not self.cells[count - 1].strip():
            count -= 1
        return count

    @property
    def is_comment(self) -> bool:
        """Whether it starts as a comment does. #N/A is a value, and # alone is a header."""
        start = self.cells[0].strip()
        is_header = start in COMMENT_MARKS and self.filled > 1
        return start.startswith(COMMENT_MARKS) and not (is_header or means_missing(start))

    def tidy_cells(self) -> list[str]:
        """The cells, with single blanks between their words and none around them."""
        return [" ".join(cell.split()) for cell in self.cells]

    def texts(self) -> list[str]:
        """The tidy cells that are not empty."""
        return [cell for cell in self.tidy_cells() if cell]

    def has_number(self) -> bool:
        return any(is_number(cell.strip()) for cell in self.cells)


def records(text: str, delimiter: str) -> Iterator[Record]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    last = 0
    try:
        for cells in reader:
            yield Record(cells, last + 1, reader.line_num)
            last = reader.line_num
    except csv.Error:
        # A cell is past the csv module's limit, which can be raised only for the whole process.
        rest = "".join(islice(io.StringIO(text, newline=""), last, None))
        yield from records_of_any_size(rest, delimiter, first_line=last + 1)


def records_of_any_size(text: str, delimiter: str, first_line: int = 1) -> Iterator[Record]:
    """The same records as the csv module finds, more slowly."""
    gap = re.escape(delimiter)
    cell_pattern = re.compile(
        rf' *+(?:"(?P<quoted>{_INSIDE_QUOTES})"?)?(?P<bare>[^{gap}\r\n]*+)'
        rf"(?P<end>{gap}|{LINE_END}|\Z)"
    )
    position = 0
    while position < len(text):
        start = position
        cells = []
        for cell in cell_pattern.finditer(text, start):
            cells.append((cell["quoted"] or "").replace('""', '"') + cell["bare"])
            position = cell.end()
            if cell["end"] != delimiter:
                break
        lines = io.StringIO(text[start:position], newline="").readlines()
        is_empty_line = lines[0][0] in "\r\n"
        yield Record([] if is_empty_line else cells, first_line, first_line + len(lines) - 1)
        first_line += len(lines)


def is_well_quoted(record_text: str, delimiter: str) -> bool:
    """Whether each cell that opens with a quote also ends with one."""
    gap = re.escape(delimiter)
    cell = rf' *+(?:"{_INSIDE_QUOTES}"|(?!")[^{gap}\r\n]*+)'
    return re.fullmatch(rf"{cell}(?:{gap}{cell})*+(?:{LINE_END})?", record_text) is not None
