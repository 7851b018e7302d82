"""Terms that read several variables and give many columns, written as `name(a b)`.

To add one, write its function and give it a row in TERM_FUNCTIONS. Its columns keep one common
scale under `std()` and `relevance()`, and are selected and shuffled together.
"""

from collections.abc import Callable
from typing import NamedTuple

from knncli.compute.arrays import Array


class TermFunction(NamedTuple):
    """`expand` turns a column for each of the `arguments` into `width` columns, row by row."""

    arguments: tuple[str, ...]
    width: int
    expand: Callable[[Array], Array]


TERM_FUNCTIONS: dict[str, TermFunction] = {}
