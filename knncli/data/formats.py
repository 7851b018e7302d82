"""Stata's display formats, such as %9.0g, %6.2f, %12.0fc, %10s and %td."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from knncli.data import missing
from knncli.data.calendar.date_formats import (
    CODE,
    DEFAULT_DETAILS,
    MONTH_NAMES,
    date_text,
    date_width,
)
from knncli.errors import KnnError, ReturnCode, Span, Unsupported

FORMAT = re.compile(
    rf"""
    %(?P<alignment>[-~]?)
    (?:
        (?P<zeros>0?) (?P<width>[0-9]{{1,4}})
        (?:
            (?:(?P<point>[.,])(?P<decimals>[0-9]{{1,2}}))? (?P<kind>[efg]) (?P<commas>(?<!e)c)?
          | (?P<string>s)
        )
      | (?:t(?P<unit>[cCdwmqhy])|d) (?P<details>(?:{CODE})*+)
      | tg
    )
    """,
    re.VERBOSE,
)
# Stata's hexadecimal, binary, Unicode and business-calendar formats.
_LACKING = re.compile(r"%[-~]?(?:21x|(?:8|16)[HL]|[0-9]+ud?s|tb\S+)")
NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
SIGNED_NUMBER = re.compile(rf"[-+]?{NUMBER.pattern}")
MONTHS = [name[:3].lower() for name in MONTH_NAMES]
_SWAP_POINT_AND_COMMA = str.maketrans(".,", ",.")
_DEFAULT_WIDTH = 9
_SURE_DIGITS = 16  # of a double; one more tells any two doubles apart
_EXPONENT_ROOM = 7  # the characters of -1.5e+10 that are not decimals
_SMALLEST_PLAIN = 1e-5  # %g gives smaller numbers an exponent
_LARGEST_FIXED = 1e20  # %f gives way to %g from here
_LARGEST_POWER = 300  # keeps a power of ten from overflowing


class DecimalCommaText(str):
    """A number shown with a decimal comma. Its type tells that 1,234 is not over a thousand."""

    def with_point(self) -> str:
        return self.translate(_SWAP_POINT_AND_COMMA)


def general(value: float, width: int = _DEFAULT_WIDTH, commas: bool = False) -> str:
    """%w.0g: as many digits as fit, less a place for the sign, and no 0 before the point."""
    if math.isnan(value):
        return missing.name(value)
    if math.isinf(value):
        return "."
    digits = max(width - 2, 1)  # the sign and the point take a place each
    # The size is that of the rounded value, as 9.99 may round to 10.
    size = abs(float(f"{value:.{min(digits - 1, _SURE_DIGITS)}e}"))
    if size >= 10.0 ** min(digits, _LARGEST_POWER) or 0 < size < _SMALLEST_PLAIN:
        decimals = min(width - _EXPONENT_ROOM, _SURE_DIGITS)
        return f"{value:.{max(decimals, 1)}e}"
    decimals = min(digits, _SURE_DIGITS)
    if size >= 1:
        whole_digits = len(str(int(size)))
        decimals -= whole_digits
        if commas:
            decimals -= (whole_digits - 1) // 3
    text = fixed(value, max(decimals, 0), commas=commas)
    if "." in text:
        text = text.rstrip("0").rstrip(".")
    return _without_leading_zero(text)


def _without_leading_zero(text: str) -> str:
    if text.startswith(("0.", "-0.")):
        return text.replace("0", "", 1)
    return text


def exact(value: float) -> str:
    """The shortest text that reads back as this very number."""
    if math.isnan(value):
        return missing.name(value)
    text = repr(float(value) + 0.0)  # adding 0 turns -0 into 0
    return _without_leading_zero(text.removesuffix(".0"))


def fixed(value: float, decimals: int, commas: bool = False) -> str:
    """%w.df: always this many decimals."""
    if not math.isfinite(value):
        return general(value)
    grouping = "," if commas else ""
    return f"{value + 0.0:{grouping}.{decimals}f}"  # adding 0 turns -0 into 0


class Format(NamedTuple):
    """The kind is e, f, g or s, or for a date, t and the letter of its unit."""

    kind: str
    width: int
    decimals: int = 0
    commas: bool = False
    zeros: bool = False
    alignment: str = ""
    decimal_comma: bool = False
    details: str = ""  # The codes that spell out a date.

    @property
    def is_date(self) -> bool:
        return bool(self.details)

    def show(self, value: float | str) -> str:
        """The value, not padded with blanks."""
        if isinstance(value, str):
            return value
        if math.isnan(value):
            return missing.name(value)
        if self.is_date:
            text = date_text(value, self.kind.removeprefix("t"), self.details)
            return general(value) if text is None else text
        text = self._number(value)
        return (
            DecimalCommaText(text.translate(_SWAP_POINT_AND_COMMA)) if self.decimal_comma else text
        )

    def _number(self, value: float) -> str:
        if self.kind == "e":
            decimals = self.decimals or max(self.width - _EXPONENT_ROOM, 1)
            return f"{value:.{decimals}e}"
        if self.kind == "f" and abs(value) < _LARGEST_FIXED:
            text = fixed(value, self.decimals, commas=self.commas)
            return text.zfill(self.width) if self.zeros else text
        if self.kind == "g" and self.decimals:
            value = float(f"{value:.{self.decimals}g}")
        return general(value, self.width, commas=self.commas)

    def padded(self, value: float | str) -> str:
        """The value, aligned within the format's width."""
        text = self.show(value)
        if self.alignment == "-":
            return text.ljust(self.width)
        if self.alignment == "~":
            return text.center(self.width)
        return text.rjust(self.width)


@lru_cache(maxsize=256)
def parse_format(text: str, of: str | None = None, span: Span | None = None) -> Format:
    """`of` insists on a format for a "number" or a "string"."""
    match = FORMAT.fullmatch(text)
    if _LACKING.fullmatch(text):
        raise Unsupported(
            f"the format {text} is not supported", span, code=ReturnCode.INVALID_FORMAT
        )
    if not match:
        raise KnnError(
            f"invalid %format {text}; write it like %9.2f, %9.0g, %10s or %tdDD/NN/CCYY",
            ReturnCode.INVALID_FORMAT,
            span,
        )
    suits = "string" if match["string"] else "number"
    if of and of != suits:
        raise KnnError(f"{text} is not a format for a {of}", ReturnCode.INVALID_FORMAT, span)
    alignment = match["alignment"]
    if match["details"] is not None:
        unit = match["unit"] or "d"  # %d is the old spelling of %td.
        details = match["details"] or DEFAULT_DETAILS[unit]
        return Format(f"t{unit}", date_width(details), alignment=alignment, details=details)
    return Format(
        kind=match["kind"] or match["string"] or "g",  # %tg is a plain number.
        width=int(match["width"] or _DEFAULT_WIDTH),
        decimals=int(match["decimals"] or 0),
        commas=bool(match["commas"]),
        zeros=bool(match["zeros"]),
        alignment=alignment,
        decimal_comma=match["point"] == ",",
    )


def real(text: str) -> float:
    """Read a number or a missing value such as .a. Any other text is missing."""
    text = text.strip()
    if SIGNED_NUMBER.fullmatch(text):
        return float(missing.cleaned(float(text)))
    return missing.BY_NAME.get(text, math.nan)
