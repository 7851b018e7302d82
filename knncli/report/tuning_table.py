"""The score of each k that was tried."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from knncli.data.formats import fixed, general
from knncli.data.matrix import Matrix
from knncli.report import text
from knncli.report.blocks import Block, Heading, Paragraph, Table
from knncli.report.result import Result

CRITERIA = {"error": "error rate", "f1": "macro F1", "mse": "MSE", "mae": "MAE", "mape": "MAPE"}
SET_NAMES = {
    "loo": "Leave-one-out",
    "folds": "Mean of folds",
    "se": "Std. err.",
    "training": "Training (LOO)",
    "validation": "Validation",
    "test": "Test",
}


@dataclass(eq=False, repr=False)
class Selection(Result):
    """`deciding` names the scores that picked `best`; `meanings` pairs values of `splitter` with
    sets.
    """

    criterion: str
    deciding: str
    ks: list[int]
    scores: dict[str, list[float]]
    best: int
    radius: float | None
    folds: int
    splitter: str
    meanings: list[tuple[str, str]]

    @property
    def method(self) -> str:
        names = {
            "loo": "leave-one-out",
            "folds": f"{self.folds}-fold cross-validation",
            "validation": "the validation set",
        }
        return names[self.deciding]

    def matrix(self) -> Matrix:
        """k, then the score that decides, then any others."""
        names = sorted(self.scores, key=lambda name: name != self.deciding)
        first = ("k", self.ks) if self.radius is None else ("radius", [self.radius])
        values = np.column_stack([first[1], *(self.scores[name] for name in names)])
        return Matrix(values, [general(value) for value in first[1]], [first[0], *names])

    def blocks(self) -> Iterator[Block]:
        criterion, choosing = CRITERIA[self.criterion], len(self.ks) > 1
        yield Heading(
            f"Choice of k by {criterion}, from {self.method}"
            if choosing
            else f"{criterion[0].upper()}{criterion[1:]} from {self.method}"
        )
        if self.meanings:
            sets = [f"{text.one_line(value)} = {name}" for value, name in self.meanings]
            yield Paragraph(f"Sets from {self.splitter}: {', '.join(sets)}")
        show = (lambda score: fixed(score, 6)) if self.criterion in ("error", "f1") else general
        rows = [
            [
                "*" * (choosing and k == self.best),
                str(k) if self.radius is None else general(self.radius),
                *map(show, scores),
            ]
            for k, *scores in zip(self.ks, *self.scores.values(), strict=True)
        ]
        heads = [
            "k" if self.radius is None else "Radius",
            *(SET_NAMES[name] for name in self.scores),
        ]
        yield Table.from_rows(
            heads,
            ([f"{star} {k}".strip(), *rest] for star, k, *rest in rows),
            stub_columns=0,
            notes=[f"* best; the model uses k = {self.best}"] if choosing else [],
        )
