"""What every command returns."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from knncli.data.dataset import Variable
from knncli.data.matrix import Matrix
from knncli.errors import counted
from knncli.report.blocks import Block, Paragraph

# Beyond this, a float cannot hold every whole number.
LARGEST_EXACT_WHOLE = 2**53


class Result:
    """Blocks to show, and values for JSON and r().

    Write `blocks` as a generator, so that its work is done only if the result is shown.
    """

    def blocks(self) -> Iterator[Block]:
        yield from ()

    def values(self) -> dict[str, Any]:
        return {}

    def returned(self) -> dict[str, Any]:
        """Give those of the values that r() can hold."""
        return {
            name: value
            for name, value in self.values().items()
            if isinstance(value, str | int | float | Matrix)
        }

    def returned_by_fit(self) -> dict[str, Any]:
        """Give r() after a fit, whose own values are those of e()."""
        return {}


class Note(Result):
    """A few lines of text, and any values that go with them."""

    def __init__(self, *text: str, **values: Any) -> None:
        self.text = text
        self._values = values

    def blocks(self) -> Iterator[Block]:
        if self.text:
            yield Paragraph(*self.text)

    def values(self) -> dict[str, Any]:
        return self._values


class Aside(Note):
    """A note after which `export results` still finds the tables of the command before."""


class Deferred(Result):
    """A costly report that nobody reads now, and so is made only if it is exported."""

    def __init__(self, make: Callable[[], Result]) -> None:
        self.make = make

    def blocks(self) -> Iterator[Block]:
        yield from self.make().blocks()


class Ready(Result):
    """One block that costs next to nothing to make, and the values that go with it."""

    def __init__(self, block: Block, /, **values: Any) -> None:
        self.block = block
        self._values = values

    def blocks(self) -> Iterator[Block]:
        yield self.block

    def values(self) -> dict[str, Any]:
        return self._values


def generated(variables: Mapping[str, Variable], *notes: str) -> Result:
    """Report new variables, with the most missing values that any of them has."""
    absent = max(int(np.count_nonzero(variable.is_missing())) for variable in variables.values())
    lines = list(notes)
    if absent:
        lines.append(f"({counted(absent, 'missing value')} generated)")
    return Note(*lines, generated=list(variables), N_missing=absent)


class Several(Result):
    """Results in a row. Their values stand side by side."""

    def __init__(self, *parts: Result) -> None:
        self.parts = parts

    def blocks(self) -> Iterator[Block]:
        for part in self.parts:
            yield from part.blocks()

    def values(self) -> dict[str, Any]:
        return {name: value for part in self.parts for name, value in part.values().items()}

    def returned_by_fit(self) -> dict[str, Any]:
        return self.parts[-1].returned_by_fit() if self.parts else {}


class Named(Several):
    """Results in a row, whose values go under one name."""

    def __init__(self, name: str, *parts: Result) -> None:
        super().__init__(*parts)
        self.name = name

    def values(self) -> dict[str, Any]:
        return {self.name: super().values()}


def as_json(value: Any) -> Any:
    """Missing values become null, and whole numbers lose their ".0"."""
    if isinstance(value, Matrix):
        return {"rows": value.rows, "columns": value.columns, "values": as_json(value.values)}
    if isinstance(value, np.ndarray | np.generic):
        return as_json(value.tolist())
    if isinstance(value, dict):
        return {name: as_json(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, float):
        if not math.isfinite(value):
            return None
        if value.is_integer() and abs(value) < LARGEST_EXACT_WHOLE:
            return int(value)
    return value
