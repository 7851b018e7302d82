"""Stata's string functions, each for one row. Numbers arrive as floats, and missing as NaN.

As in Stata, the plain functions count the bytes of UTF-8, and the u-functions count characters.
"""

import math
import sys

from knncli import limits
from knncli.data.formats import fixed, general, parse_format
from knncli.errors import Unsupported
from knncli.stata.language.expressions.regex_patterns import compiled

_SURROGATES = range(0xD800, 0xE000)
_LARGEST_BYTE = 255
_CONTINUATION_BYTES = range(0x80, 0xC0)  # In UTF-8, these never start a character.
_NUMBER_WIDTH = 12
_LARGEST_EXACT_INTEGER = 2**53


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def byte_length(text: str) -> int:
    return len(_encoded(text))


def _index(place: float, length: int) -> int:
    """Turn a place that counts from 1, or from the end if it is negative, into an index."""
    if place > 0:
        return int(place) - 1
    return length + int(place)


def _stretch(size: int, start: float, length: float) -> slice:
    """Find the part that substr() means. A missing length runs to the end."""
    if not 1 <= abs(start) < size + 1 or length < 0:
        return slice(0, 0)
    first = _index(start, size)
    if math.isnan(length):
        return slice(first, size)
    return slice(first, first + int(length))


def substring(text: str, start: float, length: float) -> str:
    return text[_stretch(len(text), start, length)]


def byte_substring(text: str, start: float, length: float) -> str:
    """Cut by bytes. A character is never split: it goes where its first byte goes."""
    if text.isascii():
        return substring(text, start, length)
    encoded = _encoded(text)
    part = _stretch(len(encoded), start, length)
    return text[_characters(encoded[: part.start]) : _characters(encoded[: part.stop])]


def _characters(encoded: bytes) -> int:
    """Count the characters that start among these bytes."""
    return len(encoded.translate(None, delete=bytes(_CONTINUATION_BYTES)))


def first_byte_position(text: str, part: str) -> int:
    return _encoded(text).find(_encoded(part)) + 1


def last_byte_position(text: str, part: str) -> int:
    if not part:
        return 1
    return _encoded(text).rfind(_encoded(part)) + 1


def first_position(text: str, part: str, start: float = 1) -> int:
    """Search from the character at `start` on."""
    skipped = int(min(start - 1, len(text))) if start >= 1 else 0
    return text.find(part, skipped) + 1


def last_position(text: str, part: str, end: float = math.nan) -> int:
    """Search no further than the character at `end`."""
    if not part:
        return 1
    searched = text[: int(end)] if end >= 1 else text
    return searched.rfind(part) + 1


def unicode_upper(text: str, locale: str = "") -> str:
    _refuse_locale("ustrupper", locale)
    return text.upper()


def unicode_lower(text: str, locale: str = "") -> str:
    _refuse_locale("ustrlower", locale)
    return text.lower()


def _refuse_locale(function: str, locale: str) -> None:
    if locale:
        raise Unsupported(f"a locale in {function}() is not supported; leave it out")


def substitute(text: str, old: str, new: str, times: float) -> str:
    if not old:
        return text
    growth = text.count(old) * (len(new) - len(old))
    limits.check(len(text) + growth, limits.TEXT_LENGTH, "characters in a string")
    if math.isnan(times) or times >= len(text):
        return text.replace(old, new)
    return text.replace(old, new, int(max(times, 0)))


def words(text: str) -> list[str]:
    """Split at blanks alone, and not at tabs or other white space."""
    return [part for part in text.split(" ") if part]


def word(text: str, place: float) -> str:
    found = words(text)
    if 1 <= abs(place) <= len(found):
        return found[_index(place, len(found))]
    return ""


def character(code: float) -> str:
    if not 1 <= code <= sys.maxunicode or int(code) in _SURROGATES:
        return ""
    return chr(int(code))


def byte_character(code: float) -> str:
    return character(code) if code <= _LARGEST_BYTE else ""


def formatted(number: float, form: str | None = None) -> str:
    if form is not None:
        return parse_format(form, "number").show(number)
    # A whole number may be an identifier, so it keeps every digit.
    if abs(number) <= _LARGEST_EXACT_INTEGER and number == int(number):
        return fixed(number, 0)
    return general(number, _NUMBER_WIDTH)


def matches_regex(text: str, pattern: str) -> bool:
    return compiled(pattern).search(text) is not None


def matches_unicode_regex(text: str, pattern: str, any_case: float = 0) -> bool:
    return compiled(pattern, unicode=True, any_case=any_case != 0).search(text) is not None


def group_of_match(
    number: float, unicode: float, text: str, pattern: str, any_case: float = 0
) -> str | None:
    """Give a group of the first match, or None if there is no match."""
    match = compiled(pattern, unicode=bool(unicode), any_case=any_case != 0).search(text)
    if match is None:
        return None
    if not 0 <= number <= match.re.groups:
        return ""
    return match[int(number)] or ""


def replace_regex(text: str, pattern: str, new: str) -> str:
    # Passed through a function, `new` is taken literally, backslashes and all.
    return compiled(pattern).sub(lambda _: new, text, count=1)
