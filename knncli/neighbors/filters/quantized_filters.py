"""Filters for L1 and Linfinity on rows rounded to 16-bit integers, the quickest for numpy."""

from collections.abc import Callable

import numpy as np

from knncli.compute.arrays import ROUNDING, TINY, Array, evenly
from knncli.neighbors.filters.float_filters import Direct, Products, broadcast_tile, typical_row

# Rounded gaps and their sums must fit a 16-bit integer, with room to spare.
LARGEST_QUANTIZED = 32000
# Far more than float64 can lose in scaling rows to that size.
SCALING_ERROR = 1e-3
# Fewer two-valued columns do not pay for a matrix product, and for converting its result.
FEWEST_INDICATORS = 12
CONVERTING_NANOSECONDS = 0.3
ROWS_FOR_GLANCE = 32


class Quantized(Direct):
    """L1 or Linfinity on 16-bit integers. Rounding moves a distance by what it moves both rows."""

    def __init__(
        self, queries: Array, points: Array, distance: Callable[[Array, Array], Array], power: float
    ) -> None:
        center = typical_row(points)
        # No two rows lie farther apart than they would by way of the centre.
        widest = distance(queries, center).max() + distance(points, center).max()
        terms = points.shape[1] if power == 1 else 1
        scale = max(LARGEST_QUANTIZED - terms, 1e-3) / max(float(widest), TINY)

        def rounded(rows: Array) -> tuple[Array, Array]:
            """The rows as integers, and how far that moved each."""
            scaled = (rows - center) * scale
            whole = np.rint(scaled)
            return whole.astype(np.int16), distance(scaled, whole)

        right, point_errors = rounded(points)
        left, query_errors = (right, point_errors) if queries is points else rounded(queries)
        absolute = query_errors + point_errors.max() + SCALING_ERROR
        super().__init__(left, right, distance, relative=ROUNDING, absolute=absolute, scale=scale)
        self.can_be_compiled = power == 1
        self.cell_power = 1 if power == 1 else None


class QuantizedIndicators(Direct):
    """The keys of a `Quantized` L1 filter, with one product for all of its two-valued columns.

    Such a column holds 0 and one other number, so |x - y| is |y| + |x| where y is 0, and
    |y| - |x| elsewhere. The sums are whole numbers that float32 holds exactly.
    """

    can_be_compiled = True
    cell_power = 1

    def __init__(self, plain: Quantized, is_indicator: Array) -> None:
        indicators_first = np.argsort(~is_indicator, kind="stable")
        right = plain.right.take(indicators_first, axis=1)
        left = right if plain.left is plain.right else plain.left.take(indicators_first, axis=1)
        super().__init__(
            left,
            right,
            plain.distance,
            relative=plain.relative,
            absolute=plain.absolute,
            scale=plain.scale,
        )
        self.indicators = int(is_indicator.sum())
        share_of_others = 1 - self.indicators / len(is_indicator)
        product = Products.nanoseconds_for(self.indicators) + CONVERTING_NANOSECONDS
        self.nanoseconds = product + share_of_others * plain.nanoseconds

    def tile(self, left: Array, right: Array) -> Array:
        x = left[:, : self.indicators]
        y = right[:, : self.indicators]
        signs = (y == 0).astype(np.float32) * 2 - 1
        keys = (np.abs(x, dtype=np.float32) @ signs.T).astype(np.int16)
        keys += np.abs(y).sum(axis=1, dtype=np.int16)
        if self.indicators < left.shape[1]:
            others = slice(self.indicators, None)
            keys += broadcast_tile(self.distance, left[:, others], right[:, others])
        return keys


def _two_valued(rows: Array, more_rows: Array) -> Array:
    """For each column, whether it holds only 0 and one other number."""
    other_value = rows.min(axis=0) + rows.max(axis=0)

    def holds_no_third(own: Array) -> Array:
        return ((own == 0) | (own == other_value)).all(axis=0)

    if more_rows is rows:
        return holds_no_third(rows)
    return holds_no_third(rows) & holds_no_third(more_rows)


def with_indicators_apart(plain: Quantized) -> Direct:
    """The L1 filter as it is or, if enough columns have two values, in the form that suits them."""
    glance = plain.right[evenly(len(plain.right), ROWS_FOR_GLANCE)]
    if _two_valued(glance, glance).sum() < FEWEST_INDICATORS:
        return plain
    is_indicator = _two_valued(plain.right, plain.left)
    if is_indicator.sum() < FEWEST_INDICATORS:
        return plain
    return QuantizedIndicators(plain, is_indicator)
