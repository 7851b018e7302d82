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
    return isinstance(value, str) or (isinstance(value, np.ndarray) and value.dtype.kind == "O")


def mismatch(span: Span | None, detail: str) -> KnnError:
    return KnnError(f"type mismatch: {detail}", ReturnCode.TYPE_MISMATCH, span)


def numeric(value: Value, span: Span | None) -> Value:
    """As floats. Until here, the result of a comparison stays a bool, which is cheaper."""
    if is_text(value):
        raise mismatch(span, "expected a number, not a string")
    return value if isinstance(value, float) else np.asarray(value, dtype=float)[()]


def truth(value: Value, span: Span | None) -> Value:
    """Anything but 0 is true, and so are missing values."""
    if getattr(value, "dtype", None) == np.bool_:
        return value
    return np.not_equal(numeric(value, span), 0)


def comparable(value: Value) -> Value:
    return value if is_text(value) else missing.sortable(value)


def unary(symbol: Span, operand: Value) -> Value:
    if symbol.text in "!~":
        return np.logical_not(truth(operand, symbol))
    value = numeric(operand, symbol)
    return missing.cleaned(0 - value) if symbol.text == "-" else value


def binary(symbol: Span, left: Value, right: Value) -> Value:
    """Callers silence numpy's floating-point warnings: what they warn of becomes missing."""
    name = symbol.text
    if name in LOGIC:
        return LOGIC[name](truth(left, symbol), truth(right, symbol))
    if is_text(left) != is_text(right):
        raise mismatch(symbol, f"{name} has a string on one side and a number on the other")
    if name in COMPARISONS:
        return np.asarray(COMPARISONS[name](comparable(left), comparable(right)), dtype=bool)[()]
    if name == "+" and is_text(left):
        longest = sum(
            len(side) if isinstance(side, str) else max(map(len, side), default=0)
            for side in (left, right)
        )
        limits.check(longest, limits.TEXT_LENGTH, "characters in a string")
        return left + right
    left, right = numeric(left, symbol), numeric(right, symbol)
    result = ARITHMETIC[name](left, right)
    # In IEEE arithmetic 1^NaN and NaN^0 are 1.
    return missing.cleaned(result + 0 * left * right if name == "^" else result)
