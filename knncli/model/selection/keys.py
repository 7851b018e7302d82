"""Telling the columns that name a row, or the unit that several rows belong to."""

import re
from collections.abc import Collection

import numpy as np

from knncli.compute.arrays import Array
from knncli.data import date_columns
from knncli.data.dataset import Dataset, Variable, all_whole, factorize
from knncli.model.inputs.categories import is_blank

DISTINCT_SHARE = 0.95  # of an identifier's values
FEWEST_ROWS_TO_TELL = 10
FEWEST_UNITS = 10
LONGEST_SERIES = 300
LATEST_FIRST_NUMBER = 20  # of a counter, some of whose rows have been left out
LAST_YEARS = (1900, 2200)
_KEY_NAME = re.compile(
    r"""(?ix: (?:^|[\W_]) (?:id|key|idx|rownames?|serial|unnamed:\ 0)$
            | [a-z][\W_] (?:no|nr|number) \.?$
            | ^id[\W_]
            | ^(?:index|nr|firm|subject|patient|person|participant|respondent)$
        )|[a-z](?:I[Dd]|No|Number)$""",
    re.VERBOSE,
)
_STAMP_NAME = re.compile(r"(?i)time[\W_]?stamp")


def has_a_keys_name(name: str, variable: Variable) -> bool:
    return bool(_KEY_NAME.search(variable.header or name))


def is_a_stamp(name: str, variable: Variable, distinct: int, filled: int) -> bool:
    """The time at which a form was sent only numbers its rows."""
    return bool(_STAMP_NAME.search(variable.header or name)) and distinct >= DISTINCT_SHARE * filled


def numbers_the_rows(name: str, variable: Variable, distinct: Array, filled: int) -> bool:
    """Whole numbers that hardly repeat, and are named like a key or fill half their range."""
    if filled < FEWEST_ROWS_TO_TELL or len(distinct) < DISTINCT_SHARE * filled:
        return False
    if not all_whole(distinct):
        return False
    if has_a_keys_name(name, variable):
        return True
    if len(distinct) < filled or np.ptp(distinct) >= 2 * filled:
        return False
    if 0 <= distinct.min() <= LATEST_FIRST_NUMBER:
        return True
    # Years are a quantity, and so, more likely than not, is a short run that starts elsewhere.
    return filled > LONGEST_SERIES and not LAST_YEARS[0] <= distinct.max() <= LAST_YEARS[1]


def unit_count(name: str, variable: Variable, rows: Array | slice) -> int:
    """How many units a repeated key names, or 0 if the variable is no such key."""
    if not has_a_keys_name(name, variable) or date_columns.unit_of(variable):
        return 0
    values = variable.values[rows][~is_blank(variable, rows)]
    _, distinct = factorize(values, ordered=False)
    is_key = variable.is_text or all_whole(distinct)
    repeats = FEWEST_UNITS <= len(distinct) < DISTINCT_SHARE * len(values)
    return len(distinct) if is_key and repeats else 0


def repeated_key(data: Dataset, rows: Array | slice, passed_over: Collection[str]) -> str | None:
    """Of several, the one with the largest units, as those may hold the others."""
    counts = {
        name: unit_count(name, variable, rows)
        for name, variable in sorted(data.variables.items())
        if name not in passed_over
    }
    return min(filter(counts.get, counts), key=counts.__getitem__, default=None)
