"""Reading Excel workbooks, through calamine."""

import datetime
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np
from python_calamine import CalamineWorkbook

from knncli.data import cells
from knncli.data.cells import CellOptions, TextColumn
from knncli.data.dataset import Dataset, Variable, factorize
from knncli.data.io import files
from knncli.data.io.layout import SAMPLE_ROWS, find_header
from knncli.data.io.records import Record
from knncli.data.written import Rereader
from knncli.engine.arrays import Array
from knncli.errors import KnnError, ReturnCode, counted, suggestion

_CORNER = r"([A-Z]{1,3})([1-9]\d{0,6})?"


class _Row(NamedTuple):
    number: int
    values: list[Any]


def read_excel(
    path: Path,
    options: CellOptions,
    hint: Callable[[str], None],
    *,
    sheet: str = "",
    cell_range: str = "",
    first_row: bool | None = None,
) -> Dataset:
    """With `first_row` None, the header is found as it is in a text file."""
    row_range, column_range = _cell_range(cell_range)
    rows = _filled_rows(_read_sheet(path, sheet, hint), row_range, column_range)
    if not rows:
        raise KnnError(f"{path.name} has no data there", ReturnCode.FILE_UNREADABLE)
    if first_row is not False and not cell_range:
        rows = _without_titles(rows, path.name, hint)
    blank_rows = rows[-1].number - rows[0].number + 1 - len(rows)
    if blank_rows:
        hint(f"skipped {counted(blank_rows, 'blank row')} of {path.name}")

    top = _record(rows[0])
    letters = [column_letters(column_range.start + place) for place in range(len(top.cells))]
    headers = [""] * len(letters)
    if first_row or (first_row is None and not top.all_numbers()):
        headers = [" ".join(cell.split()) for cell in top.cells]
        rows = rows[1:]

    def locate(column: int, cell: str) -> str:
        number = next(row.number for row in rows if _text(row.values[column]).strip() == cell)
        return f"{path.name}, cell {letters[column]}{number}"

    columns = {}
    for column in range(len(headers)):
        values = [row.values[column] for row in rows]
        variable, labels = _column(values, options, column, partial(locate, column))
        if first_row is not False or not variable.is_missing().all():
            columns[column] = (variable, labels)
    whole_path = path.absolute()

    def read_again(chosen: CellOptions) -> Dataset:
        return read_excel(
            whole_path,
            chosen,
            lambda _: None,
            sheet=sheet,
            cell_range=cell_range,
            first_row=first_row,
        )

    reread = Rereader(whole_path, options, read_again)
    # Told that there is no header, Stata names the variables after the columns.
    return cells.assemble(letters if first_row is False else headers, columns, options, reread)


def column_letters(place: int) -> str:
    """A for 0, and AA for 26."""
    rounds, letter = divmod(place, len(ascii_uppercase))
    prefix = column_letters(rounds - 1) if rounds else ""
    return prefix + ascii_uppercase[letter]


def _column_number(letters: str) -> int:
    """1 for A, and 27 for AA."""
    number = 0
    for letter in letters:
        number = number * len(ascii_uppercase) + ascii_uppercase.index(letter) + 1
    return number


def _cell_range(text: str) -> tuple[slice, slice]:
    """The rows and the columns of a range such as A2:D100, any part of which may be left out."""
    corners = re.fullmatch(f"(?:{_CORNER})?(?::{_CORNER})?", text.upper())
    if not corners:
        raise KnnError(f"invalid cellrange({text}); write it like A2:D100")
    left, top, right, bottom = corners.groups()
    rows = slice(int(top or 1) - 1, int(bottom) if bottom else None)
    columns = slice(_column_number(left or "A") - 1, _column_number(right) if right else None)
    return rows, columns


def _read_sheet(path: Path, sheet: str, hint: Callable[[str], None]) -> list[list[Any]]:
    with (
        files.reading(path.name, "an Excel workbook; if it is text, use import delimited"),
        CalamineWorkbook.from_path(path) as workbook,
    ):
        sheets = workbook.sheet_names
        if sheet and sheet not in sheets:
            advice = suggestion(sheet, sheets, otherwise=f"; there are: {', '.join(sheets)}")
            raise KnnError(f"worksheet {sheet} not found{advice}", ReturnCode.FILE_NOT_FOUND)
        worksheet = workbook.get_sheet_by_name(sheet or sheets[0], load_merged_cells=False)
        grid = worksheet.to_python(skip_empty_area=False)
    if len(sheets) > 1 and not sheet:
        hint(
            f"read {sheets[0]}, the first of {len(sheets)} worksheets; "
            "import excel with sheet() picks another"
        )
    return grid


def _filled_rows(grid: list[list[Any]], row_range: slice, column_range: slice) -> list[_Row]:
    rows = []
    for number, whole_row in enumerate(grid[row_range], start=row_range.start + 1):
        values = whole_row[column_range]
        if values.count("") < len(values):
            rows.append(_Row(number, values))
    return rows


def _without_titles(rows: list[_Row], name: str, hint: Callable[[str], None]) -> list[_Row]:
    titles = find_header([_record(row) for row in rows[:SAMPLE_ROWS]])
    if titles:
        hint(
            f"skipped {counted(titles, 'row')} above the header of {name}; "
            "cellrange() can name another"
        )
    return rows[titles:]


def _record(row: _Row) -> Record:
    return Record([_text(value) for value in row.values], row.number, row.number)


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value)


def _column(
    values: list[Any], options: CellOptions, column: int, locate: Callable[[str], str]
) -> tuple[Variable, dict[float, str]]:
    """Cells that are numbers keep their values, and only those typed as text are interpreted."""

    def text_column(chosen: Array) -> TextColumn:
        texts = np.array([_text(value) for value in chosen], dtype=object)
        codes, distinct = factorize(texts, ordered=False)
        return TextColumn(codes, distinct, options, column)

    all_cells = np.array(values, dtype=object)
    is_number = np.array([type(value) in (int, float) for value in values], dtype=bool)
    typed = text_column(all_cells[~is_number])
    if not typed.marks:  # some cell is no number, so the whole column is text
        whole = text_column(all_cells)
        whole.marks = ""
        return whole.variable(None, locate)
    decimal = None if any("," in cell for cell in typed.cells) else "."
    interpreted, _ = typed.variable(decimal, locate)
    numbers = np.empty(len(values))
    numbers[is_number] = all_cells[is_number]
    numbers[~is_number] = interpreted.values
    return Variable.of(numbers), {}
