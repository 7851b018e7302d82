"""The directives of `display`: values, formats, and a few that move the cursor."""

import re
from typing import NamedTuple

from knncli import limits
from knncli.data.formats import FORMAT, general, parse_format
from knncli.errors import KnnError, ReturnCode, Span, Unsupported
from knncli.report.plain_text import DEFAULT_LINE_SIZE
from knncli.stata.language import words
from knncli.stata.language.expression_parser import Parser
from knncli.stata.language.expressions import strings
from knncli.stata.language.expressions.context import Context
from knncli.stata.language.expressions.evaluate import scalar, scalar_number

_STYLE = re.compile(
    r"(?:as\s+(?:smcl|text|txt|res\w*|err\w*|inp\w*)|in\s+(?:smcl|red|ye\w*|gr\w*|wh\w*|bl\w*))\b"
)
_DIRECTIVE = re.compile(
    r"_(?P<name>n(?:ewline)?|s(?:kip)?|col(?:umn)?|d(?:up)?|c(?:ontinue)?|r(?:equest)?"
    r"|tab|char|asis)\b"
)
_MARKUP = re.compile(
    r"\{(?P<tag>hline|col|space)(?: (?P<count>[0-9]{1,4}))?\}"
    r"|\{c (?P<symbol>[-+|]|-\(|\)-)\}"
    r"|\{(?:bf|it|sf|ul|txt|text|res|result|err|error|inp|input|cmd|hi|hilite)"
    r"(?::(?P<text>[^{}]*))?\}"
)
_BRACES = {"-(": "{", ")-": "}"}
_NUMBER_WIDTH = 10


class Displayed(NamedTuple):
    text: str
    continued: bool  # The next output goes on the same line.
    values: list[float | str]


def displayed(context: Context, span: Span, line_size: int = DEFAULT_LINE_SIZE) -> Displayed:
    """Work out what `display` shows for its arguments."""
    line = _Line(context, line_size)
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

    def __init__(self, context: Context, line_size: int) -> None:
        self.context = context
        self.line_size = line_size
        self.reads_markup = True
        self.text = ""
        self.continued = False
        self.values: list[float | str] = []
        self.next_format: Span | None = None
        self.next_repeats = 1

    def take_directive(self, span: Span) -> int:
        """Obey the directive that starts the span and return its length, or 0 if there is none."""
        text = span.text
        if text.startswith(",,"):
            return len(",,")
        if text.startswith(","):
            self._add(" ")
            return 1
        if style := _STYLE.match(text):
            if style[0].endswith("smcl"):
                self.reads_markup = True
            return style.end()
        if directive := _DIRECTIVE.match(text):
            count, end = self._count(span, span.start + directive.end(), directive["name"])
            self._obey(directive["name"], count)
            return end - span.start
        if form := FORMAT.match(text):
            self.next_format = span.cut(end=span.start + form.end())
            return form.end()
        if text.startswith("%"):
            word, _ = words.first_word(span)
            parse_format(word.text, None, span)  # This raises the error for a bad format.
        return 0

    def _count(self, span: Span, start: int, name: str) -> tuple[int, int]:
        """Read the (count) that may follow a directive's name, and say where the directive ends."""
        if name in ("r", "request"):
            raise Unsupported("display's _request() is not supported; pass an argument", span)
        rest = span.cut(start)
        if rest.start != start or not rest.text.startswith("("):
            return 1, start
        parser = Parser(rest.cut(start + 1))
        count = scalar_number(self.context, parser.expression())
        if not parser.rest.text.startswith(")") or not abs(count) <= limits.TEXT_LENGTH:
            raise KnnError(f"_{name}() takes a count, as in _{name}(2)", ReturnCode.SYNTAX, rest)
        return max(int(count), 0), parser.rest.start + 1

    def _obey(self, name: str, count: int) -> None:
        match name:
            case "n" | "newline":
                self._add("\n" * count)
            case "s" | "skip":
                self._add(" " * count)
            case "tab":
                self._add("\t" * count)
            case "char":
                self._add(strings.byte_character(count))
            case "col" | "column":
                self._add(_blanks_up_to(count, self.text))
            case "c" | "continue":
                self.continued = True
            case "d" | "dup":
                self.next_repeats = count
            case "asis":
                self.reads_markup = False

    def _add(self, text: str) -> None:
        _check_length(len(self.text) + len(text) * self.next_repeats)
        self.text += text * self.next_repeats
        self.next_repeats = 1

    def add_value(self, value: float | str) -> None:
        shown = _shown(value, self.next_format)
        self._add(self._unmarked(shown) if self.reads_markup else shown)
        self.values.append(value)
        self.next_format = None

    def _unmarked(self, text: str) -> str:
        """Obey the tags of SMCL, Stata's markup, that make sense in plain text."""
        result = ""
        done = 0
        for markup in _MARKUP.finditer(text):
            result += text[done : markup.start()]
            result += self._meaning(markup, self.text + result)
            _check_length(len(result))
            done = markup.end()
        return result + text[done:]

    def _meaning(self, markup: re.Match[str], before: str) -> str:
        count = int(markup["count"] or 0)
        match markup["tag"]:
            case "hline" if markup["count"] is None:
                return "-" * (self.line_size - _columns_used(before))
            case "hline":
                return "-" * count
            case "space":
                return " " * count
            case "col":
                return _blanks_up_to(count, before)
        if markup["symbol"]:
            return _BRACES.get(markup["symbol"], markup["symbol"])
        return markup["text"] or ""


def _check_length(length: int) -> None:
    if length > limits.TEXT_LENGTH:
        raise KnnError("too much text to display", ReturnCode.PAST_LIMIT)


def _columns_used(text: str) -> int:
    return len(text.rpartition("\n")[2])


def _blanks_up_to(column: int, before: str) -> str:
    return " " * (column - 1 - _columns_used(before))


def _shown(value: float | str, form: Span | None) -> str:
    if form is not None:
        kind = "string" if isinstance(value, str) else "number"
        return parse_format(form.text, kind, form).padded(value)
    if isinstance(value, str):
        return value
    return general(value, _NUMBER_WIDTH)
