"""Listings of observations: `list` and `estat list`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from knncli.compute.arrays import Array, run_starts
from knncli.data.dataset import Dataset, factorize
from knncli.data.formats import Format
from knncli.report import text
from knncli.report.blocks import Block, Caption, Column, Table
from knncli.report.layouts import Layout, TableStyle, every
from knncli.report.result import Result

__all__ = ["ClassListing", "Column", "DataListing", "cells_of"]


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
    clean: bool
    header: bool
    separator: int
    separate_by: list[str]
    abbreviation: int
    may_fold: bool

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
            name,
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
            Layout(
                TableStyle.LIST,
                head_width=self.abbreviation,
                boxed=not self.clean,
                may_fold=self.may_fold,
                known_names=self.data.variables,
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
            Layout(TableStyle.PANELS),
            stub_columns=len(stub),
            captions=captions,
            sections=every(self.separator, among=len(columns[0].cells)),
            notes=["* indicates misclassified observations"] if starred else [],
        )
