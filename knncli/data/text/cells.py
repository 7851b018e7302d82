"""Reading columns of text cells as numbers, where that is what they surely are."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.data import missing, names
from knncli.data.dataset import Dataset, Variable, factorize
from knncli.errors import KnnError, ReturnCode

MISSING_WORDS = frozenset(
    [
        "",
        ".",
        "..",
        ":",
        "?",
        "NA",
        "N/A",
        "n/a",
        "na",
        "NaN",
        "nan",
        "NAN",
        "#N/A",
        "#NA",
        "#DIV/0!",
        "#NAME?",
        "#NULL!",
        "#NUM!",
        "#REF!",
        "#VALUE!",
        "<NA>",
        "NULL",
        "null",
    ]
)
TRUTH = {"true": 1.0, "false": 0.0}
INFINITE = re.compile(r"[-+]?(?:inf|infinity|∞)", re.IGNORECASE)
EXACT_INTEGERS = 2**53
_EXACT_DIGITS = len(str(EXACT_INTEGERS))
ALL_COLUMNS = 0
QUOTED_LENGTH = 40  # the most characters of a cell that a message repeats
# Zero-padded codes, telephone numbers and very long integers are identifiers, which a float would
# garble.
SMALLEST_TELEPHONE_NUMBER = 10**7
_CODE = re.compile(r"[-+]?0[0-9]+(?:[eE][0-9]+)?|\+[0-9]{8,}")
_LONG_INTEGER = re.compile(r"[-+]?(?:[0-9]{16,}|[0-9]{1,3}(?:,[0-9]{3}){5,})")
_OTHER_MARK = {".": ",", ",": "."}
_GROUPING = " \xa0\u202f\u2009'’"


class CellOptions(NamedTuple):
    """What the user said about a file's cells. Column numbers count from 1, and 0 means all."""

    missing: frozenset[str] = frozenset()
    decimal: str = ""
    grouping: str = ""
    string_columns: frozenset[int] = frozenset()
    numeric_columns: frozenset[int] = frozenset()
    case: str = "lower"
    as_float: bool = False

    def forced(self, column: int) -> str | None:
        """Whether the user made this column, counted from 0, "string" or "numeric"."""
        for chosen in (column + 1, ALL_COLUMNS):
            if chosen in self.string_columns:
                return "string"
            if chosen in self.numeric_columns:
                return "numeric"
        return None

    def missing_numbers(self) -> list[float]:
        """The missing words that are numbers, so that -99 also finds -99.0."""
        notation = NOTATIONS["."]
        return [
            _number(word, notation)
            for word in self.missing
            if notation.fits(word) or INFINITE.fullmatch(word)
        ]

    def marks(self) -> str:
        """The decimal marks that are still possible."""
        return self.decimal or _OTHER_MARK.get(self.grouping, ".,")


class Notation:
    """Numbers with one decimal mark, and perhaps with their digits in groups."""

    def __init__(self, decimal: str, grouping: str = "") -> None:
        separators = grouping or _OTHER_MARK.get(decimal, "") + _GROUPING
        point = re.escape(decimal)
        gap = f"[{re.escape(separators)}]"
        grouped = rf"[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{3}})+"
        if "," in separators:  # India groups in twos above the thousands
            grouped += "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
        digits = f"(?:{grouped}|[0-9]+)(?:{point}[0-9]*)?|{point}[0-9]+"
        exponent = "[eE][-+]?[0-9]+"
        self.fits = re.compile(f"[-+−]?(?:{digits})(?:{exponent})?").fullmatch
        self._plain = str.maketrans({**dict.fromkeys(separators), decimal: ".", "−": "-"})

    def read(self, cell: str) -> float:
        return float(cell.translate(self._plain))


NOTATIONS = {mark: Notation(mark) for mark in ".,"}


def is_number(cell: str) -> bool:
    return any(notation.fits(cell) for notation in NOTATIONS.values())


def is_identifier(cell: str) -> bool:
    return bool(_CODE.fullmatch(cell)) or is_too_long(cell)


def is_too_long(cell: str) -> bool:
    """Whether it is a whole number that a float cannot hold exactly."""
    if not _LONG_INTEGER.fullmatch(cell):
        return False
    digits = cell.lstrip("+-").replace(",", "")
    return len(digits) > _EXACT_DIGITS or int(digits) > EXACT_INTEGERS


def means_missing(cell: str) -> bool:
    return cell in MISSING_WORDS or cell in missing.BY_NAME


def why_text(cells: Array) -> str:
    """For a string variable that is mostly numbers: the cell to blame, and the fix."""
    codes, distinct = factorize(cells, ordered=False)
    numeric = np.array([is_number(cell) for cell in distinct], dtype=bool)
    stray = ~numeric & ~np.array([means_missing(cell) for cell in distinct], dtype=bool)
    if not numeric.any() or stray[codes].sum() > numeric[codes].sum():
        return ""
    if not stray.any():
        return _why_numbers_are_text(cells, distinct)
    return (
        f"{_first_sighting(cells, distinct[stray][0])}; correct that cell or, if it means missing, "
        "name it in --missing or missing() when loading"
    )


def _why_numbers_are_text(cells: Array, distinct: Array) -> str:
    too_long = next(filter(is_too_long, distinct), None)
    if too_long:
        return (
            f"{_first_sighting(cells, too_long)}, which has more digits than a number holds; "
            "correct that cell, or round it with destring's force option"
        )
    code = next(filter(is_identifier, distinct), None)
    if code:
        return f"{_first_sighting(cells, code)}, written like a code; convert it with destring"
    return "it holds numbers as text; convert it with destring"


def _first_sighting(cells: Array, cell: str) -> str:
    row = int((cells == cell).argmax())
    return f'observation {row + 1:,} holds "{cell[:QUOTED_LENGTH]}"'


class TextColumn:
    """A column's distinct cells, without blanks at their ends, and the code of each row's cell."""

    def __init__(
        self, codes: Array, distinct: Iterable[str], options: CellOptions, number: int
    ) -> None:
        self.codes = codes
        self._written = [cell.strip() for cell in distinct]
        self.cells = self._written
        if options.missing:
            self.cells = ["" if cell in options.missing else cell for cell in self.cells]
        self.forced = options.forced(number)
        self.notations = {mark: Notation(mark, options.grouping) for mark in options.marks()}
        self.marks = "" if self.forced == "string" else self._possible_marks()

    def filled(self) -> Array:
        """Which rows hold anything at all, be it a word for missing."""
        return np.array([bool(cell) for cell in self._written], dtype=bool)[self.codes]

    def _possible_marks(self) -> str:
        """The decimal marks under which this is a column of numbers."""
        marks = "".join(self.notations)
        any_number = False
        for cell in self.cells:
            fitting = "".join(mark for mark in marks if self.notations[mark].fits(cell))
            if fitting and (self.forced or not is_identifier(cell)):
                marks = fitting
                any_number = True
            elif not (self.forced or means_missing(cell) or INFINITE.fullmatch(cell)):
                return ""
        # Where nothing at all is a number, "NA" is as likely to be missing as anything.
        if any_number or self.forced or all(map(means_missing, self.cells)):
            return marks
        return ""

    def shows_its_mark(self) -> bool:
        """Whether some cell is a number under one decimal mark only."""
        with_point = NOTATIONS["."].fits
        with_comma = NOTATIONS[","].fits
        return any(bool(with_point(cell)) != bool(with_comma(cell)) for cell in self.cells)

    def lost_cells(self) -> int:
        """How many rows hold text that a forced numeric column drops."""
        if self.forced != "numeric":
            return 0
        lost = np.array(
            [not (means_missing(cell) or is_number(cell)) for cell in self.cells], dtype=bool
        )
        return int(lost[self.codes].sum())

    def ambiguous_cell(self) -> str | None:
        """A cell such as 1,234, if nothing else in the column shows what it means."""
        if len(self.marks) > 1:
            for cell in self.cells:
                if ("." in cell or "," in cell) and is_number(cell):
                    return cell
        return None

    def variable(
        self, decimal: str | None, locate: Callable[[str], str]
    ) -> tuple[Variable, dict[float, str]]:
        """The column and its value labels.

        `decimal` is the rest of the file's mark, and `locate` says where a cell is, for errors.
        """
        if self.marks:
            return Variable.of(self._numbers(decimal, locate)[self.codes]), {}
        if not self.forced and all(
            cell.lower() in TRUTH or means_missing(cell) for cell in self.cells
        ):
            return self._truth_values()
        return Variable(np.array(self.cells, dtype=object)[self.codes], "str"), {}

    def _notation(self, decimal: str | None, locate: Callable[[str], str]) -> Notation:
        if decimal and decimal in self.marks:
            return self.notations[decimal]
        cell = self.ambiguous_cell() if decimal is None else None
        if cell:
            one, other = (f"{notation.read(cell):g}" for notation in self.notations.values())
            raise KnnError(
                f'{locate(cell)}: "{cell}" could mean {one} or {other}; say which, by importing '
                'with decimalseparator(".") or decimalseparator(",")',
                ReturnCode.FILE_UNREADABLE,
            )
        return self.notations[self.marks[0]]

    def _numbers(self, decimal: str | None, locate: Callable[[str], str]) -> Array:
        """The number in each distinct cell."""
        notation = self._notation(decimal, locate)
        numbers = np.array([_number(cell, notation) for cell in self.cells], dtype=float)
        too_large = np.flatnonzero(np.abs(numbers) >= missing.FIRST)
        if len(too_large):
            cell = self.cells[too_large[0]]
            raise KnnError(
                f'{locate(cell)}: "{cell}" is infinite or too large; to read it as missing, '
                f"use --missing={cell} or missing({cell})",
                ReturnCode.FILE_UNREADABLE,
            )
        return numbers

    def _truth_values(self) -> tuple[Variable, dict[float, str]]:
        """TRUE and FALSE are 1 and 0, labelled as spelled so that they export unchanged."""
        numbers = np.array([TRUTH.get(cell.lower(), math.nan) for cell in self.cells])
        labels = {TRUTH[cell.lower()]: cell for cell in self.cells if cell.lower() in TRUTH}
        return Variable(numbers[self.codes], "byte"), labels


def _number(cell: str, notation: Notation) -> float:
    if notation.fits(cell):
        return notation.read(cell)
    return math.inf if INFINITE.fullmatch(cell) else missing.BY_NAME.get(cell, math.nan)


def number_in(cell: str, mark: str) -> float:
    """The number that a cell is read as under this decimal mark, or NaN."""
    notation = NOTATIONS[mark]
    return notation.read(cell) if notation.fits(cell) else TRUTH.get(cell.lower(), math.nan)


def assemble(
    headers: list[str],
    columns: Mapping[int, tuple[Variable, dict[float, str]]],
    options: CellOptions,
    labels: Sequence[str] = (),
) -> Dataset:
    """Name the columns, numbered from 0, and drop those with neither header nor values.

    A column without one of the `labels` is labelled with its header.
    """
    variables = {}
    value_labels = {}
    all_names = names.from_headers(headers, options.case)
    for number, (variable, meanings) in sorted(columns.items()):
        name = all_names[number]
        header = headers[number]
        if not header and variable.is_missing().all():
            continue
        if options.missing and not variable.is_text:
            absent = np.isin(variable.values, options.missing_numbers())
            variable = variable.with_values(np.where(absent, np.nan, variable.values))
        if options.as_float and variable.type == "double":
            variable = Variable.of(variable.values, "float")._replace(
                file_column=variable.file_column
            )
        if meanings:
            value_labels[name] = meanings
        label = header if header != name else ""
        if number < len(labels) and labels[number]:
            label = labels[number]
        variables[name] = variable._replace(
            header=header, label=label, value_label=name if meanings else ""
        )
    return Dataset.of(variables, value_labels=value_labels)
