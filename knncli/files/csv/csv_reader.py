"""Reading delimited text. pandas parses; this module checks that nothing was misread."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset, Variable, extremes
from knncli.data.text import cells
from knncli.data.text.cells import CellOptions, TextColumn
from knncli.errors import KnnError, ReturnCode, counted
from knncli.files import paths
from knncli.files.csv import delimiters
from knncli.files.csv.csv_parser import CsvParser, Parsed
from knncli.files.csv.diagnose import RecordChecker
from knncli.files.csv.formula_guard import unguarded
from knncli.files.csv.text_file import TextFile, unchanged
from knncli.files.layout.header import (
    SAMPLE_ROWS,
    TablePlace,
    has_header,
    headed,
    headless,
    without_titles,
)
from knncli.files.layout.records import Record, records
from knncli.files.layout.reporter import Reporter, RowChoices
from knncli.files.layout.stray_rows import may_have_strays, stray_rows, without

# So many of a column's first cells decide how to parse it, and whether it may be whole numbers.
_CELLS_FOR_TYPE = 8
_CELLS_FOR_FRACTIONS = 64
_LAST_LINES = 30  # are looked at for totals and notes


class TextOptions(NamedTuple):
    """Ranges are of the file's lines and columns, from 1 and inclusive."""

    cells: CellOptions = CellOptions()
    delimiter: str | None = None
    header_line: int | None = None
    lines: tuple[int, float] | None = None
    columns: tuple[int, float] = (1, np.inf)
    encoding: str | None = None
    pads_rows: bool = False
    choices: RowChoices = RowChoices()


def read_delimited(source: Path | bytes, options: TextOptions, reader: paths.Reader) -> Dataset:
    with unchanged(source):
        return _read(source, options, reader)


def _read(source: Path | bytes, options: TextOptions, reader: paths.Reader) -> Dataset:
    file = TextFile(source, options.encoding, reader)
    reporter = Reporter(reader.hint, file.name, options.choices)
    layout = _find_layout(file, options, reporter)
    _check_layout(layout, file.name, options)
    if options.lines:
        layout = _keep_lines(file, layout, *options.lines)
        if options.choices.skipped:
            rows = RecordChecker(file, layout).data_records()
            layout = _blank(
                file, layout, [row for row in rows if row.first in options.choices.skipped]
            )
        return _Columns(file, layout, options, reader.hint).dataset()
    # Going through every row is slow, so it waits for a sign that some row is no data.
    last_rows = _filled_records(file.tail(_LAST_LINES), layout.delimiter)
    has_sign = any(may_have_strays(rows, layout.headers) for rows in (layout.sample, last_rows))
    if has_sign or options.choices.skipped:
        layout = _blank_strays(file, layout, reporter)
        return _Columns(file, layout, options, reader.hint).dataset()
    table = _Columns(file, layout, options, reader.hint)
    if table.may_repeat_header():
        table = _Columns(file, _blank_strays(file, layout, reporter), options, reader.hint)
    return table.dataset()


def _find_layout(file: TextFile, options: TextOptions, reporter: Reporter) -> TablePlace:
    """`options.header_line` is 0 if there is no header, and None to find out."""
    wanted = SAMPLE_ROWS + file.leading_comments()
    lines = wanted + (options.header_line or 0)
    head = file.head(lines)
    delimiter = options.delimiter or delimiters.find_delimiter(head)
    first_line = options.header_line or (2 if delimiters.DECLARATION.match(head) else 1)
    if delimiter == delimiters.WHITESPACE:
        file.replace(delimiters.with_plain_blanks(file.text()))
        head = file.head(lines)
        delimiter = " "
    elif delimiter == delimiters.ALIGNED:
        reporter.hint(
            f"split {file.name} at each run of two or more blanks; "
            'delimiters(",") keeps it as one column'
        )
        file.replace(delimiters.with_tabs_for_gaps(file.text()))
        head = file.head(lines)
        delimiter = "\t"
    if file.may_have_loose_quotes(delimiter):
        file.replace(delimiters.with_loose_quotes_kept(file.text(), delimiter))
        head = file.head(lines)
    found = (row for row in records(head, delimiter) if row.filled and row.last >= first_line)
    rows = list(islice(found, wanted))
    if not rows:
        where = " from that line on" if options.header_line else ""
        raise KnnError(f"{file.name} has no data{where}", ReturnCode.FILE_UNREADABLE)
    if options.header_line is None:
        rows = without_titles(rows, reporter)
        is_headed = has_header(rows, reporter)
    else:
        is_headed = options.header_line > 0
        rows = list(dropwhile(lambda row: row.first in options.choices.skipped, rows)) or rows
        if options.lines and not is_headed:  # lines above the range do not set the table's width
            rows = [row for row in rows if row.first >= options.lines[0]] or rows
    if is_headed:
        layout = headed(rows, reporter, find_labels=not options.lines, delimiter=delimiter)
    else:
        layout = headless(rows)
    return layout._replace(delimiter=delimiter)


def _filled_records(text: str, delimiter: str) -> list[Record]:
    return [row for row in records(text, delimiter) if row.filled]


def _blank_strays(file: TextFile, layout: TablePlace, reporter: Reporter) -> TablePlace:
    rows = list(RecordChecker(file, layout).data_records())
    return _blank(file, layout, stray_rows(rows, layout, reporter))


def _blank(file: TextFile, layout: TablePlace, rows: list[Record]) -> TablePlace:
    """Rows that are no data become blank lines, so that the others keep their line numbers."""
    blank = "\n" if len(layout.headers) > 1 else ""  # in one column, that would be a missing value
    lines = file.lines()
    for row in rows:
        for line in range(row.first - 1, row.last):
            lines[line] = blank
    file.replace("".join(lines))
    return layout._replace(sample=without(layout.sample, rows))


def _check_layout(layout: TablePlace, name: str, options: TextOptions) -> None:
    limits.check(len(layout.headers), limits.VARIABLES, "variables")
    last_named = max(options.cells.string_columns | options.cells.numeric_columns, default=0)
    if last_named > len(layout.headers):
        raise KnnError(f"{name} has no column {last_named}", ReturnCode.SYNTAX)


def _keep_lines(file: TextFile, layout: TablePlace, first: int, last: float) -> TablePlace:
    """Lines before the range are blanked, so that messages still have the file's line numbers."""
    lines = file.lines()
    start = min(max(first - 1, layout.skipped), len(lines))
    end = int(min(last, len(lines)))
    file.replace("\n" * start + "".join(lines[start:end]))
    return layout._replace(skipped=start)


def _likely_decimal_mark(samples: list[list[str]], delimiter: str, options: CellOptions) -> str:
    """The mark that the user named, or the first that a cell proves, or else the usual one."""
    possible = options.marks()
    if len(possible) == 1:
        return possible
    if delimiter == ",":
        return "," if _points_group_thousands(samples) else "."
    for sample in samples:
        for cell in sample:
            if "," in cell or cell.count(".") == 1:  # 10.100.200.100 proves nothing
                marks = [mark for mark, notation in cells.NOTATIONS.items() if notation.fits(cell)]
                if len(marks) == 1:
                    return marks[0]
    return "," if delimiter == ";" else "."


def _points_group_thousands(samples: list[list[str]]) -> bool:
    """Whether quoted decimal commas stand beside a column such as 2.155, 980."""
    with_point = cells.NOTATIONS["."].fits
    with_comma = cells.NOTATIONS[","].fits
    if not any(
        "," in cell and with_comma(cell) and not with_point(cell) for cell in chain(*samples)
    ):
        return False
    if any(with_point(cell) and not with_comma(cell) for cell in chain(*samples)):
        return False
    return any(
        any("." in cell and with_comma(cell) for cell in sample)
        and any(cell.isdigit() and len(cell) > 1 for cell in sample)
        for sample in samples
    )


class _Columns:
    """Columns, numbered from 0, on their way to being variables.

    Each is in `numbers` if pandas' reading of it can be trusted, or in `texts` if its cells have to
    be interpreted. Those in `doubtful` were parsed as numbers, and must be read again as text.
    """

    def __init__(
        self, file: TextFile, layout: TablePlace, options: TextOptions, hint: Callable[[str], None]
    ) -> None:
        self.file = file
        self.layout = layout
        self.options = options
        self.hint = hint
        self.checker = RecordChecker(
            file, layout, options.choices, allows_short_rows=options.pads_rows
        )
        self.parser = CsvParser(file, layout)
        self.columns = range(len(layout.headers))
        samples = [self._sampled(column) for column in self.columns]
        self.decimal = _likely_decimal_mark(samples, layout.delimiter, options.cells)
        self.missing_words = cells.MISSING_WORDS | options.cells.missing
        self.parsed_as_text = {
            column
            for column, sample in enumerate(samples)
            if options.cells.forced(column) or not self._starts_as_numbers(sample)
        }
        self.numbers: dict[int, Variable] = {}
        self.texts: dict[int, TextColumn] = {}
        self.doubtful: list[int] = []
        self.blank_rows = 0
        self._parse()

    def may_repeat_header(self) -> bool:
        """A header further down makes text of a column with a word for a name: try the last."""
        written = self.layout.top[0].texts() if self.layout.top else []
        for name in reversed(written):
            if not (cells.is_number(name) or cells.means_missing(name)):
                return any(name in text.cells for text in self.texts.values())
        return False

    def dataset(self) -> Dataset:
        if self.blank_rows:
            self.hint(f"skipped {counted(self.blank_rows, 'blank row')} of {self.file.name}")
        return cells.assemble(
            self.layout.headers, self._variables(), self.options.cells, self.layout.labels
        )

    def _parse(self) -> None:
        frame = self._first_pass()
        self._sort_columns(frame)
        may_have_blank_rows = self._may_have_blank_rows(frame)
        if may_have_blank_rows:
            # Only the text tells a blank row from a row of missing values.
            self.numbers = {}
            self.doubtful = [column for column in self.columns if column not in self.texts]
        if self.doubtful:
            with paths.reading(self.file.name, "delimited text"):
                frame = self.parser.as_text(self.doubtful)
        for column in self.doubtful:
            self.texts[column] = self._text_column(frame, column)
        if may_have_blank_rows:
            self._drop_blank_rows()
        if self._has_line_breaks():
            self.checker.check_quotes()

    def _sampled(self, column: int) -> list[str]:
        return [row.cells[column].strip() for row in self.layout.sample if column < len(row.cells)]

    def _starts_as_numbers(self, sample: list[str]) -> bool:
        fits = cells.NOTATIONS[self.decimal].fits
        return all(cell in self.missing_words or fits(cell) for cell in sample[:_CELLS_FOR_TYPE])

    def _first_pass(self) -> Parsed:
        """Columns that start as plain numbers are parsed as such, and the rest as text."""
        if not self.layout.sample:
            return self.parser.no_rows()
        frame = self.parser.as_numbers(self.parsed_as_text, self.missing_words, self.decimal)
        if frame is not None:
            return frame
        self.checker.check_widths()
        # Only empty cells stick out, or a number is too long for pandas: read it all as text.
        self.parsed_as_text = set(self.columns)
        try:
            return self.parser.as_text(self.columns)
        except ValueError as error:
            last_start = max((record.first for record in self.checker.data_records()), default=1)
            raise self.checker.open_quote(last_start) from error

    def _sort_columns(self, frame: Parsed) -> None:
        for column in self.columns:
            if column in frame.texts:
                self.texts[column] = self._text_column(frame, column)
            elif variable := self._trusted(frame.values[column]):
                self.numbers[column] = variable
            else:
                self.doubtful.append(column)

    @cached_property
    def _has_padded_integers(self) -> bool:
        return self.file.may_have_padded_integers(self.layout.delimiter)

    @cached_property
    def _has_plus_signs(self) -> bool:
        return self.file.count("+", self.file.after_lines(self.layout.skipped)) > 0

    def _trusted(self, values: Array) -> Variable | None:
        """The column, unless only its text can tell what it holds."""
        if values.dtype.kind not in "if":
            return None
        variable = Variable.of(values)
        if variable.type == "double":
            if max(map(abs, extremes(variable.values))) >= cells.EXACT_INTEGERS:
                return None  # digits may have been lost
            if (values[:_CELLS_FOR_FRACTIONS] % 1 > 0).any():
                return variable
        # Whole numbers may be codes, such as 007 or +4412345678.
        is_small = variable.type in ("byte", "int")
        is_large = not is_small and extremes(variable.values)[1] >= cells.SMALLEST_TELEPHONE_NUMBER
        if is_large and self._has_plus_signs:
            return None
        return None if self._has_padded_integers else variable

    def _text_column(self, frame: Parsed, column: int) -> TextColumn:
        codes, distinct = frame.texts[column]
        texts = [unguarded(cell) for cell in distinct]
        return TextColumn(codes, texts, self.options.cells, column)

    def _may_have_blank_rows(self, frame: Parsed) -> bool:
        """pandas pads short rows in silence, so those are looked for too, and refused."""
        *others, last = self.columns
        blank = self._empty_cells(frame, last)
        if blank.any() and not self.checker.delimiters_add_up(frame.rows):
            self.checker.check_widths()
        for column in reversed(others):
            if not blank.any():
                return False
            blank = blank & self._empty_cells(frame, column)
        return bool(blank.any())

    def _empty_cells(self, frame: Parsed, column: int) -> Array:
        if column in self.numbers:
            return np.isnan(self.numbers[column].values)
        if column in self.texts:
            return ~self.texts[column].filled()
        values = frame.values[column]
        return values != values  # only a NaN differs from itself

    def _drop_blank_rows(self) -> None:
        """In a file of one column, a blank line between values is a missing value, so it stays."""
        kept = np.logical_or.reduce([text.filled() for text in self.texts.values()])
        if len(self.texts) == 1:
            kept = np.logical_or.accumulate(kept[::-1])[::-1]  # all up to the last value
        else:
            self.blank_rows = int(np.count_nonzero(~kept))
        for text in self.texts.values():
            text.codes = text.codes[kept]

    def _has_line_breaks(self) -> bool:
        not_numbers = [text for text in self.texts.values() if not text.marks]
        return any("\n" in cell for text in not_numbers for cell in text.cells)

    def _variables(self) -> dict[int, tuple[Variable, dict[float, str]]]:
        """The columns that were asked for, each with its value labels."""
        self._rule_out_decimal_commas()
        self._weigh_mixed_marks()
        agreed_mark = self._agreed_decimal_mark()
        first, last = self.options.columns
        variables: dict[int, tuple[Variable, dict[float, str]]] = {}
        for column in [*self.numbers, *self.texts]:
            if not first <= column + 1 <= last:
                continue
            if column in self.numbers:
                variable = self.numbers[column]
                labels: dict[float, str] = {}
            else:
                variable, labels = self._interpreted(column, agreed_mark)
            if not (variable.is_text or self._is_empty(column)):
                variable = variable._replace(file_column=column + 1)
            variables[column] = (variable, labels)
        return variables

    def _is_empty(self, column: int) -> bool:
        """Whether no cell holds anything, not even a word for missing."""
        if column in self.texts:
            return not any(self.texts[column].cells)
        return column in self.parser.empty_at_first and bool(
            self.numbers[column].is_missing().all()
        )

    def _rule_out_decimal_commas(self) -> None:
        """Without a decimal comma in sight, 10.100.200.100 is an address and 1.234 a decimal."""
        if self.decimal != ".":
            return
        for text in self.texts.values():
            is_open_question = "," in text.marks and not text.forced and len(text.notations) > 1
            if is_open_question and not any("," in cell for cell in text.cells):
                text.marks = text.marks.replace(",", "")

    def _weigh_mixed_marks(self) -> None:
        """A file has one decimal mark: beside 1.5, "1,3" is text. 1.234 does not show which."""
        with_commas = {column: text for column, text in self.texts.items() if text.marks == ","}
        if self.decimal != "." or not with_commas:
            return
        for column in self.numbers:
            pointed = [cell for cell in self._sampled(column) if "." in cell]
            pointed = [cell for cell in pointed if cells.is_number(cell)]
            if not all(map(cells.NOTATIONS[","].fits, pointed)):
                if self.layout.delimiter != ";":  # semicolons speak for decimal commas
                    self._keep_as_text(with_commas)
                return
            if pointed:
                self.hint(
                    f'read "{pointed[0]}" in column {column + 1} as a decimal, though another '
                    'column has decimal commas; decimalseparator(",") reads it as thousands'
                )

    def _keep_as_text(self, with_commas: dict[int, TextColumn]) -> None:
        for column, text in with_commas.items():
            if not text.forced:
                text.marks = ""
                self.hint(
                    f"kept column {column + 1} as text, as it has commas and the file's decimal "
                    f"mark is the point; numericcols({column + 1}) reads them as decimal commas"
                )

    def _agreed_decimal_mark(self) -> str | None:
        """The mark of the columns that show theirs, if they all have the same."""
        shown = {
            text.marks
            for text in self.texts.values()
            if len(text.marks) == 1 and text.shows_its_mark()
        }
        if any(variable.type == "double" for variable in self.numbers.values()):
            shown.add(self.decimal)
        return shown.pop() if len(shown) == 1 else None

    def _interpreted(
        self, column: int, agreed_mark: str | None
    ) -> tuple[Variable, dict[float, str]]:
        """A column that could be read two ways follows the other columns, if they agree."""
        text = self.texts[column]
        interpreted = text.variable(agreed_mark, partial(self.checker.locate, column))
        name = self.layout.headers[column] or f"column {column + 1}"
        ambiguous = text.ambiguous_cell() if agreed_mark else None
        if agreed_mark and ambiguous:
            value = text.notations[agreed_mark].read(ambiguous)
            self.hint(
                f'read "{ambiguous}" in {name} as {value:g}, going by the other columns; '
                "decimalseparator() can say otherwise"
            )
        lost = text.lost_cells()
        if lost:
            self.hint(f"{counted(lost, 'value')} of {name} became missing, not being numbers")
        return interpreted
