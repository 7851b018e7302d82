"""The functions of dates and times, each with its signature."""

from collections.abc import Callable
from functools import partial

import numpy as np

from knncli.data.calendar import day_arithmetic as days
from knncli.data.dataset import factorize
from knncli.errors import KnnError
from knncli.stata.language.expressions.operators import Value

_READERS = {
    "c": "clock",
    "d": "date daily",
    "w": "weekly",
    "m": "monthly",
    "q": "quarterly",
    "h": "halfyearly",
    "y": "yearly",
}
_PLACES = {"w": "week", "m": "month", "q": "quarter", "h": "halfyear"}
_CLOCK_PARTS = {"hour": "hh", "minute": "mm", "second": "ss"}
# For td() and its kin: an example, and the masks to try.
_LITERALS = {
    "c": ("15jun2004 14:30:00", "DMYhms DMYhm hms hm"),
    "d": ("15jun2004", "DMY"),
    "w": ("2004w24", "YW"),
    "m": ("2004m6", "YM"),
    "q": ("2004q2", "YQ"),
    "h": ("2004h1", "YH"),
}


def _read(unit: str, text: Value, mask: Value, top_year: Value = np.nan) -> Value:
    from knncli.data.text.date_reading import read_dates

    shape = np.broadcast_shapes(np.shape(text), np.shape(mask), np.shape(top_year))
    texts = np.broadcast_to(np.asarray(text, dtype=object), shape).reshape(-1)
    if isinstance(mask, str):
        return read_dates(unit, texts, mask, top_year).reshape(shape)
    result = np.empty(shape)
    codes, masks = factorize(mask, ordered=False)
    for code, one_mask in enumerate(masks):
        rows = codes == code
        result[rows] = read_dates(
            unit, texts[rows], one_mask, np.broadcast_to(top_year, shape)[rows]
        )
    return result


def _literal(unit: str, text: str) -> Value:
    example, masks = _LITERALS[unit]
    for mask in masks.split():
        count = _read(unit, text, mask)
        if not np.isnan(count):
            return count
    raise KnnError(f"t{unit}({text}) is not a date; write it like t{unit}({example})")


def _moment(month: Value, day: Value, year: Value, *time: Value) -> Value:
    return days.moment_from(days.day_from(month, day, year), *time)


def _in_units(size: int, milliseconds: Value) -> Value:
    return milliseconds / size


def date_functions() -> dict[str, tuple[str, Callable[..., Value]]]:
    """Give the signature and the function for each name. Aliases share an entry."""
    table: dict[str, tuple[str, Callable[..., Value]]] = {
        "mdy": ("nnn", days.day_from),
        "dmy": ("nnn", lambda day, month, year: days.day_from(month, day, year)),
        "year yofd": ("n", partial(days.period_of, "y")),
        "dofy": ("n", partial(days.first_day_of, "y")),
        "day": ("n", days.day_of_month),
        "dow": ("n", days.day_of_week),
        "doy": ("n", days.day_of_year),
        "dofc": ("n", days.day_of_moment),
        "cofd": ("n", days.midnight_of),
        "hms": ("nnn", partial(days.moment_from, 0.0)),
        "dhms": ("nnnn", days.moment_from),
        "mdyhms": ("nnnnnn", _moment),
    }
    for unit, name in _PLACES.items():
        table[name] = ("n", partial(days.place_in_year, unit))
        table[f"{unit}ofd"] = ("n", partial(days.period_of, unit))
        table[f"dof{unit}"] = ("n", partial(days.first_day_of, unit))
        table[f"y{unit}"] = ("nn", partial(days.period_from, unit))
    for unit, name in _CLOCK_PARTS.items():
        table[name] = ("n", partial(days.clock_part, unit))
        table[f"{unit}s"] = ("n", partial(_in_units, days.MILLISECONDS_IN[unit]))
        table[f"msof{unit}s"] = ("n", partial(np.multiply, days.MILLISECONDS_IN[unit]))
    for unit, name in _READERS.items():
        table[name] = ("ssN", partial(_read, unit))
    for unit in _LITERALS:
        table[f"t{unit}"] = ("s", partial(_literal, unit))
    return table
