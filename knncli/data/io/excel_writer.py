"""Writing Excel workbooks, through XlsxWriter."""

from itertools import chain
from pathlib import Path
from typing import Any

import xlsxwriter

from knncli.data.dataset import Dataset
from knncli.data.io.frames import to_frame
from knncli.errors import KnnError, ReturnCode

MOST_ROWS = 1_048_576
MOST_COLUMNS = 16_384
LONGEST_CELL = 32_767


class _Exact(float):
    """XlsxWriter formats numbers to 16 digits, and a double can need 17."""

    def __format__(self, specification: str) -> str:
        return float.__repr__(self)


def write_excel(
    data: Dataset, path: Path, *, headers: list[str], sheet: str, labeled: bool
) -> None:
    """If there are no `headers`, the data start in the first row."""
    header_rows = [headers] if headers else []
    if len(header_rows) + len(data) > MOST_ROWS or len(data.variables) > MOST_COLUMNS:
        raise KnnError(
            f"a worksheet holds {MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns; "
            "use export delimited",
            ReturnCode.PAST_LIMIT,
        )
    frame = to_frame(data, labeled=labeled, as_text=True)
    columns = [frame[name].astype(object).where(frame[name].notna(), "").tolist() for name in frame]
    settings = {"constant_memory": True, "tmpdir": path.parent}
    try:
        with xlsxwriter.Workbook(path, settings) as workbook:
            worksheet = workbook.add_worksheet(sheet)
            for row, values in enumerate(chain(header_rows, zip(*columns, strict=True))):
                for column, value in enumerate(values):
                    _write_cell(worksheet, row, column, value)
    except xlsxwriter.exceptions.InvalidWorksheetName as error:
        raise KnnError(f"invalid sheet(): {error}") from error
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from error  # the OSError, which the caller explains


def _write_cell(worksheet: Any, row: int, column: int, value: float | str) -> None:
    if not isinstance(value, str):
        worksheet.write_number(row, column, _Exact(value))
    elif len(value) > LONGEST_CELL:
        raise KnnError(
            f"a cell holds {LONGEST_CELL:,} characters; use export delimited", ReturnCode.PAST_LIMIT
        )
    elif value:
        # Unlike write(), write_string() never takes text for a formula or a link.
        worksheet.write_string(row, column, value)
