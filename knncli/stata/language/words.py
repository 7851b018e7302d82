"""Words, quoted strings and brackets: the level at which commands are cut into parts."""

import math
import re
from collections.abc import Iterable, Iterator

from knncli import limits
from knncli.data.formats import SIGNED_NUMBER
from knncli.errors import KnnError, ReturnCode, Span, suggestion

NAME = re.compile(r"[^\W\d]\w*")
_STRUCTURE = re.compile(r"""`"|["()\[\]]""")
_COMPOUND_QUOTE = re.compile(r"""`"|"'""")
_CLOSERS = {"(": ")", "[": "]"}


def string_end(span: Span, start: int) -> int:
    """The position after the "string" or `"string"' that opens at `start`."""
    if span.line[start] == '"':
        if (end := span.line.find('"', start + 1, span.end)) >= 0:
            return end + 1
    else:
        depth = 0
        for quote in _COMPOUND_QUOTE.finditer(span.line, start, span.end):
            depth += 1 if quote.group() == '`"' else -1
            if depth == 0:
                return quote.end()
    raise KnnError(
        "this quote is never closed", ReturnCode.UNBALANCED, Span(span.line, start, start + 1)
    )


def masked(span: Span) -> str:
    """The span's text, with the insides of its strings and brackets blotted out."""
    parts, opened, at, shown = [], list[int](), span.start, span.start
    while mark := _STRUCTURE.search(span.line, at, span.end):
        token, at = mark.group(), mark.end()
        if not opened:
            parts.append(span.line[shown:at])
            shown = at
        if token in _CLOSERS:
            opened.append(mark.start())
        elif token in ('"', '`"'):
            at = string_end(span, mark.start())
        elif not opened or _CLOSERS[span.line[opened.pop()]] != token:
            raise KnnError(
                f"this {token} closes nothing",
                ReturnCode.UNBALANCED,
                Span(span.line, mark.start(), at),
            )
        if not opened:
            parts.append("\0" * (at - 1 - shown))
            shown = at - 1
    if opened:
        where = Span(span.line, opened[-1], opened[-1] + 1)
        raise KnnError(f"this {where.text} is never closed", ReturnCode.UNBALANCED, where)
    return "".join(parts) + span.line[shown : span.end]


def find_all(span: Span, pattern: str) -> Iterator[Span]:
    """Matches outside strings and brackets."""
    for match in re.finditer(pattern, masked(span)):
        yield Span(span.line, span.start + match.start(), span.start + match.end())


def words(span: Span) -> list[Span]:
    return list(find_all(span, r"\S+"))


def split(span: Span, separator: str) -> list[Span]:
    """The parts between matches of a pattern."""
    marks = list(find_all(span, separator))
    starts, ends = (
        [span.start, *(mark.end for mark in marks)],
        [*(mark.start for mark in marks), span.end],
    )
    return [span.cut(start, end) for start, end in zip(starts, ends, strict=True)]


def partition(span: Span, separator: str) -> tuple[Span, Span | None]:
    """What stands before the first match of a pattern, and after it if there is one."""
    mark = next(find_all(span, separator), None)
    return (span, None) if mark is None else (span.cut(end=mark.start), span.cut(mark.end))


def first_word(span: Span) -> tuple[Span, Span]:
    """The leading name (or else word) and the rest, which need not be well formed."""
    match = re.compile(r"\w+|\S*").match(span.line, span.start, span.end)
    end = match.end() if match else span.start
    return span.cut(end=end), span.cut(end)


def called(word: Span) -> tuple[Span, Span | None]:
    """`name(argument)` as its two parts, and any other word with None."""
    opening = word.line.find("(", word.start, word.end)
    if opening < 0 or not word.text.endswith(")"):
        return word, None
    return word.cut(end=opening), word.cut(opening + 1, word.end - 1)


def unquoted(span: Span) -> str:
    """The text, less one pair of quotes if they enclose all of it."""
    text = span.text
    if text.startswith('`"') and string_end(span, span.start) == span.end:
        return text[2:-2]
    return (
        text[1:-1]
        if len(text) > 1 and text[0] == text[-1] == '"' and '"' not in text[1:-1]
        else text
    )


def free_words(text: str) -> list[str]:
    """The words of a macro, unquoted. Brackets mean nothing here."""
    found = re.findall(r"""`"(.*?)"'|"([^"]*)"|(\S+)""", text)
    return ["".join(parts) for parts in found]


def abbreviates(word: str, name: str) -> bool:
    """Whether `word` is `name`, or enough of it: the capitals are the shortest form."""
    rest = re.search("[a-z]", name)
    shortest = rest.start() if rest and name[0].isupper() else len(name)
    return len(word) >= shortest and name.lower().startswith(word)


def keyword(word: Span, names: Iterable[str], what: str) -> str:
    """The name that a word abbreviates, in lower case."""
    names = list(names)
    for name in names:
        if abbreviates(word.text.lower(), name):
            return name.lower()
    spelled = [name.lower() for name in names]
    advice = suggestion(word.text, spelled, f"; use one of {', '.join(spelled)}")
    raise KnnError(
        f"unknown {what} {word.text}{advice}" if word else f"{what} is missing{advice}",
        ReturnCode.SYNTAX,
        word,
    )


def number(
    span: Span, lowest: float = -math.inf, highest: float = math.inf, whole: bool = False
) -> float:
    value = float(span.text) if SIGNED_NUMBER.fullmatch(span.text) else math.nan
    if not (math.isfinite(value) and lowest <= value <= highest) or (whole and value % 1):
        bounds = f" of at least {lowest:,}" if lowest > -math.inf else ""
        bounds = f" from {lowest:,} to {highest:,}" if highest < math.inf else bounds
        raise KnnError(f"expected a {'whole ' * whole}number{bounds} here", ReturnCode.SYNTAX, span)
    return value


def integer(span: Span, lowest: float = -math.inf, highest: float = math.inf) -> int:
    return int(number(span, lowest, highest, whole=True))


def steps(span: Span) -> tuple[float, float, int]:
    """The start, step and length of `a`, `a/b`, `a(step)b` or `a[step]b`."""
    part = f"({SIGNED_NUMBER.pattern})"
    match = re.fullmatch(rf"{part}(?:\s*(?:/|[(\[]\s*{part}\s*[)\]])\s*{part})?", span.text)
    if match:
        first, last = float(match[1]), float(match[3] or match[1])
        step = float(match[2] or 1)
        if step and math.isfinite(length := (last - first) / step):
            return first, step, max(math.floor(length + 1e-9) + 1, 0)
    raise KnnError(
        "invalid list of numbers; write it like 5, 1/10, 1(2)9 or 1 3 5",
        ReturnCode.INVALID_NUMLIST,
        span,
    )


def numlist(span: Span) -> list[float]:
    values: list[float] = []
    for item in find_all(span, r"[^\s,]+(?:\s*/\s*[^\s,]+)?"):
        first, step, length = steps(item)
        if not length and "/" in item.text:  # a list, unlike a loop, may count down
            step, length = -1, int(first - float(item.text.split("/")[1])) + 1
        limits.check(len(values) + length, limits.NUMLIST, "numbers in a list", span=item)
        values += [float(f"{first + step * place:.15g}") for place in range(length)]
    if not values:
        raise KnnError("expected a list of numbers here", ReturnCode.NUMLIST_TOO_SHORT, span)
    return values
