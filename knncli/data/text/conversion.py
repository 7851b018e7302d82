"""Turning strings into numbers and numbers into strings, and cutting strings into parts."""

import re
from collections.abc import Callable, Mapping
from itertools import zip_longest

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array
from knncli.data import formats, missing
from knncli.data.dataset import Variable, factorize
from knncli.data.text import cells


def encoded(texts: Array, labels: Mapping[float, str]) -> tuple[Array, dict[float, str]]:
    """The number that labels each string, and the labels with any new strings added.

    New strings are numbered in sorted order, after the highest number that has a label.
    """
    codes, distinct = factorize(texts)
    all_labels = dict(labels)
    key_of = {text: key for key, text in labels.items()}
    last = max((key for key in key_of.values() if key < missing.FIRST), default=0.0)
    for text in distinct.tolist():
        if text and text not in key_of:
            last += 1.0
            key_of[text] = last
            all_labels[last] = text
    keys = [key_of.get(text, missing.FIRST) for text in distinct.tolist()]
    return missing.from_sortable(keys)[codes], all_labels


def decoded(values: Array, labels: Mapping[float, str]) -> Array:
    """The label of each number, or "" if it has none."""
    codes, distinct = factorize(values, ordered=False)
    texts = [labels.get(key, "") for key in missing.sortable(distinct).tolist()]
    return np.array(texts, dtype=object)[codes]


def written(values: Array, show: Callable[[float], str]) -> Array:
    """Each number as the string that `show` makes of it."""
    codes, distinct = factorize(values, ordered=False)
    texts = [show(value) for value in distinct.tolist()]
    return np.array(texts, dtype=object)[codes]


def reads_back(texts: Array, values: Array) -> bool:
    """Whether each string, read as a number, is exactly its value."""
    codes, distinct = factorize(texts, ordered=False)
    numbers = np.array([formats.real(text) for text in distinct.tolist()], dtype=float)
    return np.array_equal(missing.sortable(numbers)[codes], missing.sortable(values))


def made_of_bytes(texts: Array, characters: str) -> str:
    """The characters of these strings that have no UTF-8 bytes but those of `characters`."""
    allowed = set(characters.encode(errors="replace"))
    present = sorted(set("".join(texts.tolist())))
    return "".join(each for each in present if allowed.issuperset(each.encode(errors="replace")))


class NumberReading:
    """Strings read as numbers, and what the reading would lose.

    `stray` is the first string that is no number, and `too_long` the first with more digits
    than a number holds. `removed` has the ignored characters that were found. With `percent`, one
    % sign anywhere makes every number a percentage.
    """

    def __init__(
        self, texts: Array, *, ignored: str = "", decimal_comma: bool = False, percent: bool = False
    ) -> None:
        replacements: dict[str, str | None] = {}
        if decimal_comma:
            replacements[","] = "."
        if percent:
            ignored += "%"
        replacements.update(dict.fromkeys(ignored))
        table = str.maketrans(replacements)

        self._codes, distinct = factorize(texts, ordered=False)
        cleaned = [text.translate(table).strip() for text in distinct.tolist()]
        numbers = np.array([formats.real(text) for text in cleaned], dtype=float)
        unread = (cleaned[at] for at in np.flatnonzero(np.isnan(numbers)))
        huge = (cleaned[at] for at in np.flatnonzero(np.abs(numbers) >= cells.EXACT_INTEGERS))
        self.stray = next((text for text in unread if not cells.means_missing(text)), None)
        self.too_long = next((text for text in huge if cells.is_identifier(text)), None)
        all_text = "".join(distinct.tolist()) if ignored else ""
        self.removed = [each for each in dict.fromkeys(ignored) if each in all_text]
        if percent and "%" in self.removed:
            numbers /= 100
        self._numbers = numbers

    def variable(self, *, prefer_float: bool = False) -> Variable:
        """The numbers in the smallest type that fits, with float for double if preferred."""
        variable = Variable.of(self._numbers[self._codes])
        if prefer_float and variable.type == "double":
            return Variable.of(variable.values, "float")
        return variable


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
