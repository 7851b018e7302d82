"""The table of matlist."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from knncli.data.formats import Format
from knncli.data.matrix import Matrix
from knncli.report import text
from knncli.report.blocks import Column, Table
from knncli.report.plain_text.padding import column_runs, left, right, widest
from knncli.report.plain_text.shortening import abbreviated
from knncli.report.result import Ready, Result

SIDES = {
    "": (),
    "all": ("top", "bottom", "left", "right"),
    "rows": ("top", "bottom"),
    "columns": ("left", "right"),
    "top": ("top",),
    "bottom": ("bottom",),
}


class Layout(NamedTuple):
    """`lines` is eq, oneline or none, and `names` is all, rows, columns or none."""

    form: Format
    stub_width: int
    margin: int
    border: str
    lines: str
    names: str
    blank_first: bool


def matlist(matrix: Matrix, layout: Layout, *, title: str, row_title: str, half: bool) -> Result:
    is_symmetric = np.array_equal(matrix.values, matrix.values.T, equal_nan=True)
    rows = text.matrix_rows(matrix, layout.form, half=half and is_symmetric)
    draw = partial(_draw, layout=layout)
    table = Table.from_rows([row_title, *matrix.columns], rows, draw=draw, title=title)
    return Ready(table, matrix=matrix)


def _equation(name: str) -> str:
    return name.rpartition(":")[0]


def _short(names: list[str], size: int) -> list[str]:
    return abbreviated([name.rpartition(":")[2] for name in names], size)


def _draw(table: Table, line_size: int, *, layout: Layout) -> Iterator[str]:
    stub_column, *columns = table.columns
    labels = _short(list(stub_column.cells), layout.stub_width)
    stub = widest([stub_column.head, *labels], layout.stub_width)
    size = max(widest(column.cells, layout.form.width) for column in columns)
    size = widest(_short(table.heads[1:], size), size)
    if table.title:
        yield ""
        yield table.title
    for run in column_runs(len(columns), size + 2, line_size - layout.margin - stub - 2):
        if layout.blank_first or table.title or run.start:
            yield ""
        panel = _Panel(columns[run], layout, stub, size)
        for line in panel.lines(stub_column, labels):
            yield (" " * layout.margin + line).rstrip()


class _Panel:
    """The columns that fit on one line, grouped by their equations."""

    def __init__(self, columns: list[Column], layout: Layout, stub: int, size: int) -> None:
        self.groups = [list(run) for _, run in groupby(columns, lambda own: _equation(own.head))]
        self.layout = layout
        self.stub = stub
        self.size = size
        self.sides = SIDES[layout.border]
        self.has_stub = layout.names in ("all", "rows")

    def _joined(self, stub: str, groups: list[str], bar: str, edge: str, fill: str) -> str:
        line = (bar if self.layout.lines == "eq" else "").join(groups)
        if self.has_stub:
            line = stub + ("" if self.layout.lines == "none" else bar) + line
        return f"{edge}{fill}{line}{edge}" if "left" in self.sides else line

    def _line(self, label: str, groups: list[str]) -> str:
        widths = [len(group) * (self.size + 2) for group in self.groups]
        padded = [left(cells, size) for cells, size in zip(groups, widths, strict=True)]
        return self._joined(label + " ", padded, "|", "|", " ")

    def _rule(self, crossing: str, edge: str) -> str:
        dashes = ["-" * len(group) * (self.size + 2) for group in self.groups]
        return self._joined("-" * (self.stub + 1), dashes, crossing, edge, "-")

    def _cells(self, cells: list[str]) -> str:
        return "".join(f" {right(cell, self.size)} " for cell in cells)

    def _heads(self, row_title: str) -> Iterator[str]:
        equations = [_equation(group[0].head) for group in self.groups]
        if any(equations):
            yield self._line(" " * self.stub, [f" {equation}" for equation in equations])
        heads = [_short([column.head for column in group], self.size) for group in self.groups]
        yield self._line(right(row_title, self.stub), [self._cells(own) for own in heads])
        if self.layout.lines != "none":
            yield self._rule("+", "|")

    def lines(self, stub_column: Column, labels: list[str]) -> Iterator[str]:
        if "top" in self.sides:
            yield self._rule("-", "+")
        if self.layout.names in ("all", "columns"):
            yield from self._heads(stub_column.head)
        current = None
        for row, (name, label) in enumerate(zip(stub_column.cells, labels, strict=True)):
            cells = [[column.cells[row] for column in group] for group in self.groups]
            if not any(cells[0]):  # a later panel of a triangle starts lower down
                continue
            equation = _equation(name)
            if equation != current and current is not None and self.layout.lines == "eq":
                yield self._rule("+", "|")
            if equation != current and equation and self.has_stub:
                yield self._line(left(equation, self.stub), ["" for _ in self.groups])
            current = equation
            yield self._line(right(label, self.stub), [self._cells(own) for own in cells])
        if "bottom" in self.sides:
            yield self._rule("-", "+")
