"""Writing Excel workbooks, through XlsxWriter."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any

import xlsxwriter

from knncli.data.calendar import periods
from knncli.data.dataset import Dataset, Variable
from knncli.errors import KnnError, ReturnCode
from knncli.files.dataframes import to_frame

MOST_ROWS = 1_048_576
MOST_COLUMNS = 16_384
LONGEST_CELL = 32_767
# Excel has no dates before 1900, and takes that year for a leap year.
FIRST_DATE = datetime(1900, 3, 1)
_DAY = "yyyy-mm-dd"
_TIME = "yyyy-mm-dd hh:mm:ss"
# How a cell shows each kind of Stata date. A longer period is written as its first day.
_DATE_STYLES = {
    "tc": _TIME,
    "tC": _TIME,
    "td": _DAY,
    "tw": _DAY,
    "tm": "yyyy-mm",
    "tq": _DAY,
    "th": _DAY,
}


class _Exact(float):
    """XlsxWriter formats numbers to 16 digits, and a double can need 17."""

    def __format__(self, specification: str) -> str:
        return float.__repr__(self)


def write_excel(
    data: Dataset, path: Path, *, headers: list[str], sheet: str, labeled: bool
) -> None:
    """If there are no `headers`, the data start in the first row."""
    header_rows = [headers] if headers else []
    require_room(rows=len(header_rows) + len(data), columns=len(data.variables))
    frame = to_frame(data, labeled=labeled, as_text=True)
    columns = [frame[name].astype(object).where(frame[name].notna(), "").tolist() for name in frame]
    date_styles = {}
    for column, (name, variable) in enumerate(data.variables.items()):
        style = _DATE_STYLES.get(variable.display_format().kind)
        if style and not (labeled and data.labels_of(name)):
            date_styles[column] = style
            columns[column] = _with_dates(columns[column], variable)
    with new_workbook(path) as workbook:
        worksheet = workbook.add_worksheet(sheet)
        formats = {}
        for column, style in date_styles.items():
            formats[column] = workbook.add_format({"num_format": style})
            worksheet.set_column(column, column, len(style) + 1)  # or Excel shows ####
        for row, values in enumerate(chain(header_rows, zip(*columns, strict=True))):
            for column, value in enumerate(values):
                if isinstance(value, datetime):
                    worksheet.write_datetime(row, column, value, formats[column])
                else:
                    write_cell(worksheet, row, column, value)


def require_room(*, rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS:
        raise KnnError(
            f"a worksheet holds {MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns; "
            "use export delimited",
            ReturnCode.PAST_LIMIT,
        )


@contextmanager
def new_workbook(path: Path) -> Iterator[Any]:
    """Open a workbook whose rows must be written in order."""
    settings = {"constant_memory": True, "tmpdir": path.parent}
    try:
        with xlsxwriter.Workbook(path, settings) as workbook:
            yield workbook
    except xlsxwriter.exceptions.InvalidWorksheetName as error:
        raise KnnError(f"invalid sheet(): {error}") from error
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from error  # the OSError, which the caller explains


def _with_dates(texts: list[Any], variable: Variable) -> list[Any]:
    """Put a real date in place of each date's text, where Excel has that date."""
    unit = variable.display_format().kind.removeprefix("t")
    cells = []
    for text, count in zip(texts, variable.values.tolist(), strict=True):
        if unit == "C":
            count, _ = periods.without_leap_seconds(count)
        moment = periods.to_moment(count, unit.lower())
        cells.append(moment if moment and moment >= FIRST_DATE else text)
    return cells


def write_cell(
    worksheet: Any, row: int, column: int, value: float | str, style: Any = None
) -> None:
    if not isinstance(value, str):
        worksheet.write_number(row, column, _Exact(value), style)
    elif len(value) > LONGEST_CELL:
        raise KnnError(
            f"a cell holds {LONGEST_CELL:,} characters; use export delimited", ReturnCode.PAST_LIMIT
        )
    elif value:
        # Unlike write(), write_string() never takes text for a formula or a link.
        worksheet.write_string(row, column, value, style)
    elif style:
        worksheet.write_blank(row, column, None, style)
