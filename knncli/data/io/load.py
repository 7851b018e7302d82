"""Loading a file of any supported format, chosen by its extension."""

from pathlib import Path

from knncli.data.cells import CellOptions
from knncli.data.dataset import Dataset
from knncli.data.io.files import Reader

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# `save` writes Stata's format to a tempfile, whose name has this in place of an extension.
TEMPORARY_SUFFIX = ".knncli-tmp"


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
        if extension in (".parquet", ".pq"):
            from knncli.data.io.parquet import read_parquet

            return read_parquet(source, options)
    from knncli.data.io.delimited import TextOptions, read_delimited

    return read_delimited(source, TextOptions(options), reader)
