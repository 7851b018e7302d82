"""A dataset that grows a row at a time, on its way to a file."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from knncli.data.dataset import Dataset, Variable
from knncli.files import paths
from knncli.files.dta.dta_writer import write_dta


class Posting(NamedTuple):
    """The types are as they were declared, so a string's has its width, as in str5."""

    path: Path
    types: dict[str, str]
    rows: list[list[float | str]]
    replaces_a_file: bool

    def write(self, *, replace: bool) -> None:
        variables = {
            name: _stored([row[place] for row in self.rows], storage)
            for place, (name, storage) in enumerate(self.types.items())
        }
        with paths.writing(self.path, replace=replace) as draft:
            write_dta(Dataset.of(variables), draft)


def _stored(cells: list[float | str], storage: str) -> Variable:
    if not storage.startswith("str"):
        return Variable.of(np.array(cells, dtype=float), storage)
    width = storage.removeprefix("str")
    if width.isdigit():
        cells = [str(cell).encode()[: int(width)].decode(errors="ignore") for cell in cells]
    return Variable.of(np.array(cells, dtype=object))
