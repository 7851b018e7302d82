"""Making a dataset longer or wider, with a file's columns and labels brought into line first."""

from dataclasses import replace

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array
from knncli.compute.keys import NO_ROW
from knncli.compute.row_ids import fresh_ids
from knncli.data.dataset import Dataset, Variable, wider_type
from knncli.data.headers import ColumnTitle, Spellings, folded
from knncli.data.text.date_matching import in_one_unit
from knncli.errors import KnnError, ReturnCode


def aligned(memory: Dataset, file: Dataset, command: str = "append") -> tuple[Dataset, Dataset]:
    """Both datasets, with each column that they share under the name that it has in memory."""
    partners = _partners(memory, file)
    for name in file.variables:
        if name not in partners and name in memory.variables:
            raise KnnError(
                f"{memory.heading(name)} in memory and {file.heading(name)} in the file are "
                f"different columns of one name; to keep them apart, rename {name} to something "
                f"else, or to join them, rename {name} {name}",
                ReturnCode.FILES_DISAGREE,
            )
    renamed = {partners.get(name, name): variable for name, variable in file.variables.items()}
    file = replace(file, variables=renamed, sorted_by=())
    for name in partners.values():
        _check_labels(memory, file, name, command)
        memory, file = in_one_unit(memory, file, name)
    return memory, file


def _partners(memory: Dataset, file: Dataset) -> dict[str, str]:
    """The name in memory of each variable of the file that is there too."""
    claims: dict[ColumnTitle, list[ColumnTitle]] = {}
    for wanted in map(memory.heading, memory.variables):
        # As in Stata, age and Age are two variables, unless a header says otherwise.
        candidates = [
            found
            for found in file.headings.candidates(wanted)
            if found.name == wanted.name or found.header or wanted.header
        ]
        if len(candidates) > 1:
            raise _doubt(f"{wanted} in memory", candidates, "in the file")
        if candidates:
            claims.setdefault(candidates[0], []).append(wanted)
    partners = {}
    for found, claimants in claims.items():
        best = claimants if len(claimants) == 1 else memory.headings.candidates(found)
        if len(best) != 1:
            raise _doubt(f"{found} in the file", claimants, "in memory")
        partners[found.name] = best[0].name
    return partners


def _doubt(column: str, rivals: list[ColumnTitle], where: str) -> KnnError:
    return KnnError(
        f"{column} could be {' or '.join(map(str, rivals))} {where}; give them distinct headers",
        ReturnCode.FILES_DISAGREE,
    )


def _check_labels(memory: Dataset, file: Dataset, name: str, command: str) -> None:
    """Refuse codes that mean different things, as in files encoded apart: groups would mix."""
    known = memory.labels_of(name)
    spellings = Spellings(known)
    way_out = f"for variable {name}; decode it in both, {command}, and then encode"
    labels = file.labels_of(name)
    for code, label in labels.items():
        codes = spellings.find(label)
        if codes and code not in codes:
            raise KnnError(
                f'"{label}" is coded {codes[0]:g} in memory but {code:g} in the file, {way_out}',
                ReturnCode.FILES_DISAGREE,
            )
    for code, label in labels.items():
        differs = code in known and folded(known[code]) != folded(label)
        if differs and np.any(file.variables[name].comparable() == code):
            raise KnnError(
                f'{code:g} is "{known[code]}" in memory but "{label}" in the file, {way_out}',
                ReturnCode.FILES_DISAGREE,
            )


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
    numbers, texts = (lower, upper) if upper.is_text else (upper, lower)
    lost_words = numbers.file_column and len(numbers.values) and numbers.is_missing().all()
    if lost_words and not (force or texts.is_missing().all()):
        raise KnnError(
            f"variable {name} is a string on one side, and on the other has only words such as NA, "
            "which were read as missing; if they are, add force, and if they are text, import "
            f"that file with stringcols({numbers.file_column}) first",
            ReturnCode.AMBIGUOUS_DATA,
        )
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
        file_column=None,
        may_be_percent=upper.may_be_percent or lower.may_be_percent,
    )
