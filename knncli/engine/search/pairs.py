"""Candidates of a scan: the pairs of a query and a point whose keys got through a filter."""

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

    @staticmethod
    def join(parts: list["Pairs"]) -> "Pairs":
        return Pairs(
            np.concatenate([part.lines for part in parts]),
            np.concatenate([part.points for part in parts]),
            np.concatenate([part.keys for part in parts]),
        )

    def kth_keys(self, line_count: int, k: int) -> Array:
        """For each line, a shade more than its kth smallest key, or its last. None may be empty."""
        # Floats that are not negative sort as their bits do. So one sort of integers, with the
        # line in the high half and the key in the low half, orders the keys of every line.
        with np.errstate(over="ignore"):
            keys = np.abs(np.maximum(self.keys, 0).astype(np.float32))  # abs turns -0.0 into 0.0
        packed = np.sort((self.lines.astype(np.int64) << 32) | keys.view(np.uint32))
        edges = packed.searchsorted(np.arange(line_count + 1, dtype=np.int64) << 32)
        places = np.minimum(edges[:-1] + k, edges[1:]) - 1
        kth = packed[places].astype(np.uint32).view(np.float32)
        return np.nextafter(kth, np.inf)


def rounded_up(bounds: Array, dtype: np.dtype) -> Array:
    """The bounds in a key's type, such that no key that passed before now fails."""
    if dtype.kind != "f":
        return np.minimum(bounds, np.iinfo(dtype).max).astype(dtype)
    with np.errstate(over="ignore"):
        return np.nextafter(bounds.astype(dtype), np.inf)
