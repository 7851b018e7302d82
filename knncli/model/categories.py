"""The values of a categorical variable, and recognising them again in other data."""

from typing import Any, NamedTuple

import numpy as np

from knncli import limits
from knncli.data import cells, formats
from knncli.data.dataset import Dataset, Variable, factorize
from knncli.data.formats import real
from knncli.engine.arrays import Array
from knncli.engine.identity import origin
from knncli.errors import ReturnCode
from knncli.model.spec import SpecError


def _distinct(variable: Variable, rows: Array | slice) -> tuple[Array, list[Any]]:
    """Codes and values, where None is missing and text has no blanks at its ends."""
    codes, values = factorize(variable.values[rows], ordered=False)
    if variable.is_text:
        return codes, [value.strip() or None for value in values]
    return codes, [None if value != value else value for value in values.tolist()]


def is_blank(variable: Variable, rows: Array | slice) -> Array:
    if not variable.is_text:
        return np.isnan(variable.values[rows])
    codes, values = _distinct(variable, rows)
    return np.array([value is None for value in values], dtype=bool)[codes]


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
        variable, labels = data.variables[name], data.labels_of(name)
        values = sorted(set(_distinct(variable, rows)[1]) - {None})
        return Categories(
            values, [labels.get(value, "") for value in values], variable.type, origin(data.ids)
        )

    @property
    def is_text(self) -> bool:
        return self.type == "str"

    def labels(self, *, labeled: bool = True) -> list[str]:
        """For tables; no two look alike."""
        if self.is_text:
            return self.values
        plain = [formats.general(value) for value in self.values]
        if len(set(plain)) < len(plain) or any("e" in text for text in plain):
            plain = [formats.exact(value) for value in self.values]
        shown = (
            [label or text for label, text in zip(self.value_labels, plain, strict=True)]
            if labeled
            else plain
        )
        if len(set(shown)) < len(shown):
            return [
                f"{text} {label}".strip()
                for label, text in zip(self.value_labels, plain, strict=True)
            ]
        return shown

    def as_exported(self) -> list[Any]:
        """Each one's value label if it has one, or else its value."""
        return [label or value for label, value in zip(self.value_labels, self.values, strict=True)]

    def codes(self, data: Dataset, name: str, rows: Array | slice) -> Array:
        """Each row's category, as a float: NaN if it is missing, and one past the last if new."""
        codes, values = _distinct(data.variables[name], rows)
        return np.array(self._matched(data, name, values), dtype=float)[codes]

    def _matched(self, data: Dataset, name: str, values: list[Any]) -> list[float]:
        """Labels decide where both sides have them, as two files may code a label differently."""
        labels, new = data.labels_of(name), len(self.values)
        by_value = {value: code for code, value in enumerate(self.values)}
        by_label = (
            by_value
            if self.is_text
            else {text: code for code, text in enumerate(self.value_labels) if text}
        )
        in_use, same_data = set(labels.values()), bool(labels) and self.origin == origin(data.ids)
        shared_labels = not in_use.isdisjoint(by_label)

        def code(value: Any) -> float:
            if value is None:
                return np.nan
            if isinstance(value, str):
                return by_label.get(value, by_value.get(real(value), new))
            same = by_value.get(formats.exact(value) if self.is_text else value, new)
            old_label = self.value_labels[same] if same < new else ""
            if not shared_labels or labels.get(value, old_label) == old_label:
                return same
            reworded = not old_label or (same_data and old_label not in in_use)
            return by_label.get(labels[value], same if reworded else new)

        return [code(value) for value in values]

    def as_coded_in(self, data: Dataset, name: str | None) -> tuple["Categories", dict[float, str]]:
        """These categories under the values that a labelled variable has for them, and all their
        labels.

        So `predicted != group` is right even in a file that was encoded differently.
        """
        if self.is_text or not any(self.value_labels):
            return self, {}
        labels = dict(data.labels_of(name)) if name else {}
        theirs = (
            dict(zip(self._matched(data, name, list(labels)), labels, strict=True)) if name else {}
        )
        values = []
        for code, (value, label) in enumerate(zip(self.values, self.value_labels, strict=True)):
            if code not in theirs and value in labels:
                value = max(taken for taken in [*labels, *self.values] if taken < 2**31) + 1
            values.append(theirs.get(code, value))
            if label:
                labels.setdefault(values[-1], label)
        return self._replace(values=values), labels

    def variable(self, codes: Array) -> Variable:
        """The values for these codes, where -1 is missing."""
        choices = np.array(
            [*self.values, "" if self.is_text else np.nan], dtype=object if self.is_text else float
        )
        return Variable(choices[codes], self.type)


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
