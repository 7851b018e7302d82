"""Going through a text file record by record: slow, so only to confirm or place a fault."""

from collections.abc import Iterable
from typing import NamedTuple

from knncli.errors import KnnError, ReturnCode, counted
from knncli.files.csv.text_file import TextFile
from knncli.files.layout.header import TablePlace
from knncli.files.layout.records import Record, is_well_quoted, records
from knncli.files.layout.reporter import RowChoices


class RecordChecker(NamedTuple):
    file: TextFile
    layout: TablePlace
    choices: RowChoices = RowChoices()
    allows_short_rows: bool = False

    def data_records(self) -> Iterable[Record]:
        found = records(self.file.text(), self.layout.delimiter)
        return (record for record in found if record.first > self.layout.skipped and record.filled)

    def check_widths(self) -> None:
        """Each row must reach the last named column, and have no value beyond the last column."""
        headers = self.layout.headers
        named_columns = [number for number, header in enumerate(headers, start=1) if header]
        fewest = 0 if self.allows_short_rows else max(named_columns, default=len(headers))
        for record in self.data_records():
            if len(record.cells) < fewest or record.filled > len(headers):
                raise self._wrong_width(record)

    def _wrong_width(self, record: Record) -> KnnError:
        width = len(self.layout.headers)
        if record.last > record.first:
            cause = "a quote is left open"
        elif record.filled == 1:
            notes = [row for row in self.data_records() if len(row.cells) == 1] or [record]
            cause = f"it is a note, which {self.choices.options(keep=[], skip=notes)} leaves out"
        elif record.filled > width:
            cause = "a value holds the delimiter without quotes"
            if record in self.layout.sample[:2]:
                above = [
                    row
                    for row in records(self.file.text(), self.layout.delimiter)
                    if row.first < record.first
                ]
                cause += (
                    ", or the line above is a title or is short of names, in which case "
                    f"varnames(nonames) {self.choices.options(keep=[], skip=above)} reads the rest"
                )
        else:
            cause = "values are left out (if they are the last ones, padrows makes them missing)"
        if self.layout.delimiter == "\t":
            cause += ", or runs of tabs part the values, as delimiters(whitespace) says"
        column = min(len(record.cells), width) + 1
        return KnnError(
            f"{self.file.name}, line {record.first}, column {column}: this row has "
            f"{counted(len(record.cells), 'value')} where the first has {width}; "
            f"check whether {cause}, or set delimiters(), varnames() or rowrange() in "
            "import delimited",
            ReturnCode.FILE_UNREADABLE,
        )

    def locate(self, column: int, cell: str) -> str:
        """Where this cell first turns up in this column, in words for a message."""
        lines = (
            record.first
            for record in self.data_records()
            if column < len(record.cells) and record.cells[column].strip() == cell
        )
        place = f"{self.file.name}, line {next(lines, '?')}, column {column + 1}"
        header = self.layout.headers[column]
        return f"{place} ({header})" if header else place

    def check_quotes(self) -> None:
        """A lost quote makes a value run on to the next one, and swallow the rows between."""
        lines = self.file.lines()
        for record in self.data_records():
            if record.last > record.first:
                written = "".join(lines[record.first - 1 : record.last])
                if not is_well_quoted(written, self.layout.delimiter):
                    raise self.open_quote(record.first)

    def open_quote(self, line: int) -> KnnError:
        return KnnError(
            f"{self.file.name}, line {line}: a quote is never closed; close or remove it",
            ReturnCode.FILE_UNREADABLE,
        )

    def delimiters_add_up(self, rows: int) -> bool:
        """A quick proof that no row is short, for a file with no quotes in its data."""
        start = self.file.after_lines(self.layout.skipped)
        if self.file.count('"', start):
            return False
        per_row = len(self.layout.headers) - 1
        return self.file.count(self.layout.delimiter, start) == rows * per_row
