"""Distinct rows, in an order that keeps near rows near each other in memory."""

from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import PIECE, Array, evenly, expand, slices
from knncli.engine.workers import Workers

CELL_BITS = 24
MOST_BITS_PER_COLUMN = 14


class Grid:
    """Numbers the cells of a grid over the data along a Z-order curve."""

    def __init__(self, rows: Array) -> None:
        sample = np.sort(rows[evenly(len(rows), 500)].astype(float), axis=0)
        trim = len(sample) // 200  # outliers must not stretch the grid
        self.low, self.high = sample[trim], sample[-1 - trim]
        # Each bit of a cell's number halves the column whose cells are then the widest.
        self.bits: dict[int, list[int]] = {}
        widths = self.high - self.low
        for bit in reversed(range(CELL_BITS)):
            column = int(widths.argmax())
            if widths[column] > 0:
                taken = self.bits.setdefault(column, [])
                taken.insert(0, bit)
                widths[column] *= 0.5 if len(taken) < MOST_BITS_PER_COLUMN else 0

    def cells(self, rows: Array) -> Array:
        cells = np.zeros(len(rows), dtype=np.uint32)
        for column, bits in self.bits.items():
            codes = np.zeros(1, dtype=np.uint32)
            for bit in bits:
                codes = np.concatenate([codes, codes | np.uint32(1 << bit)])
            low, high = self.low[column], self.high[column]
            share = (rows[:, column].clip(low, high) - low) / (high - low)
            cells |= codes.take((share * len(codes)).astype(np.intp), mode="clip")
        return cells


def scramble(bits: Array) -> Array:
    """SplitMix64's output function: unsigned 64-bit integers in, evenly spread ones out."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def row_hashes(rows: Array) -> Array:
    """A 64-bit number that is equal for equal rows, and well mixed in its high bits."""
    multipliers = scramble(np.arange(1, rows.shape[1] + 1, dtype=np.uint64)) | np.uint64(1)
    hashes = np.empty(len(rows), dtype=np.uint64)
    for part in slices(len(rows), PIECE // 8 // rows.shape[1]):
        bits = (rows[part] + 0.0).view(np.uint64)  # adding 0.0 turns -0.0 into 0.0
        bits ^= bits >> np.uint64(32)
        hashes[part] = bits @ multipliers
    return hashes


class Distinct(NamedTuple):
    """Point i stands for the rows order[starts[i]:starts[i + 1]], and lies in cells[i]."""

    points: Array
    order: Array
    starts: Array
    cells: Array
    grid: Grid

    def rows_of(self, points: Array) -> tuple[Array, Array]:
        """The rows at these points, and for each the index of its point within `points`."""
        positions, owner = expand(self.starts, points)
        return self.order[positions], owner

    def point_of_rows(self) -> Array:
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
    grid, count = grid or Grid(rows), len(rows)
    content = rows if apart is None else np.column_stack([rows, apart])
    cell_shift, keys = np.uint64(64 - CELL_BITS), np.empty(count, dtype=np.uint64)

    def make_keys(part: slice) -> None:
        keys[part] = grid.cells(rows[part]).astype(np.uint64) << cell_shift
        keys[part] |= row_hashes(content[part]) >> np.uint64(CELL_BITS)

    workers.run(make_keys, slices(count, max(PIECE // rows.shape[1], 4096)))
    order = keys.argsort()
    keys.sort()
    is_first = np.append(True, keys[1:] != keys[:-1])
    repeats = np.flatnonzero(~is_first)

    def confirm(part: slice) -> None:
        these, before = (content.take(order[repeats[part] - back], axis=0) for back in (0, 1))
        if (differing := these != before).any():
            is_first[repeats[part]] = differing.any(axis=1)

    workers.run(confirm, slices(len(repeats), PIECE // 2 // rows.shape[1]))
    starts = np.flatnonzero(np.append(is_first, True))
    firsts = starts[:-1] if len(repeats) else slice(None)
    return Distinct(
        workers.take(rows, order[firsts]), order, starts, keys[firsts] >> cell_shift, grid
    )
