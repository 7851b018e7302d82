"""Dates and times as text. The details of a format, as in %tdDD/NN/CCYY, are a series of codes."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache

from knncli.data.calendar import periods

# These are written out because the names in Python's calendar module follow the locale.
MONTH_NAMES = """
    January February March April May June July August September October November December
""".split()  # noqa: SIM905
DAY_NAMES = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
DEFAULT_DETAILS = {
    "c": "DDmonCCYY_HH:MM:SS",
    "C": "DDmonCCYY_HH:MM:SS",
    "d": "DDmonCCYY",
    "w": "CCYY!www",
    "m": "CCYY!mnn",
    "q": "CCYY!qq",
    "h": "CCYY!hh",
    "y": "CCYY",
}
_NOON = 12
_LONGEST_DAY_NAME = len("Wednesday")
# Between them, these two moments give every code its longest text.
_WIDEST = (datetime(2020, 9, 30), datetime(2020, 12, 31, 23, 59, 59))

Writer = Callable[[datetime], str]


def _by_noon(before: str, after: str) -> Writer:
    return lambda moment: before if moment.hour < _NOON else after


def _literal(text: str) -> Writer:
    return lambda _: text


# Codes for the same thing share a row. Those of one capital, or one letter where there is a longer
# spelling, come from before Stata 10, and are still found in .dta files.
_TABLE: dict[str, Writer] = {
    "CC C": lambda moment: f"{moment.year // 100:02}",
    "cc c": lambda moment: str(moment.year // 100),
    "YY Y": lambda moment: f"{moment.year % 100:02}",
    "yy y": lambda moment: str(moment.year % 100),
    "h": lambda moment: str(periods.place_in_year(moment, "h")),
    "q": lambda moment: str(periods.place_in_year(moment, "q")),
    "Month M": lambda moment: MONTH_NAMES[moment.month - 1],
    "month L": lambda moment: MONTH_NAMES[moment.month - 1].lower(),
    "Mon m": lambda moment: MONTH_NAMES[moment.month - 1][:3],
    "mon l": lambda moment: MONTH_NAMES[moment.month - 1][:3].lower(),
    "NN N": lambda moment: f"{moment.month:02}",
    "nn n": lambda moment: str(moment.month),
    "WW W": lambda moment: f"{periods.place_in_year(moment, 'w'):02}",
    "ww w": lambda moment: str(periods.place_in_year(moment, "w")),
    "JJJ J": lambda moment: f"{periods.place_in_year(moment, 'd'):03}",
    "jjj j": lambda moment: str(periods.place_in_year(moment, "d")),
    "DD D": lambda moment: f"{moment.day:02}",
    "dd d": lambda moment: str(moment.day),
    "DAYNAME": lambda moment: DAY_NAMES[moment.weekday()].rjust(_LONGEST_DAY_NAME),
    "Dayname": lambda moment: DAY_NAMES[moment.weekday()],
    "Day": lambda moment: DAY_NAMES[moment.weekday()][:3],
    "Da": lambda moment: DAY_NAMES[moment.weekday()][:2],
    "day": lambda moment: DAY_NAMES[moment.weekday()][:3].lower(),
    "da": lambda moment: DAY_NAMES[moment.weekday()][:2].lower(),
    "HH": lambda moment: f"{moment.hour:02}",
    "hH": lambda moment: str(moment.hour),
    "Hh": lambda moment: f"{moment.hour % _NOON or _NOON:02}",
    "hh": lambda moment: str(moment.hour % _NOON or _NOON),
    "MM": lambda moment: f"{moment.minute:02}",
    "mm": lambda moment: str(moment.minute),
    "SS": lambda moment: f"{moment.second:02}",
    "ss": lambda moment: str(moment.second),
    ".s": lambda moment: "." + f"{moment:%f}"[:1],
    ".ss": lambda moment: "." + f"{moment:%f}"[:2],
    ".sss": lambda moment: "." + f"{moment:%f}"[:3],
    "am": _by_noon("am", "pm"),
    "AM": _by_noon("AM", "PM"),
    "a.m.": _by_noon("a.m.", "p.m."),
    "A.M.": _by_noon("A.M.", "P.M."),
    "_": _literal(" "),
    "+": _literal(""),
}
_WRITERS = {code: writer for codes, writer in _TABLE.items() for code in codes.split()}
_LEAP_SECOND_WRITERS = _WRITERS | {"SS": _literal("60"), "ss": _literal("60")}
_LONGEST_FIRST = sorted(_WRITERS, key=len, reverse=True)
# A pattern for one code. Punctuation, and any character after a !, stands for itself.
CODE = "|".join([*map(re.escape, _LONGEST_FIRST), r"!\S", r"[-.,:/\\]"])


@lru_cache(maxsize=256)
def _writers(details: str, *, in_leap_second: bool = False) -> list[Writer]:
    known = _LEAP_SECOND_WRITERS if in_leap_second else _WRITERS
    return [known.get(code) or _literal(code[-1]) for code in re.findall(CODE, details)]


def date_text(count: float, unit: str, details: str) -> str | None:
    """Write a count of some unit as a date, or give None if it lies outside the calendar."""
    in_leap_second = False
    if unit == "C":
        count, in_leap_second = periods.without_leap_seconds(count)
        unit = "c"
    moment = periods.to_moment(count, unit)
    if moment is None:
        return None
    return "".join([write(moment) for write in _writers(details, in_leap_second=in_leap_second)])


def date_width(details: str) -> int:
    """Count the characters that the longest date takes."""
    return sum(max(len(write(moment)) for moment in _WIDEST) for write in _writers(details))
