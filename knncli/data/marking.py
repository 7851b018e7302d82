"""Variables that mark the rows to use with 1, and the others with 0."""

import numpy as np

from knncli.data import missing
from knncli.data.dataset import Dataset, Variable
from knncli.engine.arrays import Array


def marker_of(data: Dataset, rows: Array | slice) -> Variable:
    """A variable that is 1 in these rows."""
    values = np.zeros(len(data))
    values[rows] = 1
    return Variable(values, "byte")


def incomplete_rows(data: Dataset, names: list[str], *, allow_plain: bool = False) -> Array:
    """Which rows miss a value. With `allow_plain`, only .a to .z count among the numbers."""
    incomplete = np.zeros(len(data), dtype=bool)
    for name in names:
        variable = data.variables[name]
        absent = variable.is_missing()
        if allow_plain and not variable.is_text:
            absent &= missing.codes(variable.values) > 0
        incomplete |= absent
    return incomplete


def marked_out(marker: Variable, rows: Array | slice) -> Variable:
    """The marker, with 0 in these rows."""
    values = marker.values.copy()
    values[rows] = 0
    return marker._replace(content=values)
