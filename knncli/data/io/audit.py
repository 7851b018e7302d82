"""Going through a text file record by record: slow, so only to confirm or place a fault."""

import csv
from collections.abc import Iterable
from typing import NamedTuple

from knncli.data.io.layout import Layout, Record, records
from knncli.data.io.text_file import TextFile
from knncli.errors import KnnError, ReturnCode, counted


class Audit(NamedTuple):
    file: TextFile
    layout: Layout

    def data_records(self) -> Iterable[Record]:
        found = records(self.file.text(), self.layout.delimiter)
        return (record for record in found if record.first > self.layout.skipped and record.filled)

    def check_widths(self) -> None:
        headers = self.layout.headers
        named = max(
            (place + 1 for place, header in enumerate(headers) if header), default=len(headers)
        )
        for record in self.data_records():
            if len(record.cells) < named or record.filled > len(headers):
                cause = "values are left out"
                if record.last > record.first:
                    cause = "a quote is left open"
                elif record.filled == 1:
                    cause = (
                        f"it is a note below the data, which rowrange(:{record.first - 1}) leaves "
                        "out"
                    )
                elif record.filled > len(headers):
                    cause = "a value holds the delimiter without quotes"
                column = min(len(record.cells), len(headers)) + 1
                raise KnnError(
                    f"{self.file.name}, line {record.first}, column {column}: this row has "
                    f"{counted(len(record.cells), 'value')} where the first has {len(headers)}; "
                    f"check whether {cause}, or set delimiters(), varnames() or rowrange() in "
                    "import delimited",
                    ReturnCode.FILE_UNREADABLE,
                )

    def locate(self, column: int, cell: str) -> str:
        lines = (
            r.first
            for r in self.data_records()
            if column < len(r.cells) and r.cells[column].strip() == cell
        )
        header = self.layout.headers[column]
        return (
            f"{self.file.name}, line {next(lines, '?')}, column {column + 1}"
            + f" ({header})" * bool(header)
        )

    def check_quotes(self) -> None:
        """A lost quote makes a value run on to the next one, and swallow the rows between."""
        lines = self.file.lines()
        for record in self.data_records():
            if record.last > record.first:
                written = lines[record.first - 1 : record.last]
                try:
                    next(
                        csv.reader(
                            written,
                            delimiter=self.layout.delimiter,
                            skipinitialspace=True,
                            strict=True,
                        )
                    )
                except csv.Error as error:
                    raise self.open_quote(record.first) from error

    def open_quote(self, line: int) -> KnnError:
        return KnnError(
            f"{self.file.name}, line {line}: a quote is never closed; close or remove it",
            ReturnCode.FILE_UNREADABLE,
        )

    def delimiters_add_up(self, rows: int) -> bool:
        """A quick proof that no row is short, for a file with no quotes in its data."""
        start, gaps = self.file.after_lines(self.layout.skipped), len(self.layout.headers) - 1
        unquoted = self.file.content.find(b'"', start) < 0
        return unquoted and self.file.count(self.layout.delimiter, start) == rows * gaps
