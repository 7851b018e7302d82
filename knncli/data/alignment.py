"""Bringing the columns and labels of a file into line with those in memory, to combine them."""

from dataclasses import replace

import numpy as np

from knncli.data.dataset import Dataset, Variable
from knncli.data.date_matching import in_one_unit
from knncli.data.headers import Heading, folded
from knncli.data.spellings import Spellings
from knncli.data.written import written_cells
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
    shared = list(partners.values())
    return _with_text_restored(memory, file, shared), _with_text_restored(file, memory, shared)


def _partners(memory: Dataset, file: Dataset) -> dict[str, str]:
    """The name in memory of each variable of the file that is there too."""
    claims: dict[Heading, list[Heading]] = {}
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


def _doubt(column: str, rivals: list[Heading], where: str) -> KnnError:
    return KnnError(
        f"{column} could be {' or '.join(map(str, rivals))} {where}; give them distinct headers",
        ReturnCode.FILES_DISAGREE,
    )


def _with_text_restored(data: Dataset, other: Dataset, names: list[str]) -> Dataset:
    """A column of nothing but NA was read as missing, but is text if the other side is."""
    restored = {}
    for name in names:
        variable = data.variables[name]
        counterpart = other.variables[name]
        if variable.is_text or not counterpart.is_text or not variable.is_missing().all():
            continue
        texts = written_cells(data, name, slice(None))
        if texts is not None and not counterpart.is_missing().all():
            restored[name] = Variable(texts, "str", variable.label, header=variable.header)
    return replace(data, variables={**data.variables, **restored})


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
