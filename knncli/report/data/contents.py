"""What is in memory: the dataset's description, matrices, scalars and stored results."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from knncli.data.dataset import Dataset
from knncli.data.formats import Format, general
from knncli.data.matrix import Matrix
from knncli.report import text
from knncli.report.blocks import Block, Column, Heading, Paragraph, Table
from knncli.report.layouts import Layout, TableStyle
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

    def _layout(self, frame: TableStyle) -> Layout:
        return Layout(
            frame, boxed=self.whole, full_names=self.full_names, known_names=self.data.variables
        )

    def _size(self) -> Table:
        rows = [
            ["Observations", text.count(len(self.data)), self.data.label],
            ["Variables", text.count(len(self.data.variables))],
        ]
        table = Table.from_rows(
            ["", "Number", "Dataset label"],
            rows,
            layout=Layout(TableStyle.DATA_SIZE),
            show_heads=False,
        )
        return table.with_labels_in(2)

    def _variables(self) -> Table:
        rows = []
        for name in self.names:
            kind, form, value_label, label = self._details(name).values()
            rows.append([name, kind, form, value_label, text.one_line(label)])
        table = Table.from_rows(DESCRIPTION_HEADS, rows, layout=self._layout(TableStyle.DESCRIBE))
        return table.with_labels_in(*range(len(DESCRIPTION_HEADS)))

    def blocks(self) -> Iterator[Block]:
        data = self.data
        if self.simple:
            names = Column("Variable name", self.names)
            yield Table([names], self._layout(TableStyle.NAMES), show_heads=False)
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
        rows = []
        for place, (label, row) in enumerate(zip(labels, values.tolist(), strict=True)):
            shown = row[: place + 1] if symmetric and self.half else row
            rows.append([label, *map(self.form.show, shown)])
        title = f"{self.name}[{len(labels)},{len(heads)}]"
        if symmetric:
            title = f"symmetric {title}"
        if self.title:
            title = f"{title}:  {self.title}"
        yield Table.from_rows(
            ["", *heads], rows, layout=Layout(TableStyle.MATRIX), title=title if self.header else ""
        )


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
        yield _named_values(rows, TableStyle.SCALARS)


@dataclass(eq=False, repr=False)
class StoredListing(Result):
    """`return list` and `ereturn list`, for which `kind` is r and e."""

    kind: str
    stored: Mapping[str, Any]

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
            yield _named_values(scalars, TableStyle.STORED_SCALARS)
        if macros:
            yield Heading("macros:")
            yield _named_values(macros, TableStyle.STORED_MACROS).with_labels_in(1)
        if matrices:
            yield Heading("matrices:")
            yield _named_values(matrices, TableStyle.STORED_MATRICES)
        if self.kind == "e" and self.stored:
            yield Heading("functions:")
            yield _named_values([["e(sample)"]], TableStyle.STORED_FUNCTIONS)


def _named_values(rows: list[list[str]], frame: TableStyle) -> Table:
    return Table.from_rows(["Name", "Value"], rows, layout=Layout(frame), show_heads=False)
