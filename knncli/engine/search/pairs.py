"""Candidates of a scan: the pairs of a query and a point whose keys got through a filter."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import Array


class Pairs(NamedTuple):
    """For each candidate: the query's line within its strip, the point, and their key."""

    lines: Array
    points: Array
    keys: Array

    def where(self, chosen: Array | slice) -> "Pairs":
        return Pairs(self.lines[chosen], self.points[chosen], self.keys[chosen])

    def by_line(self) -> "Pairs":
        return self.where(np.argsort(self.lines.astype(np.uint16), kind="stable"))

    def each_line(self, queries: Array) -> Iterator[tuple[int, slice]]:
        """Each query, and where its pairs are. They must be sorted by line."""
        edges = self.lines.searchsorted(np.arange(len(queries) + 1)).tolist()
        return zip(queries.tolist(), map(slice, edges, edges[1:]), strict=True)

    @staticmethod
    def join(parts: list["Pairs"]) -> "Pairs":
        return Pairs(
            np.concatenate([part.lines for part in parts]),
            np.concatenate([part.points for part in parts]),
            np.concatenate([part.keys for part in parts]),
        )

    def kth_keys(self, line_count: int, k: int) -> Array:
        """For each line, its kth smallest key or a shade more. Every line must have k keys."""
        # Floats that are not negative sort as their bits do. So one sort of integers, with the
        # line in the high half and the key in the low half, orders the keys of every line.
        with np.errstate(over="ignore"):
            keys = np.abs(np.maximum(self.keys, 0).astype(np.float32))  # abs turns -0.0 into 0.0
        packed = np.sort((self.lines.astype(np.int64) << 32) | keys.view(np.uint32))
        line_starts = packed.searchsorted(np.arange(line_count, dtype=np.int64) << 32)
        kth = packed[line_starts + k - 1].astype(np.uint32).view(np.float32)
        return np.nextafter(kth, np.inf)


def rounded_up(bounds: Array, dtype: np.dtype) -> Array:
    """The bounds in a key's type, such that no key that passed before now fails."""
    if dtype.kind != "f":
        return np.minimum(bounds, np.iinfo(dtype).max).astype(dtype)
    with np.errstate(over="ignore"):
        return np.nextafter(bounds.astype(dtype), np.inf)
