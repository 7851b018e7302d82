"""Stata's 27 missing values, held as NaNs whose low bits count from . (0) to .z (26)."""

import math
import string
from typing import Any

import numpy as np

NAMES = [".", *(f".{letter}" for letter in string.ascii_lowercase)]
VALUES = (np.arange(len(NAMES), dtype=np.uint64) + np.uint64(0x7FF8 << 48)).view(float)
BY_NAME: dict[str, float] = dict(zip(NAMES, VALUES.tolist(), strict=True))
# As in Stata, numbers end here, and the missing values sort above them in steps of STEP.
FIRST = 2.0**1023
STEP = FIRST / 4096


def codes(values: Any) -> Any:
    return np.minimum(np.asarray(values, dtype=float).view(np.uint64) & np.uint64(31), 26).astype(
        np.intp
    )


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
    values[absent] = VALUES[np.minimum((values[absent] - first) / step, 26).astype(np.intp)]
    return values


def cleaned(values: Any) -> Any:
    """The result of arithmetic: whatever is not an ordinary number is the plain missing value."""
    if isinstance(values, float):
        return values if abs(values) < FIRST else math.nan
    ordinary = (values < FIRST) & (values > -FIRST)
    return values if np.all(ordinary) else np.where(ordinary, values, np.nan)[()]
