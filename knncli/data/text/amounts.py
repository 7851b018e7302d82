"""Reading amounts as people write them: $1,200.50, 83.7%, 12 cm, (45), and a dash for none."""

import math
import re
import weakref
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.dataset import factorize
from knncli.data.text import cells
from knncli.data.text.units import CURRENCY, MEASURE
from knncli.errors import KnnError, ReturnCode

DASHES = frozenset("-\u2013\u2014\u2212")
_AMOUNT = re.compile(
    rf"""
    (?P<opening>[-+\u2212(]?) \s* (?P<before>{CURRENCY})? \s* (?P<inner>[-+\u2212(]?) \s*
    (?P<digits> [0-9.,] (?:[-+0-9.,eE\s'\u2019]*[0-9.])? | [-\u2013\u2014] )
    \s* (?P<early>\)?) \s* (?P<after>%|{CURRENCY}|{MEASURE})? (?P<closing>\)?)
    """,
    re.VERBOSE,
)
_LONGEST_AMOUNT = 60


class Style(NamedTuple):
    """How a column writes its amounts: with one unit or none, and its decimal mark."""

    unit: str = ""
    decimal: str = "."


class Amount(NamedTuple):
    """A cell taken apart. It has no digits if it is missing."""

    digits: str = ""
    negative: bool = False
    unit: str = ""


class Reading(NamedTuple):
    """A column's numbers, or else its first `stray` cell, which is no amount in this style.

    `example` is the row of a cell that is more than a plain number, if there is one.
    """

    numbers: Array
    style: Style
    stray: str | None = None
    example: int | None = None


def amount_in(cell: str) -> Amount | None:
    """The parts of a cell, or None if it is not shaped like an amount."""
    if cells.means_missing(cell) or cell in DASHES:
        return Amount()
    match = _AMOUNT.fullmatch(cell) if len(cell) <= _LONGEST_AMOUNT else None
    if not match or (match["before"] and match["after"]):
        return None
    sign = match["opening"] + match["inner"]
    closing = match["early"] + match["closing"]
    if len(sign) > 1 or closing != (")" if sign == "(" else ""):
        return None
    digits = "" if match["digits"] in DASHES else match["digits"]
    return Amount(digits, sign not in ("", "+"), match["before"] or match["after"] or "")


# By the identity of a column, for as long as it lives: a fit asks several times.
_readings: dict[int, dict[Style | None, Reading]] = {}


def read_amounts(texts: Array, style: Style | None = None) -> Reading:
    """Read a string variable's values in the given style, or else in the one that they show."""
    key = id(texts)
    if key not in _readings:
        weakref.finalize(texts, _readings.pop, key, None)
    known = _readings.setdefault(key, {})
    if style not in known:
        reading = _read(texts, style)
        known[style] = reading
        if reading.stray is None:
            known[reading.style] = reading
    return known[style]


def _read(texts: Array, style: Style | None) -> Reading:
    codes, distinct = factorize(texts, ordered=False)
    written = [cell.strip() for cell in distinct.tolist()]
    amounts = []
    for cell in written:
        amount = amount_in(cell)
        if amount is None:
            return Reading(np.empty(0), Style(), stray=cell)
        amounts.append(amount)
    example = _example(written, amounts)
    if style is None:
        style = _style_of(amounts)
        if style.decimal == "," and example is None:  # bare 1,3 that was left as text is a list
            stray = next(cell for cell in written if not cells.NOTATIONS["."].fits(cell) and cell)
            return Reading(np.empty(0), Style(), stray=stray)
    numbers = []
    for cell, amount in zip(written, amounts, strict=True):
        number = _number(amount, style)
        if number is None:
            return Reading(np.empty(0), style, stray=cell)
        numbers.append(number)
    row = None if example is None else int((codes == example).argmax())
    return Reading(np.array(numbers, dtype=float)[codes], style, example=row)


def _style_of(amounts: list[Amount]) -> Style:
    unit = next((amount.unit for amount in amounts if amount.unit), "")
    for amount in amounts:
        marks = [mark for mark, notation in cells.NOTATIONS.items() if notation.fits(amount.digits)]
        if len(marks) == 1:
            return Style(unit, marks[0])
    # Every mark left has three digits after it. Money seldom has three decimals, but may.
    pointed = [amount.digits for amount in amounts if "." in amount.digits]
    # Fuel is priced like $3.459. Beside $950, though, those may be thousands of pesos.
    if unit in ("$", "US$") and len(pointed) == sum(bool(amount.digits) for amount in amounts):
        return Style(unit)
    if pointed and cells.is_number(pointed[0]) and re.fullmatch(CURRENCY, unit):
        raise KnnError(
            f"the point in amounts such as {unit}{pointed[0]} could mark decimals or thousands; "
            f'convert them with destring, and either ignore("{unit} ,") for decimals or '
            f'ignore("{unit} .") for thousands',
            ReturnCode.TYPE_MISMATCH,
        )
    return Style(unit)


def _number(amount: Amount, style: Style) -> float | None:
    if not amount.digits:
        return math.nan
    notation = cells.NOTATIONS[style.decimal]
    if amount.unit not in ("", style.unit) or not notation.fits(amount.digits):
        return None
    size = notation.read(amount.digits)
    if math.isinf(size):
        return None
    return -size if amount.negative else size


def _example(written: list[str], amounts: list[Amount]) -> int | None:
    """The first amount with a unit or brackets, or else the first dash among numbers."""
    dash = None
    for place, (cell, amount) in enumerate(zip(written, amounts, strict=True)):
        if amount.digits and not cells.is_number(cell):
            return place
        if dash is None and not amount.digits and not cells.means_missing(cell):
            dash = place
    return dash if any(amount.digits for amount in amounts) else None
