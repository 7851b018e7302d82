"""Values and the operators on them. A value is a number or a string, or an array of either."""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from knncli import limits
from knncli.data import missing
from knncli.errors import KnnError, ReturnCode, Span

Value: TypeAlias = Any

ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
COMPARISONS: dict[str, Callable[[Value, Value], Value]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "~=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
LOGIC = {"&": operator.and_, "|": operator.or_}


def is_text(value: Value) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind == "O"
    return isinstance(value, str)


def mismatch(span: Span | None, detail: str) -> KnnError:
    return KnnError(f"type mismatch: {detail}", ReturnCode.TYPE_MISMATCH, span)


def numeric(value: Value, span: Span | None) -> Value:
    """Convert to floats. Until here, the result of a comparison stays a bool, which is cheaper."""
    if isinstance(value, float):
        return value
    if is_text(value):
        raise mismatch(span, "expected a number, not a string")
    return np.asarray(value, dtype=float)[()]  # [()] unwraps a single value.


def truth(value: Value, span: Span | None) -> Value:
    """Anything but 0 is true, and so are missing values."""
    if getattr(value, "dtype", None) == np.bool_:
        return value
    return np.not_equal(numeric(value, span), 0)


def comparable(value: Value) -> Value:
    """Make missing values compare as in Stata, above every number."""
    return value if is_text(value) else missing.sortable(value)


def unary(symbol: Span, operand: Value) -> Value:
    if symbol.text in ("!", "~"):
        return np.logical_not(truth(operand, symbol))
    value = numeric(operand, symbol)
    if symbol.text == "-":
        return missing.cleaned(0 - value)  # A plain minus would make -0.
    return value


def binary(symbol: Span, left: Value, right: Value) -> Value:
    """Apply an operator. Callers silence numpy's warnings: what they warn of becomes missing."""
    name = symbol.text
    if name in LOGIC:
        return LOGIC[name](truth(left, symbol), truth(right, symbol))
    on_text = is_text(left)
    if name == "*" and on_text != is_text(right):
        text, times = (left, right) if on_text else (right, left)
        return _repeated(text, numeric(times, symbol))
    if on_text != is_text(right):
        raise mismatch(symbol, f"{name} has a string on one side and a number on the other")
    if name in COMPARISONS:
        outcome = COMPARISONS[name](comparable(left), comparable(right))
        return np.asarray(outcome, dtype=bool)[()]
    if name == "+" and on_text:
        limits.check(_longest(left) + _longest(right), limits.TEXT_LENGTH, "characters in a string")
        return left + right
    left = numeric(left, symbol)
    right = numeric(right, symbol)
    result = ARITHMETIC[name](left, right)
    if name == "^":
        # In IEEE arithmetic 1^NaN and NaN^0 are 1. This term makes them missing.
        result = result + 0 * left * right
    return missing.cleaned(result)


def _repeated(text: Value, times: Value) -> Value:
    """Compute "ab" * 3. A count that is missing or below 1 gives the empty string."""
    counts = np.where(times >= 1, np.minimum(times, limits.TEXT_LENGTH + 1), 0).astype(np.int64)
    longest = _longest(text) * int(counts.max(initial=0))
    limits.check(longest, limits.TEXT_LENGTH, "characters in a string")
    return np.asarray(text, dtype=object) * counts.astype(object)


def _longest(text: Value) -> int:
    if isinstance(text, str):
        return len(text)
    return max(map(len, text), default=0)
