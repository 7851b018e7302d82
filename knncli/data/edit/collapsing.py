"""Reducing the data to a row of statistics for each group."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.compute.row_ids import fresh_ids
from knncli.data import date_columns, missing
from knncli.data.dataset import Dataset, Variable
from knncli.data.edit.appending import values_at
from knncli.data.edit.groups import first_rows, last_rows
from knncli.stats.grouped import GroupedSummary

# These pick one row's value, and so serve for strings too.
PICKS = ("first", "last", "firstnm", "lastnm")
_FIXED_TYPES = {"count": "long", "sum": "double", "rawsum": "double", "percent": "double"}
_NEVER_DATES = (*_FIXED_TYPES, "sd", "semean", "iqr")


class Target(NamedTuple):
    """A new variable, which holds a statistic of the source."""

    name: str
    statistic: str
    source: str

    @property
    def label(self) -> str:
        percent = self.statistic.removeprefix("p")
        if self.statistic == "median":
            percent = "50"
        shown = f"p {percent}" if percent.isdigit() else self.statistic
        return f"({shown}) {self.source}"


def collapsed(
    data: Dataset,
    targets: list[Target],
    by: list[str],
    weights: Array | None,
    *,
    analytic: bool,
    default_type: str,
) -> Dataset:
    """A row for each group of `by`, in sort order. `default_type` holds the means of integers."""
    codes = data.group_codes(by, slice(None))
    size = int(codes.max()) + 1
    examples = first_rows(codes, size)
    variables = {}
    for name in by:
        key = data.variables[name]
        variables[name] = key._replace(content=key.values[examples], file_column=None)
    summaries: dict[str, GroupedSummary] = {}
    for target in targets:
        source = data.variables[target.source]
        if target.statistic in PICKS:
            made = Variable(_picked(source, target.statistic, codes, size), source.type)
        else:
            if target.source not in summaries:
                summary = GroupedSummary(source.values, codes, size, weights, analytic=analytic)
                summaries = {target.source: summary}  # only the last is kept, to bound memory
            values = missing.cleaned(summaries[target.source].statistic(target.statistic))
            made = _stored(values, _storage(source, target.statistic, default_type))
        form = _format(source, target.statistic)
        variables[target.name] = made._replace(label=target.label, format=form)
    return data.edited(variables=variables, ids=fresh_ids(size), sorted_by=tuple(by))


def _picked(source: Variable, statistic: str, codes: Array, size: int) -> Array:
    if statistic.endswith("nm"):
        rows = np.flatnonzero(~source.is_missing())
    else:
        rows = np.arange(len(codes))
    if statistic.startswith("first"):
        rows = rows[::-1]
    return values_at(source, last_rows(codes, size, rows))


def _storage(source: Variable, statistic: str, default_type: str) -> str:
    if statistic in _FIXED_TYPES:
        return _FIXED_TYPES[statistic]
    if statistic in ("min", "max") or source.type == "float":
        return source.type
    return default_type if source.type in ("byte", "int") else "double"


def _stored(values: Array, storage: str) -> Variable:
    """An integer type widens for fractions, which a count has under sampling weights."""
    return Variable(values, storage).with_values(values)


def _format(source: Variable, statistic: str) -> str:
    if source.is_text:
        return source.format
    if statistic in _NEVER_DATES and date_columns.unit_of(source):
        return ""
    return source.format_text()
