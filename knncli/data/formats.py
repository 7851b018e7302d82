"""Stata's display formats, such as %9.0g, %6.2f, %12.0fc, %10s and %td."""

import datetime
import math
import re
from functools import lru_cache
from typing import NamedTuple

from knncli.data import missing
from knncli.errors import KnnError, ReturnCode, Span

FORMAT = re.compile(
    r"""
    %(?P<alignment>[-~]?)
    (?:
        (?P<zeros>0?) (?P<width>[0-9]{1,4})
        (?: (?:[.,](?P<decimals>[0-9]{1,2}))? (?P<kind>[efg]) (?P<commas>c?) | (?P<string>s) )
      | (?P<date>t[a-zA-Z]|d) \S*
    )
    """,
    re.VERBOSE,
)
NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
SIGNED_NUMBER = re.compile(rf"[-+]?{NUMBER.pattern}")
EPOCH = datetime.datetime(1960, 1, 1)
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MILLISECONDS_A_DAY = 86_400_000
_DAY_KINDS = ("td", "d")
_CLOCK_KINDS = ("tc", "tC")
_DEFAULT_WIDTH = 9
_SURE_DIGITS = 16  # of a double; one more tells any two doubles apart
_EXPONENT_ROOM = 7  # the characters of -1.5e+10 that are not decimals
_SMALLEST_PLAIN = 1e-5  # %g gives smaller numbers an exponent
_LARGEST_FIXED = 1e20  # %f gives way to %g from here
_LARGEST_POWER = 300  # keeps a power of ten from overflowing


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


def _date(value: float, *, with_time: bool) -> str:
    """A date counts days from 1960, and a date with a time counts milliseconds."""
    milliseconds = value if with_time else value * MILLISECONDS_A_DAY
    try:
        moment = EPOCH + datetime.timedelta(milliseconds=milliseconds)
    except OverflowError:
        return general(value)
    day = f"{moment.day:02}{MONTHS[moment.month - 1]}{moment.year:04}"
    return f"{day} {moment:%H:%M:%S}" if with_time else day


class Format(NamedTuple):
    kind: str
    width: int
    decimals: int = 0
    commas: bool = False
    zeros: bool = False
    alignment: str = ""

    def show(self, value: float | str) -> str:
        """The value, not padded with blanks."""
        if isinstance(value, str):
            return value
        if math.isnan(value):
            return missing.name(value)
        if self.kind in _DAY_KINDS:
            return _date(value, with_time=False)
        if self.kind in _CLOCK_KINDS:
            return _date(value, with_time=True)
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
    if not match:
        raise KnnError(
            f"invalid %format {text}; write it like %9.2f, %9.0g or %10s",
            ReturnCode.INVALID_FORMAT,
            span,
        )
    alignment, zeros, width, decimals, kind, commas, string, date = match.groups()
    suits = "string" if string else "number"
    if of and of != suits:
        raise KnnError(f"{text} is not a format for a {of}", ReturnCode.INVALID_FORMAT, span)
    return Format(
        kind=kind or string or date,
        width=int(width or _DEFAULT_WIDTH),
        decimals=int(decimals or 0),
        commas=bool(commas),
        zeros=bool(zeros),
        alignment=alignment,
    )


def real(text: str) -> float:
    """Read a number or a missing value such as .a. Any other text is missing."""
    text = text.strip()
    if SIGNED_NUMBER.fullmatch(text):
        return float(missing.cleaned(float(text)))
    return missing.BY_NAME.get(text, math.nan)
