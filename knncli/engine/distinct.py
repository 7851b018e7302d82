"""Distinct rows, in an order that keeps near rows near each other in memory."""

from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import PIECE, Array, expand, slices
from knncli.engine.workers import Workers
from knncli.engine.z_order import CODE_BITS, Grid

MOST_COPIED_IN_VAIN = 4_000_000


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
