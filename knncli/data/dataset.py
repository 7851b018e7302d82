"""The data in memory. Nothing is changed in place, so a failed command leaves no trace."""

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from knncli import limits
from knncli.compute import row_ids
from knncli.compute.arrays import PIECE, Array, run_starts, slices
from knncli.data import missing
from knncli.data.formats import FORMAT, Format, parse_format
from knncli.data.headers import ColumnTitle, Headings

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
# A string's default format is as wide as its longest value, within these bounds.
NARROWEST_TEXT = 9
WIDEST_TEXT = 2045
_GLANCE = 64  # values that are looked at before a whole column is
_WORTH_COUNTING = 1000  # values above which counting them beats hashing them
_WORTH_PANDAS = 50_000  # values above which its speed starts to repay the time to import it
_SAFE_INTEGER = 2**52


def extremes(values: Array) -> tuple[float, float]:
    """The lowest and the highest among 0 and the values that are not missing."""
    return float(np.fmin.reduce(values, initial=0)), float(np.fmax.reduce(values, initial=0))


def _has_fraction(values: Array) -> bool:
    differs = np.trunc(values) != values
    return bool(differs.any() and (differs & ~np.isnan(values)).any())


def all_whole(values: Array) -> bool:
    """Whether every value that is not missing is a whole number."""
    if _has_fraction(values[:_GLANCE]):  # this settles most columns that have fractions
        return False
    return not any(_has_fraction(values[part]) for part in slices(len(values), PIECE // 8))


def smallest_type(values: Array) -> str:
    """The narrowest integer type that holds these numbers, or else double."""
    if values.dtype.kind == "f" and not all_whole(values):
        return "double"
    low, high = extremes(values)
    for name, (lowest, highest) in INTEGER_TYPES.items():
        if lowest <= low and high <= highest:
            return name
    return "double"


def wider_type(first: str, second: str) -> str:
    """The narrowest type that holds every value of both types."""
    if {first, second} == {"long", "float"}:  # a float has too few digits for a long
        return "double"
    return max(first, second, key=NUMERIC_TYPES.index)


def as_float(values: Any) -> Any:
    """Rounded as 4-byte storage would round them."""
    with np.errstate(all="ignore"):
        return np.where(np.abs(values) <= LARGEST_FLOAT, np.float32(values), values)[()]


def countable(values: Array) -> Array:
    """Numbers that are missing just where these numbers or strings are."""
    if values.dtype.kind == "O":
        return np.where(values == "", np.nan, 1)
    return values


def factorize(values: Array, ordered: bool = True) -> tuple[Array, Array]:
    """A code for each value and the distinct values, in Stata's order unless `ordered` is off."""
    if values.dtype.kind == "O":
        return _factorize_by_hashing(values, ordered=ordered)
    if len(values) > _WORTH_COUNTING:
        low = values.min()
        spread = values.max() - low  # NaN if any value is missing, which fails the test
        if spread < len(values) and abs(low) < _SAFE_INTEGER and all_whole(values):
            return _factorize_by_counting(values, low)
    codes, keys = _factorize_by_hashing(missing.sortable(values), ordered=ordered)
    return codes, missing.from_sortable(keys)


def _factorize_by_hashing(keys: Array, *, ordered: bool) -> tuple[Array, Array]:
    """Unless they are `ordered`, the distinct keys come as they first turn up."""
    if len(keys) > _WORTH_PANDAS:
        import pandas as pd

        return pd.factorize(keys, sort=ordered)
    listed = keys.tolist()
    distinct = list(dict.fromkeys(listed))
    if ordered:
        distinct.sort()
    code_of = {key: code for code, key in enumerate(distinct)}
    codes = np.fromiter(map(code_of.__getitem__, listed), dtype=np.intp, count=len(listed))
    return codes, np.array(distinct, dtype=keys.dtype)


def _factorize_by_counting(values: Array, low: float) -> tuple[Array, Array]:
    """Whole numbers that lie close together, from `low` upwards, need no hashing."""
    offsets = values.astype(np.intp)
    offsets -= int(low)
    present = np.bincount(offsets) > 0
    distinct = np.flatnonzero(present) + low
    if present.all():
        return offsets, distinct
    code_of_offset = present.cumsum() - 1
    return code_of_offset[offsets], distinct


class ShortIntegers:
    """Numbers that stay in two bytes each until their `values` are first asked for."""

    def __init__(self, numbers: Array) -> None:
        self.numbers = numbers

    def widened(self) -> Array:
        self.numbers = self.numbers.astype(float, copy=False)
        return self.numbers


class Variable(NamedTuple):
    """One column of a dataset.

    Its `values` are float64 whatever the storage `type`, or else strings, with "" for missing.
    `header` is how the file spelled the name. `file_column` counts from 1, and marks numbers that
    were read from cells which may have been meant as text, as NA and 1.10 may be.
    `indicates` is the level that an indicator stands for, as in job==nurse.
    """

    content: Array | ShortIntegers
    type: str
    label: str = ""
    value_label: str = ""
    format: str = ""
    header: str = ""
    indicates: str = ""
    file_column: int | None = None
    is_prediction: bool = False  # a model made it, so it must not pass for evidence
    may_be_percent: bool = False  # its workbook may show 0.85 as 85%
    text_labels: tuple[tuple[str, str], ...] = ()  # SPSS and SAS label strings too: f is Female

    @staticmethod
    def of(values: Array, type: str | None = None) -> "Variable":
        """Store values as `type`, or else as the smallest type that fits.

        A type too narrow for the size of the values is widened.
        """
        if values.dtype.kind == "O":
            return Variable(values, "str")
        if type is None and values.dtype == np.int16:
            return Variable(ShortIntegers(values), smallest_type(values))
        if type is None:
            return Variable(values.astype(float, copy=False), smallest_type(values))
        values = values.astype(float, copy=False)
        if type in INTEGER_TYPES:
            values = np.trunc(values)
            return Variable(values, wider_type(type, smallest_type(values)))
        if type == "float":
            values = as_float(values)
            low, high = extremes(values)
            if low < -LARGEST_FLOAT or high > LARGEST_FLOAT:
                return Variable(values, "double")
        return Variable(values, type)

    @property
    def values(self) -> Array:
        return self.content.widened() if isinstance(self.content, ShortIntegers) else self.content

    @property
    def unwidened(self) -> Array:
        """The values, perhaps as short integers: fit to be copied, but not for arithmetic."""
        return self.content.numbers if isinstance(self.content, ShortIntegers) else self.content

    @property
    def is_text(self) -> bool:
        return self.type == "str"

    @property
    def blank(self) -> Any:
        return "" if self.is_text else np.nan

    def is_missing(self) -> Array:
        return self.values == "" if self.is_text else np.isnan(self.unwidened)

    def with_values(self, values: Array, decimal_type: str = "double") -> "Variable":
        """The same variable with new values; an integer type widens to hold them."""
        if self.is_text:
            return self._replace(content=values)
        # Asking for an integer type would cut off fractions.
        if self.type in INTEGER_TYPES and all_whole(values):
            wanted = None
        else:
            wanted = self.type_for_fractions(decimal_type)
        stored = Variable.of(values, wanted)
        return self._replace(content=stored.values, type=wider_type(self.type, stored.type))

    def type_for_fractions(self, decimal_type: str) -> str:
        """The type that it has once it holds a fraction. `decimal_type` is that of `set type`."""
        if self.type in INTEGER_TYPES:
            return wider_type(self.type, decimal_type)
        return self.type

    def with_values_at(self, rows: Array | slice, values: Array, decimal_type: str) -> "Variable":
        """The same variable with new values in these rows, which are in ascending order."""
        if len(values) == len(self.values):
            return self.with_values(values, decimal_type)
        whole = self.values.copy()
        whole[rows] = values
        return self.with_values(whole, decimal_type)

    def compressed(self) -> "Variable":
        """The same variable in a narrower type, if one holds all its values."""
        if self.is_text:
            return self
        narrowest = min(self.type, smallest_type(self.values), key=NUMERIC_TYPES.index)
        return self._replace(type=narrowest)

    def comparable(self) -> Array:
        """The values in a form that == and < treat as Stata does, missing ones included."""
        return self.values if self.is_text else missing.sortable(self.values)

    def changes_from(self, old: "Variable") -> tuple[int, int]:
        """How many values differ from the old ones, and how many of those are now missing."""
        changed = self.comparable() != old.comparable()
        emptied = changed & self.is_missing()
        return int(np.count_nonzero(changed)), int(np.count_nonzero(emptied))

    def text_width(self) -> int:
        """The bytes in the longest string, and at least 1."""
        widths = (len(text.encode(errors="replace")) for text in set(self.values.tolist()))
        return max(max(widths, default=0), 1)

    def format_text(self) -> str:
        """The variable's own %format, or else the default for its type."""
        if self.format:
            return self.format
        if not self.is_text:
            return DEFAULT_FORMATS[self.type]
        width = max(self.text_width(), NARROWEST_TEXT)
        return f"%{min(width, WIDEST_TEXT)}s"

    def display_format(self) -> Format:
        """The format to show values in. One that is not understood gives way to the default."""
        if FORMAT.fullmatch(self.format):
            return parse_format(self.format)
        return parse_format(DEFAULT_FORMATS.get(self.type, "%9s"))


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Variables of equal length, by name.

    `ids` follow rows through sorts and drops. Value labels have `missing.sortable` keys.
    """

    variables: Mapping[str, Variable] = field(default_factory=dict)
    ids: Array = field(default_factory=lambda: row_ids.fresh_ids(0))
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
        """A dataset of new rows. The details are any other fields."""
        first = next(iter(variables.values()), None)
        count = 0 if first is None else len(first.values)
        return Dataset(variables, row_ids.fresh_ids(count), **details)

    def __len__(self) -> int:
        return len(self.ids)

    def heading(self, name: str) -> ColumnTitle:
        """What a variable is known by in other datasets."""
        variable = self.variables[name]
        return ColumnTitle(name, variable.indicates or variable.header)

    @cached_property
    def headings(self) -> Headings:
        return Headings(map(self.heading, self.variables))

    def edited(self, **changes: Any) -> "Dataset":
        """A copy with these fields replaced, which counts as changed unless they say otherwise."""
        changes.setdefault("changed", True)
        return replace(self, **changes)

    def with_variables(self, variables: Mapping[str, Variable]) -> "Dataset":
        """Add or replace variables."""
        altered = {
            name
            for name, new in variables.items()
            if name in self.sorted_by and new.values is not self.variables[name].values
        }
        return self.edited(
            variables={**self.variables, **variables}, sorted_by=self._sorted_until(altered)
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
        place = others.index(beside)
        if after:
            place += 1
        return self.keeping(others[:place] + names + others[place:])

    def renamed(self, new_names: Mapping[str, str], *, keep_headers: bool = False) -> "Dataset":
        """With new names for some variables, which then count for more than their headers."""
        variables = {}
        for name, variable in self.variables.items():
            new_name = new_names.get(name, name)
            if name in new_names and not keep_headers:
                variables[new_name] = variable._replace(header="", indicates="")
            else:
                variables[new_name] = variable
        sorted_by = tuple(new_names.get(name, name) for name in self.sorted_by)
        return self.edited(variables=variables, sorted_by=sorted_by)

    def _sorted_until(self, names: set[str]) -> tuple[str, ...]:
        """The sort keys that still hold once these variables have changed or gone."""
        return tuple(itertools.takewhile(lambda name: name not in names, self.sorted_by))

    def rows(self, chosen: Array | slice) -> "Dataset":
        """These rows alone, in this order."""
        if isinstance(chosen, slice) and chosen == slice(None):
            return self
        variables = {
            name: variable._replace(content=variable.values[chosen])
            for name, variable in self.variables.items()
        }
        return self.edited(variables=variables, ids=self.ids[chosen])

    def other_rows(self, chosen: Array | slice) -> Array:
        """The positions of the rows that are not among these."""
        others = np.ones(len(self), dtype=bool)
        others[chosen] = False
        return np.flatnonzero(others)

    def title(self, name: str) -> str:
        """What a reader is to call a variable: its label, if it has one."""
        label = self.variables[name].label if name in self.variables else ""
        return " ".join(label.split()) or name

    def titles(self, names: Iterable[str]) -> dict[str, str]:
        """The same for several. Those that share a label go by their names."""
        titles = {name: self.title(name) for name in names}
        uses = Counter(titles.values())
        return {name: title if uses[title] == 1 else name for name, title in titles.items()}

    def labels_of(self, name: str) -> Mapping[float, str]:
        return self.value_labels.get(self.variables[name].value_label, {})

    def shown(
        self, name: str, values: Array, labeled: bool = True, form: Format | None = None
    ) -> list[str]:
        """Values of a variable as reports print them."""
        variable = self.variables[name]
        if variable.is_text:
            return values.tolist()
        labels = self.labels_of(name) if labeled else {}
        form = form or variable.display_format()
        keys = missing.sortable(values).tolist()
        return [
            labels.get(key) or form.show(value)
            for key, value in zip(keys, values.tolist(), strict=True)
        ]

    def group_codes(
        self, names: Iterable[str], rows: Array | slice, *, ordered: bool = True
    ) -> Array:
        """Numbers from 0 for the combinations of values, in sort order unless `ordered` is off."""
        combined = None
        for name in names:
            codes, distinct = factorize(self.variables[name].values[rows], ordered)
            if combined is None:
                combined = codes
            else:  # numbering the pairs afresh keeps the codes small
                combined, distinct = factorize(combined * float(len(distinct)) + codes, ordered)
            if len(distinct) == len(combined):  # every row stands alone already
                break
        if combined is None:
            return np.zeros(len(self.ids[rows]), dtype=np.intp)
        return combined

    def by_edges(self, names: list[str]) -> Array:
        """Where each run of equal values starts, followed by the number of rows."""
        return run_starts(*(self.variables[name].comparable() for name in names))

    def sorted(self, names: list[str]) -> "Dataset":
        """In ascending order of these variables. Sorting does not count as a change."""
        if self.sorted_by[: len(names)] == tuple(names):
            return self
        in_order = self.rows(self.sort_order(names))
        return replace(in_order, sorted_by=tuple(names), changed=self.changed)

    def in_order_of(self, earlier: "Dataset") -> "Dataset":
        """With the rows as they stood in an earlier state of the data, and any new ones last."""
        if np.array_equal(earlier.ids, self.ids):
            return self
        places = row_ids.places(earlier.ids, self.ids)
        order = np.where(places < 0, len(earlier), places).argsort(kind="stable")
        return replace(self.rows(order), sorted_by=(), changed=self.changed)

    def sort_order(self, names: Iterable[str], descending: Iterable[str] = ()) -> Array:
        """The rows in sorted order. Ties keep their order, and missing numbers always go last."""
        keys = [_sort_key(self.variables[name], descending=name in descending) for name in names]
        if len(keys) == 1 and keys[0].dtype.kind == "f":
            # This is far faster than a stable sort, and the same if nothing ties.
            order = keys[0].argsort()
            if (np.diff(keys[0][order]) != 0).all():
                return order
        return np.lexsort(keys[::-1])


def _sort_key(variable: Variable, *, descending: bool) -> Array:
    """Numbers whose ascending order is the order wanted."""
    if variable.is_text:
        key, _ = factorize(variable.values)
    else:
        key = missing.sortable(variable.values)
    if descending:
        key = np.where(key >= missing.FIRST, key, -key)
    if variable.type in ("byte", "int") and len(key) and key.max() < missing.FIRST:
        return key.astype(np.int16)  # numpy sorts these by radix, which is faster
    return key
