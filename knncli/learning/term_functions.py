"""Terms that read several variables and give many columns, written as `name(a b)`.

To add one, write its function and give it a row in TERM_FUNCTIONS. Its columns are selected and
shuffled together.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from knncli.compute.arrays import Array
from knncli.learning.places import on_earth


class TermFunction(NamedTuple):
    """`expand` turns a column for each of the `arguments` into `width` columns, row by row.

    Each argument has the size that its values may not exceed. Unless it `has_one_scale`, each
    of its columns is scaled by itself.
    """

    arguments: Mapping[str, float]
    width: int
    expand: Callable[[Array], Array]
    has_one_scale: bool = True


GEO = "geo"
TERM_FUNCTIONS = {GEO: TermFunction({"latitude": 90, "longitude": 180}, 3, on_earth)}
