"""The reports of knnfind, knnimpute and knnoutlier."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from knncli.compute.arrays import Array, run_starts
from knncli.data.dataset import Dataset
from knncli.data.formats import exact, fixed, general
from knncli.data.matrix import Matrix
from knncli.errors import counted
from knncli.model.inputs.schema import ModelColumn
from knncli.model.uses.filling import ColumnFill, Filling
from knncli.model.uses.finding import Matches
from knncli.model.uses.outliers import Reason
from knncli.report import text
from knncli.report.blocks import Block, Heading, Table, VariableName
from knncli.report.data.listing import cells_of
from knncli.report.knn.neighbors import in_own_units
from knncli.report.result import Result

LISTED_ROWS = 5
LISTED_NEIGHBORS = 10
LISTED_VARIABLES = 6


def row_names(data: Dataset, id_name: str, positions: Array) -> list[str]:
    """Rows by their ids, in full, or with no such variable by their observation numbers."""
    if id_name not in data.variables:
        return [str(position + 1) for position in positions.tolist()]
    variable = data.variables[id_name]
    if variable.is_text or data.labels_of(id_name) or variable.format.startswith("%t"):
        return cells_of(data, id_name, positions)
    return [exact(value) for value in variable.values[positions].tolist()]


@dataclass(eq=False, repr=False)
class MatchListing(Result):
    """The first rows that have neighbours, each followed by them.

    `shown` has the neighbours' variables by head, each with the data that hold it.
    """

    matches: Matches
    data: Dataset
    source: Dataset
    id_name: str
    shown: dict[str, Dataset]
    unit: str

    def _listed(self) -> Matches:
        starts = run_starts(self.matches.rows)
        first = self.matches.take(slice(starts[: LISTED_ROWS + 1][-1]))
        return first.take(first.places() < LISTED_NEIGHBORS)

    def values(self) -> dict[str, Any]:
        listed = self._listed()
        pairs = {"obs": listed.rows + 1, "neighbor": listed.neighbors + 1}
        return {"listed": pairs | {"distance": listed.distances}}

    def _line(self, stub: list[str], owners: list[Dataset], position: int) -> list[str]:
        cells = [
            cells_of(owner, name, np.array([position]))[0] if name in owner.variables else ""
            for name, owner in zip(self.shown, owners, strict=True)
        ]
        return stub + [text.excerpt(cell) for cell in cells[:LISTED_VARIABLES]]

    def blocks(self) -> Iterator[Block]:
        listed = self._listed()
        if not len(listed.rows):
            return
        rows: list[list[str]] = []
        sections = []
        own_names = row_names(self.data, self.id_name, listed.rows)
        their_names = row_names(self.source, self.id_name, listed.neighbors)
        for pair, place in enumerate(listed.places()):
            if place == 0:
                sections.append(len(rows))
                owners = [self.data] * len(self.shown)
                rows.append(self._line([own_names[pair], "", ""], owners, listed.rows[pair]))
            stub = ["", their_names[pair], general(listed.distances[pair])]
            rows.append(self._line(stub, list(self.shown.values()), listed.neighbors[pair]))
        own_head = self.id_name if self.id_name in self.data.variables else "Obs."
        heads = [own_head, "Neighbor", self.unit, *list(self.shown)[:LISTED_VARIABLES]]
        notes = []
        if len(listed.rows) < len(self.matches.rows):
            pairs = counted(len(self.matches.rows), "pair")
            notes = [
                f"The first {len(listed.rows)} of {pairs}; generate(), long or saving() gives all"
            ]
        yield Heading("Nearest neighbors")
        texts = [name for name, owner in self.shown.items() if owner.variables[name].is_text]
        table = Table.from_rows(heads, rows, 2, sections=sections[1:], notes=notes)
        yield table.with_labels_in(*(place for place, head in enumerate(heads) if head in texts))


def _figure(value: float) -> str:
    """About five digits, but a large whole part in full."""
    return fixed(value, 0) if 1e4 <= value < 1e15 else general(value, 7)


def _error(value: float, fill: ColumnFill) -> str:
    if math.isnan(value):
        return "."
    return f"{fixed(100 * value, 1)}%" if fill.column.categories else _figure(value)


@dataclass(eq=False, repr=False)
class FillingTable(Result):
    filling: Filling
    gaps_of_dropped: dict[str, int]
    was_chosen: bool

    def values(self) -> dict[str, Any]:
        columns = self.filling.columns
        figures = [
            [len(fill.gaps), fill.filled_count, fill.error, fill.plain_error] for fill in columns
        ]
        table = np.reshape(figures, (-1, 4)).astype(float)
        heads = ["missing", "filled", "error", "plain_error"]
        return {
            "k": self.filling.k,
            "N_filled": table[:, 1].sum(),
            "N_unfilled": (table[:, 0] - table[:, 1]).sum() + sum(self.gaps_of_dropped.values()),
            "table": Matrix(table, [fill.column.name for fill in columns], heads),
        }

    def blocks(self) -> Iterator[Block]:
        if not self.filling.columns:
            if self.gaps_of_dropped:
                yield Heading("Nothing was filled, as only dropped variables have gaps")
            else:
                yield Heading("There are no gaps to fill")
            return
        rows = [
            [
                VariableName(fill.column.name),
                text.count(len(fill.gaps)),
                text.count(fill.filled_count),
                "Wrong" if fill.column.categories else "Root MSE",
                _error(fill.error, fill),
                _error(fill.plain_error, fill),
            ]
            for fill in self.filling.columns
        ]
        notes = ["Errors are those of known cells, each hidden and filled in turn"]
        if self.was_chosen:
            notes = [
                "Errors are those of known cells, each hidden and filled in turn; they chose k"
            ]
        heads = ["Variable", "Missing", "Filled", "Error", "By neighbors", "By mean or mode"]
        yield Heading(f"Gaps filled from the nearest rows, k = {self.filling.k}")
        yield Table.from_rows(heads, rows, notes=notes).with_labels_in(3)


def _value(column: ModelColumn, value: float) -> str:
    if not column.categories or math.isnan(value):
        return in_own_units(column, value)
    return text.one_line([*column.categories.labels(), "a new level"][int(value)])


def _reason(reason: Reason) -> str:
    own = " ".join(map(_value, reason.columns, reason.own))
    usual = " ".join(map(_value, reason.columns, reason.usual))
    if own == usual and not reason.term.is_text:  # they differ in digits that are not shown
        own = " ".join(map(exact, reason.own))
        usual = " ".join(map(exact, reason.usual))
    return f"{reason.term.title} {own} ({usual})"


@dataclass(eq=False, repr=False)
class OutlierTable(Result):
    """The most unusual rows, by `positions`, each with its figures by head and its reasons."""

    title: str
    data: Dataset
    id_name: str
    positions: Array
    figures: dict[str, Array]
    reasons: list[list[Reason]]

    def values(self) -> dict[str, Any]:
        table = np.column_stack([self.positions + 1, *self.figures.values()])
        names = row_names(self.data, self.id_name, self.positions)
        heads = ["obs", *(head.lower().replace("-", "") for head in self.figures)]
        reasons = [[reason.term.title for reason in own] for own in self.reasons]
        return {"table": Matrix(table, names, heads), "reasons": reasons}

    def blocks(self) -> Iterator[Block]:
        rows = []
        for place, name in enumerate(row_names(self.data, self.id_name, self.positions)):
            figures = [_figure(values[place]) for values in self.figures.values()]
            rows.append([name, *figures, "; ".join(map(_reason, self.reasons[place]))])
        heads = [self.id_name or "Obs.", *self.figures, "Differs most in (its neighbors' value)"]
        if rows:
            yield Heading(self.title)
            yield Table.from_rows(heads, rows).with_labels_in(len(heads) - 1)
