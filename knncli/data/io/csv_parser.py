"""Parsing delimited text with pandas, in ways that give it no cause to warn.

A warning can be silenced only for the whole process, which a library must not do.
"""

import io
from collections.abc import Collection
from functools import cached_property
from typing import Any

import pandas as pd

from knncli.data.io.layout import SAMPLE_ROWS, Layout
from knncli.data.io.records import records
from knncli.data.io.text_file import TextFile


class CsvParser:
    """Gives frames whose columns are numbered from 0."""

    def __init__(self, file: TextFile, layout: Layout) -> None:
        self.file = file
        self.layout = layout
        self.columns = range(len(layout.headers))

    def as_text(self, columns: Collection[int]) -> pd.DataFrame:
        """These columns, as written. Cells beyond the last column are passed over."""
        return self._read(dtype=object, usecols=columns)

    def as_numbers(
        self, text_columns: Collection[int], missing_words: Collection[str], decimal: str
    ) -> pd.DataFrame | None:
        """All other columns as numbers where they can be, or None if the rows are irregular."""
        if self._starts_too_wide():
            return None
        text_types = dict.fromkeys(text_columns, "str")
        types: Any = float
        blanks: Any = list(missing_words)
        if text_columns:
            types = dict.fromkeys(self.columns, float) | text_types
            blanks = dict.fromkeys(self.columns, blanks) | {column: [] for column in text_columns}
        try:
            try:
                return self._read(dtype=types, na_values=blanks, decimal=decimal)
            except pd.errors.ParserError:
                raise
            except ValueError:
                # Some column has text further down, so pandas must work out the types. It warns
                # if parts of the file disagree, unless it takes the file whole, which is slower.
                return self._read(
                    dtype=text_types or None, na_values=blanks, decimal=decimal, low_memory=False
                )
        except (pd.errors.ParserError, OverflowError):
            return None

    def _read(self, **options: Any) -> pd.DataFrame:
        self.file.workers.limit_pandas()
        if self.file.workers.threads == 1:
            # pandas starts threads of its own unless it has a limit on rows. This one is never met.
            options["nrows"] = len(self.file.content) + 1
        return pd.read_csv(
            self.file.path or io.BytesIO(self.file.content),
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
            if end == len(self.file.content):
                return False
            lines *= 2  # blank lines, or line breaks in quotes, took up all of those
