"""A matrix with named rows and columns."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from knncli.engine.arrays import Array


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
