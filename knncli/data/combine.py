"""Making a dataset longer or wider."""

import numpy as np

from knncli import limits
from knncli.data.alignment import aligned
from knncli.data.dataset import Dataset, Variable, wider_type
from knncli.engine.arrays import Array
from knncli.engine.identity import fresh_ids
from knncli.engine.pairing import NO_ROW
from knncli.errors import KnnError, ReturnCode


def _blanks(like: Variable, count: int) -> Variable:
    return like._replace(content=np.full(count, like.blank, dtype=like.values.dtype))


def values_at(variable: Variable, rows: Array) -> Array:
    """A variable's values in these rows, and a missing value for each NO_ROW."""
    if not len(variable.values):
        return _blanks(variable, len(rows)).values
    values = variable.values[rows]
    values[rows == NO_ROW] = variable.blank
    return values


def expanded(data: Dataset, rows: Array | slice, wanted: Array) -> Dataset:
    """The data, followed by the copies that bring each of these rows to its wanted number."""
    extra = np.fmax(np.floor(wanted + 0.5) - 1, 0)  # fmax also turns missing into 0
    limits.check(len(data) + extra.sum(), limits.OBSERVATIONS, "observations")
    sources = np.repeat(np.arange(len(data))[rows], extra.astype(np.intp))
    if not len(sources):
        return data
    variables = {
        name: _stacked(variable, variable._replace(content=variable.values[sources]))
        for name, variable in data.variables.items()
    }
    ids = np.concatenate([data.ids, fresh_ids(len(sources), start=len(data))])
    return data.edited(variables=variables, ids=ids, sorted_by=())


def lengthened(data: Dataset, count: int) -> Dataset:
    """The data with empty rows added, to make `count` in all."""
    return appended(data, Dataset(ids=fresh_ids(count - len(data))))


def joined(left: Dataset, right: Dataset) -> Dataset:
    """The variables of both side by side, with missing values below those that are shorter."""
    if not len(left):
        return appended(left, right)
    count = max(len(left), len(right))
    return lengthened(left, count).with_variables(lengthened(right, count).variables)


def appended(top: Dataset, bottom: Dataset, force: bool = False) -> Dataset:
    """The rows of one dataset, then of the other.

    With `force`, new strings for a numeric variable, or the reverse, become missing.
    """
    limits.check(len(top) + len(bottom), limits.OBSERVATIONS, "observations")
    top, bottom = aligned(top, bottom)
    variables = {}
    labels = {**bottom.value_labels, **top.value_labels}
    for name in {**top.variables, **bottom.variables}:
        upper, lower = parts_of_one_kind(top, bottom, name, force=force)
        if upper is None:
            upper = _blanks(bottom.variables[name], len(top))
        elif lower is not None and upper.value_label in labels:
            labels[upper.value_label] = {**bottom.labels_of(name), **labels[upper.value_label]}
        if lower is None:
            lower = _blanks(upper, len(bottom))
        variables[name] = _stacked(upper, lower)
    ids = np.concatenate([top.ids, fresh_ids(len(bottom), start=len(top))])
    return top.edited(variables=variables, ids=ids, value_labels=labels, sorted_by=())


def parts_of_one_kind(
    top: Dataset, bottom: Dataset, name: str, *, force: bool
) -> tuple[Variable | None, Variable | None]:
    """A variable's upper and lower part, with None for a part to fill with missing values."""
    upper = top.variables.get(name)
    lower = bottom.variables.get(name)
    if upper is None or lower is None or upper.is_text == lower.is_text:
        return upper, lower
    # A part with nothing in it takes the kind of the other.
    if upper.is_missing().all():
        return None, lower
    if force or lower.is_missing().all():
        return upper, None
    raise KnnError(
        f"variable {name} is {_kind(upper)} in memory but {_kind(lower)} in the file; "
        "import both with stringcols(), or convert one with tostring or destring",
        ReturnCode.FILES_DISAGREE,
    )


def _kind(variable: Variable) -> str:
    return "a string" if variable.is_text else "numeric"


def _stacked(upper: Variable, lower: Variable) -> Variable:
    storage = "str" if upper.is_text else wider_type(upper.type, lower.type)
    values = np.concatenate([upper.values, lower.values])
    return upper._replace(
        content=values,
        type=storage,
        written=None,
        may_be_percent=upper.may_be_percent or lower.may_be_percent,
    )
