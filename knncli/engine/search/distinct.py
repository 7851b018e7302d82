"""Distinct rows, in an order that keeps near rows near each other in memory."""

from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import PIECE, Array, evenly, expand, run_starts, slices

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
            for part in slices(len(rows), PIECE // 8):
                share = (rows[part, column].clip(low, high) - low) / (high - low)
                cells[part] |= codes.take((share * len(codes)).astype(np.intp), mode="clip")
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
        ordered = values[self.order]
        return (
            ordered
            if len(ordered) == len(self.points)
            else np.add.reduceat(ordered, self.starts[:-1])
        )


def distinct(rows: Array, grid: Grid | None = None, apart: Array | None = None) -> Distinct:
    """Merge equal rows, unless they differ in `apart`.

    Should two hashes collide, equal rows may stay unmerged, which costs time and nothing else.
    """
    grid = grid or Grid(rows)
    content = rows if apart is None else np.column_stack([rows, apart])
    cell_shift = np.uint64(64 - CELL_BITS)
    keys = grid.cells(rows).astype(np.uint64) << cell_shift
    keys |= row_hashes(content) >> np.uint64(CELL_BITS)
    order = np.argsort(keys)
    keys = keys[order]
    starts = run_starts(keys)
    if len(starts) <= len(rows):
        starts = run_starts(keys, *(column[order] for column in content.T))
    firsts = starts[:-1]
    return Distinct(
        rows.take(order[firsts], axis=0), order, starts, keys[firsts] >> cell_shift, grid
    )
