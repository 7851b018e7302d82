"""What happened while a model was fitted: the score of each k, or the iterations."""

from collections.abc import Iterator
from typing import Any

from knncli.data.formats import fixed, general
from knncli.errors import counted
from knncli.model.tuning import Selection
from knncli.report.blocks import Block, Heading, Paragraph, Table
from knncli.report.result import Result

CRITERIA = {
    "error": "error rate",
    "f1": "macro F1",
    "auc": "AUC",
    "brier": "Brier score",
    "cost": "expected cost",
    "mse": "MSE",
    "mae": "MAE",
    "mape": "MAPE",
}
SET_NAMES = {
    "loo": "Leave-one-out",
    "folds": "Cross-validated",
    "se": "Std. err.",
    "training": "Training (LOO)",
    "validation": "Validation",
    "test": "Test",
}


def shown_score(criterion: str, score: float) -> str:
    is_share = criterion in ("error", "f1", "auc", "brier")
    return fixed(score, 6) if is_share else general(score)


def scored_sentence(selection: Selection) -> str:
    ways = {
        "loo": "by leave-one-out",
        "training": "by leave-one-out",
        "folds": "by cross-validation",
        "validation": "held out for validation",
        "test": "held out for testing",
    }
    parts = [
        f"{counted(size, 'observation')} {ways[name]}" for name, size in selection.sizes.items()
    ]
    return f"Scored {', '.join(parts)}"


class TuningTable(Result):
    def __init__(self, selection: Selection) -> None:
        self.selection = selection

    def values(self) -> dict[str, Any]:
        selection = self.selection
        return {
            "selection": {
                "criterion": selection.criterion,
                "scored_by": selection.method,
                "N": selection.sizes.get(selection.deciding),
            }
        }

    def _candidate(self, k: int) -> str:
        selection = self.selection
        if selection.radius is not None:
            return general(selection.radius)
        return f"* {k}" if len(selection.ks) > 1 and k == selection.best else str(k)

    def blocks(self) -> Iterator[Block]:
        selection = self.selection
        criterion = CRITERIA[selection.criterion]
        notes = []
        if len(selection.ks) > 1:
            yield Heading(f"Choice of k by {criterion}, from {selection.method}")
            notes.append(f"* best; the model uses k = {selection.best}")
        else:
            yield Heading(f"{criterion[0].upper()}{criterion[1:]} from {selection.method}")
        if selection.sizes:
            notes.append(scored_sentence(selection))
        if selection.meanings:
            meanings = (f"{' '.join(value.split())} = {name}" for value, name in selection.meanings)
            yield Paragraph(f"Sets from {selection.splitter}: {', '.join(meanings)}")
        heads = ["k" if selection.radius is None else "Radius"]
        heads += [SET_NAMES[name] for name in selection.scores]
        rows = [
            [self._candidate(k), *(shown_score(selection.criterion, score) for score in scores)]
            for k, *scores in zip(selection.ks, *selection.scores.values(), strict=True)
        ]
        yield Table.from_rows(heads, rows, stub_columns=0, notes=notes)


class IterationLog(Result):
    def __init__(self, log_likelihoods: list[float]) -> None:
        self.log_likelihoods = log_likelihoods

    def blocks(self) -> Iterator[Block]:
        lines = [
            f"Iteration {number}:   log likelihood = {value:.8g}"
            for number, value in enumerate(self.log_likelihoods)
        ]
        if lines:
            yield Paragraph(*lines, spaced=True)
