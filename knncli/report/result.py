"""What every command returns."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from knncli.data.dataset import Variable
from knncli.data.matrix import Matrix
from knncli.errors import counted
from knncli.report.blocks import Block, Paragraph


class Result:
    """The text is made only if it is going to be shown."""

    line_end = "\n"

    def lines(self) -> Iterable[str]:
        return ()

    def blocks(self) -> Iterator[Block]:
        yield Paragraph(*self.lines(), continued=not self.line_end)

    def values(self) -> dict[str, Any]:
        return {}


class Note(Result):
    """A few lines of text, and any values that go with them."""

    def __init__(self, *text: str, **values: Any) -> None:
        self.text = text
        self._values = values

    def lines(self) -> Iterable[str]:
        return self.text

    def values(self) -> dict[str, Any]:
        return self._values


def generated(variables: Mapping[str, Variable], *notes: str) -> Result:
    absent = max(int(np.count_nonzero(variable.is_missing())) for variable in variables.values())
    return Note(
        *notes,
        *[f"({counted(absent, 'missing value')} generated)"] * bool(absent),
        generated=list(variables),
        N_missing=absent,
    )


class Several(Result):
    """Results in a row. Each one's values go under its name or, with none, to the top level."""

    def __init__(self, parts: list[tuple[str, Result]]) -> None:
        self.parts = parts

    def blocks(self) -> Iterator[Block]:
        for _, part in self.parts:
            yield from part.blocks()

    def values(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name, part in self.parts:
            (values.setdefault(name, {}) if name else values).update(part.values())
        return values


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
        return (
            None
            if not math.isfinite(value)
            else int(value)
            if value.is_integer() and abs(value) < 2**53
            else value
        )
    return value
