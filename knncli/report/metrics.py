"""Measures of how well a model does, alone or beside others."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from knncli.data.formats import fixed, general
from knncli.data.matrix import Matrix
from knncli.engine.scores import Hits
from knncli.errors import counted
from knncli.report import text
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
    "N_unclassified": "Unclassified",
    "mae": "MAE",
    "mse": "MSE",
    "rmse": "RMSE",
    "mape": "MAPE (%)",
    "r2": "R-squared",
    "N_unfitted": "No neighbors",
}


def _shown(name: str, value: float) -> str:
    if name.startswith("N"):
        return text.count(value)
    return general(value) if name in ("mae", "mse", "rmse", "mape") else fixed(value, 4)


@dataclass(eq=False, repr=False)
class ClassMetrics(Result):
    title: str
    variable: str
    labels: list[str]
    hits: Hits
    error_rate: float
    auc: float | None

    def by_group(self) -> Matrix:
        values = np.column_stack(
            [self.hits.precision(), self.hits.recall(), self.hits.f1(), self.hits.true]
        )
        return Matrix(values, self.labels, ["precision", "recall", "f1", "support"])

    def overall(self) -> dict[str, float]:
        hits, table = self.hits, self.by_group()
        return {
            "N": float(hits.true.sum()),
            "error_rate": float(self.error_rate),
            "accuracy": hits.accuracy(),
            "balanced_accuracy": hits.balanced_accuracy(),
            **{
                f"macro_{name}": hits.macro(rates)
                for name, rates in zip(table.columns[:3], table.values.T, strict=False)
            },
            **({} if self.auc is None else {"auc": self.auc}),
            "N_unclassified": float(hits.true.sum() - hits.predicted.sum()),
        }

    def values(self) -> dict[str, Any]:
        return {**self.overall(), "metrics": self.by_group()}

    def lines(self) -> Iterator[str]:
        overall = self.overall()
        macro = [overall[name] for name in ("macro_precision", "macro_recall", "macro_f1", "N")]
        table = zip([*self.labels, "Macro average"], [*self.by_group().values, macro], strict=True)
        rows = [
            [label, *(fixed(rate, 4) for rate in row[:3]), text.count(row[3])]
            for label, row in table
        ]
        yield from ("", self.title, "")
        yield from text.plain_table([self.variable, "Precision", "Recall", "F1", "Support"], rows)
        yield ""
        for name in ("accuracy", "balanced_accuracy", "auc"):
            if name in overall:
                yield f"    {NAMES[name]:<17} = {fixed(overall[name], 4)}"
        if overall["N_unclassified"]:
            yield (
                f"    Note: {counted(overall['N_unclassified'], 'unclassified observation')} "
                "counted as wrong"
            )


@dataclass(eq=False, repr=False)
class MeasureTable(Result):
    """Named measures, with a column for each set of rows or each model."""

    title: str
    columns: dict[str, dict[str, float]]
    scored_by: dict[str, str] | None = None

    def matrix(self) -> Matrix:
        names = [name for name in NAMES if any(name in column for column in self.columns.values())]
        values = [[column.get(name, np.nan) for column in self.columns.values()] for name in names]
        return Matrix(np.array(values), names, list(self.columns))

    def values(self) -> dict[str, Any]:
        only = next(iter(self.columns.values())) if len(self.columns) == 1 else {}
        return {
            **only,
            "table": self.matrix(),
            **({"scored_by": self.scored_by} if self.scored_by else {}),
        }

    def lines(self) -> Iterator[str]:
        values, names, heads = self.matrix()
        table = dict(zip(names, values, strict=True))
        rows = [
            [NAMES[name], *(_shown(name, value) for value in row)]
            for name, row in table.items()
            if (row > 0).any() or not name.startswith("N_")
        ]
        if self.scored_by:
            rows.insert(0, ["Scored by", *self.scored_by.values()])
        yield from ("", self.title, "")
        yield from text.plain_table(["", *heads], rows)
        if "mape" in table and (np.isnan(table["mape"]) & ~np.isnan(table["mae"])).any():
            yield "    Note: MAPE is undefined, as the outcome has zeros"
        if "N_unfitted" in table and (table["N_unfitted"] > 0).any():
            yield "    Note: the measures leave out observations with no neighbors in the radius"


@dataclass(eq=False, repr=False)
class PlainTable(Result):
    """A titled table whose cells are text already, and the values behind them."""

    title: str
    heads: list[str]
    rows: list[list[str]]
    stored: dict[str, Any]
    text_columns: int = 1

    def lines(self) -> Iterator[str]:
        yield from ("", self.title, "")
        yield from text.plain_table(self.heads, self.rows, self.text_columns)

    def values(self) -> dict[str, Any]:
        return self.stored
