"""Reading dates and times from text, by a mask such as "DMY" that gives the order of the parts.

A text's shape is the text with each digit as 0. A column has few shapes, so each is parsed once,
and then the digits of all its rows are read together.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.calendar import day_arithmetic, periods
from knncli.data.calendar.date_formats import MONTH_NAMES
from knncli.data.dataset import factorize

_CENTURY = 100
_HALF_DAY = 12
_SHORT = 2  # digits in any part but a full year
_FULL_YEAR = 4
_MOST_DECIMALS = 3
_RUN_TOGETHER = "000000"  # three parts of two digits each
_TO_SHAPE = bytes.maketrans(b"123456789", b"000000000")
_MASK = re.compile(r"(?:(?:\d\d)?Y|[MDWQHhms#])+")
_DEFAULTS = {"Y": periods.EPOCH.year, "M": 1, "D": 1, "W": 1, "Q": 1, "H": 1}
_DEFAULTS |= {"h": 0, "m": 0, "s": 0}
_ELEMENT = re.compile(r"0+|[a-z?]+")
_HALF_OF_DAY = re.compile(r"(?<![a-z])([ap])\.?m\b\.?")
_PERIOD_LETTER = re.compile(r"(?<=0)[wmqh](?=0)")
_MONTHS = {
    spelling.lower(): number
    for number, name in enumerate(MONTH_NAMES, start=1)
    for spelling in (name, name[:3])
}


class _DatePattern(NamedTuple):
    """Where the digits of each part are in one shape, and what its letters say."""

    digits: dict[str, range]
    named_month: int | None
    half_of_day: str


def read_dates(unit: str, texts: Array, mask: str, top_year: Array | float = np.nan) -> Array:
    """Give counts in a unit of periods.py. A two-digit year is the last one up to `top_year`."""
    mask = mask.replace(" ", "")
    letters = re.sub(r"\d", "", mask)
    named = letters.replace("#", "")
    if not _MASK.fullmatch(mask) or len(set(named)) < len(named) or not len(texts):
        return np.full(len(texts), np.nan)
    parts, has_short_year = _parts(texts, letters)
    year = parts["Y"]
    if has_short_year.any():
        century = re.search(r"\d\d", mask)
        if century:
            top_year = (int(century[0]) + 1) * _CENTURY - 1
        year = np.where(has_short_year, top_year - (top_year - year) % _CENTURY, year)
    if unit == "y":
        return day_arithmetic.period_from("y", year, np.ones(1)) + periods.EPOCH.year
    if unit not in ("c", "d"):
        return day_arithmetic.period_from(unit, year, parts[unit.upper()])
    days = day_arithmetic.day_from(parts["M"], parts["D"], year)
    if unit == "d" and set(letters).isdisjoint("hms"):
        return days
    moments = day_arithmetic.moment_from(days, parts["h"], parts["m"], parts["s"])
    return moments if unit == "c" else day_arithmetic.day_of_moment(moments)


def _parts(texts: Array, letters: str) -> tuple[dict[str, Array], Array]:
    """Read each part of each text, and say which years have two digits. Unread years are NaN."""
    joined = "\n".join(texts.tolist())
    if joined.count("\n") >= len(texts):
        joined = "\n".join(text.replace("\n", " ") for text in texts.tolist())
    encoded = f"{joined}\n".encode("ascii", errors="replace")
    characters = np.frombuffer(encoded, dtype=np.uint8)
    parts = {letter: np.array([default], dtype=float) for letter, default in _DEFAULTS.items()}
    parts |= {letter: np.full(len(texts), np.nan) for letter in f"Y{letters}" if letter != "#"}
    has_short_year = np.zeros(len(texts), dtype=bool)
    for shape, rows, starts in _by_shape(encoded, len(texts)):
        layout = _layout(shape, letters, _FULL_YEAR)
        if layout is None and _RUN_TOGETHER in shape:
            layout = _layout(shape, letters, _SHORT)
        if layout is None:
            continue
        parts["Y"][rows] = _DEFAULTS["Y"]
        for letter, places in layout.digits.items():
            parts[letter][rows] = _number(characters, starts, shape, places)
        has_short_year[rows] = len(layout.digits.get("Y", range(_FULL_YEAR))) <= _SHORT
        if layout.named_month:
            parts["M"][rows] = layout.named_month
        if layout.half_of_day:
            parts["h"][rows] = _hour_of_day(parts["h"][rows], layout.half_of_day)
    return parts, has_short_year


def _by_shape(encoded: bytes, count: int) -> Iterator[tuple[str, Array | slice, Array]]:
    """Yield each shape of these lines, the rows that have it, and where their lines start."""
    shaped = encoded.translate(_TO_SHAPE).lower()
    first = shaped[: shaped.index(b"\n") + 1]
    if len(shaped) == len(first) * count and shaped == first * count:
        yield first.decode(), slice(None), np.arange(0, len(shaped), len(first))
        return
    lines = np.array(shaped.decode().split("\n")[:-1], dtype=object)
    codes, shapes = factorize(lines, ordered=False)
    lengths = np.array([len(shape) + 1 for shape in shapes])[codes]
    starts = lengths.cumsum() - lengths
    groups = np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum()[:-1])
    for shape, rows in zip(shapes, groups, strict=True):
        yield shape, rows, starts[rows]


def _layout(shape: str, letters: str, year_width: int) -> _DatePattern | None:
    """Give each letter of the mask its element of the shape, or None if they do not pair off."""
    half = _HALF_OF_DAY.search(shape) if "h" in letters else None
    if half:
        shape = shape[: half.start()].ljust(half.end()) + shape[half.end() :]
    if "D" not in letters and "#" not in letters:
        shape = _PERIOD_LETTER.sub(" ", shape)  # as in 2020q1
    digits = {}
    named_month = None
    at = 0
    for letter in letters:
        element = _ELEMENT.search(shape, at)
        if element is None:
            if letter != "#":
                return None
        elif letter == "#":
            at = element.end()
        elif letter == "M" and element[0] in _MONTHS:
            named_month = _MONTHS[element[0]]
            at = element.end()
        elif element[0].isdigit():
            width = year_width if letter == "Y" else _SHORT
            is_run_together = shape[: element.start()].endswith("0")
            if is_run_together and len(element[0]) < width:
                return None
            if letter in "DM" and len(element[0]) > width and _is_set_apart(shape, element):
                return None
            digits[letter], at = _digits(shape, element, width, has_decimals=letter == "s")
        else:
            return None
    if _ELEMENT.search(shape, at) and not letters.endswith("#"):
        return None
    return _DatePattern(digits, named_month, half[1] if half else "")


def _is_set_apart(shape: str, element: re.Match[str]) -> bool:
    """Say whether digits are one part of a punctuated date, as the year is in 2012-11-10."""
    neighbours = shape[: element.start()][-1:] + shape[element.end() :][:1]
    return len(element[0]) <= _FULL_YEAR and any(mark in neighbours for mark in "-/.")


def _digits(
    shape: str, element: re.Match[str], width: int, *, has_decimals: bool
) -> tuple[range, int]:
    """Give the places of a part's digits, and where the next part may start."""
    end = min(element.end(), element.start() + width)
    decimals = re.match(r"\.0+", shape[end:])
    if not (has_decimals and decimals):
        return range(element.start(), end), end
    kept = min(decimals.end(), len(".") + _MOST_DECIMALS)
    return range(element.start(), end + kept), end + decimals.end()


def _number(characters: Array, starts: Array, shape: str, places: range) -> Array:
    number = np.zeros(len(starts), dtype=np.int32)
    for place in places:
        if shape[place] != ".":
            number *= 10
            number += characters[place:][starts] - ord("0")
    decimals = shape[places.start : places.stop].partition(".")[2]
    return number / 10 ** len(decimals)


def _hour_of_day(hour: Array, half: str) -> Array:
    start = _HALF_DAY if half == "p" else 0
    return np.where(hour <= _HALF_DAY, hour % _HALF_DAY + start, np.nan)
