"""Stata's calendar, in which a date is a count of some unit since the start of 1960.

A unit is named by the letter of its format: `d` for %td, and so on. Years are the exception to the
count from 1960, as a year is its own number.

These functions take one date. numpy would take ten times as long over one, so whole columns have
their own, in day_arithmetic.py.
"""

import math
from datetime import datetime, timedelta

EPOCH = datetime(1960, 1, 1)
FIRST_YEAR = 100  # Stata's dates run from here to the year 9999, where Python's end too.
MILLISECONDS_A_SECOND = 1000
WEEKS_A_YEAR = 52  # The last week takes the one or two days that are left over.
MONTHS_A_YEAR = 12
PERIODS_A_YEAR = {"w": WEEKS_A_YEAR, "m": MONTHS_A_YEAR, "q": 4, "h": 2, "y": 1}

_LENGTHS = {"c": timedelta(milliseconds=1), "d": timedelta(days=1)}
_WEEK = timedelta(weeks=1)
# A leap second came just before 1 January of these years, and just before 1 July of these.
_JANUARY_LEAPS = (*range(1973, 1981), 1988, 1990, 1991, 1996, 1999, 2006, 2009, 2017)
_JULY_LEAPS = (1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012, 2015)
_AFTER_LEAPS = sorted(
    [datetime(year, 1, 1) for year in _JANUARY_LEAPS]
    + [datetime(year, 7, 1) for year in _JULY_LEAPS]
)


def to_moment(count: float, unit: str) -> datetime | None:
    """Find when a period starts, or None if the count is missing or outside Stata's calendar.

    The unit is c (milliseconds), d, w, m, q, h or y. A fraction of it is dropped.
    """
    try:
        moment = _start(math.floor(count), unit)
    except (OverflowError, ValueError):
        return None
    return moment if moment.year >= FIRST_YEAR else None


def _start(count: int, unit: str) -> datetime:
    if unit in _LENGTHS:
        return EPOCH + count * _LENGTHS[unit]
    if unit == "y":
        return datetime(count, 1, 1)
    years, place = divmod(count, PERIODS_A_YEAR[unit])
    if unit == "w":
        return datetime(EPOCH.year + years, 1, 1) + place * _WEEK
    return datetime(EPOCH.year + years, place * MONTHS_A_YEAR // PERIODS_A_YEAR[unit] + 1, 1)


def to_count(moment: datetime, unit: str) -> int:
    """Number the period that a moment falls in. The units are those of `to_moment`."""
    if unit in _LENGTHS:
        return (moment - EPOCH) // _LENGTHS[unit]
    if unit == "y":
        return moment.year
    return (moment.year - EPOCH.year) * PERIODS_A_YEAR[unit] + place_in_year(moment, unit) - 1


def place_in_year(moment: datetime, unit: str) -> int:
    """Say which day, week, month, quarter or half of its year a moment falls in, from 1."""
    if unit not in ("d", "w"):
        return (moment.month - 1) * PERIODS_A_YEAR[unit] // MONTHS_A_YEAR + 1
    elapsed = moment - datetime(moment.year, 1, 1)
    if unit == "d":
        return elapsed.days + 1
    return min(elapsed // _WEEK + 1, WEEKS_A_YEAR)


def without_leap_seconds(count: float) -> tuple[float, bool]:
    """Turn a count of %tC into one of %tc, and say whether it falls within a leap second.

    A leap second itself becomes the second before it, 23:59:59.
    """
    for moment in _AFTER_LEAPS:
        leap = to_count(moment, "c")
        if count < leap:
            break
        count -= MILLISECONDS_A_SECOND
        if count < leap:
            return count, True
    return count, False


def with_leap_seconds(moment: datetime) -> int:
    """Give a moment's count in %tC."""
    leaps = sum(1 for after_leap in _AFTER_LEAPS if after_leap <= moment)
    return to_count(moment, "c") + leaps * MILLISECONDS_A_SECOND
