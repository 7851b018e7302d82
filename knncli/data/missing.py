"""Stata's 27 missing values, held as NaNs whose low bits count from . (0) to .z (26)."""

import math
import string
from typing import Any

import numpy as np

NAMES = [".", *(f".{letter}" for letter in string.ascii_lowercase)]
_LAST_CODE = len(NAMES) - 1
_NAN_BITS = np.uint64(0x7FF8_0000_0000_0000)
_CODE_BITS = np.uint64(0b11111)
VALUES = (_NAN_BITS + np.arange(len(NAMES), dtype=np.uint64)).view(float)
BY_NAME: dict[str, float] = dict(zip(NAMES, VALUES.tolist(), strict=True))
# As in Stata, numbers end here, and the missing values sort above them in steps of STEP.
FIRST = 2.0**1023
STEP = FIRST / 4096


def codes(values: Any) -> Any:
    """Which missing value each NaN is, as its place in NAMES."""
    bits = np.asarray(values, dtype=float).view(np.uint64)
    return np.minimum(bits & _CODE_BITS, _LAST_CODE).astype(np.intp)


def name(value: float) -> str:
    return NAMES[codes(value)]


def sortable(values: Any) -> Any:
    """Plain numbers in Stata's order: every number < . < .a < ... < .z."""
    if np.ndim(values) == 0:
        return FIRST + STEP * float(codes(values)) if math.isnan(values) else values
    absent = np.flatnonzero(np.isnan(values))
    if len(absent):
        values = values.copy()
        values[absent] = FIRST + STEP * codes(values[absent])
    return values


def from_sortable(keys: Any, first: float = FIRST, step: float = STEP) -> Any:
    """Undo `sortable`, or a file's like scheme with its own first missing value and step."""
    values = np.array(keys, dtype=float)
    absent = values >= first
    steps = (values[absent] - first) / step
    values[absent] = VALUES[np.minimum(steps, _LAST_CODE).astype(np.intp)]
    return values


def cleaned(values: Any) -> Any:
    """The result of arithmetic: whatever is not an ordinary number is the plain missing value."""
    if isinstance(values, float):
        return values if abs(values) < FIRST else math.nan
    ordinary = (values < FIRST) & (values > -FIRST)
    if np.all(ordinary):
        return values
    return np.where(ordinary, values, np.nan)[()]  # [()] unwraps a single number
