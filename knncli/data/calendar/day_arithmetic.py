"""The calendar of periods.py, for whole columns at once. What is not a date gives a missing value.

Days count from the start of 1960, and milliseconds from its first midnight.
"""

from collections.abc import Callable
from datetime import datetime

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.calendar import periods
from knncli.data.calendar.periods import MONTHS_A_YEAR, PERIODS_A_YEAR, WEEKS_A_YEAR

DAYS_A_WEEK = 7
MILLISECONDS_IN = {"second": 1000, "minute": 60_000, "hour": 3_600_000, "day": 86_400_000}
_NEXT_UNIT = {"second": 60, "minute": 60, "hour": 24}
_BASE_YEAR = periods.EPOCH.year
_FIRST_WEEKDAY = 5  # 1960 began on a Friday, and Sunday is 0.
_DAY_ZERO = np.datetime64(periods.EPOCH, "D")
_MONTH_ZERO = np.datetime64(periods.EPOCH, "M")
_ENDS = (datetime(periods.FIRST_YEAR, 1, 1), datetime.max)


def in_calendar(counts: Array, unit: str) -> Array:
    first, last = (periods.to_count(end, unit) for end in _ENDS)
    return (counts >= first) & (counts <= last)


def _over_calendar(counts: Array, unit: str, convert: Callable[[Array], Array]) -> Array:
    """Apply a function of whole counts to those that lie within the calendar."""
    counts = np.floor(counts)
    valid = in_calendar(counts, unit)
    whole = np.where(valid, counts, periods.to_count(periods.EPOCH, unit)).astype(np.int64)
    if whole.size > 1 and np.ptp(whole) < whole.size:
        # Long columns repeat their dates, so each is converted once.
        low = whole.min()
        converted = convert(np.arange(low, whole.max() + 1))[whole - low]
    else:
        converted = convert(whole)
    return np.where(valid, converted, np.nan)


def _months(days: Array) -> Array:
    return ((_DAY_ZERO + days).astype("datetime64[M]") - _MONTH_ZERO).astype(np.int64)


def _month_start(months: Array) -> Array:
    return ((_MONTH_ZERO + months).astype("datetime64[D]") - _DAY_ZERO).astype(np.int64)


def _days_into_year(days: Array) -> Array:
    return days - _month_start(_months(days) // MONTHS_A_YEAR * MONTHS_A_YEAR)


def _period(days: Array, unit: str) -> Array:
    months = _months(days)
    if unit == "y":
        return months // MONTHS_A_YEAR + _BASE_YEAR
    if unit == "w":
        weeks = np.minimum(_days_into_year(days) // DAYS_A_WEEK, WEEKS_A_YEAR - 1)
        return months // MONTHS_A_YEAR * WEEKS_A_YEAR + weeks
    return months * PERIODS_A_YEAR[unit] // MONTHS_A_YEAR


def _period_start(counts: Array, unit: str) -> Array:
    if unit == "y":
        return _month_start((counts - _BASE_YEAR) * MONTHS_A_YEAR)
    if unit == "w":
        years, weeks = np.divmod(counts, WEEKS_A_YEAR)
        return _month_start(years * MONTHS_A_YEAR) + weeks * DAYS_A_WEEK
    return _month_start(counts * MONTHS_A_YEAR // PERIODS_A_YEAR[unit])


def period_of(unit: str, days: Array) -> Array:
    """Number the week, month, quarter, half or year that each day falls in."""
    return _over_calendar(days, "d", lambda whole: _period(whole, unit))


def first_day_of(unit: str, counts: Array) -> Array:
    return _over_calendar(counts, unit, lambda whole: _period_start(whole, unit))


def place_in_year(unit: str, days: Array) -> Array:
    """Say which week, month, quarter or half of its year each day falls in, from 1."""
    return _over_calendar(days, "d", lambda whole: _period(whole, unit) % PERIODS_A_YEAR[unit] + 1)


def day_of_year(days: Array) -> Array:
    return _over_calendar(days, "d", lambda whole: _days_into_year(whole) + 1)


def day_of_month(days: Array) -> Array:
    return _over_calendar(days, "d", lambda whole: whole - _month_start(_months(whole)) + 1)


def day_of_week(days: Array) -> Array:
    return _over_calendar(days, "d", lambda whole: (whole + _FIRST_WEEKDAY) % DAYS_A_WEEK)


def _whole_within(values: Array, lowest: float, highest: Array | float) -> Array:
    return (values >= lowest) & (values <= highest) & (np.floor(values) == values)


def period_from(unit: str, year: Array, place: Array) -> Array:
    """Number a period that is given by its year and its place in that year."""
    per_year = PERIODS_A_YEAR[unit]
    valid = _whole_within(year, _ENDS[0].year, _ENDS[1].year) & _whole_within(place, 1, per_year)
    return np.where(valid, (year - _BASE_YEAR) * per_year + place - 1, np.nan)


def day_from(month: Array, day: Array, year: Array) -> Array:
    months = period_from("m", year, month)
    length = _over_calendar(months, "m", lambda at: _month_start(at + 1) - _month_start(at))
    return np.where(_whole_within(day, 1, length), first_day_of("m", months) + day - 1, np.nan)


def moment_from(days: Array | float, hour: Array, minute: Array, second: Array) -> Array:
    valid = _whole_within(hour, 0, _NEXT_UNIT["hour"] - 1)
    valid = valid & _whole_within(minute, 0, _NEXT_UNIT["minute"] - 1)
    valid = valid & (second >= 0) & (second < _NEXT_UNIT["second"])
    time = hour * MILLISECONDS_IN["hour"] + minute * MILLISECONDS_IN["minute"]
    time = time + np.round(second * MILLISECONDS_IN["second"])
    return np.where(valid, midnight_of(np.asarray(days)) + time, np.nan)


def midnight_of(days: Array) -> Array:
    return _over_calendar(days, "d", lambda whole: whole * MILLISECONDS_IN["day"])


def day_of_moment(milliseconds: Array) -> Array:
    return _over_calendar(milliseconds / MILLISECONDS_IN["day"], "d", lambda whole: whole)


def clock_part(unit: str, milliseconds: Array) -> Array:
    """Give the hour, minute or second that a clock shows at each moment.

    Only the second has a fraction, which is its milliseconds.
    """
    size = MILLISECONDS_IN[unit]
    if unit == "second":
        minute = MILLISECONDS_IN["minute"]
        return _over_calendar(milliseconds, "c", lambda whole: whole % minute / size)
    return _over_calendar(milliseconds, "c", lambda whole: whole // size % _NEXT_UNIT[unit])
