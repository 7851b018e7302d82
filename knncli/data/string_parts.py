"""Cutting strings into parts."""

import re
from itertools import zip_longest

import numpy as np

from knncli import limits
from knncli.data.dataset import factorize
from knncli.engine.arrays import Array


def split_columns(
    texts: Array, separators: list[str], most: int | None, *, trim: bool, beside: int
) -> list[Array]:
    """The first part of every string, then the second, and so on, for at most `most` parts.

    They are to become variables, `beside` so many others.

    With no separators, strings are cut at runs of blanks. Of two that start at one place, the
    longer counts.
    """
    longest_first = sorted(separators, key=len, reverse=True)
    pattern = re.compile("|".join(map(re.escape, longest_first)) or " +")
    codes, distinct = factorize(texts, ordered=False)
    cuts = most or limits.LEVELS + 1
    all_parts = []
    for text in distinct.tolist():
        parts = pattern.split(text.strip(" ") if trim else text, maxsplit=cuts)
        if not parts[-1]:  # a separator at the end starts no part
            parts.pop()
        parts = parts[:cuts]
        if most is None:  # one stray long string would add its parts to every row
            limits.check(len(parts), limits.LEVELS, "parts", "limit() says how many to keep")
        limits.check(beside + len(parts), limits.VARIABLES, "variables", "give a lower limit()")
        all_parts.append(parts)
    columns = zip_longest(*all_parts, fillvalue="")
    return [np.array(column, dtype=object)[codes] for column in columns]
