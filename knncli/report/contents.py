"""What is in memory: the dataset's description, matrices and stored results."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from knncli.data.dataset import Dataset
from knncli.data.formats import Format, general
from knncli.data.matrix import Matrix
from knncli.report import text
from knncli.report.result import Result

RULE = "-" * 79


@dataclass(eq=False, repr=False)
class Description(Result):
    data: Dataset
    names: list[str]
    whole: bool
    short: bool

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
        return {
            "N": len(data),
            "k": len(data.variables),
            "changed": int(data.changed),
            "varlist": " ".join(self.names),
            "variables": details,
        }

    def lines(self) -> Iterator[str]:
        data = self.data
        yield ""
        if self.whole:
            yield "Contains data" + f" from {data.source}" * bool(data.source)
            yield f" Observations:{text.count(len(data)):>14}{'':18}{data.label}"
            yield f"    Variables:{text.count(len(data.variables)):>14}{'':18}"
        if self.names and not self.short:
            size = text.widest(self.names, 15)
            yield from [RULE] * self.whole
            yield f"{'Variable':<{size - 1}}Storage   Display    Value"
            yield from (
                f"{'    name':<{size + 2}}type    format    label      Variable label",
                RULE,
            )
            for name in self.names:
                kind, form, value_label, label = self._details(name).values()
                yield (
                    f"{text.left(name, size)} {kind:<7} {form:<10} {text.left(value_label, 10)} "
                    f"{text.one_line(label)}"
                )
            yield from [RULE] * self.whole
        if self.whole:
            yield "Sorted by: " + "  ".join(data.sorted_by)
            yield from ["     Note: Dataset has changed since last saved."] * data.changed


@dataclass(eq=False, repr=False)
class MatrixListing(Result):
    name: str
    matrix: Matrix
    form: Format
    header: bool = True
    half: bool = True
    title: str = ""

    def values(self) -> dict[str, Any]:
        return {"matrix": self.matrix}

    def lines(self) -> Iterator[str]:
        values, rows, columns = self.matrix
        symmetric = np.array_equal(values, values.T, equal_nan=True)
        grid = [
            [
                self.form.show(value)
                for value in (row[: place + 1] if symmetric and self.half else row)
            ]
            for place, row in enumerate(values.tolist())
        ]
        stub, size = (
            text.widest(rows),
            text.widest(cell for row in [columns, *grid] for cell in row) + 2,
        )
        yield ""
        name = f"{'symmetric ' * symmetric}{self.name}[{len(rows)},{len(columns)}]"
        yield from [f"{name}:  {self.title}" if self.title else name] * self.header
        for label, cells in zip(["", *rows], [columns, *grid], strict=True):
            yield text.right(label, stub) + "".join(text.right(cell, size) for cell in cells)


@dataclass(eq=False, repr=False)
class StoredListing(Result):
    """`kind` is r or e."""

    kind: str
    stored: Mapping[str, Any]

    def values(self) -> dict[str, Any]:
        return dict(self.stored)

    def lines(self) -> Iterator[str]:
        sections: dict[str, list[str]] = {"scalars": [], "macros": [], "matrices": []}
        for key, value in self.stored.items():
            name = f"{self.kind}({key})".rjust(22)
            if isinstance(value, Matrix):
                sections["matrices"].append(f"{name} :  {len(value.rows)} x {len(value.columns)}")
            elif isinstance(value, str):
                sections["macros"].append(f'{name} : "{value}"')
            else:
                sections["scalars"].append(f"{name} =  {general(value, 18)}")
        if self.kind == "e" and self.stored:
            sections["functions"] = ["e(sample)".rjust(22)]
        for title, lines in sections.items():
            yield from ("", f"{title}:", *lines) if lines else ()
