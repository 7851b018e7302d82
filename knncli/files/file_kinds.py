"""Telling a file's format from its first bytes, and refusing by name those that are not read."""

import re

from knncli.errors import KnnError, ReturnCode

TELLING_BYTES = 1 << 14
_TEXT_START = rb"(?:\xef\xbb\xbf)?\s*+"  # perhaps a byte-order mark, and blanks
# How each format starts, under its usual extension. No table of delimited text starts so.
_STARTS = {
    ".dta": rb"<stata_dta>",
    ".sav": rb"\$FL[23]@",
    ".xpt": rb"HEADER RECORD\*{7}LIB",
    ".parquet": rb"PAR1\x15",
    ".json": _TEXT_START + rb'(?:\[\s*+)?\{\s*+"[^"]*+"\s*+:|\[\s*+\[',
    ".arff": _TEXT_START + rb"(?:%.*+\s*+)*+(?i:@relation)\s",
    ".html": _TEXT_START + rb"(?i:<!doctype html|<html[\s>]|<table[\s>])",
    ".xml": _TEXT_START + rb"(?:<\?xml|<\w[^<>]*+>\s*+<(?s:.*?)</\w)",
    ".pdf": rb"%PDF-",
    ".rdata": rb"RD[ABX][23]\n",
    ".pkl": rb"\x80[\x02-\x05]",
    ".sqlite": rb"SQLite format 3\0",
    ".h5": rb"\x89HDF",
    ".feather": rb"ARROW1\0",
    ".npy": rb"\x93NUMPY",
}
_AS_CSV = "save the table as CSV in the program that made it"
_UNPACK = "unpack it first"
# Each has the extensions, what the format is called, and the way out.
_UNREADABLE = (
    (".xml", "XML", _AS_CSV),
    (".html .htm", "HTML", "if it holds a table, open it in a spreadsheet and save it as CSV"),
    (".pdf", "a PDF document", _AS_CSV),
    (".doc .docx .odt .rtf", "a word processor's document", "copy the table to a spreadsheet"),
    (".rdata .rda .rds", "R data", "in R, save the table with write.csv()"),
    (".pkl .pickle .joblib", "a Python pickle", "in pandas, save the table with to_csv()"),
    (".npz", "an archive of NumPy arrays", "in Python, save one of them with numpy.save()"),
    (".feather .arrow", "Arrow (Feather) data", "save the table as Parquet"),
    (".orc", "ORC data", "save the table as Parquet"),
    (".avro", "Avro data", "save the table as Parquet"),
    (".h5 .hdf5", "HDF5 data", _AS_CSV),
    (".mat", "MATLAB data", _AS_CSV),
    (".sqlite .sqlite3 .duckdb .mdb .accdb .dbf", "a database", _AS_CSV),
    (".numbers", "an Apple Numbers document", _AS_CSV),
    (".yaml .yml", "YAML", _AS_CSV),
    (".geojson", "GeoJSON", _AS_CSV),
    (".png .jpg .jpeg .gif", "a picture", _AS_CSV),
    (".sas7bcat", "a SAS catalog", "name it in the bcat() option of import sas"),
    (".knn", "a saved model", "load it with -m or estimates use"),
    (".zst", "compressed by Zstandard", _UNPACK),
    (".7z", "a 7-Zip archive", _UNPACK),
    (".rar", "a RAR archive", _UNPACK),
)


def extension_by_content(content: bytes) -> str:
    """The usual extension of the format that starts like this, or "" if none is known to."""
    start = content[:TELLING_BYTES]
    for extension, pattern in _STARTS.items():
        if re.match(pattern, start):
            return extension
    return ""


def refuse_unreadable(name: str, extension: str) -> None:
    """Raise an error that names the format, if it is one that knncli knows and does not read."""
    for extensions, kind, way_out in _UNREADABLE:
        if extension in extensions.split():
            raise KnnError(
                f"{name} is {kind}, which knncli does not read as data; {way_out}",
                ReturnCode.FILE_UNREADABLE,
            )


def require_delimited(name: str, start: bytes) -> None:
    """Refuse bytes of another format, where only delimited text will do."""
    extension = extension_by_content(start)
    refuse_unreadable(name, extension)
    if extension:
        raise KnnError(
            f"{name} holds {extension} data, not delimited text; load it with use or -d, "
            "after unpacking it if it is compressed",
            ReturnCode.FILE_UNREADABLE,
        )
