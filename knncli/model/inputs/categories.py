"""The values of a categorical variable, and recognising them again in other data."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array
from knncli.compute.row_ids import origin
from knncli.data import formats
from knncli.data.dataset import INTEGER_TYPES, Dataset, Variable, factorize
from knncli.data.headers import composed
from knncli.data.text import cells
from knncli.data.text.amounts import read_amounts
from knncli.errors import KnnError, ReturnCode, suggestion
from knncli.model.geometry import Notify, SpecError, say_nothing
from knncli.model.inputs.levels import MISSING, LevelMatcher

_, LARGEST_CODE = INTEGER_TYPES["long"]


def is_blank(variable: Variable, rows: Array | slice, *, as_number: bool = False) -> Array:
    """Which rows have no value. Text that serves `as_number` has none in NA or a dash either."""
    if not variable.is_text:
        return np.isnan(variable.unwidened[rows])
    if as_number:
        reading = read_amounts(variable.values)
        if reading.stray is None:
            return np.isnan(reading.numbers[rows])
    codes, texts = factorize(variable.values[rows], ordered=False)
    return np.array([not text.strip() for text in texts], dtype=bool)[codes]


class Categories(NamedTuple):
    """Numbers or strings in ascending order, each with its value label or else "".

    `origin` is that of the data that they were found in, for as long as this run lasts.
    """

    values: list[Any]
    value_labels: list[str]
    type: str
    origin: int | None = None

    @staticmethod
    def of(data: Dataset, name: str, rows: Array | slice) -> "Categories":
        """The values that these rows have."""
        variable = data.variables[name]
        _, distinct = factorize(variable.values[rows], ordered=False)
        values: list[Any]
        if variable.is_text:
            values = sorted({composed(text) for text in distinct} - {""})
        else:
            values = sorted(value for value in distinct.tolist() if not math.isnan(value))
        labels: Mapping[Any, str] = dict(variable.text_labels) or data.labels_of(name)
        value_labels = [labels.get(value, "") for value in values]
        return Categories(values, value_labels, variable.type, origin(data.ids))

    @property
    def is_text(self) -> bool:
        return self.type == "str"

    def labels(self, *, labeled: bool = True) -> list[str]:
        """The text for each one in tables. No two look alike."""
        if self.is_text:
            return self.values
        numbers = [formats.general(value) for value in self.values]
        if _has_repeats(numbers) or any("e" in number for number in numbers):
            numbers = [formats.exact(value) for value in self.values]
        if not labeled:
            return numbers
        pairs = list(zip(numbers, self.value_labels, strict=True))
        shown = [label or number for number, label in pairs]
        if _has_repeats(shown):
            return [f"{number} {label}".strip() for number, label in pairs]
        return shown

    def as_exported(self) -> list[Any]:
        """Each one's value label if it has one, or else its value. Text stays as it is."""
        if self.is_text:
            return self.values
        return [label or value for label, value in zip(self.value_labels, self.values, strict=True)]

    def place_named(self, text: str, *, is_label: bool = False) -> int:
        """The one that the text names: by its label, as in #1, or by its value."""
        labels = self.labels()
        number = formats.real(text)
        if text in labels and (self.is_text or is_label or math.isnan(number)):
            return labels.index(text)
        places = [f"#{place + 1}" for place in range(len(labels))]
        if text in places:
            return places.index(text)
        if number in self.values:
            return self.values.index(number)
        advice = suggestion(text, labels, "; its groups are " + ", ".join(labels[:10]))
        raise SpecError(f"the model has no group {text}{advice}", ReturnCode.NOT_FOUND, "positive")

    def matcher(self, data: Dataset, name: str) -> LevelMatcher:
        return LevelMatcher(
            self.values,
            self.value_labels,
            data,
            name,
            were_floats=self.type == "float",
            same_data=len(data) > 0 and self.origin == origin(data.ids),
        )

    def codes(
        self, data: Dataset, name: str, rows: Array | slice, notify: Notify = say_nothing
    ) -> Array:
        """Each row's category, as a float: NaN if it is missing, and one past the last if new."""
        matcher = self.matcher(data, name)
        codes, values = matcher.distinct(rows)
        found = [matcher.place_of(value) for value in values]
        matcher.refuse_other_coding(values, found)
        places = np.array(found, dtype=float)
        places[places == MISSING] = np.nan
        matcher.report(notify)
        return places[codes]

    def as_coded_in(self, data: Dataset, name: str | None) -> tuple["Categories", dict[float, str]]:
        """These categories under the values that a labelled variable has for them, and all labels.

        So `predicted != group` is right even in a file that was encoded differently.
        """
        if self.is_text or not any(self.value_labels):
            return self, {}
        labels = dict(data.labels_of(name)) if name else {}
        their_values = self._labeled_values(data, name) if name else {}
        values = []
        for place, (value, label) in enumerate(zip(self.values, self.value_labels, strict=True)):
            if place in their_values:
                value = their_values[place]
            elif value in labels:  # it means something else there, so take a free one
                value = max(taken for taken in [*labels, *self.values] if taken < LARGEST_CODE) + 1
            values.append(value)
            if label:
                labels.setdefault(value, label)
        return self._replace(values=values), labels

    def _labeled_values(self, data: Dataset, name: str) -> dict[int, float]:
        """The value that a variable has for each category that it labels, by the place here."""
        matcher = self.matcher(data, name)
        values = {}
        for value in data.labels_of(name):
            with suppress(KnnError):  # a label that two categories share stands for neither
                values[matcher.place_of(value)] = value
        return values

    def variable(self, codes: Array) -> Variable:
        """The values for these codes, where -1 is missing."""
        if self.is_text:
            choices = np.array([*self.values, ""], dtype=object)
        else:
            choices = np.array([*self.values, np.nan], dtype=float)
        return Variable(choices[codes], self.type)


def _has_repeats(texts: list[str]) -> bool:
    return len(set(texts)) < len(texts)


def groups_of(data: Dataset, name: str, rows: Array | slice) -> Categories:
    """The categories of a group variable, unless some look like a slip in the file."""
    groups = Categories.of(data, name, rows)
    advice = f"{name} has {len(groups.values):,} values, so if it is a quantity, use knnregress"
    limits.check(len(groups.values), limits.GROUPS, "groups", advice)
    if groups.is_text:
        doubt = _doubt(name, groups.values, data.variables[name].values[rows])
        if doubt:
            raise SpecError(doubt, ReturnCode.AMBIGUOUS_DATA, "outcome")
    if len(groups.values) < 2:
        raise SpecError(
            f"{name} has only one group in the estimation sample; at least two are needed",
            ReturnCode.CANNOT_COMPUTE,
            "outcome",
        )
    return groups


def _doubt(name: str, labels: list[str], column: Array) -> str:
    """Why one of these groups may not be a group, with both ways out."""
    spellings: dict[str, str] = {}
    for label in labels:
        if label in cells.MISSING_WORDS:
            return (
                f'{name} has a group "{label}", which may mean missing. If it does, load the '
                f'file with --missing "{label}" or missing("{label}"); '
                f"to keep it as a group, encode {name} first"
            )
        other = spellings.setdefault(label.casefold(), label)
        if other != label:
            return (
                f'{name} has groups "{other}" and "{label}", which differ only in case. To join '
                f"them, replace {name} = lower({name}); to keep them apart, encode {name} first"
            )
    last = column[-1]
    if "total" in last.casefold().split() and np.count_nonzero(column == last) == 1:
        return (
            f'the last row has the group "{last}", so it looks like a row of totals. If it is, '
            f"drop in l; to keep it as a group, encode {name} first"
        )
    return ""
