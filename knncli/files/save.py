"""Writing a dataset in the format that its file's name stands for."""

from pathlib import Path

from knncli.data.dataset import Dataset
from knncli.data.headers import for_export
from knncli.files import paths
from knncli.files.load import PARQUET, STATA, require_text_name


def save(data: Dataset, path: Path, *, replace: bool) -> None:
    """Any name but Stata's, Excel's and Parquet's gets delimited text, with the usual options."""
    extension = path.suffix.lower()
    with paths.writing(path, replace=replace) as draft:
        if extension in STATA:
            from knncli.files.dta.dta_writer import write_dta

            write_dta(data, draft)
        elif extension in PARQUET:
            from knncli.files.parquet import write_parquet

            write_parquet(data, draft, labeled=True)
        elif extension == ".xlsx":
            from knncli.files.excel.excel_writer import write_excel

            headers = for_export([data.heading(name) for name in data.variables])
            write_excel(data, draft, headers=headers, sheet="Sheet1", labeled=True)
        else:
            from knncli.files.csv.csv_writer import TextStyle, write_delimited

            require_text_name(path)
            write_delimited(data, draft, TextStyle("\t" if ".tsv" in path.suffixes else ","))
