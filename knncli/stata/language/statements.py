"""Grouping lines into statements: prefixes, braces, `else`, and the rows of `input`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from knncli import limits
from knncli.errors import Span
from knncli.stata.language import words
from knncli.stata.language.lines import Line, UnfinishedError, read_lines

QUIETLY = "QUIetly"
NOISILY = "Noisily"
BARE = (QUIETLY, NOISILY, "CAPture")  # these take no arguments, so their colon is optional
WITH_ARGUMENTS = ("by", "BYSort", "xi", "VERSion")
SPELLINGS = BARE + WITH_ARGUMENTS
_ELSE = re.compile(r"else\b")
_PROGRAM = re.compile(r"\bpr(?:o|og|ogr|ogra|ogram)?\s")
_IF = re.compile(r"(?:else\s+)?if\b")


class Prefix(NamedTuple):
    """A prefix's own arguments, and the command after it, which is None if a colon is lacking."""

    spelling: str
    arguments: Span
    command: Span | None


def split(spelling: str, rest: Span) -> Prefix:
    """Parse what follows a prefix's name."""
    if spelling in WITH_ARGUMENTS:
        return Prefix(spelling, *words.partition(rest, ":"))
    command = rest.cut(rest.start + 1) if rest.text.startswith(":") else rest
    return Prefix(spelling, rest.cut(end=rest.start), command)


def peel(text: Span, among: tuple[str, ...] = SPELLINGS) -> tuple[list[str], Span]:
    """Return the spellings of the prefixes that the text starts with, and what follows them."""
    found: list[str] = []
    while True:
        word, rest = words.first_word(text)
        spelling = next((name for name in among if words.abbreviates(word.text, name)), None)
        if spelling is None:
            return found, text
        command = split(spelling, rest).command
        if command is None:
            return found, text
        found.append(spelling)
        text = command


@dataclass
class Statement:
    """A line without its opening brace, with the block or rows under it and the `else` after it."""

    line: Line
    body: "list[Statement] | None" = None
    otherwise: "Statement | None" = None
    closing: str = "}"  # the line that ends the body
    first_number: int = 2  # what a log numbers the body's first line

    def echo(self) -> Iterator[str]:
        """The statement as Stata's logs show it."""
        first, *rest = self.line.written.split("\n")
        yield f". {first}"
        yield from (f"> {line}" for line in rest)
        for number, line in enumerate(self._inner_lines(1), start=self.first_number):
            yield f"{number:>3}. {line}"

    def _inner_lines(self, depth: int) -> Iterator[str]:
        branch: Statement | None = self
        while branch:
            if branch is not self:
                yield "    " * (depth - 1) + branch.line.written
            if branch.body is not None:
                for inner in branch.body:
                    yield "    " * depth + inner.line.written
                    yield from inner._inner_lines(depth + 1)
                yield "    " * (depth - 1) + branch.closing
            branch = branch.otherwise


def read_statements(script: str, *, semicolons: bool = False) -> list[Statement]:
    return _block(read_lines(script, semicolons=semicolons), None, 0)


def _block(
    lines: Iterator[Line], opening: Line | None, depth: int, closing: str = "}"
) -> list[Statement]:
    limits.check(depth, limits.NESTING, "nested blocks")
    statements: list[Statement] = []
    open_if = None
    for line in lines:
        if line.text == closing and opening:
            return statements
        statement = Statement(line)
        if line.text.endswith("{"):
            statement = Statement(
                line._replace(text=line.text[:-1].rstrip()), _block(lines, line, depth + 1)
            )
        elif _starts_input(line.text):
            statement = Statement(line, _rows(lines, line), closing="end")
        elif _starts_program(line.text):
            body = _block(lines, line, depth + 1, "end")
            statement = Statement(line, body, closing="end", first_number=1)
        if open_if and _ELSE.match(line.text):
            open_if.otherwise = statement
        else:
            statements.append(statement)
        if line.text:
            open_if = statement if _IF.match(line.text) else None
    if opening:
        opener = "program" if closing == "end" else "{"
        raise UnfinishedError(f"{opener} has no matching {closing}", opening.number)
    return statements


def _starts_input(text: str) -> bool:
    if "inp" not in text:  # spares most lines the parsing of prefixes
        return False
    command = peel(Span.of(text), among=BARE)[1]
    name, variables = words.first_word(command)
    return words.abbreviates(name.text, "INPut") and bool(variables)


def _starts_program(text: str) -> bool:
    if not _PROGRAM.search(text):  # spares most lines the parsing of prefixes
        return False
    command = peel(Span.of(text), among=BARE)[1]
    name, rest = words.first_word(command)
    second = words.first_word(rest)[0].text
    if not words.abbreviates(name.text, "PRogram") or not second:
        return False
    return not words.is_among(second, "drop DIr List")


def _rows(lines: Iterator[Line], opening: Line) -> list[Statement]:
    rows: list[Statement] = []
    for line in lines:
        if line.text == "end":
            return rows
        if line.text:
            rows.append(Statement(line))
    raise UnfinishedError("input has no matching end", opening.number)
