"""A matrix with named rows and columns, and replacing a part of one."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from knncli.compute.arrays import Array


class Matrix(NamedTuple):
    values: Array
    rows: list[str]
    columns: list[str]

    @staticmethod
    def plain(values: Array) -> "Matrix":
        """A matrix with Stata's default names: r1, r2 and so on, and c1, c2 and so on."""
        height, width = values.shape
        rows = [f"r{number}" for number in range(1, height + 1)]
        columns = [f"c{number}" for number in range(1, width + 1)]
        return Matrix(values, rows, columns)

    @staticmethod
    def row(values: Any, name: str, columns: Sequence[str]) -> "Matrix":
        return Matrix(np.array([values], dtype=float), [name], list(columns))


def replaced_from(whole: Matrix, part: Matrix, row: float, column: float) -> Matrix | None:
    """Return a copy with `part` laid over it from this row and column, which count from 1.

    The result is None if the part does not fit there.
    """
    places = []
    for first, size, room in zip((row, column), part.values.shape, whole.values.shape, strict=True):
        start = first - 1
        if not 0 <= start <= room - size:
            return None
        places.append(slice(int(start), int(start) + size))
    values = whole.values.copy()
    values[tuple(places)] = part.values
    return whole._replace(values=values)
