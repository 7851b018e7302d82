"""The directives of `display`: values, formats, and a few that move the cursor."""

import re
from typing import TYPE_CHECKING

from knncli import limits
from knncli.data.formats import FORMAT, general, parse_format
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.language import words
from knncli.stata.language.evaluate import scalar
from knncli.stata.language.expressions import Parser

if TYPE_CHECKING:
    from knncli.stata.runtime.workspace import Workspace

_STYLE = re.compile(
    r"(?:as\s+(?:text|txt|res\w*|err\w*|inp\w*)|in\s+(?:smcl|red|ye\w*|gr\w*|wh\w*|bl\w*))\b|,"
)
_MOVE = re.compile(
    r"_(n(?:ewline)?|s(?:kip)?|col(?:umn)?|d(?:up)?|c(?:ontinue)?|tab)\b(?:\(([0-9]{1,4})\))?"
)
_MARKUP = re.compile(
    r"\{hline ([0-9]{1,4})\}|\{(hline)\}|\{(?:bf|it|txt|text|res|result|err|error)(?::([^{}]*))?\}"
)


def displayed(workspace: "Workspace", span: Span) -> tuple[str, bool, list[float | str]]:
    """The text, whether the line goes on, and the values shown."""
    text, continued, values, form, repeats = "", False, [], None, 1
    while span:
        if (
            directive := _STYLE.match(span.text)
            or _MOVE.match(span.text)
            or FORMAT.match(span.text)
        ):
            part, span = (
                span.cut(end=span.start + directive.end()),
                span.cut(span.start + directive.end()),
            )
            text += " " * (part.text == ",")
            if directive.re is FORMAT:
                form = part
            elif directive.re is _MOVE:
                move, count = directive[1], int(directive[2] or 1)
                if move.startswith("col"):
                    text += " " * (count - 1 - len(text.rpartition("\n")[2]))
                text += {"n": "\n", "s": " ", "t": "\t"}.get(move[0], "") * count
                continued |= move in ("c", "continue")
                repeats = count if move[0] == "d" else 1
            continue
        if span.text[0] == "%":
            parse_format(words.first_word(span)[0].text, None, span)
        parser = Parser(span)
        value, span = scalar(workspace, parser.expression()), parser.rest
        values.append(value)
        if form:
            shown = parse_format(
                form.text, "string" if isinstance(value, str) else "number", form
            ).padded(value)
        else:
            shown = _MARKUP.sub(_unmarked, value) if isinstance(value, str) else general(value, 10)
        if len(text) + len(shown) * repeats > limits.TEXT_LENGTH:
            raise KnnError("too much text to display", ReturnCode.PAST_LIMIT)
        text, form, repeats = text + shown * repeats, None, 1
    return text, continued, values


def _unmarked(markup: re.Match[str]) -> str:
    return "-" * int(markup[1] or 79) if markup[1] or markup[2] else markup[3] or ""
