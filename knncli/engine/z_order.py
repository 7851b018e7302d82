"""An order of the rows in which those that follow each other are usually near each other."""

import numpy as np

from knncli.engine.arrays import Array, evenly

CODE_BITS = 24
MOST_BITS_PER_COLUMN = 14
SAMPLED_ROWS = 500
# A few rows need no order, and a code says too little about a row with many columns.
FEWEST_ROWS = 1000
MOST_COLUMNS = 200


class Grid:
    """Lays a grid over the data, and gives each box a code: its place along a Z-order curve.

    Where an order would not pay, there is just one box, and `bits` is empty.
    """

    def __init__(self, rows: Array) -> None:
        self.bits: dict[int, list[int]] = {}
        if len(rows) < FEWEST_ROWS or rows.shape[1] > MOST_COLUMNS:
            return
        sample = np.sort(rows[evenly(len(rows), SAMPLED_ROWS)].astype(float), axis=0)
        trim = len(sample) // 200  # outliers must not stretch the grid
        self.low = sample[trim]
        self.high = sample[-1 - trim]
        # Each bit of a code halves the column in which the boxes are then the widest.
        widths = self.high - self.low
        for bit in reversed(range(CODE_BITS)):
            column = int(widths.argmax())
            if widths[column] > 0:
                taken = self.bits.setdefault(column, [])
                taken.insert(0, bit)
                if len(taken) < MOST_BITS_PER_COLUMN:
                    widths[column] *= 0.5
                else:
                    widths[column] = 0

    def codes(self, rows: Array) -> Array:
        """The code of each row's box. A row outside the grid gets that of the nearest box."""
        codes = np.zeros(len(rows), dtype=np.uint32)
        for column, bits in self.bits.items():
            steps = _spread_over(bits)
            low = self.low[column]
            high = self.high[column]
            share = (rows[:, column].clip(low, high) - low) / (high - low)
            codes |= steps.take((share * len(steps)).astype(np.intp), mode="clip")
        return codes


def _spread_over(bits: list[int]) -> Array:
    """The numbers 0, 1, 2 and so on, with their binary digits moved to the given bits."""
    numbers = np.zeros(1, dtype=np.uint32)
    for bit in bits:
        numbers = np.concatenate([numbers, numbers | np.uint32(1 << bit)])
    return numbers
