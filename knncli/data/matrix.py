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
        height, width = values.shape
        return Matrix(
            values, [f"r{n + 1}" for n in range(height)], [f"c{n + 1}" for n in range(width)]
        )

    @staticmethod
    def row(values: Any, name: str, columns: Sequence[str]) -> "Matrix":
        return Matrix(np.array([values], dtype=float), [name], list(columns))
