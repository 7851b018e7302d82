"""How Stata's .dta format stores each type of value. Stata's `help dta` is the specification."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.data import missing

# A text variable's type code is its width in bytes. Longer text is a "strL": the row holds a
# reference, and the text itself comes after all the rows.
WIDEST_FIXED_TEXT = 2045
STRL_CODE = 32768
# A reference is 8 bytes: a variable's number, then a row's. These are the bits of the first.
STRL_VARIABLE_BITS = {117: 32, 118: 16, 119: 24}
STRL_IS_TEXT = 130

# From format 117, a file has these sections, and the map says where each starts.
SECTIONS = (
    "stata_dta",
    "map",
    "variable_types",
    "varnames",
    "sortlist",
    "formats",
    "value_label_names",
    "variable_labels",
    "characteristics",
    "data",
    "strls",
    "value_labels",
)


class NumberType(NamedTuple):
    """The top of a type's range stands for the missing values: ., then .a to .z in steps."""

    code: int
    dtype: str
    first_missing: float
    missing_step: float

    def from_stored(self, stored: Array) -> Array:
        return missing.from_sortable(stored, self.first_missing, self.missing_step)

    def to_stored(self, values: Array) -> Array:
        marks = self.first_missing + self.missing_step * missing.codes(values)
        return np.where(np.isnan(values), marks, values).astype(f"<{self.dtype}")


NUMBER_TYPES = {
    "byte": NumberType(65530, "i1", 101, 1),
    "int": NumberType(65529, "i2", 32_741, 1),
    "long": NumberType(65528, "i4", 2_147_483_621, 1),
    "float": NumberType(65527, "f4", 2.0**127, 2.0**115),
    "double": NumberType(65526, "f8", missing.FIRST, missing.STEP),
}
NUMBER_TYPES_BY_CODE = {kind.code: kind for kind in NUMBER_TYPES.values()}


def row_dtype(codes: list[int], byte_order: str) -> np.dtype[np.void]:
    """One row of a file whose variables have these type codes."""
    return np.dtype([("", byte_order + _cell_dtype(code)) for code in codes])


def _cell_dtype(code: int) -> str:
    if code == STRL_CODE:
        return "u8"
    if code <= WIDEST_FIXED_TEXT:
        return f"S{code}"
    return NUMBER_TYPES_BY_CODE[code].dtype
