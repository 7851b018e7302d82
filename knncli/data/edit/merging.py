"""Joining a file to the data in memory. As in Stata, those are the using and the master data."""

from collections.abc import Collection
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array
from knncli.compute.keys import NO_ROW, JoinedRows, Keys, paired
from knncli.compute.row_ids import fresh_ids
from knncli.data.dataset import Dataset, Variable, wider_type
from knncli.data.edit.appending import aligned, parts_of_one_kind, values_at
from knncli.errors import KnnError, ReturnCode


class Match(IntEnum):
    """Where a merged row came from. These are the values of _merge."""

    MASTER = 1
    USING = 2
    MATCHED = 3
    UPDATED = 4
    CONFLICT = 5


MATCH_LABELS = {
    1.0: "Master only (1)",
    2.0: "Using only (2)",
    3.0: "Matched (3)",
    4.0: "Missing updated (4)",
    5.0: "Nonmissing conflict (5)",
}


class MergeRules(NamedTuple):
    """How to merge. With no `keys`, rows are paired by their position."""

    keys: list[str]
    unique_in_master: bool
    unique_in_using: bool
    update: bool = False  # whether the file fills the master's missing values
    overwrite: bool = False  # whether it also wins where both have a value
    force: bool = False
    copy_labels: bool = True


def with_keys_and(master: Dataset, using: Dataset, keys: list[str], names: list[str]) -> Dataset:
    """The file's columns that may be the keys, and those named."""
    wanted = {*keys, *names}
    for key in keys:
        wanted.update(found.name for found in using.headings.candidates(master.heading(key)))
    return using.keeping(name for name in using.variables if name in wanted)


def match_counts(matches: Array) -> dict[Match, int]:
    counts = np.bincount(matches, minlength=max(Match) + 1)
    return {match: int(counts[match]) for match in Match}


class Merge:
    """Two datasets with their rows paired. `matches` has the Match of each pair."""

    def __init__(self, master: Dataset, using: Dataset, rules: MergeRules) -> None:
        self.master, self.using = aligned(master, using, "merge")
        self.rules = rules
        self._parts = {
            name: parts_of_one_kind(self.master, self.using, name, force=rules.force)
            for name in {**self.master.variables, **self.using.variables}
            if name not in rules.keys
        }
        self._parts |= {name: self._key_parts(name) for name in rules.keys}
        self._pairs = paired(*self._keys())
        limits.check(len(self._pairs.left), limits.OBSERVATIONS, "observations")
        self.matches = self._matches()

    def _key_parts(self, name: str) -> tuple[Variable | None, Variable | None]:
        if name not in self.using.variables:
            raise KnnError(
                f"variable {name} not found in the using data; a key needs one name in both",
                ReturnCode.NOT_FOUND,
            )
        return parts_of_one_kind(self.master, self.using, name, force=False)

    def _stacked_key(self, name: str) -> Variable:
        """A key's values in the master data, and then in the using data."""
        ours, theirs = self._parts[name]
        like = ours or self.using.variables[name]
        halves = [
            part.values if part else values_at(like, np.full(len(data), NO_ROW))
            for part, data in ((ours, self.master), (theirs, self.using))
        ]
        return like._replace(content=np.concatenate(halves))

    def _keys(self) -> tuple[Keys, Keys]:
        names = self.rules.keys
        if names:
            both = Dataset.of({name: self._stacked_key(name) for name in names})
            codes = both.group_codes(names, slice(None))
        else:
            codes = np.concatenate([np.arange(len(self.master)), np.arange(len(self.using))])
        size = int(codes.max(initial=0)) + 1
        ours = Keys(codes[: len(self.master)], size)
        theirs = Keys(codes[len(self.master) :], size)
        if self.rules.unique_in_master and not ours.unique:
            raise _repeated(names, "master")
        if self.rules.unique_in_using and not theirs.unique:
            raise _repeated(names, "using")
        return ours, theirs

    def _matches(self) -> Array:
        matches = np.full(len(self._pairs.left), Match.MATCHED, dtype=np.int8)
        if self.rules.update:
            for name, (ours, theirs) in self._parts.items():
                if theirs and name in self.master.variables and name not in self.rules.keys:
                    fills, conflicts = _differences(ours, theirs, self._pairs)
                    matches[fills & (matches == Match.MATCHED)] = Match.UPDATED
                    matches[conflicts] = Match.CONFLICT
        matches[self._pairs.right == NO_ROW] = Match.MASTER
        matches[self._pairs.left == NO_ROW] = Match.USING
        return matches

    def keep(self, wanted: Collection[Match]) -> None:
        """Drop the pairs with any other result."""
        kept = np.isin(self.matches, list(wanted))
        self._pairs = self._pairs.where(kept)
        self.matches = self.matches[kept]

    def dataset(self) -> Dataset:
        """The merged data. A master row keeps its identity, and any further copy gets a new one."""
        rows = self._pairs.left
        from_using = np.flatnonzero(rows == NO_ROW)
        is_new = rows == NO_ROW
        is_new[1:] |= rows[1:] == rows[:-1]
        ids = np.empty(len(rows), dtype=self.master.ids.dtype)
        ids[~is_new] = self.master.ids[rows[~is_new]]
        ids[is_new] = fresh_ids(int(np.count_nonzero(is_new)), start=len(self.master))
        names = {**self.master.variables, **self.using.variables}
        variables = {name: self._variable(name, from_using) for name in names}
        return replace(
            self.master,
            variables=variables,
            ids=ids,
            value_labels=self._value_labels(),
            sorted_by=(),
            changed=True,
        )

    def _variable(self, name: str, from_using: Array) -> Variable:
        ours, theirs = self._parts[name]
        pairs = self._pairs
        if ours is None:
            theirs = self.using.variables[name]
            values = values_at(theirs, pairs.right)
            if name in self.master.variables and not self.rules.update:
                values[pairs.left != NO_ROW] = theirs.blank  # the master's missing values stand
            return theirs._replace(content=values, file_column=None)
        values = values_at(ours, pairs.left)
        if theirs is None:
            return ours._replace(content=values, file_column=None)
        values[from_using] = theirs.values[pairs.right[from_using]]
        if self.rules.update and name not in self.rules.keys:
            taken, conflicts = _differences(ours, theirs, pairs)
            if self.rules.overwrite:
                taken |= conflicts
            values[taken] = theirs.values[pairs.right[taken]]
        storage = "str" if ours.is_text else wider_type(ours.type, theirs.type)
        return ours._replace(content=values, type=storage, file_column=None)

    def _value_labels(self) -> dict[str, dict[float, str]]:
        """The master's labels win, and a shared variable gains those of the file's other codes."""
        labels = {name: dict(texts) for name, texts in self.master.value_labels.items()}
        if not self.rules.copy_labels:
            return labels
        for name, texts in self.using.value_labels.items():
            labels.setdefault(name, dict(texts))
        for name, (ours, theirs) in self._parts.items():
            if ours and theirs and ours.value_label in labels:
                labels[ours.value_label] = {
                    **self.using.labels_of(name),
                    **labels[ours.value_label],
                }
        return labels


def _differences(ours: Variable | None, theirs: Variable, pairs: JoinedRows) -> tuple[Array, Array]:
    """Where only the file has a value, and where both have one and they differ."""
    offered = theirs._replace(content=values_at(theirs, pairs.right))
    is_offered = ~offered.is_missing()
    if ours is None:
        return is_offered, np.zeros_like(is_offered)
    held = ours._replace(content=values_at(ours, pairs.left))
    is_gap = held.is_missing()
    return is_offered & is_gap, is_offered & ~is_gap & (held.values != offered.values)


def _repeated(keys: list[str], side: str) -> KnnError:
    names = " ".join(keys)
    subject = f"variable {names} does" if len(keys) == 1 else f"variables {names} do"
    return KnnError(
        f"{subject} not uniquely identify observations in the {side} data; "
        f"to count the repeats there, run: duplicates report {names}",
        ReturnCode.AMBIGUOUS_DATA,
    )
