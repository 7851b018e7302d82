"""Parsing delimited text into columns, in ways that give pandas no cause to warn.

A warning can be silenced only for the whole process, which a library must not do.
"""

import re
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from io import BufferedIOBase
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.dataset import factorize
from knncli.data.text.cells import MISSING_WORDS
from knncli.files.csv.plain_csv import plain_columns
from knncli.files.csv.text_file import TextFile
from knncli.files.layout.header import SAMPLE_ROWS, TablePlace
from knncli.files.layout.records import records

SMALL_FILE = 2 << 20  # bytes that numpy parses in a fraction of the time that pandas takes to load
# numpy also takes a file of short integers, unless it is narrow or has much text.
SHORT_INTEGER = re.compile(r" *-?[0-9]{1,4} *")
FEWEST_INTEGER_COLUMNS = 5
MOST_TEXT_SHARE = 0.1


class Parsed(NamedTuple):
    """Columns by their number, from 0.

    A column that was asked for as text is in `texts`, as a code for each row and the cells that
    the codes stand for. Any other is in `values`, and holds numbers unless some cell is not one.
    """

    rows: int
    values: dict[int, Array]
    texts: dict[int, tuple[Array, list[str]]]


def _parsed(columns: Any, text_columns: Collection[int]) -> Parsed:
    """Take the arrays out of a DataFrame."""
    rows = 0
    values = {}
    texts = {}
    for column, series in columns.items():
        rows = len(series)
        if column in text_columns:
            codes, distinct = series.factorize(use_na_sentinel=False)
            cells = [cell if isinstance(cell, str) else "" for cell in distinct.tolist()]
            texts[column] = (codes, cells)
        else:
            values[column] = series.to_numpy()
    return Parsed(rows, values, texts)


@contextmanager
def _private_copy(path: Path) -> Iterator[Path]:
    import tempfile

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield shutil.copyfile(path, Path(folder, "copy.csv"))


def _pandas_is_loaded() -> bool:
    return "pandas" in sys.modules


class CsvParser:
    """Parses the rows of a file whose layout is known."""

    def __init__(self, file: TextFile, layout: TablePlace) -> None:
        self.file = file
        self.layout = layout
        self.columns = range(len(layout.headers))
        # Here a later NA is not taken for missing, so a column that ends up missing was empty.
        self.empty_at_first = {
            column
            for column in self.columns
            if not any(
                row.cells[column].strip() for row in layout.sample if column < len(row.cells)
            )
        }

    def no_rows(self) -> Parsed:
        """Empty columns of text, for a file that ends with its header."""
        return Parsed(0, {}, {column: (np.empty(0, np.intp), []) for column in self.columns})

    def as_text(self, columns: Collection[int]) -> Parsed:
        """These columns, as written. Cells beyond the last column are passed over."""
        return _parsed(self._read(dtype=object, usecols=columns), set(columns))

    def as_numbers(
        self, text_columns: Collection[int], missing_words: Collection[str], decimal: str
    ) -> Parsed | None:
        """All other columns as numbers where they can be, or None if the rows are irregular."""
        if self._starts_too_wide():
            return None
        has_usual_notation = decimal == "." and MISSING_WORDS.issuperset(missing_words)
        number_type = self._type_for_numpy(text_columns) if has_usual_notation else None
        if number_type:
            parsed = self._with_numpy(text_columns, number_type)
            if parsed is not None:
                return parsed
        return self._with_pandas(text_columns, missing_words, decimal)

    def _type_for_numpy(self, text_columns: Collection[int]) -> Any:
        """The type to try for the numbers, or None if pandas suits the file better."""
        if self.file.size <= SMALL_FILE:
            return None if _pandas_is_loaded() else float
        width = len(self.columns)
        if width < FEWEST_INTEGER_COLUMNS or len(text_columns) > MOST_TEXT_SHARE * width:
            return None
        sampled = {
            cell
            for row in self.layout.sample
            for column, cell in enumerate(row.cells)
            if column not in text_columns
        }
        return np.int16 if all(map(SHORT_INTEGER.fullmatch, sampled)) else None

    def _with_numpy(self, text_columns: Collection[int], number_type: Any) -> Parsed | None:
        columns = plain_columns(self.file, self.layout, text_columns, number_type)
        if columns is None:
            return None
        values = dict(enumerate(columns))
        texts = {}
        for column in sorted(text_columns):
            codes, distinct = factorize(values.pop(column), ordered=False)
            texts[column] = (codes, [cell.lstrip(" ") for cell in distinct.tolist()])
        return Parsed(len(columns[0]), values, texts)

    def _with_pandas(
        self, text_columns: Collection[int], missing_words: Collection[str], decimal: str
    ) -> Parsed | None:
        from pandas.errors import ParserError

        text_types = dict.fromkeys(text_columns, "str")
        types: Any = float
        blanks: Any = list(missing_words)
        if text_columns or self.empty_at_first:
            types = dict.fromkeys(self.columns, float) | text_types
            blanks = dict.fromkeys(self.columns, blanks)
            blanks |= {column: [""] for column in self.empty_at_first}
            blanks |= {column: [] for column in text_columns}
        options = {"na_values": blanks, "decimal": decimal}
        try:
            try:
                columns = self._read(dtype=types, **options)
            except ParserError:
                raise
            except ValueError:
                # Some column has text further down, so pandas must work out the types. It warns
                # if parts of the file disagree, unless it takes the file whole, which is slower.
                columns = self._read(dtype=text_types or None, low_memory=False, **options)
        except (ParserError, OverflowError):
            return None
        return _parsed(columns, text_columns)

    def _read(self, **options: Any) -> Any:
        """pandas uses threads only on a path, which it maps into memory.

        If a mapped file shrinks, the system kills the process. So pandas gets a private copy.
        """
        with ExitStack() as stack:
            source: Path | BufferedIOBase = stack.enter_context(self.file.opened_at(0))
            suits_threads = self.file.size > SMALL_FILE and self.file.workers.threads > 1
            if suits_threads and isinstance(self.file.source, Path):
                with suppress(OSError):  # with no room for a copy, one thread reads the file
                    source = stack.enter_context(_private_copy(self.file.source))
            return self._read_from(source, **options)

    def _read_from(self, source: Path | BufferedIOBase, **options: Any) -> Any:
        import pandas as pd

        self.file.workers.limit_pandas()
        return pd.read_csv(
            source,
            sep=self.layout.delimiter,
            compression=None,
            header=None,
            index_col=False,
            names=self.columns,
            skiprows=self._skipped_records,
            skipinitialspace=True,
            keep_default_na=False,
            skip_blank_lines=len(self.columns) > 1,
            **options,
        )

    @cached_property
    def _skipped_records(self) -> int:
        """pandas counts a header with a line break in it as one row."""
        above = self.file.text(self.file.after_lines(self.layout.skipped))
        return len(list(records(above, self.layout.delimiter)))

    def _starts_too_wide(self) -> bool:
        """Surplus cells are an error to pandas in later rows, but a warning in the first."""
        lines = self.layout.skipped + SAMPLE_ROWS
        while True:
            end = self.file.after_lines(lines)
            for record in records(self.file.text(end), self.layout.delimiter):
                if record.first <= self.layout.skipped:
                    continue
                if len(record.cells) > len(self.columns):
                    return True
                if record.filled and record.last < lines:
                    return False
            if end == self.file.size:
                return False
            lines *= 2  # blank lines, or line breaks in quotes, took up all of those
