"""Whether a variable can serve a model as a quantity and, if not, what to do about it."""

import re
from datetime import datetime

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.dataset import Variable
from knncli.data.lookup import require_numbers
from knncli.data.text import cells
from knncli.data.text.amounts import amount_in, read_amounts
from knncli.errors import KnnError, ReturnCode, Span

_CELLS_GLIMPSED = 200
_ORDERS = ("DMY", "MDY", "YMD", "MY", "YM")
_YEARS_AHEAD = 10  # A two-digit year is taken to be at most this far in the future.
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"""
    (?: \d{{4}}[-/.]\d\d[-/.]\d\d
      | \d{{4}} [-/] \d\d? (?:[-/]\d\d?)?
      | (?: \d\d?[-/]\d\d?[-/] | \d\d?\.\d\d?\.(?=\d{{4}}) | (?:\d\d?[- ]?)?{_MONTH}[- ]?
          | {_MONTH}\ \d\d?,?\  ) (?:\d{{4}}|\d\d)
    ) (?:[ T]\d\d?:\d\d.*)?
    """,
    re.VERBOSE | re.IGNORECASE,
)


def require_quantity(
    name: str, variable: Variable, span: Span | None = None, advice: str = ""
) -> None:
    """Refuse text that is not amounts. The message ends in `advice` if it looks like categories."""
    if not variable.is_text:
        return
    reading = read_amounts(variable.values)
    if reading.example is not None:
        return
    glimpse = [cell.strip() for cell in variable.values[:_CELLS_GLIMPSED].tolist()]
    filled = [cell for cell in glimpse if not cells.means_missing(cell)]
    reason = _as_dates(name, filled) or _as_spoiled_amounts(filled, reading.stray)
    if reason:
        raise KnnError(f"{name} is a string variable: {reason}", ReturnCode.TYPE_MISMATCH, span)
    require_numbers(name, variable, span, advice)


def _dates_if_most(texts: list[str]) -> list[str]:
    """Those that look like dates, or none unless most do."""
    dates = list(filter(_DATE.fullmatch, texts))
    return dates if len(dates) > len(texts) / 2 else []


def _as_dates(name: str, filled: list[str]) -> str:
    dates = _dates_if_most(filled)
    if not dates:
        return ""
    readings = _readings(name, dates)
    advice = " or, if the month comes first, ".join(f"generate days = {call}" for call in readings)
    return f'it holds dates, such as "{dates[0]}"; make a number first: {advice}'


def _readings(name: str, dates: list[str]) -> list[str]:
    """Give the call of date() that reads most of these. Day and month may fit either way round."""
    from knncli.data.text.date_reading import read_dates

    texts = np.array(dates, dtype=object)
    top_year = datetime.now().year + _YEARS_AHEAD
    has_times = any(":" in date for date in dates)
    has_full_years = all(re.search(r"\d{4}", date) for date in dates)
    ending = "#" if has_times else ""
    counts = {}
    for order in _ORDERS:
        days = read_dates("d", texts, order + ending, top_year)
        counts[order] = np.count_nonzero(~np.isnan(days))
    best = [order for order in _ORDERS if counts[order] == max(counts.values())]
    orders = best[:2] if best[:2] == ["DMY", "MDY"] else best[:1]
    limit = "" if has_full_years else f", {top_year}"
    return [f'date({name}, "{order}{ending}"{limit})' for order in orders]


def _as_spoiled_amounts(filled: list[str], stray: str | None) -> str:
    amounts = [cell for cell in filled if amount_in(cell) and not cells.is_number(cell)]
    with_units = [cell for cell in amounts if not cell[-1].isdigit() or not cell[0].isdigit()]
    if stray is None or len(with_units) <= len(filled) / 2:
        return ""
    return (
        f'it holds amounts, but "{stray[: cells.QUOTED_LENGTH]}" is not written like the others; '
        "correct that cell or, if it means missing, name it in --missing or missing() when loading"
    )


def holds_dates(texts: Array) -> bool:
    return bool(_dates_if_most([cell.strip() for cell in texts[:_CELLS_GLIMPSED].tolist()]))
