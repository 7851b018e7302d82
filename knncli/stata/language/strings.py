"""Stata's string functions, each for one row. Numbers arrive as floats, and missing as NaN."""

import math
import re
from fnmatch import fnmatchcase

from knncli import limits
from knncli.data.formats import parse_format
from knncli.errors import KnnError

_FIRST_SURROGATE = 0xD800


def _index(place: float, length: int) -> int:
    """Turn a place that counts from 1, or from the end if it is negative, into an index."""
    if place > 0:
        return int(place) - 1
    return length + int(place)


def substring(text: str, start: float, length: float) -> str:
    if not 1 <= abs(start) <= len(text) or length < 0:
        return ""
    first = _index(start, len(text))
    if math.isnan(length):
        return text[first:]
    return text[first : first + int(length)]


def substitute(text: str, old: str, new: str, times: float) -> str:
    if not old:
        return text
    growth = text.count(old) * (len(new) - len(old))
    limits.check(len(text) + growth, limits.TEXT_LENGTH, "characters in a string")
    if math.isnan(times) or times >= len(text):
        return text.replace(old, new)
    return text.replace(old, new, int(max(times, 0)))


def word(text: str, place: float) -> str:
    found = text.split()
    if 1 <= abs(place) <= len(found):
        return found[_index(place, len(found))]
    return ""


def character(code: float) -> str:
    return chr(int(code)) if 0 < code < _FIRST_SURROGATE else ""


def formatted(number: float, form: str = "%12.0g") -> str:
    return parse_format(form, "number").show(number)


def matches_wildcards(text: str, pattern: str) -> bool:
    """Match a pattern in which only * and ? are special."""
    return fnmatchcase(text, pattern.replace("[", "[[]"))


def matches_regex(text: str, pattern: str) -> bool:
    return _compiled(pattern).search(text) is not None


def replace_regex(text: str, pattern: str, new: str) -> str:
    # Passed through a function, `new` is taken literally, backslashes and all.
    return _compiled(pattern).sub(lambda _: new, text, count=1)


def _compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise KnnError(f"invalid regular expression {pattern}: {error}") from error
