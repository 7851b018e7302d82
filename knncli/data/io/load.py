"""Loading a file of any supported format, chosen by its extension."""

from pathlib import Path

from knncli.data.cells import CellOptions
from knncli.data.dataset import Dataset
from knncli.data.io.files import Reader
from knncli.errors import ReturnCode, Unsupported

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
# `save` writes Stata's format to a tempfile, whose name has this in place of an extension.
TEMPORARY_SUFFIX = ".knncli-tmp"
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"


def require_text_name(path: Path) -> None:
    """Refuse to put text under a name that stands for another format, and may hold such data."""
    extension = path.suffix.lower()
    if extension == ".xls" and not _is_old_workbook(path):
        return  # scripts often give text this name, so that Excel opens it
    if extension in (".dta", ".knn", ".zst", *WORKBOOKS, *PARQUET):
        raise Unsupported(
            f"this command writes plain text, and {path.name} names another format; "
            "change the extension",
            code=ReturnCode.SYNTAX,
        )


def _is_old_workbook(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_XLS_SIGNATURE)) == _XLS_SIGNATURE


def load(source: Path | bytes, options: CellOptions, reader: Reader) -> Dataset:
    """Each reader is imported only when needed, as imports are most of a small job's time."""
    if isinstance(source, Path):
        extension = source.suffix.lower()
        if extension in (".dta", TEMPORARY_SUFFIX):
            from knncli.data.io.dta_reader import read_dta

            return read_dta(source)
        if extension in WORKBOOKS:
            from knncli.data.io.excel_reader import read_excel

            return read_excel(source, options, reader.hint)
        if extension in PARQUET:
            from knncli.data.io.parquet import read_parquet

            return read_parquet(source, options)
    from knncli.data.io.delimited import TextOptions, read_delimited

    return read_delimited(source, TextOptions(options), reader)
