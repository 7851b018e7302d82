"""Distinct rows, in a Z-order that keeps near rows near each other in memory."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import PIECE, Array, evenly, expand, slices
from knncli.compute.workers import Workers

CODE_BITS = 24
MOST_BITS_PER_COLUMN = 14
SAMPLED_ROWS = 500
# A few rows need no order, and a code says too little about a row with many columns.
FEWEST_ROWS = 4000
MOST_COLUMNS = 200
MOST_COPIED_IN_VAIN = 4_000_000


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


def scramble(bits: Array) -> Array:
    """SplitMix64's output function: unsigned 64-bit integers in, evenly spread ones out."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def row_hashes(rows: Array) -> Array:
    """A 64-bit number that is equal for equal rows, and well mixed in its high bits."""
    multipliers = scramble(np.arange(1, rows.shape[1] + 1, dtype=np.uint64)) | np.uint64(1)
    hashes = np.empty(len(rows), dtype=np.uint64)
    for part in slices(len(rows), PIECE // 8 // max(rows.shape[1], 1)):
        bits = (rows[part] + 0.0).view(np.uint64)  # adding 0.0 turns -0.0 into 0.0
        bits ^= bits >> np.uint64(32)
        hashes[part] = bits @ multipliers
    return hashes


class Distinct(NamedTuple):
    """Point i stands for the rows order[starts[i]:starts[i + 1]], and has codes[i] on the grid."""

    points: Array
    order: Array
    starts: Array
    codes: Array
    grid: Grid

    def rows_of(self, points: Array) -> tuple[Array, Array]:
        """The rows at these points, and for each the index of its point within `points`."""
        positions, owner = expand(self.starts, points)
        return self.order[positions], owner

    def point_of_rows(self) -> Array:
        """For each row, the point that stands for it."""
        point = np.empty(len(self.order), dtype=np.intp)
        point[self.order] = np.repeat(np.arange(len(self.points)), np.diff(self.starts))
        return point

    def totals(self, values: Array) -> Array:
        """Sum a value of the rows over each point."""
        if (values == 1).all():
            return np.diff(self.starts).astype(values.dtype)
        return np.add.reduceat(values[self.order], self.starts[:-1])


def distinct(
    rows: Array, workers: Workers, grid: Grid | None = None, apart: Array | None = None
) -> Distinct:
    """Merge equal rows, unless they differ in `apart`.

    Should two hashes collide, equal rows may stay unmerged, which costs time and nothing else.
    """
    if grid is None:
        grid = Grid(rows)
    count, columns = rows.shape
    content = rows if apart is None else np.column_stack([rows, apart])
    # A label is a row's code on the grid, followed by as much of its hash as fits in 64 bits.
    # Sorting by it brings near rows close together, and equal rows next to each other.
    labels = np.empty(count, dtype=np.uint64)
    hash_bits = np.uint64(64 - CODE_BITS)

    def label(part: slice) -> None:
        labels[part] = grid.codes(rows[part]).astype(np.uint64) << hash_bits
        labels[part] |= row_hashes(content[part]) >> np.uint64(CODE_BITS)

    workers.run(label, slices(count, max(PIECE // columns, 4096)))
    order = labels.argsort()
    labels.sort()
    is_first = np.append(True, labels[1:] != labels[:-1])
    repeats = np.flatnonzero(~is_first)

    def confirm(part: slice) -> None:
        """Keep rows apart that share a label by chance."""
        places = repeats[part]
        differing = content.take(order[places], axis=0) != content.take(order[places - 1], axis=0)
        if differing.any():
            is_first[places] = differing.any(axis=1)

    workers.run(confirm, slices(len(repeats), PIECE // 2 // columns))
    starts = np.flatnonzero(np.append(is_first, True))
    # Even an order by hash makes sums the same to the last bit, however the rows came. But it is
    # not worth a second copy of large data.
    if rows.size > MOST_COPIED_IN_VAIN and not grid.columns and is_first.all():
        return Distinct(
            np.ascontiguousarray(rows), np.arange(count), starts, labels >> hash_bits, grid
        )
    firsts = starts[:-1] if len(repeats) else slice(None)  # a slice spares two copies
    points = workers.take(rows, order[firsts])
    return Distinct(points, order, starts, labels[firsts] >> hash_bits, grid)
