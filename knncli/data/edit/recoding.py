"""Changing numbers by rules, each of which maps some ranges to one value."""

from typing import NamedTuple, TypeAlias

import numpy as np

from knncli.compute.arrays import Array
from knncli.data import missing
from knncli.data.dataset import Variable

# A `missing.sortable` key, or the word min or max for a variable's own extreme.
RuleValue: TypeAlias = float | str
Range: TypeAlias = tuple[RuleValue, RuleValue]

EVERYTHING: Range = (-np.inf, np.inf)
MISSING: Range = (missing.FIRST, np.inf)
NOT_MISSING: Range = (-np.inf, np.nextafter(missing.FIRST, 0))
_FITS_A_FLOAT = 1e38


class RecodeRule(NamedTuple):
    """Values in any of the ranges, ends included, become the target."""

    ranges: list[Range]
    target: RuleValue
    label: str = ""


def recoded(variable: Variable, rows: Array | slice, rules: list[RecodeRule]) -> tuple[Array, int]:
    """The new values of these rows, by the first rule that fits each, and how many changed."""
    values = variable.values[rows]
    keys = missing.sortable(values)
    result = values.copy()
    changed = np.zeros(len(values), dtype=bool)

    def key_of(value: RuleValue) -> float:
        return _key(value, values, variable.type)

    for rule in reversed(rules):  # earlier rules overwrite later ones
        fitting = _within(keys, [(key_of(low), key_of(high)) for low, high in rule.ranges])
        target = key_of(rule.target)
        result[fitting] = missing.from_sortable([target])
        changed[fitting] = keys[fitting] != target
    return result, int(np.count_nonzero(changed))


def _within(keys: Array, ranges: list[tuple[float, float]]) -> Array:
    """The positions of the keys that lie in any range. Single values are looked up together."""
    found = np.isin(keys, [low for low, high in ranges if low == high])
    for low, high in ranges:
        if low < high:
            found |= (keys >= low) & (keys <= high)
    return np.flatnonzero(found)


def _key(value: RuleValue, values: Array, storage: str) -> float:
    """What a value in a rule stands for among these values."""
    if isinstance(value, str):
        extreme = np.fmin if value == "min" else np.fmax
        return float(missing.sortable(extreme.reduce(values, initial=np.nan)))
    if storage == "float" and abs(value) < _FITS_A_FLOAT:
        # A float variable holds 1.1 rounded, so the rule must look for it rounded.
        return float(np.float32(value))
    return value


def labels_of(rules: list[RecodeRule]) -> dict[float, str]:
    """The value labels that the rules give their targets."""
    return {
        rule.target: rule.label for rule in rules if rule.label and not isinstance(rule.target, str)
    }


def holds(variable: Variable, rows: Array | slice, number: float) -> bool:
    """Whether any of these rows has this number."""
    values = variable.values[rows]
    return bool((values == _key(number, values, variable.type)).any())
