"""Listings of observations: `list` and `estat list`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from knncli.compute.arrays import Array, run_starts
from knncli.data.dataset import Dataset, factorize
from knncli.data.formats import Format
from knncli.report import text
from knncli.report.blocks import Block, Caption, Column, Table, VariableName, every
from knncli.report.data.list_drawing import NUMBER_WIDTH, draw_list
from knncli.report.plain_text.padding import (
    HEAD_WIDTH,
    left,
    right_column,
    widest,
    width,
)
from knncli.report.result import Result

__all__ = ["ClassListing", "Column", "DataListing", "cells_of"]

PANEL_HEAD_LINES = 3  # the caption, a blank line and the heads


def cells_of(
    data: Dataset, name: str, rows: Array | slice, labeled: bool = True, form: Format | None = None
) -> list[str]:
    """Return a variable's values as text. Each distinct value is formatted only once."""
    codes, distinct = factorize(data.variables[name].values[rows], ordered=False)
    shown = [text.one_line(cell) for cell in data.shown(name, distinct, labeled=labeled, form=form)]
    return np.array(shown, dtype=object)[codes].tolist()


def _number_column(numbers: Array) -> Column:
    return Column("Obs.", list(map(str, numbers.tolist())), numeric=True)


@dataclass(eq=False, repr=False)
class DataListing(Result):
    """`list`. A rule comes every `separator` rows, or else where one of `separate_by` changes."""

    data: Dataset
    names: list[str]
    rows: Array
    numbered: bool
    labeled: bool
    separator: int
    separate_by: list[str]
    clean: bool = False
    header: bool = True
    abbreviation: int = HEAD_WIDTH
    may_fold: bool = True

    def values(self) -> dict[str, Any]:
        return {
            "obs": self.rows + 1,
            "data": {name: self.data.variables[name].values[self.rows] for name in self.names},
        }

    def _column(self, name: str) -> Column:
        cells = cells_of(self.data, name, self.rows, labeled=self.labeled)
        has_labels = self.labeled and bool(self.data.labels_of(name))
        variable = self.data.variables[name]
        return Column(
            VariableName(name),
            cells,
            numeric=not (variable.is_text or has_labels),
            left_aligned=variable.display_format().alignment == "-",
        )

    def _sections(self) -> Sequence[int]:
        if not self.separate_by:
            return every(self.separator, among=len(self.rows))
        keys = [self.data.variables[name].values[self.rows] for name in self.separate_by]
        edges = run_starts(*(factorize(key)[0] for key in keys))
        return edges[1:-1].tolist()

    def blocks(self) -> Iterator[Block]:
        if not len(self.rows) or not self.names:
            return
        stub = [_number_column(self.rows + 1)] if self.numbered else []
        yield Table(
            [*stub, *map(self._column, self.names)],
            partial(
                draw_list,
                head_width=self.abbreviation,
                clean=self.clean,
                may_fold=self.may_fold,
                known=self.data.variables,
            ),
            stub_columns=len(stub),
            show_heads=self.header,
            sections=self._sections(),
        )


@dataclass(eq=False, repr=False)
class ClassListing(Result):
    """Titled panels of columns, after one of observation numbers if there are any."""

    numbers: Array | None
    panels: list[tuple[str, list[Column]]]
    separator: int
    stored: dict[str, Any]

    def values(self) -> dict[str, Any]:
        return self.stored

    def blocks(self) -> Iterator[Block]:
        stub = [] if self.numbers is None else [_number_column(self.numbers)]
        columns = list(stub)
        captions = []
        for title, panel in self.panels:
            captions.append(Caption(title, first=len(columns), span=len(panel)))
            columns += panel
        starred = any(column.stars is not None for column in columns)
        yield Table(
            columns,
            _draw_panels,
            stub_columns=len(stub),
            captions=captions,
            sections=every(self.separator, among=len(columns[0].cells)),
            notes=["* indicates misclassified observations"] if starred else [],
        )


def _draw_panels(table: Table, line_size: int) -> Iterator[str]:
    """Draw `estat list`: the columns under each caption make a panel, with bars between panels."""
    drawn = [_number_panel(column) for column in table.columns[: table.stub_columns]]
    for caption in table.captions:
        columns = table.columns[caption.first : caption.first + caption.span]
        drawn.append(_panel(caption.text, columns))
    dashes = ["-" * width(panel[0]) for panel in drawn]
    border = f"+{'-'.join(dashes)}+"
    rule = f"|{'+'.join(dashes)}|"
    ruled = {0, *table.sections}
    yield ""
    yield border
    for place, parts in enumerate(zip(*drawn, strict=True), start=-PANEL_HEAD_LINES):
        if place in ruled:
            yield rule
        yield f"|{'|'.join(parts)}|"
    yield border
    yield from table.notes


def _number_panel(column: Column) -> list[str]:
    size = widest(column.cells, NUMBER_WIDTH)
    blank = " " * (size + 2)
    numbers = [f" {number.rjust(size)} " for number in column.cells]
    return [blank, blank, column.head.rjust(size + 2), *numbers]


def _panel(caption: str, columns: Sequence[Column]) -> list[str]:
    rows = list(map("  ".join, zip(*map(_panel_column, columns), strict=True)))
    size = widest([caption, rows[0]])
    lines = [left(caption, size), " " * size, *right_column(rows, size)]
    return [f" {line} " for line in lines]


def _panel_column(column: Column) -> list[str]:
    cells = [text.one_line(column.head), *column.cells]
    cells = right_column(cells, widest(cells, column.least_width))
    if column.stars is None:
        return cells
    stars = [False, *column.stars]  # the head has none
    return [cell + (" *" if star else "  ") for cell, star in zip(cells, stars, strict=True)]
