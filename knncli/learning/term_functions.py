"""Terms that read several variables and give many columns, written as `name(a b)`.

To add one, write its function and give it a row in TERM_FUNCTIONS. Its columns are selected and
shuffled together.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.learning.places import on_earth

MILLISECONDS_A_DAY = 86_400_000
DAYS_A_YEAR = 365.2425
WEEKDAY_OF_1960 = 4  # its first day was a Friday, and Monday is 0


class TermFunction(NamedTuple):
    """`expand` turns a column for each of the `arguments` into `width` columns, row by row.

    Each argument has the size that its values may not exceed. Unless it `has_one_scale`, each
    of its columns is scaled by itself.
    """

    arguments: Mapping[str, float]
    width: int
    expand: Callable[[Array], Array]
    has_one_scale: bool = True


def parts_of_dates(milliseconds: Array) -> Array:
    """Days since 1960, and the days that have passed of the year, the week and the day."""
    days = milliseconds[:, 0] / MILLISECONDS_A_DAY
    whole = np.floor(days)
    weekday = (whole + WEEKDAY_OF_1960) % 7
    return np.column_stack([days, whole % DAYS_A_YEAR, weekday, days - whole])


GEO = "geo"
DATE = "date"
TEXT = "text"
TERM_FUNCTIONS = {
    GEO: TermFunction({"latitude": 90, "longitude": 180}, 3, on_earth),
    DATE: TermFunction({"varname": np.inf}, 4, parts_of_dates, has_one_scale=False),
    # A text's key stays as it is, until a step has learned a vocabulary.
    TEXT: TermFunction({"varname": np.inf}, 1, np.copy, has_one_scale=False),
}
