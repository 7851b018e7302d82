"""Reading Excel workbooks, through calamine."""

import datetime
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from knncli import limits
from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset, Variable, factorize
from knncli.data.text import cells
from knncli.data.text.cells import CellOptions, TextColumn
from knncli.errors import KnnError, ReturnCode, counted, suggestion
from knncli.files import paths
from knncli.files.excel import sheet_markup
from knncli.files.excel.excel_dates import Temporal, temporal_variable
from knncli.files.excel.sheet_markup import Markup, Place, column_number
from knncli.files.layout.header import (
    SAMPLE_ROWS,
    TablePlace,
    has_header,
    headed,
    headless,
    without_titles,
)
from knncli.files.layout.records import Record
from knncli.files.layout.reporter import Reporter, RowChoices
from knncli.files.layout.stray_rows import stray_rows, without

_CORNER = r"([A-Z]{1,3})([1-9]\d{0,6})?"
_STRAY_CELL_ADVICE = (
    "delete any stray cell far from the table (Ctrl+End finds it), or save the table as CSV"
)


def read_excel(
    path: Path,
    options: CellOptions,
    hint: Callable[[str], None],
    *,
    sheet: str = "",
    cell_range: str = "",
    first_row: bool | None = None,
    choices: RowChoices | None = None,
) -> Dataset:
    """With `first_row` None, the header is found as it is in a text file."""
    row_range, column_range = _cell_range(cell_range)
    grid, markup = _read_sheet(path, sheet, hint)
    _note_formulas(markup.unsaved_formulas, row_range, column_range, path.name, hint)
    values = _filled_rows(grid, row_range, column_range)
    _blank_errors(values, path.name, hint)
    rows = [Record(list(map(_text, row)), number, number) for number, row in values.items()]
    rows = [row for row in rows if row.filled]
    if not rows:
        raise KnnError(f"{path.name} has no data there", ReturnCode.FILE_UNREADABLE)
    reporter = Reporter(
        hint,
        path.name,
        choices or RowChoices(),
        unit="row",
        header_option="import excel with firstrow keeprows({})",
        no_header_option="import excel with keeprows({}) and no firstrow",
    )
    layout, rows = _table(rows, reporter, first_row=first_row, is_exact=bool(cell_range))
    letters = [column_letters(column_range.start + place) for place in range(len(layout.headers))]

    def locate(column: int, cell: str) -> str:
        number = next(row.first for row in rows if row.cells[column].strip() == cell)
        return f"{path.name}, cell {letters[column]}{number}"

    columns = {}
    for column in range(len(letters)):
        column_values = [values[row.first][column] for row in rows]
        variable, labels = _column(column_values, options, column, partial(locate, column))
        variable = variable._replace(may_be_percent=markup.may_show_percent)
        if not variable.is_text and column_values.count("") < len(column_values):
            variable = variable._replace(file_column=column + 1)
        if variable.format and datetime.time.min in column_values:
            zeros = counted(column_values.count(datetime.time.min), "zero")
            hint(f"read {zeros} among the dates in column {letters[column]} as missing")
        if first_row is not False or not variable.is_missing().all():
            columns[column] = (variable, labels)
    # Told that there is no header, Stata names the variables after the columns.
    headers = letters if first_row is False else layout.headers
    return cells.assemble(headers, columns, options, layout.labels)


def _table(
    rows: list[Record], reporter: Reporter, *, first_row: bool | None, is_exact: bool
) -> tuple[TablePlace, list[Record]]:
    """Find the layout and the rows of data. In an exact range, only blank rows are skipped."""
    skipped = [row for row in rows if row.first in reporter.choices.skipped]
    may_skip = not is_exact and (first_row is not False or reporter.choices != RowChoices())
    top = (
        without_titles(rows[:SAMPLE_ROWS], reporter)
        if may_skip
        else without(rows, skipped)[:SAMPLE_ROWS]
    )
    if not top:
        raise KnnError(f"{reporter.name} has no data there", ReturnCode.FILE_UNREADABLE)
    is_headed = has_header(top, reporter) if first_row is None else first_row
    reporter = reporter._replace(command="import excel with" + (" firstrow" if is_headed else ""))
    layout = headed(top, reporter, find_labels=may_skip) if is_headed else headless(top)
    data = [row for row in rows if row.first > layout.skipped]
    kept = without(data, stray_rows(data, layout, reporter) if may_skip else skipped)
    if kept:
        filled = [row for row in data if row.first <= kept[-1].first]
        blank_rows = kept[-1].first - layout.skipped - len(filled)
        if blank_rows:
            reporter.hint(f"skipped {counted(blank_rows, 'blank row')} of {reporter.name}")
    return layout, kept


def column_letters(place: int) -> str:
    """A for 0, and AA for 26."""
    rounds, letter = divmod(place, len(ascii_uppercase))
    prefix = column_letters(rounds - 1) if rounds else ""
    return prefix + ascii_uppercase[letter]


def _cell_range(text: str) -> tuple[slice, slice]:
    """The rows and the columns of a range such as A2:D100, any part of which may be left out."""
    corners = re.fullmatch(f"(?:{_CORNER})?(?::{_CORNER})?", text.upper())
    if not corners:
        raise KnnError(f"invalid cellrange({text}); write it like A2:D100")
    left, top, right, bottom = corners.groups()
    rows = slice(int(top or 1) - 1, int(bottom) if bottom else None)
    columns = slice(column_number(left or "A") - 1, column_number(right) if right else None)
    return rows, columns


def _read_sheet(
    path: Path, sheet: str, hint: Callable[[str], None]
) -> tuple[list[list[Any]], Markup]:
    with paths.reading(path.name, "an Excel workbook; if it is text, use import delimited"):
        ods_sheets = sheet_markup.ods_sheets(path)
        for markup in ods_sheets.values():  # opening an .ods file loads them all
            _check_area(markup, path.name)
        with _opened(path) as workbook:
            sheets = _worksheets(workbook)
            _require_sheet(sheet, sheets, path.name)
            for name in [sheet] if sheet else sheets:
                markup = ods_sheets.get(name) or sheet_markup.xlsx_sheet(path, name)
                _check_area(markup, path.name)
                grid = _grid(workbook, name, markup.merged if ods_sheets else None)
                if grid:
                    break
    if len(sheets) > 1 and not sheet:
        hint(
            f"read {name}, the first of {len(sheets)} worksheets that has cells; "
            "import excel with sheet() picks another"
        )
    return grid, markup


def _opened(path: Path) -> CalamineWorkbook:
    try:
        return CalamineWorkbook.from_path(path)
    except PasswordError:
        raise
    except CalamineError:
        # Given a path, calamine goes by the extension, which may be that of another workbook.
        with path.open("rb") as file:
            return CalamineWorkbook.from_filelike(file)


def _check_area(markup: Markup, name: str) -> None:
    limits.check_mostly_empty(name, markup.rows * markup.columns, markup.filled, _STRAY_CELL_ADVICE)


def _require_sheet(sheet: str, sheets: list[str], name: str) -> None:
    if sheet and sheet not in sheets:
        advice = suggestion(sheet, sheets, otherwise=f"; there are: {', '.join(sheets)}")
        raise KnnError(f"worksheet {sheet} not found{advice}", ReturnCode.FILE_NOT_FOUND)
    if not sheets:
        raise KnnError(f"{name} has no worksheet", ReturnCode.FILE_UNREADABLE)


def _note_formulas(
    unsaved: list[Place], rows: slice, columns: slice, name: str, hint: Callable[[str], None]
) -> None:
    addresses = [
        f"{column_letters(column)}{row + 1}"
        for row, column in unsaved
        if _is_within(row, rows) and _is_within(column, columns)
    ]
    if addresses:
        hint(
            f"read {counted(len(addresses), 'formula')} of {name} with no saved value as missing, "
            f"such as {addresses[0]}; a spreadsheet computes them if you open and save the file"
        )


def _is_within(place: int, part: slice) -> bool:
    return part.start <= place and (part.stop is None or place < part.stop)


def _worksheets(workbook: CalamineWorkbook) -> list[str]:
    """Name the sheets that hold cells and not a chart, with the hidden ones last."""
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    return [sheet.name for sheet in sheets]


def _grid(
    workbook: CalamineWorkbook, sheet: str, merged: list[tuple[Place, Place]] | None
) -> list[list[Any]]:
    """Read a sheet's cells. A merged cell gives its value to each row that it spans.

    calamine finds the `merged` cells if they are not given, which it cannot do in an .ods file.
    """
    try:
        worksheet = workbook.get_sheet_by_name(sheet, load_merged_cells=merged is None)
    except CalamineError as error:
        if "limit exceeded" not in str(error):
            raise
        raise KnnError(
            f"the cells of worksheet {sheet} span too large an area; {_STRAY_CELL_ADVICE}",
            ReturnCode.PAST_LIMIT,
        ) from error
    if merged is None:
        merged = worksheet.merged_cell_ranges
    grid: list[list[Any]] = worksheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, _) in merged:
        for row in grid[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = grid[top][left]
    return grid


def _filled_rows(
    grid: list[list[Any]], row_range: slice, column_range: slice
) -> dict[int, list[Any]]:
    """Give the rows of a range that hold anything, by their numbers."""
    rows = {}
    for number, whole_row in enumerate(grid[row_range], start=row_range.start + 1):
        values = whole_row[column_range]
        if values.count("") < len(values):
            rows[number] = values
    return rows


def _blank_errors(rows: dict[int, list[Any]], name: str, hint: Callable[[str], None]) -> None:
    """Make cells such as #DIV/0! missing, and say how many there are."""
    errors = []
    for number, values in rows.items():
        for place, value in enumerate(values):
            if isinstance(value, CellError):
                errors.append(f"{value.value} in row {number}")
                values[place] = ""
    if errors:
        hint(f"read {counted(len(errors), 'error cell')} of {name} as missing, such as {errors[0]}")


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value)


def _dates_or_times(values: list[Any], options: CellOptions) -> Variable | None:
    """The column, if its cells are all dates, times or missing."""
    temporal = {}
    for row, value in enumerate(values):
        if isinstance(value, Temporal):
            temporal[row] = value
        elif not (cells.means_missing(_text(value).strip()) or _text(value) in options.missing):
            return None
    return temporal_variable(temporal, len(values)) if temporal else None


def _column(
    values: list[Any], options: CellOptions, column: int, locate: Callable[[str], str]
) -> tuple[Variable, dict[float, str]]:
    """Cells that are numbers keep their values, and only those typed as text are interpreted."""

    def text_column(chosen: Array) -> TextColumn:
        texts = np.array([_text(value) for value in chosen], dtype=object)
        codes, distinct = factorize(texts, ordered=False)
        return TextColumn(codes, distinct, options, column)

    dates = None if options.forced(column) else _dates_or_times(values, options)
    if dates is not None:
        return dates, {}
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
