"""The directives of `display`: values, formats, and a few that move the cursor."""

import re
from typing import NamedTuple

from knncli import limits
from knncli.data.formats import FORMAT, general, parse_format
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.language import words
from knncli.stata.language.context import Context
from knncli.stata.language.evaluate import scalar
from knncli.stata.language.expressions import Parser

_STYLE = re.compile(
    r"(?:as\s+(?:text|txt|res\w*|err\w*|inp\w*)|in\s+(?:smcl|red|ye\w*|gr\w*|wh\w*|bl\w*))\b"
)
_MOVE = re.compile(
    r"_(?P<name>n(?:ewline)?|s(?:kip)?|col(?:umn)?|d(?:up)?|c(?:ontinue)?|tab)\b"
    r"(?:\((?P<count>[0-9]{1,4})\))?"
)
_MARKUP = re.compile(
    r"\{(?P<rule>hline)(?: (?P<width>[0-9]{1,4}))?\}"
    r"|\{(?:bf|it|txt|text|res|result|err|error)(?::(?P<text>[^{}]*))?\}"
)
_NUMBER_WIDTH = 10
_RULE_WIDTH = 79


class Displayed(NamedTuple):
    text: str
    continued: bool  # The next output goes on the same line.
    values: list[float | str]


def displayed(context: Context, span: Span) -> Displayed:
    """Work out what `display` shows for its arguments."""
    line = _Line()
    while span:
        length = line.take_directive(span)
        if length:
            span = span.cut(span.start + length)
        else:
            parser = Parser(span)
            line.add_value(scalar(context, parser.expression()))
            span = parser.rest
    return Displayed(line.text, line.continued, line.values)


class _Line:
    """The output so far, and the directives that wait for the next value."""

    def __init__(self) -> None:
        self.text = ""
        self.continued = False
        self.values: list[float | str] = []
        self.next_format: Span | None = None
        self.next_repeats = 1

    def take_directive(self, span: Span) -> int:
        """Obey the directive that starts the span and return its length, or 0 if there is none."""
        text = span.text
        if text.startswith(","):
            self.text += " "
            return 1
        if style := _STYLE.match(text):
            return style.end()
        if move := _MOVE.match(text):
            self._move(move["name"], int(move["count"] or 1))
            return move.end()
        if form := FORMAT.match(text):
            self.next_format = span.cut(end=span.start + form.end())
            return form.end()
        if text.startswith("%"):
            word, _ = words.first_word(span)
            parse_format(word.text, None, span)  # This raises the error for a bad format.
        return 0

    def _move(self, name: str, count: int) -> None:
        self.next_repeats = 1
        match name:
            case "n" | "newline":
                self.text += "\n" * count
            case "s" | "skip":
                self.text += " " * count
            case "tab":
                self.text += "\t" * count
            case "col" | "column":
                last_line = self.text.rpartition("\n")[2]
                self.text += " " * (count - 1 - len(last_line))
            case "c" | "continue":
                self.continued = True
            case "d" | "dup":
                self.next_repeats = count

    def add_value(self, value: float | str) -> None:
        shown = _shown(value, self.next_format)
        if len(self.text) + len(shown) * self.next_repeats > limits.TEXT_LENGTH:
            raise KnnError("too much text to display", ReturnCode.PAST_LIMIT)
        self.text += shown * self.next_repeats
        self.values.append(value)
        self.next_format = None
        self.next_repeats = 1


def _shown(value: float | str, form: Span | None) -> str:
    if form is not None:
        kind = "string" if isinstance(value, str) else "number"
        return parse_format(form.text, kind, form).padded(value)
    if isinstance(value, str):
        return _MARKUP.sub(_unmarked, value)
    return general(value, _NUMBER_WIDTH)


def _unmarked(markup: re.Match[str]) -> str:
    if markup["rule"]:
        return "-" * int(markup["width"] or _RULE_WIDTH)
    return markup["text"] or ""
