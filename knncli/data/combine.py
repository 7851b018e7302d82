"""Making a dataset longer."""

import numpy as np

from knncli import limits
from knncli.data.dataset import Dataset, Variable, wider_type
from knncli.engine.identity import fresh_ids
from knncli.errors import KnnError, ReturnCode


def _blanks(like: Variable, count: int) -> Variable:
    return like._replace(values=np.full(count, like.blank, dtype=like.values.dtype))


def lengthened(data: Dataset, count: int) -> Dataset:
    return appended(data, Dataset(ids=fresh_ids(count - len(data))))


def appended(top: Dataset, bottom: Dataset, force: bool = False) -> Dataset:
    """With `force`, new values of the wrong kind become missing."""
    limits.check(len(top) + len(bottom), limits.OBSERVATIONS, "observations")
    variables, labels = {}, {**bottom.value_labels, **top.value_labels}
    for name in {**top.variables, **bottom.variables}:
        upper, lower = top.variables.get(name), bottom.variables.get(name)
        if upper and lower and upper.is_text != lower.is_text:
            # A column with nothing in it is of no kind.
            if upper.is_missing().all():
                upper = None
            elif force or lower.is_missing().all():
                lower = None
            else:
                kinds = ("a string", "numeric") if upper.is_text else ("numeric", "a string")
                raise KnnError(
                    f"variable {name} is {kinds[0]} in memory but {kinds[1]} in the file; "
                    "import both with stringcols(), or convert one with tostring or destring",
                    ReturnCode.FILES_DISAGREE,
                )
        if upper and lower:
            _check_labels(top, bottom, name)
            if upper.value_label in labels:
                labels[upper.value_label] = {**bottom.labels_of(name), **labels[upper.value_label]}
        upper = upper or _blanks(bottom.variables[name], len(top))
        lower = lower or _blanks(upper, len(bottom))
        kind = "str" if upper.is_text else wider_type(upper.type, lower.type)
        variables[name] = upper._replace(
            values=np.concatenate([upper.values, lower.values]), type=kind
        )
    ids = np.concatenate([top.ids, fresh_ids(len(bottom), start=len(top))])
    return top.edited(variables=variables, ids=ids, value_labels=labels, sorted_by=())


def _check_labels(top: Dataset, bottom: Dataset, name: str) -> None:
    """Files that were encoded apart can give one label two codes; appending them would mix the
    groups.
    """
    codes = {label: code for code, label in top.labels_of(name).items()}
    for code, label in bottom.labels_of(name).items():
        if label in codes and top.labels_of(name).get(code) != label:
            raise KnnError(
                f'"{label}" is coded {codes[label]:g} in memory but {code:g} in the file, for '
                "variable "
                f"{name}; decode it in both, append, and then encode",
                ReturnCode.FILES_DISAGREE,
            )
