"""Words, quoted strings and brackets: the level at which commands are cut into parts."""

import math
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from knncli import limits
from knncli.data import formats
from knncli.errors import KnnError, ReturnCode, Span, Unsupported, suggestion
from knncli.stata.language import stata_names

NAME = re.compile(r"[^\W\d]\w*")
SIGNED_NUMBER = formats.SIGNED_NUMBER
BLOT = "\0"  # What `masked` puts in place of each hidden character.
_STRUCTURE = re.compile(r"""`"|["()\[\]]""")
_COMPOUND_QUOTE = re.compile(r"""`"|"'""")
_QUOTES = ('"', '`"')
_CLOSERS = {"(": ")", "[": "]"}
_FIRST_WORD = re.compile(r"\w+|\S*")
_STEPS = re.compile(
    rf"""(?P<first>{SIGNED_NUMBER.pattern})
         (?: \s* (?: / | [(\[] \s* (?P<step>{SIGNED_NUMBER.pattern}) \s* [)\]] )
             \s* (?P<last>{SIGNED_NUMBER.pattern}) )?""",
    re.VERBOSE,
)
_UP_TO = r"(?:\s*:\s*|\s+to\s+)"
_PROGRESSION = re.compile(
    rf"""(?P<first>{SIGNED_NUMBER.pattern}) [\s,]+ (?P<second>{SIGNED_NUMBER.pattern})
         {_UP_TO} (?P<last>{SIGNED_NUMBER.pattern})""",
    re.VERBOSE,
)
_NUMLIST_ITEM = (
    rf"[^\s,]+[\s,]+[^\s,:]+{_UP_TO}[^\s,]+"  # 1 3 to 9
    r"|[^\s,(\[]+\s*[(\[]\0*[)\]]\s*[^\s,]+"  # 1 (2) 9
    r"|[^\s,]+(?:\s*/\s*[^\s,]+)?"  # 1, or 1/9
)
# In floating point .3 / .1 is just under 3, yet 0(.1).3 must reach its end.
_STEP_TOLERANCE = 1e-9


def string_end(span: Span, start: int) -> int:
    """Find the position after the "string" or `"string"' that opens at `start`."""
    if span.line[start] == '"':
        end = span.line.find('"', start + 1, span.end)
        if end >= 0:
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


def _bracket_end(span: Span, start: int) -> int:
    """Find the position after the bracket that closes the one at `start`."""
    opened = [start]
    at = start + 1
    while opened:
        mark = _STRUCTURE.search(span.line, at, span.end)
        if mark is None:
            raise _unbalanced(span, opened[-1], "is never closed")
        token = mark.group()
        at = mark.end()
        if token in _CLOSERS:
            opened.append(mark.start())
        elif token in _QUOTES:
            at = string_end(span, mark.start())
        elif token == _CLOSERS[span.line[opened[-1]]]:
            opened.pop()
        else:
            raise _unbalanced(span, mark.start(), "closes nothing")
    return at


def _unbalanced(span: Span, at: int, fault: str) -> KnnError:
    bracket = Span(span.line, at, at + 1)
    return KnnError(f"this {bracket.text} {fault}", ReturnCode.UNBALANCED, bracket)


def masked(span: Span) -> str:
    """Give the span's text, with the insides of its strings and brackets blotted out."""
    parts = []
    at = span.start
    while mark := _STRUCTURE.search(span.line, at, span.end):
        if mark.group() in _CLOSERS:
            end = _bracket_end(span, mark.start())
        elif mark.group() in _QUOTES:
            end = string_end(span, mark.start())
        else:
            raise _unbalanced(span, mark.start(), "closes nothing")
        last = end - 1
        parts += [span.line[at : mark.end()], BLOT * (last - mark.end()), span.line[last]]
        at = end
    return "".join(parts) + span.line[at : span.end]


def find_all(span: Span, pattern: str) -> Iterator[Span]:
    """Yield the matches of a pattern outside strings and brackets."""
    for match in re.finditer(pattern, masked(span)):
        yield Span(span.line, span.start + match.start(), span.start + match.end())


def words(span: Span) -> list[Span]:
    """Split at the blanks outside strings and brackets."""
    return list(find_all(span, r"\S+"))


def split(span: Span, separator: str) -> list[Span]:
    """List the parts between matches of a pattern."""
    marks = list(find_all(span, separator))
    starts = [span.start] + [mark.end for mark in marks]
    ends = [mark.start for mark in marks] + [span.end]
    return [span.cut(start, end) for start, end in zip(starts, ends, strict=True)]


def partition(span: Span, separator: str) -> tuple[Span, Span | None]:
    """Give what stands before the first match of a pattern, and after it if there is one."""
    mark = next(find_all(span, separator), None)
    if mark is None:
        return span, None
    return span.cut(end=mark.start), span.cut(mark.end)


def first_word(span: Span) -> tuple[Span, Span]:
    """Split the leading name (or else word) from the rest, which need not be well formed."""
    match = _FIRST_WORD.match(span.line, span.start, span.end)
    end = match.end() if match else span.start
    return span.cut(end=end), span.cut(end)


def called(word: Span) -> tuple[Span, Span | None]:
    """Split `name(argument)` into its two parts. Any other word comes back with None."""
    opening = word.line.find("(", word.start, word.end)
    if opening < 0 or not word.text.endswith(")"):
        return word, None
    return word.cut(end=opening), word.cut(opening + 1, word.end - 1)


def unquoted(span: Span) -> str:
    """Give the text, less one pair of quotes if they enclose all of it."""
    text = span.text
    if text.startswith('`"') and string_end(span, span.start) == span.end:
        return text[2:-2]
    if text.startswith('"') and text.endswith('"') and text.count('"') == 2:
        return text[1:-1]
    return text


def quoted(text: str) -> str:
    """Put text in quotes, which are compound ones if it holds a quote itself."""
    if '"' in text:
        return f'`"{text}"\''
    return f'"{text}"'


def free_words(text: str) -> list[str]:
    """List the words of a macro, unquoted. Brackets mean nothing here."""
    found = re.findall(r"""`"(.*?)"'|"([^"]*)"|(\S+)""", text)
    return ["".join(parts) for parts in found]


def abbreviates(word: str, name: str) -> bool:
    """Say whether `word` is `name`, or enough of it: the capitals are the shortest form."""
    first_small = re.search("[a-z]", name)
    shortest = first_small.start() if first_small and name[0].isupper() else len(name)
    return len(word) >= shortest and name.lower().startswith(word)


def is_among(word: str, names: str) -> bool:
    """Say whether a word abbreviates any of the names, which are parted by blanks."""
    return any(abbreviates(word, name) for name in names.split())


def keyword(word: Span, names: Iterable[str], what: str) -> str:
    """Give the name that a word abbreviates, in lower case."""
    names = list(names)
    for name in names:
        if abbreviates(word.text.lower(), name):
            return name.lower()
    if is_among(word.text.lower(), stata_names.KEYWORDS.get(what, "")):
        raise stata_names.lacking(f"{what} {word.text}", word)
    spelled = [name.lower() for name in names]
    fault = f"unknown {what} {word.text}" if word else f"{what} is missing"
    advice = suggestion(word.text, spelled, f"; use one of {', '.join(spelled)}")
    raise KnnError(fault + advice, ReturnCode.SYNTAX, word)


def number(span: Span, lowest: float = -math.inf, highest: float = math.inf) -> float:
    """Read a number that lies within the bounds."""
    value = _number_within(span, lowest, highest)
    if value is None:
        raise _expected("number", span, lowest, highest)
    return value


def integer(span: Span, lowest: float = -math.inf, highest: float = math.inf) -> int:
    """Read a whole number that lies within the bounds."""
    value = _number_within(span, lowest, highest)
    if value is None or not value.is_integer():
        raise _expected("whole number", span, lowest, highest)
    return int(value)


def _number_within(span: Span, lowest: float, highest: float) -> float | None:
    if not SIGNED_NUMBER.fullmatch(span.text):
        return None
    value = float(span.text)
    return value if math.isfinite(value) and lowest <= value <= highest else None


def _expected(what: str, span: Span, lowest: float, highest: float) -> KnnError:
    if highest < math.inf:
        what += f" from {lowest:,} to {highest:,}"
    elif lowest > -math.inf:
        what += f" of at least {lowest:,}"
    return KnnError(f"expected a {what} here", ReturnCode.SYNTAX, span)


def _first_step_and_last(text: str) -> tuple[float, float, float] | None:
    if match := _STEPS.fullmatch(text):
        first = float(match["first"])
        return first, float(match["step"] or 1), float(match["last"] or first)
    if match := _PROGRESSION.fullmatch(text):
        first = float(match["first"])
        return first, _decimal_difference(float(match["second"]), first), float(match["last"])
    return None


def _decimal_difference(left: float, right: float) -> float:
    """Subtract the numbers as they are written, so that 100.1 less 100 is exactly .1."""
    from fractions import Fraction

    if not math.isfinite(left - right):
        return math.nan
    return float(Fraction(repr(left)) - Fraction(repr(right)))


def steps(span: Span) -> tuple[float, float, int]:
    """Give the start, step and length of `a`, `a/b`, `a(step)b`, `a[step]b` or `a next to b`."""
    written = _first_step_and_last(span.text)
    if written:
        first, step, last = written
        strides = (last - first) / step if step else math.inf
        if math.isfinite(strides):
            length = math.floor(strides + _STEP_TOLERANCE) + 1
            return first, step, max(length, 0)
    raise KnnError(
        "invalid list of numbers; write it like 5, 1/10, 1(2)9 or 1 3 5",
        ReturnCode.INVALID_NUMLIST,
        span,
    )


def numlist(span: Span) -> list[float]:
    """Read a list of numbers and ranges, such as `1 3/5 10(10)50`."""
    values: list[float] = []
    for item in find_all(span, _NUMLIST_ITEM):
        if re.search(r":|\bto\b", item.text) and not _PROGRESSION.fullmatch(item.text):
            raise Unsupported(
                "in a list of numbers, to and : need two plain numbers before them and one after, "
                "as in 1 3 to 9",
                item,
                code=ReturnCode.INVALID_NUMLIST,
            )
        first, step, length = steps(item)
        if length == 0 and "/" in item.text:  # A list, unlike a loop, may count down.
            last = float(item.text.split("/")[1])
            step = -1
            length = int(first - last) + 1
        limits.check(len(values) + length, limits.NUMLIST, "numbers in a list", span=item)
        # Rounding to 15 digits makes the third step of .1 exactly .3.
        values += [float(f"{first + step * place:.15g}") for place in range(length)]
    if not values:
        raise KnnError("expected a list of numbers here", ReturnCode.NUMLIST_TOO_SHORT, span)
    return values


def matches_wildcards(text: str, pattern: str) -> bool:
    """Match a pattern in which only * and ? are special."""
    return fnmatchcase(text, pattern.replace("[", "[[]"))
