"""The data in memory. Nothing is changed in place, so a failed command leaves no trace."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from knncli import limits
from knncli.data import missing
from knncli.data.formats import FORMAT, Format, parse_format
from knncli.engine.arrays import PIECE, Array, run_starts, slices
from knncli.engine.identity import fresh_ids

INTEGER_TYPES = {
    "byte": (-127, 100),
    "int": (-32_767, 32_740),
    "long": (-2_147_483_647, 2_147_483_620),
}
NUMERIC_TYPES = [*INTEGER_TYPES, "float", "double"]
DEFAULT_FORMATS = {
    "byte": "%8.0g",
    "int": "%8.0g",
    "long": "%12.0g",
    "float": "%9.0g",
    "double": "%10.0g",
}
LARGEST_FLOAT = 1.7014117e38


def extremes(values: Array) -> tuple[float, float]:
    """Of the values that are not missing, and 0."""
    return float(np.fmin.reduce(values, initial=0)), float(np.fmax.reduce(values, initial=0))


def all_whole(values: Array) -> bool:
    # A glance at the first few settles most columns.
    parts = [values[:64], *(values[part] for part in slices(len(values), PIECE // 8))]
    return not any(((np.trunc(part) != part) & (part == part)).any() for part in parts)


def smallest_type(values: Array) -> str:
    """The narrowest integer type that holds these numbers, or else double."""
    if values.dtype.kind == "f" and not all_whole(values):
        return "double"
    low, high = extremes(values)
    return next(
        (name for name, ends in INTEGER_TYPES.items() if ends[0] <= low and high <= ends[1]),
        "double",
    )


def wider_type(first: str, second: str) -> str:
    if {first, second} == {"long", "float"}:
        return "double"
    return max(first, second, key=NUMERIC_TYPES.index)


def as_float(values: Any) -> Any:
    """Rounded as 4-byte storage would round them."""
    with np.errstate(all="ignore"):
        return np.where(np.abs(values) <= LARGEST_FLOAT, np.float32(values), values)[()]


def factorize(values: Array, ordered: bool = True) -> tuple[Array, Array]:
    """A code for each value and the distinct values, in Stata's order unless `ordered` is off."""
    import pandas as pd

    if values.dtype.kind == "O":
        return pd.factorize(values, sort=ordered)
    low, high = (values.min(), values.max()) if len(values) > 1000 else (np.nan, np.nan)
    if high - low < len(values) and abs(low) < 2**52 and all_whole(values):
        offsets = values.astype(np.intp)  # small whole numbers need no hashing
        offsets -= int(low)
        present = np.bincount(offsets) > 0
        return offsets if present.all() else (present.cumsum() - 1)[offsets], np.flatnonzero(
            present
        ) + low
    codes, keys = pd.factorize(missing.sortable(values), sort=ordered)
    return codes, missing.from_sortable(keys)


class Variable(NamedTuple):
    """Numbers are float64 whatever their storage `type`, and strings are objects, with "" for
    missing.

    `header` is how the file spelled the name.
    """

    values: Array
    type: str
    label: str = ""
    value_label: str = ""
    format: str = ""
    header: str = ""

    @staticmethod
    def of(values: Array, type: str | None = None) -> "Variable":  # noqa: A002
        """Stored as `type`, or as the smallest that fits. A type too narrow is widened, to lose
        nothing.
        """
        if values.dtype.kind == "O":
            return Variable(values, "str")
        if type is None:
            return Variable(values.astype(float, copy=False), smallest_type(values))
        values = values.astype(float, copy=False)
        if type in INTEGER_TYPES:
            values = np.trunc(values)
            type = wider_type(type, smallest_type(values))
        elif type == "float":
            values = as_float(values)
            type = "float" if max(map(abs, extremes(values))) <= LARGEST_FLOAT else "double"
        return Variable(values, type)

    @property
    def is_text(self) -> bool:
        return self.type == "str"

    @property
    def blank(self) -> Any:
        return "" if self.is_text else np.nan

    def is_missing(self) -> Array:
        return self.values == "" if self.is_text else np.isnan(self.values)

    def with_values(self, values: Array) -> "Variable":
        """The same variable with new values; an integer type widens to hold them."""
        stored = Variable.of(values, None if self.type in INTEGER_TYPES else self.type)
        return self._replace(
            values=stored.values,
            type=self.type if self.is_text else wider_type(self.type, stored.type),
        )

    def text_width(self) -> int:
        return (
            max(
                (len(text.encode(errors="replace")) for text in set(self.values.tolist())),
                default=1,
            )
            or 1
        )

    def format_text(self) -> str:
        return (
            self.format
            or DEFAULT_FORMATS.get(self.type)
            or f"%{min(max(self.text_width(), 9), 2045)}s"
        )

    def display_format(self) -> Format:
        known = self.format if FORMAT.fullmatch(self.format) else ""
        return parse_format(known or DEFAULT_FORMATS.get(self.type, "%9s"))


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """`ids` follow rows through sorts and drops. Value labels have `missing.sortable` keys."""

    variables: Mapping[str, Variable] = field(default_factory=dict)
    ids: Array = field(default_factory=lambda: fresh_ids(0))
    value_labels: Mapping[str, Mapping[float, str]] = field(default_factory=dict)
    label: str = ""
    sorted_by: tuple[str, ...] = ()
    changed: bool = False
    source: str = ""
    abbreviations: bool = True  # whether the start of a name finds a variable

    def __post_init__(self) -> None:
        limits.check(len(self.variables), limits.VARIABLES, "variables")

    @staticmethod
    def of(variables: Mapping[str, Variable], **details: Any) -> "Dataset":
        count = next((len(variable.values) for variable in variables.values()), 0)
        return Dataset(variables, fresh_ids(count), **details)

    def __len__(self) -> int:
        return len(self.ids)

    def edited(self, **changes: Any) -> "Dataset":
        return replace(self, **{"changed": True, **changes})

    def with_variables(self, variables: Mapping[str, Variable]) -> "Dataset":
        """Add or replace variables."""
        moved = {
            name
            for name, new in variables.items()
            if name in self.sorted_by and new.values is not self.variables[name].values
        }
        return self.edited(
            variables={**self.variables, **variables}, sorted_by=self._sorted_until(moved)
        )

    def with_value_labels(self, labels: Mapping[str, Mapping[float, str]]) -> "Dataset":
        return self.edited(value_labels={**self.value_labels, **labels})

    def keeping(self, names: Iterable[str]) -> "Dataset":
        """These variables alone, in this order."""
        variables = {name: self.variables[name] for name in names}
        gone = set(self.sorted_by) - set(variables)
        return self.edited(
            variables=variables,
            sorted_by=self._sorted_until(gone),
            ids=self.ids if variables else self.ids[:0],
        )

    def moved(self, names: list[str], beside: str, after: bool) -> "Dataset":
        """With these variables just before or after another."""
        others = [name for name in self.variables if name not in names]
        place = others.index(beside) + after
        return self.keeping(others[:place] + names + others[place:])

    def _sorted_until(self, names: set[str]) -> tuple[str, ...]:
        return tuple(itertools.takewhile(lambda name: name not in names, self.sorted_by))

    def rows(self, chosen: Array | slice) -> "Dataset":
        if isinstance(chosen, slice) and chosen == slice(None):
            return self
        variables = {
            name: v._replace(values=v.values[chosen]) for name, v in self.variables.items()
        }
        return self.edited(variables=variables, ids=self.ids[chosen])

    def labels_of(self, name: str) -> Mapping[float, str]:
        return self.value_labels.get(self.variables[name].value_label, {})

    def shown(
        self, name: str, values: Array, labeled: bool = True, form: Format | None = None
    ) -> list[str]:
        """Values of a variable as reports print them."""
        variable = self.variables[name]
        if variable.is_text:
            return values.tolist()
        labels, form = self.labels_of(name) if labeled else {}, form or variable.display_format()
        keys = missing.sortable(values).tolist()
        return [
            labels.get(key) or form.show(value)
            for key, value in zip(keys, values.tolist(), strict=True)
        ]

    def group_codes(self, names: Iterable[str], rows: Array | slice) -> Array:
        """Numbers from 0 for the combinations of values, in sort order."""
        combined = None
        for name in names:
            codes, values = factorize(self.variables[name].values[rows])
            combined = (
                codes if combined is None else factorize(combined * float(len(values)) + codes)[0]
            )
        return np.zeros(len(self.ids[rows]), dtype=np.intp) if combined is None else combined

    def by_edges(self, names: list[str]) -> Array:
        """Where each run of equal values starts, followed by the number of rows."""
        keys = (self.variables[name] for name in names)
        return run_starts(
            *(key.values if key.is_text else missing.sortable(key.values) for key in keys)
        )

    def sorted(self, names: list[str]) -> "Dataset":
        if self.sorted_by[: len(names)] == tuple(names):
            return self
        return replace(
            self.rows(self.sort_order(names)), sorted_by=tuple(names), changed=self.changed
        )

    def sort_order(self, names: Iterable[str], descending: Iterable[str] = ()) -> Array:
        """Stable, with missing values last in either direction."""
        keys = []
        for name in names:
            variable = self.variables[name]
            key = (
                factorize(variable.values)[0]
                if variable.is_text
                else missing.sortable(variable.values)
            )
            if name in descending:
                key = np.where(key >= missing.FIRST, key, -key)
            if variable.type in ("byte", "int") and len(key) and key.max() < missing.FIRST:
                key = key.astype(np.int16)  # sorts by radix
            keys.append(key)
        if len(keys) == 1 and keys[0].dtype.kind == "f":
            order = keys[
                0
            ].argsort()  # far faster than the stable sort, and the same if nothing ties
            if (np.diff(keys[0][order]) != 0).all():
                return order
        return np.lexsort(keys[::-1])
