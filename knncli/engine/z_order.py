"""An order of the rows in which those that follow each other are usually near each other."""

import numpy as np

from knncli.engine.arrays import Array, evenly

CODE_BITS = 24
MOST_BITS_PER_COLUMN = 14
SAMPLED_ROWS = 500
# A few rows need no order, and a code says too little about a row with many columns.
FEWEST_ROWS = 4000
MOST_COLUMNS = 200


class Grid:
    """Lays a grid over the data, and gives each box a code: its place along a Z-order curve.

    Where an order would not pay, there is just one box, and there are no `columns`.
    """

    def __init__(self, rows: Array) -> None:
        self.columns: list[int] = []
        if len(rows) < FEWEST_ROWS or rows.shape[1] > MOST_COLUMNS:
            return
        sample = np.sort(rows[evenly(len(rows), SAMPLED_ROWS)].astype(float), axis=0)
        trim = len(sample) // 200  # outliers must not stretch the grid
        low = sample[trim]
        high = sample[-1 - trim]
        bits = _bits_by_column(high - low)
        self.columns = list(bits)
        self._low = low[self.columns, None]
        self._high = high[self.columns, None]
        self._steps = [_spread_over(own) for own in bits.values()]

    def codes(self, rows: Array) -> Array:
        """The code of each row's box. A row outside the grid gets that of the nearest box."""
        if not self.columns:
            return np.zeros(len(rows), dtype=np.uint32)
        counts = np.array([[len(steps)] for steps in self._steps])
        shares = np.ascontiguousarray(rows.T[self.columns], dtype=float)
        shares.clip(self._low, self._high, out=shares)
        shares -= self._low
        shares /= self._high - self._low
        shares *= counts - 0.5
        places = shares.astype(np.intp)
        places += counts.cumsum()[:, None] - counts
        return np.bitwise_or.reduce(np.concatenate(self._steps).take(places, mode="clip"))


def _bits_by_column(widths: Array) -> dict[int, list[int]]:
    """Each bit of a code, from the top, halves the column in which the boxes are then widest."""
    bits: dict[int, list[int]] = {}
    for bit in reversed(range(CODE_BITS)):
        column = int(widths.argmax())
        if widths[column] > 0:
            taken = bits.setdefault(column, [])
            taken.insert(0, bit)
            if len(taken) < MOST_BITS_PER_COLUMN:
                widths[column] *= 0.5
            else:
                widths[column] = 0
    return bits


def _spread_over(bits: list[int]) -> Array:
    """The numbers 0, 1, 2 and so on, with their binary digits moved to the given bits."""
    numbers = np.zeros(1, dtype=np.uint32)
    for bit in bits:
        numbers = np.concatenate([numbers, numbers | np.uint32(1 << bit)])
    return numbers
