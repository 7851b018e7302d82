"""The one error type for a user's mistake, and the span of text that it can point at."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple, SupportsFloat

SHOWN_WIDTH = 100  # A longer command is cut down to the part around its error.
_LONGEST_COMPARED = 80
_LEAST_LIKENESS = 0.65
_LETTERS_PER_SLIP = 4


class ReturnCode(IntEnum):
    """Stata's numbers for kinds of failure, which scripts read in `_rc`."""

    BREAK = 1
    UNSAVED_DATA = 4
    NOT_SORTED = 5
    WRONG_KIND = 7
    ASSERTION_FALSE = 9
    REQUIRED = 100
    NOT_ALLOWED = 101
    TOO_FEW_VARIABLES = 102
    TOO_MANY_VARIABLES = 103
    FILES_DISAGREE = 106
    NOT_A_STRING = 107
    TYPE_MISMATCH = 109
    ALREADY_DEFINED = 110
    NOT_FOUND = 111
    INVALID_FORMAT = 120
    INVALID_NUMLIST = 121
    NUMLIST_TOO_SHORT = 122
    NUMLIST_TOO_LONG = 123
    NUMLIST_OUT_OF_ORDER = 124
    NUMLIST_OUT_OF_RANGE = 125
    NUMLIST_NOT_WHOLE = 126
    UNBALANCED = 132
    UNKNOWN_FUNCTION = 133
    NOT_RCLASS = 151
    NOT_ECLASS = 152
    NO_SUCH_FOLDER = 170
    LABEL_EXISTS = 180
    NOT_LABELED = 182
    OPTIONS_CONFLICT = 184
    NOT_WITH_BY = 190
    SYNTAX = 198
    UNKNOWN_COMMAND = 199
    NO_ESTIMATES = 301
    WRONG_ESTIMATES = 321
    FRACTIONAL_WEIGHTS = 401
    NEGATIVE_WEIGHTS = 402
    NOT_A_FACTOR = 452
    AMBIGUOUS_DATA = 459
    CANNOT_COMPUTE = 498
    CONFORMABILITY = 503
    MATRIX_HAS_MISSING = 504
    NOT_SYMMETRIC = 505
    SINGULAR = 506
    NAME_CONFLICT = 507
    FILE_NOT_FOUND = 601
    FILE_EXISTS = 602
    FILE_FAILED = 603
    LOG_OPEN = 604
    NO_LOG = 606
    FILE_UNREADABLE = 610
    UNEXPECTED_END = 612
    ALREADY_PRESERVED = 621
    NOTHING_PRESERVED = 622
    OUT_OF_MEMORY = 909
    PAST_LIMIT = 1000
    NO_OBSERVATIONS = 2000
    TOO_FEW_OBSERVATIONS = 2001


class Span(NamedTuple):
    """A stretch of a command line."""

    line: str
    start: int
    end: int

    @staticmethod
    def of(line: str) -> "Span":
        """Span a whole line, less the blanks at its ends."""
        return Span(line, 0, len(line)).cut()

    @property
    def text(self) -> str:
        return self.line[self.start : self.end]

    def cut(self, start: int | None = None, end: int | None = None) -> "Span":
        """Give the part between two positions of the line, less the blanks at its ends."""
        if start is None:
            start = self.start
        if end is None:
            end = self.end
        text = self.line[start:end]
        start += len(text) - len(text.lstrip())
        return Span(self.line, start, start + len(text.strip()))

    def __bool__(self) -> bool:
        return self.end > self.start


class KnnWarning(UserWarning):
    """An estimator's doubt about its data or its score. The result is given all the same."""


class KnnError(Exception):
    """A command failed. `code` is Stata's return code, and `location` the do-file and line."""

    def __init__(
        self, message: str, code: int = ReturnCode.SYNTAX, span: Span | None = None
    ) -> None:
        # Unpickling calls the class with these arguments, and then restores the attributes.
        super().__init__(message)
        self.message = message
        self.code = int(code)
        self.span = span
        self.location = ""

    def __str__(self) -> str:
        lines = [f"{self.location}: {self.message}" if self.location else self.message]
        if self.span is not None:
            lines += _underlined(self.span)
        return "\n".join([*lines, f"r({self.code});"])


class Unsupported(KnnError):  # noqa: N818
    """Stata has what was asked for, and knncli does not.

    The command would have worked in Stata, so `capture` lets this error through.
    """

    def __init__(
        self, message: str, span: Span | None = None, *, code: int = ReturnCode.UNKNOWN_COMMAND
    ) -> None:
        super().__init__(message, code, span)


def _underlined(span: Span) -> list[str]:
    """Show the span's line, with carets under the span."""
    from wcwidth import width

    line = span.line.replace("\t", " ")
    first = max(0, min(span.start - SHOWN_WIDTH // 2, len(line) - SHOWN_WIDTH))
    last = first + SHOWN_WIDTH
    before = line[first : span.start]
    if first > 0:
        before = "..." + before
    rest = line[span.start : last]
    if last < len(line):
        rest += "..."
    marked = line[span.start : min(span.end, last)]
    carets = " " * width(before) + "^" * max(width(marked), 1)
    return [f"    {before}{rest}", f"    {carets}"]


def closest(word: str, choices: Iterable[str]) -> str | None:
    """Find the choice that a word is most likely a misspelling of, if any is close."""
    from difflib import get_close_matches

    spellings = {choice.lower(): choice for choice in choices}
    compared = word.lower()[:_LONGEST_COMPARED]
    for match in get_close_matches(compared, spellings, cutoff=_LEAST_LIKENESS):
        if _is_slip(compared.removesuffix("()"), match.removesuffix("()")):
            return spellings[match]
    return None


def _is_slip(typed: str, meant: str) -> bool:
    """Say whether a word is another one cut short, or with a letter in four wrong at most."""
    from difflib import SequenceMatcher

    if meant == f"no{typed}" or typed == f"no{meant}":
        return False
    if meant.startswith(typed):
        return True
    shared = sum(block.size for block in SequenceMatcher(a=typed, b=meant).get_matching_blocks())
    wrong = max(len(typed), len(meant)) - shared
    return shared > 1 and wrong <= max(1, len(typed) // _LETTERS_PER_SLIP)


def suggestion(word: str, choices: Iterable[str], otherwise: str = "") -> str:
    """Make a "did you mean" to end a message with, if any choice is close."""
    match = closest(word, choices)
    return f"; did you mean {match}?" if match else otherwise


def counted(number: SupportsFloat, noun: str, *, commas: bool = True) -> str:
    """Write a count with its noun, as in "1 row" or "2,000 rows"."""
    count = float(number)
    if count == 1:
        return f"1 {noun}"
    return f"{count:,.0f} {noun}s" if commas else f"{count:.0f} {noun}s"
