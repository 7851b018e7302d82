"""Whole columns of dates: making them Stata's counts, changing their unit, and back again."""

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.calendar import day_arithmetic, periods
from knncli.data.dataset import Variable, all_whole, factorize

MILLISECONDS_A_DAY = day_arithmetic.MILLISECONDS_IN["day"]
_MILLISECOND = np.timedelta64(1, "ms")
_EPOCH = np.datetime64(periods.EPOCH, "ms")


def unit_of(variable: Variable) -> str:
    """The letter of a date's format, such as d for %td, or else "". A year is a plain number."""
    if not variable.format or variable.is_text:
        return ""
    form = variable.display_format()
    if not form.is_date or form.kind == "ty":
        return ""
    return form.kind.removeprefix("t")


def from_milliseconds(milliseconds: Array) -> Variable:
    """Make a %td variable of milliseconds since 1960, or a %tc one if any has a time of day."""
    days = milliseconds / MILLISECONDS_A_DAY
    if all_whole(days):
        return Variable.of(days, "long")._replace(format="%td")
    return Variable(milliseconds, "double", format="%tc")


def from_moments(moments: Array) -> Variable:
    """Make a date variable of numpy's datetime64 values."""
    return from_milliseconds((moments.astype("datetime64[ms]") - _EPOCH) / _MILLISECOND)


def to_milliseconds(counts: Array, unit: str) -> Array:
    """Find when each period starts, in milliseconds since 1960."""
    if unit == "c":
        return counts
    if unit == "d":
        return counts * MILLISECONDS_A_DAY
    if unit != "C":
        return day_arithmetic.first_day_of(unit, counts) * MILLISECONDS_A_DAY
    codes, distinct = factorize(counts, ordered=False)
    return np.array([periods.without_leap_seconds(count)[0] for count in distinct.tolist()])[codes]


def to_moments(variable: Variable) -> Array | None:
    """Give a date variable as datetime64, or None if it is no date or leaves the calendar."""
    unit = unit_of(variable)
    if not unit:
        return None
    with np.errstate(over="ignore"):
        milliseconds = to_milliseconds(variable.values, unit)
    in_calendar = day_arithmetic.in_calendar(milliseconds, "c")
    if not (in_calendar | variable.is_missing()).all():
        return None
    return _EPOCH + np.round(milliseconds).astype("timedelta64[ms]")
