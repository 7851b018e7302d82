"""Correlation and covariance matrices."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.formats import fixed, general
from knncli.data.matrix import Matrix
from knncli.report.blocks import Block, Column, Table, VariableName, every
from knncli.report.plain_text.padding import (
    HEAD_WIDTH,
    NAME_WIDTH,
    column_runs,
    right,
    side_by_side,
    stub_line,
    stub_rule,
    widest,
    width,
)
from knncli.report.plain_text.shortening import abbreviated
from knncli.report.result import Result

EXTRA_NAMES = {"sig": "Significance level", "Nobs": "Observations"}
COVARIANCE_WIDTH = 8


@dataclass(eq=False, repr=False)
class Correlations(Result):
    """A lower triangle. Under each entry come its `extras`, named as in `EXTRA_NAMES`."""

    names: list[str]
    matrix: Array
    count: float | None
    covariance: bool
    extras: dict[str, Array]
    stars: Array | None = None
    known_names: Collection[str] = ()

    def values(self) -> dict[str, Any]:
        values: dict[str, Any] = {
            name: Matrix(grid, self.names, self.names)
            for name, grid in {"C": self.matrix, **self.extras}.items()
        }
        if len(self.names) > 1:
            values["cov_12" if self.covariance else "rho"] = float(self.matrix[1, 0])
        if self.covariance:
            for place, variance in enumerate(self.matrix.diagonal()[:2]):
                values[f"Var_{place + 1}"] = float(variance)
        values["N"] = self.count
        return values

    def _shown(self, value: float) -> str:
        return general(value, COVARIANCE_WIDTH) if self.covariance else fixed(value, 4)

    def _entry(self, row: int) -> Iterator[list[str]]:
        yield [VariableName(self.names[row]), *map(self._shown, self.matrix[row, : row + 1])]
        if "sig" in self.extras:
            yield ["", *(fixed(level, 4) for level in self.extras["sig"][row, :row])]
        if "Nobs" in self.extras:
            yield ["", *(fixed(count, 0) for count in self.extras["Nobs"][row, : row + 1])]

    def blocks(self) -> Iterator[Block]:
        rows = [line for row in range(len(self.names)) for line in self._entry(row)]
        table = Table.from_rows(
            ["", *map(VariableName, self.names)], rows, draw=partial(_draw, known=self.known_names)
        )
        entry_rows = 1 + len(self.extras)
        if self.extras:
            key = ["Correlation", *(EXTRA_NAMES[name] for name in self.extras)]
            table = table._replace(key=key, gaps=every(entry_rows, among=len(rows)))
        if self.stars is not None:
            stars = np.zeros((len(rows), len(self.names)), dtype=bool)
            stars[::entry_rows] = np.tril(self.stars)
            stub, *columns = table.columns
            starred = [
                column._replace(stars=marks) for column, marks in zip(columns, stars.T, strict=True)
            ]
            table = table._replace(columns=[stub, *starred])
        yield table


def _draw(table: Table, line_size: int, *, known: Collection[str]) -> Iterator[str]:
    """Draw a lower triangle in panels, each of which starts at its first column's own row."""
    stub_column, *columns = table.columns
    heads = abbreviated(table.heads[1:], HEAD_WIDTH, known)
    names = abbreviated(stub_column.cells, NAME_WIDTH, known)
    stub = widest(names, NAME_WIDTH)
    size = widest(heads, HEAD_WIDTH) + 1
    entry_rows = len(names) // len(columns)
    for run in column_runs(len(columns), size, line_size - width(stub_line("", stub))):
        yield ""
        yield stub_line("", stub, side_by_side(heads[run], repeat(size)))
        yield stub_rule(stub, size * len(heads[run]))
        for number in range(run.start * entry_rows, len(names)):
            yield stub_line(names[number], stub, _starred(columns[run], number, size))
            if table.key and (number + 1) % entry_rows == 0:  # a tall entry ends in a gap
                yield stub_line("", stub)


def _starred(columns: Sequence[Column], row: int, size: int) -> str:
    """Join the figures of a row. A star takes the blank that the next figure starts with."""
    line = " "
    for column in columns:
        has_star = column.stars is not None and column.stars[row]
        line += right(column.cells[row], size - 1) + ("*" if has_star else " ")
    return line.rstrip()
