"""What is in memory: the dataset's description, matrices, scalars and stored results."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, repeat
from typing import Any

import numpy as np

from knncli.data.dataset import Dataset
from knncli.data.formats import Format, general
from knncli.data.matrix import Matrix
from knncli.report import text
from knncli.report.blocks import Block, Column, Heading, Paragraph, Table
from knncli.report.plain_text.common_tables import sentences
from knncli.report.plain_text.padding import (
    GAP,
    NAME_WIDTH,
    column_runs,
    filled,
    left,
    right,
    side_by_side,
    widest,
    width,
)
from knncli.report.plain_text.shortening import abbreviated, wrapped
from knncli.report.result import Result

DESCRIPTION_HEADS = [
    "Variable name",
    "Storage type",
    "Display format",
    "Value label",
    "Variable label",
]
SCALAR_WIDTH = 10
STORED_SCALAR_WIDTH = 18
DESCRIBE_NAME_WIDTH = 15
VALUE_LABEL_WIDTH = 8
LABEL_MARGIN = 46
LEAST_LABEL_ROOM = 16
LABEL_INDENT = 2


@dataclass(eq=False, repr=False)
class Description(Result):
    """`describe`. It covers the dataset too if `whole`, and leaves out the variables if `short`.

    If `simple`, it shows the names alone.
    """

    data: Dataset
    names: list[str]
    whole: bool
    short: bool
    simple: bool = False
    full_names: bool = False
    with_sort_list: bool = False

    def _details(self, name: str) -> dict[str, str]:
        variable = self.data.variables[name]
        kind = f"str{variable.text_width()}" if variable.is_text else variable.type
        return {
            "type": kind,
            "format": variable.format_text(),
            "value_label": variable.value_label,
            "label": variable.label,
        }

    def values(self) -> dict[str, Any]:
        data = self.data
        details = {name: self._details(name) for name in self.names}
        values = {
            "N": len(data),
            "k": len(data.variables),
            "changed": int(data.changed),
            "varlist": " ".join(self.names),
            "variables": details,
        }
        if self.with_sort_list:
            values["sortlist"] = " ".join(data.sorted_by)
        return values

    def _shown_names(self, size: int) -> list[str]:
        return self.names if self.full_names else abbreviated(self.names, size, self.data.variables)

    def _size(self) -> Table:
        rows = [
            ["Observations", text.count(len(self.data)), self.data.label],
            ["Variables", text.count(len(self.data.variables))],
        ]
        table = Table.from_rows(
            ["", "Number", "Dataset label"],
            rows,
            draw=sentences("{:>13}:{:>14}                  {}"),
            show_heads=False,
        )
        return table.with_labels_in(2)

    def _variables(self) -> Table:
        rows = []
        for name in self.names:
            kind, form, value_label, label = self._details(name).values()
            rows.append([name, kind, form, value_label, text.one_line(label)])
        names = self._shown_names(DESCRIBE_NAME_WIDTH)
        draw = partial(_draw_description, names=names, boxed=self.whole)
        table = Table.from_rows(DESCRIPTION_HEADS, rows, draw=draw)
        return table.with_labels_in(*range(len(DESCRIPTION_HEADS)))

    def blocks(self) -> Iterator[Block]:
        data = self.data
        if self.simple:
            yield _name_table(self.names, self._shown_names(NAME_WIDTH), GAP)
            return
        if self.whole:
            yield Heading(f"Contains data from {data.source}" if data.source else "Contains data")
            yield self._size()
        if self.names and not self.short:
            yield self._variables()
        elif not self.whole:
            yield Paragraph(spaced=True)
        if self.whole:
            yield Paragraph("Sorted by: " + "  ".join(data.sorted_by))
        if self.whole and data.changed:
            yield Paragraph("Note: Dataset has changed since last saved.", indent=5)


def _draw_description(
    table: Table, line_size: int, *, names: list[str], boxed: bool
) -> Iterator[str]:
    rule = "-" * line_size
    label_room = max(line_size - LABEL_MARGIN, LEAST_LABEL_ROOM)
    yield rule if boxed else ""
    yield "Variable      Storage   Display    Value"
    yield "    name         type    format    label      Variable label"
    yield rule
    for name, (_, kind, form, value_label, label) in zip(names, table.rows(), strict=True):
        # A name too long for its column pushes what follows it down a line.
        start = left(name, DESCRIBE_NAME_WIDTH)
        if width(name) > DESCRIBE_NAME_WIDTH:
            yield name
            start = " " * DESCRIBE_NAME_WIDTH
        start += f" {kind:<7} {form:<10} {value_label}"
        if width(value_label) > VALUE_LABEL_WIDTH:
            yield start
            start = ""
        for line in wrapped(label, label_room, LABEL_INDENT):
            yield left(start, LABEL_MARGIN) + line
            start = ""
    if boxed:
        yield rule


@dataclass(eq=False, repr=False)
class NameList(Result):
    """`ds`: names in columns that are `gap` apart. A shortened one stands for no other `known`."""

    names: list[str]
    known: Collection[str]
    name_width: int
    gap: int

    def blocks(self) -> Iterator[Block]:
        if self.names:
            shown = abbreviated(self.names, self.name_width or NAME_WIDTH, self.known)
            yield _name_table(self.names, shown, self.gap)


def _name_table(names: list[str], shown: list[str], gap: int) -> Table:
    """As text, the names run down the columns, as they are `shown`."""

    def draw(table: Table, line_size: int) -> Iterator[str]:
        size = widest(shown) + gap
        across = max((line_size + gap) // size, 1)
        down = math.ceil(len(shown) / across)
        for first in range(down):
            yield "".join(left(name, size) for name in shown[first::down]).rstrip()

    return Table([Column("Variable name", names)], draw, show_heads=False)


@dataclass(eq=False, repr=False)
class MatrixListing(Result):
    """`matrix list`. With `half`, a symmetric matrix shows its lower triangle alone."""

    name: str
    matrix: Matrix
    form: Format
    header: bool = True
    half: bool = True
    title: str = ""

    def values(self) -> dict[str, Any]:
        return {"matrix": self.matrix}

    def blocks(self) -> Iterator[Block]:
        values, labels, heads = self.matrix
        symmetric = np.array_equal(values, values.T, equal_nan=True)
        rows = text.matrix_rows(self.matrix, self.form, half=symmetric and self.half)
        title = f"{self.name}[{len(labels)},{len(heads)}]"
        if symmetric:
            title = f"symmetric {title}"
        if self.title:
            title = f"{title}:  {self.title}"
        yield Table.from_rows(
            ["", *heads], rows, draw=_draw_matrix, title=title if self.header else ""
        )


def _draw_matrix(table: Table, line_size: int) -> Iterator[str]:
    stub_column, *columns = table.columns
    labels = abbreviated(stub_column.cells, NAME_WIDTH)
    heads = abbreviated(table.heads[1:], NAME_WIDTH)
    stub = widest(labels)
    entries = chain.from_iterable(column.cells for column in columns)
    size = widest([*heads, *entries]) + GAP
    for run in column_runs(len(columns), size, line_size - stub):
        yield ""
        if table.title and not run.start:
            yield table.title
        yield " " * stub + side_by_side(heads[run], repeat(size))
        for label, *cells in zip(labels, *(column.cells for column in columns[run]), strict=True):
            if any(cells):  # a later panel of a triangle starts lower down
                yield right(label, stub) + side_by_side(filled(cells), repeat(size))


@dataclass(eq=False, repr=False)
class ScalarListing(Result):
    """`scalar list`."""

    scalars: dict[str, Any]

    def values(self) -> dict[str, Any]:
        return {"scalars": self.scalars}

    def blocks(self) -> Iterator[Block]:
        rows = [
            [name, value if isinstance(value, str) else general(value, SCALAR_WIDTH)]
            for name, value in self.scalars.items()
        ]
        yield _named_values(rows, "{:>10} = {:>10}")


@dataclass(eq=False, repr=False)
class StoredListing(Result):
    """`return list` and `ereturn list`, for which `kind` is r and e."""

    kind: str
    stored: Mapping[str, Any]
    has_sample: bool = False

    def values(self) -> dict[str, Any]:
        return dict(self.stored)

    def blocks(self) -> Iterator[Block]:
        scalars = []
        macros = []
        matrices = []
        for key, value in self.stored.items():
            name = f"{self.kind}({key})"
            if isinstance(value, Matrix):
                matrices.append([name, f"{len(value.rows)} x {len(value.columns)}"])
            elif isinstance(value, str):
                if value:  # to Stata, an empty macro does not exist
                    macros.append([name, value])
            else:
                scalars.append([name, general(value, STORED_SCALAR_WIDTH)])
        if scalars:
            yield Heading("scalars:")
            yield _named_values(scalars, "{:>22} =  {}")
        if macros:
            yield Heading("macros:")
            yield _named_values(macros, '{:>22} : "{}"').with_labels_in(1)
        if matrices:
            yield Heading("matrices:")
            yield _named_values(matrices, "{:>22} :  {}")
        if self.has_sample:
            yield Heading("functions:")
            yield _named_values([["e(sample)"]], "{:>22}")


def _named_values(rows: list[list[str]], template: str) -> Table:
    return Table.from_rows(["Name", "Value"], rows, draw=sentences(template), show_heads=False)
