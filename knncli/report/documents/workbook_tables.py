"""Tables as an Excel workbook, with a sheet for each."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from knncli.files.excel import excel_writer
from knncli.report.blocks import Table
from knncli.report.documents import table_parts
from knncli.report.documents.table_parts import Cell, Exhibit

COLUMN_MARGIN = 3
WIDEST_COLUMN = 60
THIN_RULE = 1


def write(exhibits: list[Exhibit], path: Path) -> None:
    with excel_writer.new_workbook(path) as workbook:
        style = cache(lambda **properties: workbook.add_format(properties))
        for number, exhibit in enumerate(exhibits, start=1):
            _Sheet(workbook.add_worksheet(f"Table {number}"), style).fill(exhibit)


class _Sheet:
    """A worksheet that is filled from the top. `style` makes a format from its properties."""

    def __init__(self, worksheet: Any, style: Any) -> None:
        self.worksheet = worksheet
        self.style = style
        self.row = 0

    def fill(self, exhibit: Exhibit) -> None:
        table = exhibit.table
        for title in exhibit.titles:
            self._add_line(title, bold=True)
        if table.show_heads:
            self._add_spanning_heads(table)
            self._add_heads(table)
        self._add_body(table)
        for note in exhibit.notes:
            self._add_line(note, italic=True)
        for place, column in enumerate(table.columns):
            longest = max(map(len, [column.head, *column.cells]))
            self.worksheet.set_column(place, place, min(longest + COLUMN_MARGIN, WIDEST_COLUMN))

    def _put(self, place: int, value: float | str, **properties: Any) -> None:
        excel_writer.require_room(rows=self.row + 1, columns=place + 1)
        excel_writer.write_cell(self.worksheet, self.row, place, value, self.style(**properties))

    def _add_line(self, text: str, **properties: Any) -> None:
        self._put(0, text, **properties)
        self.row += 1

    def _add_spanning_heads(self, table: Table) -> None:
        captions = table_parts.spanning_heads(table)
        for text, first, span in captions:
            if span > 1:
                # The text goes in afterwards, as merge_range() would take it for a formula.
                self.worksheet.merge_range(self.row, first, self.row, first + span - 1, "")
            self._put(first, text, bold=True, align="center")
        if captions:
            self.row += 1

    def _add_heads(self, table: Table) -> None:
        for place, head in enumerate(table_parts.heads(table)):
            self._put(place, head, bold=True, bottom=THIN_RULE, align=_alignment(table, place))
        self.row += 1

    def _add_body(self, table: Table) -> None:
        sections = set(table.sections)
        for number, row in enumerate(table_parts.cell_rows(table)):
            rule = THIN_RULE if number in sections else 0
            for place, cell in enumerate(row):
                value, form = _value_and_format(cell)
                self._put(place, value, num_format=form, top=rule, align=_alignment(table, place))
            self.row += 1


def _alignment(table: Table, place: int) -> str:
    return "right" if table_parts.is_right_aligned(table.columns[place]) else "left"


def _value_and_format(cell: Cell) -> tuple[float | str, str]:
    number = cell.number
    if not number:
        return cell.with_star, "@"
    value = float(number[0].replace(",", "").removesuffix("%"))
    form = _number_format(number)
    return value, form + '"*"' if cell.starred else form


def _number_format(number: re.Match[str]) -> str:
    """Give the format under which Excel shows the number as it was printed."""
    form = "#,##0" if "," in number[0] else "0"
    if number["decimals"]:
        form += "." + "0" * len(number["decimals"])
    if number["exponent"]:
        form += "E+00"
    if number["percent"]:
        form += '"%"'
    return form
