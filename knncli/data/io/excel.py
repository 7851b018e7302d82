"""Excel workbooks: read by calamine, written by XlsxWriter."""

import datetime
import re
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from knncli.data import cells
from knncli.data.cells import CellOptions, TextColumn
from knncli.data.dataset import Dataset, Variable, factorize
from knncli.data.io import files
from knncli.data.io.layout import SAMPLE_ROWS, Record, find_header
from knncli.errors import KnnError, ReturnCode, counted, suggestion

MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_576, 16_384, 32_767


def column_letters(number: int) -> str:
    """A for 0, and AA for 26."""
    return (column_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)


def _cell_range(text: str) -> tuple[slice, slice]:
    corners = re.fullmatch(
        r"(?:([A-Z]{1,3})([1-9]\d{0,6})?)?(?::([A-Z]{1,3})([1-9]\d{0,6})?)?", text.upper()
    )
    if not corners:
        raise KnnError(f"invalid cellrange({text}); write it like A2:D100")
    left, right = (
        sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters or "")))
        for letters in (corners[1], corners[3])
    )
    return slice(int(corners[2] or 1) - 1, int(corners[4] or MOST_ROWS)), slice(
        max(left - 1, 0), right or None
    )


def _text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ")
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def read_excel(
    path: Path,
    options: CellOptions,
    hint: Callable[[str], None],
    sheet: str = "",
    cell_range: str = "",
    first_row: bool | None = None,
) -> Dataset:
    """With `first_row` None, the header is found as it is in a text file."""
    from python_calamine import CalamineWorkbook

    row_range, column_range = _cell_range(cell_range)
    with (
        files.reading(path.name, "an Excel workbook; if it is text, use import delimited"),
        warnings.catch_warnings(action="ignore", category=DeprecationWarning),
        CalamineWorkbook.from_path(path) as workbook,
    ):
        sheets = workbook.sheet_names
        if sheet and sheet not in sheets:
            raise KnnError(
                f"worksheet {sheet} not "
                f"found{suggestion(sheet, sheets, '; there are: ' + ', '.join(sheets))}",
                ReturnCode.FILE_NOT_FOUND,
            )
        grid = workbook.get_sheet_by_name(sheet or sheets[0]).to_python(skip_empty_area=False)
    if len(sheets) > 1 and not sheet:
        hint(
            f"read {sheets[0]}, the first of {len(sheets)} worksheets; "
            "import excel with sheet() picks another"
        )
    numbered = (
        (number, row[column_range]) for number, row in list(enumerate(grid, start=1))[row_range]
    )
    rows = [(number, row) for number, row in numbered if row.count("") < len(row)]
    if not rows:
        raise KnnError(f"{path.name} has no data there", ReturnCode.FILE_UNREADABLE)
    top = [
        Record([_text(cell) for cell in row], number, number) for number, row in rows[:SAMPLE_ROWS]
    ]
    start = find_header(top) if first_row is not False and not cell_range else 0
    if start:
        hint(
            f"skipped {counted(start, 'row')} above the header of {path.name}; "
            "cellrange() can name another"
        )
    has_header = not top[start].all_numbers() if first_row is None else first_row
    letters = [column_letters(column_range.start + place) for place in range(len(top[0].cells))]
    headers = (
        [" ".join(cell.split()) for cell in top[start].cells] if has_header else [""] * len(letters)
    )
    if blank := rows[-1][0] - rows[start][0] + 1 - len(rows[start:]):
        hint(f"skipped {counted(blank, 'blank row')} of {path.name}")
    rows = rows[start + has_header :]

    def locate(column: int, cell: str) -> str:
        number = next(number for number, row in rows if _text(row[column]).strip() == cell)
        return f"{path.name}, cell {letters[column]}{number}"

    columns = {
        column: _column([row[column] for _, row in rows], options, column, partial(locate, column))
        for column in range(len(headers))
    }
    if first_row is False:  # Stata names the variables after the columns
        columns = {
            number: column for number, column in columns.items() if not column[0].is_missing().all()
        }
        headers = letters
    return cells.assemble(headers, columns, options)


def _column(
    values: list[Any], options: CellOptions, number: int, locate: Callable[[str], str]
) -> tuple[Variable, dict[float, str]]:
    """Cells that are numbers keep their values, and only those typed as text are interpreted."""

    def text_column(chosen: list[Any]) -> TextColumn:
        texts = np.array([_text(value) for value in chosen], dtype=object)
        return TextColumn(*factorize(texts, ordered=False), options, number)

    is_number = np.array([type(value) in (int, float) for value in values], dtype=bool)
    typed = text_column([values[at] for at in np.flatnonzero(~is_number)])
    if not typed.marks:
        whole = text_column(values)
        whole.marks = ""
        return whole.variable(None, locate)
    numbers = np.array(
        [value if flag else 0 for value, flag in zip(values, is_number.tolist(), strict=True)],
        dtype=float,
    )
    usual = None if any("," in cell for cell in typed.cells) else "."
    numbers[~is_number] = typed.variable(usual, locate)[0].values
    return Variable.of(numbers), {}


class _Exact(float):
    """XlsxWriter formats numbers to 16 digits, and a double can need 17."""

    def __format__(self, specification: str) -> str:
        return float.__repr__(self)


def write_excel(
    data: Dataset, path: Path, headers: list[str] | None, sheet: str, labeled: bool
) -> None:
    import xlsxwriter

    from knncli.data.io.frames import to_frame

    if len(data) + bool(headers) > MOST_ROWS or len(data.variables) > MOST_COLUMNS:
        raise KnnError(
            f"a worksheet holds {MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns; "
            "use export delimited",
            ReturnCode.PAST_LIMIT,
        )
    frame = to_frame(data, labeled, as_text=True)
    columns = [frame[name].astype(object).where(frame[name].notna(), "").tolist() for name in frame]
    try:
        with xlsxwriter.Workbook(
            path, {"constant_memory": True, "tmpdir": path.parent}
        ) as workbook:
            worksheet = workbook.add_worksheet(sheet)
            for row, values in enumerate(
                [*([headers] if headers else []), *zip(*columns, strict=True)]
            ):
                for column, value in enumerate(values):
                    if not isinstance(value, str):
                        worksheet.write_number(row, column, _Exact(value))
                    # Unlike write(), write_string() never takes text for a formula or a link.
                    elif value and worksheet.write_string(row, column, value):
                        raise KnnError(
                            f"a cell holds {LONGEST_CELL:,} characters; use export delimited",
                            ReturnCode.PAST_LIMIT,
                        )
    except xlsxwriter.exceptions.InvalidWorksheetName as error:
        raise KnnError(f"invalid sheet(): {error}") from error
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from error
