"""The one error type for a user's mistake, and the span of text that it can point at."""

from collections.abc import Iterable
from typing import NamedTuple, SupportsFloat

SHOWN_WIDTH = 100


class Span(NamedTuple):
    """A stretch of a command line."""

    line: str
    start: int
    end: int

    @staticmethod
    def of(line: str) -> "Span":
        return Span(line, 0, len(line)).cut()

    @property
    def text(self) -> str:
        return self.line[self.start : self.end]

    def cut(self, start: int | None = None, end: int | None = None) -> "Span":
        """The part between two positions of the line, less the blanks at its ends."""
        start, end = self.start if start is None else start, self.end if end is None else end
        text = self.line[start:end]
        start += len(text) - len(text.lstrip())
        return Span(self.line, start, start + len(text.strip()))

    def __bool__(self) -> bool:
        return self.end > self.start


class KnnError(Exception):
    """A command failed. `code` is Stata's return code, and `location` the do-file and line."""

    def __init__(self, message: str, code: int = 198, span: Span | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.code = code
        self.span = span
        self.location = ""

    def __str__(self) -> str:
        lines = [f"{self.location}: {self.message}" if self.location else self.message]
        if self.span is not None:
            lines += _underlined(self.span)
        return "\n".join([*lines, f"r({self.code});"])


def _underlined(span: Span) -> list[str]:
    from wcwidth import width

    line = span.line.replace("\t", " ")
    first = max(0, min(span.start - SHOWN_WIDTH // 2, len(line) - SHOWN_WIDTH))
    last = first + SHOWN_WIDTH
    before = "..." * (first > 0) + line[first : span.start]
    marks = "^" * max(width(line[span.start : min(span.end, last)]), 1)
    shown = before + line[span.start : last] + "..." * (last < len(line))
    return [f"    {shown}", "    " + " " * width(before) + marks]


def closest(word: str, choices: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    spellings = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word.lower()[:80], spellings, n=1, cutoff=0.65)
    return spellings[matches[0]] if matches else None


def suggestion(word: str, choices: Iterable[str], otherwise: str = "") -> str:
    """A "did you mean" to end a message with, if any choice is close."""
    match = closest(word, choices)
    return f"; did you mean {match}?" if match else otherwise


def counted(number: SupportsFloat, noun: str) -> str:
    return f"{float(number):,.0f} {noun}{'' if float(number) == 1 else 's'}"
