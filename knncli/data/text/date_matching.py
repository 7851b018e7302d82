"""Bringing dates to one unit, as files may count days, count milliseconds, or spell them out."""

import math
import re
from dataclasses import replace
from datetime import datetime

import numpy as np

from knncli.compute.arrays import Array
from knncli.data import date_columns
from knncli.data.calendar import periods
from knncli.data.dataset import Dataset, Variable, factorize
from knncli.data.formats import MONTHS
from knncli.data.text import cells
from knncli.errors import KnnError, ReturnCode

# These spellings can mean only one date: ISO's, and those of Stata's default formats.
_ISO = re.compile(r"\d{4}-\d\d-\d\d.*")
_STATA_DAY = re.compile(rf"(\d\d)({'|'.join(MONTHS)})(\d{{4}})(.*)")
_STATA_PERIOD = re.compile(r"(\d{4})([wmqh])(\d\d?)")


def in_unit(data: Dataset, name: str, unit: str, rows: Array | slice) -> Dataset:
    """The data, with this variable as dates in a model's unit. Only these rows must be dates."""
    variable = data.variables[name]
    own_unit = date_columns.unit_of(variable)
    if own_unit == unit:
        return data
    if variable.is_text:
        milliseconds = np.full(len(data), np.nan)
        codes, texts = factorize(variable.values[rows], ordered=False)
        milliseconds[rows] = np.array([_read(name, text.strip()) for text in texts])[codes]
    elif own_unit:
        milliseconds = date_columns.to_milliseconds(variable.values, own_unit)
    elif variable.is_missing()[rows].all():
        return data
    else:
        raise KnnError(
            f"{name} was a date in the fit, but has plain numbers here; load it as dates, or as "
            f"text such as 2024-03-31; if they are Stata's counts, say so: format {name} %t{unit}",
            ReturnCode.TYPE_MISMATCH,
        )
    return _with_dates(data, name, milliseconds, unit)


def are_dates(data: Dataset, name: str, rows: Array | slice) -> bool:
    """Whether these rows are dates, by their format or in a spelling that has one meaning."""
    variable = data.variables[name]
    if not variable.is_text:
        return bool(date_columns.unit_of(variable))
    _, texts = factorize(variable.values[rows], ordered=False)
    return all(cells.means_missing(text) or _moment(text) for text in map(str.strip, texts))


def in_one_unit(first: Dataset, second: Dataset, name: str) -> tuple[Dataset, Dataset]:
    """Both datasets, with the finer unit for a variable that is a date in both."""
    units = {date_columns.unit_of(data.variables[name]) for data in (first, second)}
    if len(units) == 1 or "" in units:
        return first, second
    unit = "d" if units.isdisjoint("cC") else "c"
    return in_unit(first, name, unit, slice(None)), in_unit(second, name, unit, slice(None))


def _with_dates(data: Dataset, name: str, milliseconds: Array, unit: str) -> Dataset:
    old = data.variables[name]
    new = Variable(_counts(milliseconds, unit), "double", old.label, header=old.header)
    return replace(data, variables={**data.variables, name: new._replace(format=f"%t{unit}")})


def _counts(milliseconds: Array, unit: str) -> Array:
    if unit == "c":
        return milliseconds
    if unit == "d":  # a fraction keeps the time of day
        return milliseconds / date_columns.MILLISECONDS_A_DAY
    codes, distinct = factorize(milliseconds, ordered=False)
    return np.array([_count(value, unit) for value in distinct.tolist()], dtype=float)[codes]


def _count(milliseconds: float, unit: str) -> float:
    moment = periods.to_moment(milliseconds, "c")
    if moment is None:
        return math.nan
    if unit != "C":
        return periods.to_count(moment, unit)
    return periods.with_leap_seconds(moment)


def _read(name: str, text: str) -> float:
    """The milliseconds since 1960 that a cell spells."""
    if cells.means_missing(text):
        return math.nan
    moment = _moment(text)
    if moment is None:
        raise KnnError(
            f'{name} was a date in the fit, but has "{text[: cells.QUOTED_LENGTH]}" here; '
            "write its dates as 2024-03-31, or as 2024-03-31 14:30:00",
            ReturnCode.TYPE_MISMATCH,
        )
    return periods.to_count(moment.replace(tzinfo=None), "c")


def _moment(text: str) -> datetime | None:
    period = _STATA_PERIOD.fullmatch(text)
    day = _STATA_DAY.fullmatch(text)
    try:
        if period:
            year, unit, place = period.groups()
            first = periods.to_count(datetime(int(year), 1, 1), unit)
            return periods.to_moment(first + int(place) - 1, unit)
        if day:
            text = f"{day[3]}-{MONTHS.index(day[2]) + 1:02}-{day[1]}{day[4]}"
        return datetime.fromisoformat(text) if _ISO.fullmatch(text) else None
    except ValueError:
        return None
