"""Reading delimited text. pandas parses; this module checks that nothing was misread."""

import io
import warnings
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from knncli import limits
from knncli.data import cells
from knncli.data.cells import CellOptions, TextColumn
from knncli.data.dataset import Dataset, Variable, extremes
from knncli.data.io import files
from knncli.data.io.audit import Audit
from knncli.data.io.layout import SAMPLE_ROWS, Layout, find_layout, records
from knncli.data.io.text_file import TextFile
from knncli.engine.arrays import Array
from knncli.errors import KnnError, ReturnCode, counted


class TextOptions(NamedTuple):
    """Ranges are of the file's lines and columns, from 1 and inclusive."""

    cells: CellOptions = CellOptions()
    delimiter: str | None = None
    header_line: int | None = None
    lines: tuple[int, float] | None = None
    columns: tuple[int, float] = (1, np.inf)
    encoding: str | None = None


def read_delimited(source: Path | bytes, options: TextOptions, reader: files.Reader) -> Dataset:
    with pd.option_context("mode.max_threads", reader.workers.threads):
        return _Table(TextFile(source, options.encoding, reader), options, reader.hint).dataset()


class _Table:
    def __init__(self, file: TextFile, options: TextOptions, hint: Callable[[str], None]) -> None:
        self.file = file
        self.name = file.name
        self.options = options
        self.hint = hint
        self.as_text: set[int] = set()
        self.layout = self._layout()
        if options.lines:
            self._keep_lines(*options.lines)
        self.audit = Audit(file, self.layout)

    def _layout(self) -> Layout:
        head = self.file.head(SAMPLE_ROWS + (self.options.header_line or 0))
        layout = find_layout(head, self.options.delimiter, self.options.header_line)
        if not layout.headers:
            raise KnnError(
                f"{self.name} has no data" + " from that line on" * bool(self.options.header_line),
                ReturnCode.FILE_UNREADABLE,
            )
        limits.check(len(layout.headers), limits.VARIABLES, "variables")
        named = {*self.options.cells.string_columns, *self.options.cells.numeric_columns}
        if max(named, default=0) > len(layout.headers):
            raise KnnError(f"{self.name} has no column {max(named)}", ReturnCode.SYNTAX)
        if self.options.header_line is None and not any(layout.headers):
            self.hint(
                f"the first row of {self.name} looks like data, so the variables are v1, v2 "
                "and so on; varnames(1) makes it the header"
            )
        elif self.options.header_line is None and 2 * sum(
            map(cells.is_number, layout.headers)
        ) > len(layout.headers):
            self.hint(
                f"took the first row of {self.name} as the header, though it is mostly "
                "numbers; varnames(nonames) keeps it as data"
            )
        if layout.titles:
            self.hint(
                f"skipped {counted(layout.titles, 'line')} above the header of {self.name}; "
                "varnames() can name another"
            )
        return layout

    def _keep_lines(self, first: int, last: float) -> None:
        """Blank out the lines before the range, so that messages still have the file's line
        numbers.
        """
        lines = self.file.lines()
        start = min(max(first - 1, self.layout.skipped), len(lines))
        self.file.replace("\n" * start + "".join(lines[start : int(min(last, len(lines)))]))
        self.layout = self.layout._replace(skipped=start)

    def _parse(self, **options: Any) -> pd.DataFrame:
        layout = self.layout
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("error", pd.errors.ParserWarning)
            return pd.read_csv(
                self.file.path or io.BytesIO(self.file.content),
                sep=layout.delimiter,
                header=None,
                index_col=False,
                names=range(len(layout.headers)),
                skiprows=self._skipped_records,
                skipinitialspace=True,
                keep_default_na=False,
                skip_blank_lines=len(layout.headers) > 1,
                **options,
            )

    @cached_property
    def _skipped_records(self) -> int:
        """pandas counts a header with a line break in it as one row."""
        return sum(
            1
            for _ in records(
                self.file.text(self.file.after_lines(self.layout.skipped)), self.layout.delimiter
            )
        )

    def _sampled(self, column: int) -> list[str]:
        return [row.cells[column].strip() for row in self.layout.sample if column < len(row.cells)]

    def _first_pass(self) -> tuple[pd.DataFrame, str]:
        """Columns that start as plain numbers are parsed as such, and the rest as text."""
        options = self.options.cells
        columns = [self._sampled(column) for column in range(len(self.layout.headers))]
        decimal = options.marks()
        if len(decimal) > 1 and self.layout.delimiter == ",":
            decimal = "."
        elif len(decimal) > 1:
            marked = (cell for column in columns for cell in column if "." in cell or "," in cell)
            fitting = (
                "".join(mark for mark, notation in cells.NOTATIONS.items() if notation.fits(cell))
                for cell in marked
                if "," in cell or cell.count(".") == 1  # 10.100.200.100 proves nothing
            )
            usual = "," if self.layout.delimiter == ";" else "."
            decimal = next((marks for marks in fitting if len(marks) == 1), usual)
        absent = cells.MISSING_WORDS | options.missing
        types, fits = {}, cells.NOTATIONS.get(decimal, cells.NOTATIONS["."]).fits
        for number, sample in enumerate(columns):
            if options.forced(number) or not all(
                cell in absent or fits(cell) for cell in sample[:8]
            ):
                types[number] = "str"
        blanks = {number: [] if number in types else list(absent) for number in range(len(columns))}
        settings = {
            "dtype": types or None,
            "na_values": blanks if types else list(absent),
            "decimal": decimal,
        }
        self.as_text = set(types)
        try:
            return self._parse(**settings), decimal
        except (pd.errors.ParserError, pd.errors.ParserWarning, OverflowError):
            self.audit.check_widths()
        # Only empty cells stick out, or a number is too long for pandas: read it all as text.
        self.as_text = set(range(len(columns)))
        try:
            return self._parse(dtype=object, usecols=range(len(columns))), decimal
        except ValueError as error:
            raise self.audit.open_quote(
                max((record.first for record in self.audit.data_records()), default=1)
            ) from error

    @cached_property
    def _has_padded_integers(self) -> bool:
        return self.file.may_have_padded_integers(self.layout.delimiter)

    def _trusted(self, values: Array) -> Variable | None:
        """The column, unless only its text can tell what it holds."""
        if values.dtype.kind not in "if":
            return None
        variable = Variable.of(values)
        if (
            variable.type == "double"
            and max(map(abs, extremes(variable.values))) >= cells.EXACT_INTEGERS
        ):
            return None
        whole = (
            variable.type != "double" or values.dtype.kind == "i" or not (values[:64] % 1 > 0).any()
        )
        return None if whole and self._has_padded_integers else variable

    def _text_column(self, column: pd.Series, number: int) -> TextColumn:
        codes, distinct = column.factorize(use_na_sentinel=False)
        return TextColumn(
            codes,
            ["" if cell != cell else cell for cell in distinct.tolist()],
            self.options.cells,
            number,
        )

    def dataset(self) -> Dataset:
        headers = self.layout.headers
        frame, decimal = (
            self._first_pass()
            if self.layout.sample
            else (pd.DataFrame(columns=range(len(headers))), ".")
        )
        parsed, texts, doubtful = {}, {}, []
        for number, (_, column) in enumerate(frame.items()):
            if number in self.as_text:
                texts[number] = self._text_column(column, number)
            elif variable := self._trusted(column.to_numpy()):
                parsed[number] = variable
            else:
                doubtful.append(number)
        empty = self._empty_rows(parsed, texts, [frame[number] for number in doubtful], len(frame))
        if empty:
            parsed, doubtful = {}, [number for number in range(len(headers)) if number not in texts]
        if doubtful and len(frame):
            with files.reading(self.name, "delimited text"):
                frame = self._parse(dtype=object, usecols=doubtful)
        texts |= {number: self._text_column(frame[number], number) for number in doubtful}
        if empty:
            self._drop_blank_rows(texts)
        if any(
            "\n" in cell for column in texts.values() if not column.marks for cell in column.cells
        ):
            self.audit.check_quotes()
        columns = {number: (variable, dict[float, str]()) for number, variable in parsed.items()}
        has_decimals = any(variable.type == "double" for variable in parsed.values())
        columns |= self._interpreted(texts, decimal, has_decimals)
        wanted = {number: column for number, column in columns.items() if self._is_wanted(number)}
        return cells.assemble(headers, wanted, self.options.cells)

    def _is_wanted(self, column: int) -> bool:
        return self.options.columns[0] <= column + 1 <= self.options.columns[1]

    def _interpreted(
        self, texts: dict[int, TextColumn], decimal: str, has_decimals: bool
    ) -> dict[int, tuple[Variable, dict[float, str]]]:
        """A column that could be read two ways follows the other columns, if they agree."""
        with_commas = {
            number
            for number, text in texts.items()
            if text.marks and any("," in cell for cell in text.cells)
        }
        for number, text in texts.items():
            # Without a decimal comma in sight, 10.100.200.100 is an address and 1.234 a decimal.
            if (
                decimal == "."
                and number not in with_commas
                and not text.forced
                and len(text.notations) > 1
            ):
                text.marks = text.marks.replace(",", "")
        shown = {
            text.marks
            for number, text in texts.items()
            if len(text.marks) == 1 and text.shows_its_mark()
        }
        shown |= {decimal} if has_decimals else set()
        usual, columns = min(shown) if len(shown) == 1 else None, {}
        for number, text in texts.items():
            if self._is_wanted(number):
                columns[number] = text.variable(usual, partial(self.audit.locate, number))
                name = self.layout.headers[number] or f"column {number + 1}"
                if usual and (cell := text.ambiguous_cell()):
                    self.hint(
                        f'read "{cell}" in {name} as {text.notations[usual].read(cell):g}, '
                        "going by "
                        "the other columns; decimalseparator() can say otherwise"
                    )
                if lost := text.lost_cells():
                    self.hint(
                        f"{counted(lost, 'value')} of {name} became missing, not being numbers"
                    )
        return columns

    def _empty_rows(
        self,
        parsed: dict[int, Variable],
        texts: dict[int, TextColumn],
        others: list[pd.Series],
        count: int,
    ) -> bool:
        """Whether any row may be blank. pandas pads short rows in silence, so they are looked for
        too.
        """
        empty = np.ones(count, dtype=bool)
        last = len(self.layout.headers) - 1
        for number in range(last, -1, -1):
            if number in parsed:
                empty &= np.isnan(parsed[number].values)
            elif number in texts:
                empty &= ~texts[number].filled()
            else:
                empty &= others.pop().isna().to_numpy()
            if not empty.any():
                return False
            if number == last and not self.audit.delimiters_add_up(count):
                self.audit.check_widths()
        return True

    def _drop_blank_rows(self, texts: dict[int, TextColumn]) -> None:
        """In a file of one column, a blank line between values is a missing value, so it stays."""
        filled = np.logical_or.reduce([column.filled() for column in texts.values()])
        if len(texts) == 1:
            filled = np.logical_or.accumulate(filled[::-1])[::-1]
        elif dropped := np.count_nonzero(~filled):
            self.hint(f"skipped {counted(dropped, 'blank row')} of {self.name}")
        for column in texts.values():
            column.codes = column.codes[filled]
