"""Splitting delimited text into records, each with the lines that it came from."""

import csv
import io
import re
from collections.abc import Iterator
from threading import Lock
from typing import NamedTuple

from knncli.data.text.cells import is_number, means_missing

LINE_END = r"\r\n?|\n"
COMMENT_MARKS = ("#", "%", ";")
_LONGEST_CELL = 2**31 - 1
_FIELD_LIMIT_LOCK = Lock()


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

    @property
    def is_phrase(self) -> bool:
        """Whether it is one cell of several words, as a title or a note is."""
        texts = self.texts()
        return len(texts) == 1 and " " in texts[0]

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
    while True:
        with _FIELD_LIMIT_LOCK:  # the limit is the whole process's, so it is lifted only briefly
            usual_limit = csv.field_size_limit(_LONGEST_CELL)
            try:
                cells = next(reader, None)
            finally:
                csv.field_size_limit(usual_limit)
        if cells is None:
            return
        yield Record(cells, last + 1, reader.line_num)
        last = reader.line_num


def is_well_quoted(record_text: str, delimiter: str) -> bool:
    """Whether each cell that opens with a quote also ends with one."""
    gap = re.escape(delimiter)
    cell = rf' *+(?:"(?:[^"]++|"")*+"|(?!")[^{gap}\r\n]*+)'
    return re.fullmatch(rf"{cell}(?:{gap}{cell})*+(?:{LINE_END})?", record_text) is not None
