"""Loading a file of any supported format, chosen by its first bytes or else its extension."""

from pathlib import Path

from knncli.data.dataset import Dataset
from knncli.data.text.cells import CellOptions
from knncli.errors import ReturnCode, Unsupported
from knncli.files import file_kinds
from knncli.files.paths import COMPRESSED, Reader, reading

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
# `save` writes Stata's format to a tempfile, whose name has this in place of an extension.
TEMPORARY_SUFFIX = ".knncli-tmp"
STATA = (".dta", TEMPORARY_SUFFIX)
SPSS_AND_SAS = (".sav", ".zsav", ".por", ".sas7bdat", ".xpt", ".v8xpt")
JSON = (".json", ".jsonl", ".ndjson")
ARFF = (".arff",)
NUMPY = (".npy",)
_NOT_DELIMITED = (*STATA, *WORKBOOKS, *PARQUET, *SPSS_AND_SAS, *JSON, *ARFF, *NUMPY)
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"


def require_text_name(path: Path) -> None:
    """Refuse to put text under a name that stands for another format, and may hold such data."""
    extension = path.suffix.lower()
    if extension == ".xls" and not _is_old_workbook(path):
        return  # scripts often give text this name, so that Excel opens it
    others = (".dta", ".knn", ".zst", ".pdf", ".docx", ".png")
    if extension in (*others, *WORKBOOKS, *PARQUET, *SPSS_AND_SAS, *NUMPY):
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
    """Load a file, or the bytes of standard input."""
    if isinstance(source, bytes):
        name = "standard input"
        extension = file_kinds.extension_by_content(source)
    else:
        name = source.name
        extension = _extension(source)
    if isinstance(source, Path) and extension in COMPRESSED:
        return _load_compressed(source, options, reader)
    file_kinds.refuse_unreadable(name, extension)
    if extension not in _NOT_DELIMITED:
        return _read_delimited(source, options, reader)
    if isinstance(source, bytes):
        return _load_copy(source, name, options, reader)
    return _read(source, extension, options, reader)


def _extension(path: Path) -> str:
    """The extension that the file's first bytes call for, or else the one that it has."""
    if not path.is_file():  # what is read from a pipe is gone
        return path.suffix.lower()
    with path.open("rb") as file:
        start = file.read(file_kinds.TELLING_BYTES)
    return file_kinds.extension_by_content(start) or path.suffix.lower()


def _load_compressed(path: Path, options: CellOptions, reader: Reader) -> Dataset:
    from knncli.files import compression

    inner = _packed_name(path)
    extension = inner.suffix.lower()
    file_kinds.refuse_unreadable(path.name, extension)
    if extension not in _NOT_DELIMITED:
        return _read_delimited(path, options, reader)  # which unpacks text itself
    return _load_copy(compression.unpacked(path) or b"", inner.name, options, reader)


def _packed_name(path: Path) -> Path:
    """The name of the one file that a compressed file holds."""
    if path.suffix.lower() != ".zip":
        return Path(path.stem)
    import zipfile

    with reading(path.name, "a zip archive"), zipfile.ZipFile(path) as archive:
        members = [Path(member.filename) for member in archive.infolist() if not member.is_dir()]
    visible = [member for member in members if not member.name.startswith(".")]
    return visible[0] if len(visible) == 1 else Path(path.stem)


def _load_copy(content: bytes, name: str, options: CellOptions, reader: Reader) -> Dataset:
    """The libraries read files on disk, so these bytes are put in one for the while."""
    import tempfile

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, name)
        path.write_bytes(content)
        return load(path, options, reader)


def _read(path: Path, extension: str, options: CellOptions, reader: Reader) -> Dataset:
    """Each reader is imported only when needed, as imports are most of a small job's time."""
    if extension in STATA:
        from knncli.files.dta.dta_reader import read_dta

        return read_dta(path)
    if extension in WORKBOOKS:
        from knncli.files.excel.excel_reader import read_excel

        return read_excel(path, options, reader.hint)
    if extension in PARQUET:
        from knncli.files.parquet import read_parquet

        return read_parquet(path, options, reader.hint)
    if extension in JSON:
        from knncli.files.json_reader import read_json

        return read_json(path, options)
    if extension in NUMPY:
        from knncli.files.dataframes import from_frame
        from knncli.files.embeddings import array_as_frame

        return from_frame(array_as_frame(path), options)
    if extension in ARFF:
        from knncli.files.arff_reader import read_arff

        return read_arff(path, options, reader.hint)
    from knncli.files.spss_sas import read_spss_or_sas

    return read_spss_or_sas(path, extension, options, reader.hint)


def _read_delimited(source: Path | bytes, options: CellOptions, reader: Reader) -> Dataset:
    from knncli.files.csv.csv_reader import TextOptions, read_delimited

    return read_delimited(source, TextOptions(options), reader)
