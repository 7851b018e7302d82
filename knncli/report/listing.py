"""Listings of observations: `list` and `estat list`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from knncli.data.dataset import Dataset, factorize
from knncli.data.formats import Format
from knncli.engine.arrays import Array, run_starts
from knncli.report import text
from knncli.report.result import Result


def cells_of(
    data: Dataset, name: str, rows: Array | slice, labeled: bool = True, form: Format | None = None
) -> list[str]:
    codes, distinct = factorize(data.variables[name].values[rows], ordered=False)
    shown = [text.one_line(cell) for cell in data.shown(name, distinct, labeled, form)]
    return np.array(shown, dtype=object)[codes].tolist()


def _aligned(cells: list[str], size: int) -> list[str]:
    return [cell.rjust(size) if cell.isascii() else text.right(cell, size) for cell in cells]


@dataclass(eq=False, repr=False)
class DataListing(Result):
    data: Dataset
    names: list[str]
    rows: Array
    numbered: bool
    labeled: bool
    clean: bool
    header: bool
    separator: int
    separate_by: list[str]
    abbreviation: int

    def values(self) -> dict[str, Any]:
        return {
            "obs": self.rows + 1,
            "data": {name: self.data.variables[name].values[self.rows] for name in self.names},
        }

    def lines(self) -> Iterator[str]:
        if not len(self.rows) or not self.names:
            return
        columns = []
        for name in self.names:
            cells = cells_of(self.data, name, self.rows, self.labeled)
            size = text.widest(set(cells))
            head = text.abbreviate(name, max(size, self.abbreviation)) * self.header
            columns.append(_aligned([head, *cells], max(size, text.width(head))))
        head, *body = map("   ".join, zip(*columns, strict=True))
        size = max(len(str(self.rows[-1] + 1)), 3)
        numbers = [
            f"{row:>{size}}. " if self.numbered else "  " for row in (self.rows + 1).tolist()
        ]
        margin, rule = " " * len(numbers[0]), "-" * (text.width(head) + 2)
        yield ""
        if self.clean:
            yield from [f"{margin}  {head}  "] * self.header
            yield from (f"{number}  {line}  " for number, line in zip(numbers, body, strict=True))
            return
        breaks = set(range(0, len(body), self.separator or len(body)))
        if self.separate_by:
            breaks = set(
                run_starts(
                    *(
                        factorize(self.data.variables[name].values[self.rows])[0]
                        for name in self.separate_by
                    )
                ).tolist()
            )
        yield f"{margin}+{rule}+"
        yield from [f"{margin}| {head} |"] * self.header
        for place, (number, line) in enumerate(zip(numbers, body, strict=True)):
            if place in breaks and (place or self.header):
                yield f"{margin}|{rule}|"
            yield f"{number}| {line} |"
        yield f"{margin}+{rule}+"


class Column(NamedTuple):
    head: str
    cells: list[str]
    stars: Array | None = None
    least_width: int = 6

    def aligned(self) -> list[str]:
        cells = [text.one_line(self.head), *self.cells]
        cells = _aligned(cells, text.widest(set(cells), self.least_width))
        if self.stars is None:
            return cells
        return [
            cell + (" *" if star else "  ")
            for cell, star in zip(cells, [False, *self.stars], strict=True)
        ]


@dataclass(eq=False, repr=False)
class ClassListing(Result):
    """Titled panels of columns, after one of observation numbers if there are any."""

    numbers: Array | None
    panels: list[tuple[str, list[Column]]]
    separator: int
    stored: dict[str, Any]

    def values(self) -> dict[str, Any]:
        return self.stored

    def lines(self) -> Iterator[str]:
        panels = []
        if self.numbers is not None:
            size = max(len(str(self.numbers.max(initial=0))), 3)
            blank = " " * (size + 2)
            panels.append(
                [
                    blank,
                    blank,
                    "Obs.".rjust(size + 2),
                    *(f" {number:>{size}} " for number in self.numbers.tolist()),
                ]
            )
        for title, columns in self.panels:
            rows = list(map("  ".join, zip(*(column.aligned() for column in columns), strict=True)))
            size = text.widest([title, rows[0]])
            panels.append(
                [
                    f" {text.left(title, size)} ",
                    " " * (size + 2),
                    *(f" {row} " for row in _aligned(rows, size)),
                ]
            )
        rules = ["-" * text.width(panel[0]) for panel in panels]
        yield ""
        yield f"+{'-'.join(rules)}+"
        for place, parts in enumerate(zip(*panels, strict=True), start=-3):
            if place == 0 or (place > 0 and self.separator and place % self.separator == 0):
                yield f"|{'+'.join(rules)}|"
            yield f"|{'|'.join(parts)}|"
        yield f"+{'-'.join(rules)}+"
        if any(column.stars is not None for _, columns in self.panels for column in columns):
            yield "* indicates misclassified observations"
