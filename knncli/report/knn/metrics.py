"""Measures of how well a model does, alone or beside others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.formats import fixed, general
from knncli.data.matrix import Matrix
from knncli.errors import counted
from knncli.learning.scores import Hits
from knncli.model.scored_by import Coverage
from knncli.report import text
from knncli.report.blocks import Block, Heading, Table, VariableName
from knncli.report.knn import coverage_text
from knncli.report.plain_text.common_tables import sentences
from knncli.report.result import Result

NAMES = {
    "N": "Observations",
    "error_rate": "Error rate",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "macro_precision": "Macro precision",
    "macro_recall": "Macro recall",
    "macro_f1": "Macro F1",
    "auc": "AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "brier": "Brier score",
    "expected_cost": "Expected cost",
    "N_unclassified": "Unclassified",
    "mae": "MAE",
    "mse": "MSE",
    "rmse": "RMSE",
    "mape": "MAPE (%)",
    "r2": "R-squared",
    "N_unfitted": "No neighbors",
}
UNBOUNDED = ("mae", "mse", "rmse", "mape", "expected_cost")  # not to four decimals
MACRO_AVERAGES = ("macro_precision", "macro_recall", "macro_f1")


def _shown(name: str, value: float) -> str:
    if name.startswith("N"):
        return text.count(value)
    return general(value) if name in UNBOUNDED else fixed(value, 4)


def measure_list(rows: list[list[str]], notes: list[str]) -> Table:
    """Make the lines of names and values that follow a table."""
    draw = sentences("    {:<17} = {}", spaced=True)
    return Table.from_rows(["Measure", "Value"], rows, draw=draw, show_heads=False, notes=notes)


@dataclass(eq=False, repr=False)
class ClassMetrics(Result):
    """Precision, recall and F1 for each group, and measures of the whole."""

    coverage: Coverage
    variable: str
    labels: list[str]
    hits: Hits
    unclassified: float
    error_rate: float
    auc: float | None
    expected_cost: float | None = None

    def by_group(self) -> Matrix:
        hits = self.hits
        values = np.column_stack([hits.precision(), hits.recall(), hits.f1(), hits.true])
        return Matrix(values, self.labels, ["precision", "recall", "f1", "support"])

    def overall(self) -> dict[str, float]:
        hits = self.hits
        measures = {
            "N": self.coverage.total,
            "error_rate": float(self.error_rate),
            "accuracy": hits.accuracy(),
            "balanced_accuracy": hits.balanced_accuracy(),
            "macro_precision": hits.macro(hits.precision()),
            "macro_recall": hits.macro(hits.recall()),
            "macro_f1": hits.macro(hits.f1()),
        }
        if self.auc is not None:
            measures["auc"] = self.auc
        if self.expected_cost is not None:
            measures["expected_cost"] = self.expected_cost
        measures["N_unclassified"] = self.unclassified
        return measures

    def values(self) -> dict[str, Any]:
        return {**self.overall(), "metrics": self.by_group(), **coverage_text.values(self.coverage)}

    def blocks(self) -> Iterator[Block]:
        overall = self.overall()
        rows = [
            [label, *(fixed(rate, 4) for rate in rates), text.count(support)]
            for label, (*rates, support) in zip(self.labels, self.by_group().values, strict=True)
        ]
        averages = [fixed(overall[name], 4) for name in MACRO_AVERAGES]
        rows.append(["Macro average", *averages, text.count(overall["N"])])
        yield Heading(coverage_text.titled(self.coverage, "metrics"))
        yield Table.from_rows(
            [VariableName(self.variable), "Precision", "Recall", "F1", "Support"], rows
        )

        names = [
            name
            for name in ("accuracy", "balanced_accuracy", "auc", "expected_cost")
            if name in overall
        ]
        notes = []
        if overall["N_unclassified"]:
            unclassified = counted(overall["N_unclassified"], "unclassified observation")
            notes.append(f"Note: {unclassified} counted as wrong")
        notes.append(coverage_text.sentence(self.coverage))
        rows = [[NAMES[name], _shown(name, overall[name])] for name in names]
        yield measure_list(rows, notes)


@dataclass(eq=False, repr=False)
class MeasureTable(Result):
    """Named measures, with a column for each set of rows or each model."""

    title: str
    columns: dict[str, dict[str, float]]
    scored_by: dict[str, str] | None = None
    coverage: Coverage | None = None  # where there is just one column
    notes: Sequence[str] = ()

    def matrix(self) -> Matrix:
        names = [name for name in NAMES if any(name in column for column in self.columns.values())]
        values = [[column.get(name, np.nan) for column in self.columns.values()] for name in names]
        return Matrix(np.array(values), names, list(self.columns))

    def values(self) -> dict[str, Any]:
        values = coverage_text.values(self.coverage) if self.coverage else {}
        if len(self.columns) == 1:
            (only_column,) = self.columns.values()
            values.update(only_column)
        values["table"] = self.matrix()
        if self.scored_by:
            values["scored_by"] = self.scored_by
        return values

    def blocks(self) -> Iterator[Block]:
        matrix = self.matrix()
        measures = dict(zip(matrix.rows, matrix.values, strict=True))
        rows = []
        if self.scored_by:
            rows.append(["Scored by", *self.scored_by.values()])
        for name, row in measures.items():
            # Counts of rows that were left out are worth a line only if there are some.
            if not name.startswith("N_") or (row > 0).any():
                rows.append([NAMES[name], *(_shown(name, value) for value in row)])
        notes = [*self.notes, *_caveats(measures)]
        if self.coverage:
            notes.append(coverage_text.sentence(self.coverage))
        yield Heading(self.title)
        yield Table.from_rows(["", *matrix.columns], rows, notes=notes)


def _caveats(measures: dict[str, Array]) -> list[str]:
    notes = []
    if "mape" in measures and (np.isnan(measures["mape"]) & ~np.isnan(measures["mae"])).any():
        notes.append("Note: MAPE is undefined, as the outcome has zeros")
    if "N_unfitted" in measures and (measures["N_unfitted"] > 0).any():
        notes.append("Note: the measures leave out observations with no neighbors")
    return notes


@dataclass(eq=False, repr=False)
class PlainTable(Result):
    """A titled table whose cells are text already, and the values behind them."""

    title: str
    heads: list[str]
    rows: list[list[str]]
    stored: dict[str, Any]
    text_columns: int = 1

    def blocks(self) -> Iterator[Block]:
        yield Heading(self.title)
        yield Table.from_rows(self.heads, self.rows, stub_columns=self.text_columns)

    def values(self) -> dict[str, Any]:
        return self.stored
