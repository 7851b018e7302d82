"""Cutting strings into parts."""

import re
from itertools import zip_longest

import numpy as np

from knncli import limits
from knncli.data.dataset import factorize
from knncli.engine.arrays import Array


def split_columns(texts: Array, separators: list[str], most: int, *, trim: bool) -> list[Array]:
    """The first part of every string, then the second, and so on, for at most `most` parts.

    With no separators, strings are cut at runs of blanks. Of two that start at one place, the
    longer counts.
    """
    longest_first = sorted(separators, key=len, reverse=True)
    pattern = re.compile("|".join(map(re.escape, longest_first)) or " +")
    codes, distinct = factorize(texts, ordered=False)
    all_parts = []
    for text in distinct.tolist():
        parts = pattern.split(text.strip(" ") if trim else text, maxsplit=most)
        if not parts[-1]:  # a separator at the end starts no part
            parts.pop()
        all_parts.append(parts[:most])
    limits.check(max(map(len, all_parts), default=0), limits.VARIABLES, "variables", "give limit()")
    columns = zip_longest(*all_parts, fillvalue="")
    return [np.array(column, dtype=object)[codes] for column in columns]
