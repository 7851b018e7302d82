"""The table of each predictor's importance."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from knncli.data.formats import fixed
from knncli.data.matrix import Matrix
from knncli.model.evaluation.importance import Importance
from knncli.report.blocks import Block, Heading, Table, VariableName
from knncli.report.knn import coverage_text
from knncli.report.knn.selection import CRITERIA, shown_score
from knncli.report.result import Result

# Squared errors are often this large, and read better in full than with exponents.
SHOWN_WHOLE_FROM = 1e5
SHOWN_WHOLE_BELOW = 1e15


def _shown(criterion: str, score: float) -> str:
    if SHOWN_WHOLE_FROM <= abs(score) < SHOWN_WHOLE_BELOW:
        return fixed(score, 0, commas=True)
    return shown_score(criterion, score)


def importance_notes(importance: Importance) -> list[str]:
    """Say what was measured, and on which rows."""
    criterion = importance.criterion
    notes = [
        f"Importance is how much worse the {CRITERIA[criterion]} gets, from "
        f"{_shown(criterion, importance.baseline)}, in {importance.losses.shape[1]} shuffles",
        coverage_text.sentence(importance.coverage),
    ]
    if importance.coverage.total < importance.available:
        notes.append(f"These are a random sample of {importance.available:,.0f}; see sample()")
    if importance.selected_here:
        notes.append("Note: forward chose the predictors on these rows, which flatters them")
    return notes


@dataclass(eq=False, repr=False)
class ImportanceTable(Result):
    importance: Importance

    def _summary(self) -> Matrix:
        importance = self.importance
        losses = importance.losses
        columns = [importance.means(), importance.spreads(), losses.min(axis=1), losses.max(axis=1)]
        return Matrix(np.column_stack(columns), importance.names, ["mean", "sd", "min", "max"])

    def values(self) -> dict[str, Any]:
        importance = self.importance
        repeats = importance.losses.shape[1]
        heads = [f"shuffle{number + 1}" for number in range(repeats)]
        return {
            "importance": self._summary(),
            "losses": Matrix(importance.losses, importance.names, heads),
            "score": importance.criterion,
            "baseline": importance.baseline,
            "reps": repeats,
            "N_available": importance.available,
            **coverage_text.values(importance.coverage),
        }

    def blocks(self) -> Iterator[Block]:
        importance = self.importance
        rows = [
            [VariableName(name), *(_shown(importance.criterion, value) for value in line)]
            for name, line in zip(importance.names, self._summary().values, strict=True)
        ]
        heads = ["Predictor", "Importance", "Std. dev.", "Min", "Max"]
        yield Heading(
            coverage_text.titled(importance.coverage, f"importance for {importance.outcome}")
        )
        yield Table.from_rows(heads, rows, notes=importance_notes(importance))
