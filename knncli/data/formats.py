"""Stata's display formats, such as %9.0g, %6.2f, %12.0fc, %10s and %td."""

import datetime
import math
import re
from functools import lru_cache
from typing import NamedTuple

from knncli.data import missing
from knncli.errors import KnnError, ReturnCode, Span

FORMAT = re.compile(
    r"%([-~]?)(?:(0?)([0-9]{1,4})(?:(?:[.,]([0-9]{1,2}))?([efg])(c?)|(s))|(t[a-zA-Z]|d)\S*)"
)
NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
SIGNED_NUMBER = re.compile(rf"[-+]?{NUMBER.pattern}")
EPOCH = datetime.datetime(1960, 1, 1)
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]


def general(value: float, width: int = 9, commas: bool = False) -> str:
    """%w.0g: as many digits as fit, less a place for the sign, and no 0 before the point."""
    if math.isnan(value) or math.isinf(value):
        return missing.name(value) if math.isnan(value) else "."
    digits = max(width - 2, 1)
    size = abs(float(f"{value:.{min(digits, 17) - 1}e}"))
    if size >= 10.0 ** min(digits, 300) or 0 < size < 1e-5:
        return f"{value:.{max(min(width, 23) - 7, 1)}e}"
    whole_digits = len(str(int(size))) if size >= 1 else 0
    decimals = max(
        min(digits, 16) - whole_digits - commas * ((whole_digits - 1) // 3 if whole_digits else 0),
        0,
    )
    text = f"{value + 0.0:{',' * commas}.{decimals}f}"
    text = text.rstrip("0").rstrip(".") if "." in text else text
    return re.sub(r"^(-?)0\.", r"\1.", text)


def exact(value: float) -> str:
    """The shortest text that reads back as this very number."""
    if math.isnan(value):
        return missing.name(value)
    return re.sub(r"^(-?)0\.", r"\1.", repr(float(value) + 0.0).removesuffix(".0"))


def fixed(value: float, decimals: int, commas: bool = False) -> str:
    return (
        general(value) if not math.isfinite(value) else f"{value + 0.0:{',' * commas}.{decimals}f}"
    )


def _date(value: float, kind: str) -> str:
    try:
        moment = EPOCH + datetime.timedelta(
            milliseconds=value if kind in ("tc", "tC") else value * 86_400_000
        )
    except OverflowError:
        return general(value)
    day = f"{moment.day:02}{MONTHS[moment.month - 1]}{moment.year:04}"
    return f"{day} {moment:%H:%M:%S}" if kind in ("tc", "tC") else day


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
        if self.kind in ("td", "d", "tc", "tC"):
            return _date(value, self.kind)
        if self.kind == "e":
            return f"{value:.{self.decimals or max(self.width - 7, 1)}e}"
        if self.kind == "f" and abs(value) < 1e20:
            return fixed(value, self.decimals, self.commas).zfill(self.width * self.zeros)
        rounded = (
            float(f"{value:.{self.decimals}g}") if self.decimals and self.kind == "g" else value
        )
        return general(rounded, self.width, self.commas)

    def padded(self, value: float | str) -> str:
        pad = {"-": str.ljust, "~": str.center}.get(self.alignment, str.rjust)
        return pad(self.show(value), self.width)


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
    if of and bool(string) != (of == "string"):
        raise KnnError(f"{text} is not a format for a {of}", ReturnCode.INVALID_FORMAT, span)
    return Format(
        kind or string or date,
        int(width or 9),
        int(decimals or 0),
        bool(commas),
        bool(zeros),
        alignment,
    )


def real(text: str) -> float:
    """Read a number or a missing value such as .a. Any other text is missing."""
    text = text.strip()
    if SIGNED_NUMBER.fullmatch(text):
        return float(missing.cleaned(float(text)))
    return missing.BY_NAME.get(text, math.nan)
