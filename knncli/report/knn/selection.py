"""What happened while a model was fitted: what `auto` did, and what was tried and chosen."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from knncli.data.formats import fixed, general
from knncli.errors import counted
from knncli.model.fit import Fit
from knncli.model.selection.choose_k import KSelection
from knncli.model.selection.choose_model import CandidateScore, ModelSelection
from knncli.model.spec import measure_title
from knncli.report.blocks import Block, Heading, Iterations, Paragraph, Table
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
DONE = {
    "prediction": "Dropped as earlier predictions",
    "date": "Dropped as text dates (convert them with date(), and format %td)",
    "identifier": "Dropped as identifiers",
    "free text": "Dropped as free text (text() takes it)",
    "constant": "Dropped as constant",
    "too many levels": "Dropped for too many levels",
    "coded": "Coded as indicators",
    "calendar": "Coded as trend, season, weekday and hour",
    "text": "Scored by their words",
    "number": "Standardized",
    "imputed": "Imputed, with indicators",
    "filled": "Imputed",
}
MOST_NAMED = 30
PROSE_WIDTH = 75


def shown_score(criterion: str, score: float) -> str:
    is_share = criterion in ("error", "f1", "auc", "brier")
    return fixed(score, 6) if is_share else general(score)


def scored_sentence(selection: KSelection) -> str:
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
    def __init__(self, selection: KSelection) -> None:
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
            yield Iterations(*lines, spaced=True)


def _named(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return " ".join(names[:MOST_NAMED]) + more


class PreparationReport(Result):
    """What `auto` did to which predictors."""

    def __init__(self, done: Mapping[str, list[str]]) -> None:
        self.done = done

    def blocks(self) -> Iterator[Block]:
        lines = []
        for kind, title in DONE.items():
            if kind in self.done:
                line = f"{title}: {_named(self.done[kind])}"
                lines += textwrap.wrap(line, PROSE_WIDTH, subsequent_indent="  ")
        if lines:
            yield Heading("Predictors")
            yield Paragraph(*lines, spaced=True, indent=4)


class SearchReport(Result):
    def __init__(self, fit: Fit, search: ModelSelection) -> None:
        assert fit.selection
        self.fit = fit
        self.search = search
        self.criterion = fit.selection.criterion

    def values(self) -> dict[str, Any]:
        candidates = [
            {**rival.space._asdict(), "vote": rival.vote, "k": rival.k, "score": rival.score}
            for rival in self.search.rivals
        ]
        search = {
            "criterion": self.criterion,
            "scored_by": self.search.method,
            "N": self.search.size,
            "candidates": candidates,
            "steps": [{"added": name, "score": score} for name, score in self.search.steps],
            "predictors": dict(self.fit.prepared),
        }
        return {"search": search}

    def blocks(self) -> Iterator[Block]:
        yield from self.candidates()
        yield Paragraph(f"Chosen: {self.chosen()}", spaced=True)

    def candidates(self) -> Iterator[Block]:
        if len(self.search.rivals) == 1 and not self.search.steps:
            return
        criterion = CRITERIA[self.criterion]
        head = criterion[0].upper() + criterion[1:]
        scored = f"Scored {counted(self.search.size, 'observation')}, which made the choice"
        yield Heading(f"Choice of model by {criterion}, from {self.search.method}")
        heads = ["", "Measure", "Ranks", "Relevance", "Vote", "k", head]
        rows = [self._row(rival) for rival in self.search.rivals]
        yield Table.from_rows(heads, rows, stub_columns=5, notes=[scored])
        if self.search.steps:
            yield Heading("Forward selection")
            rows = [[name, shown_score(self.criterion, score)] for name, score in self.search.steps]
            yield Table.from_rows(["Predictor added", head], rows)

    def refit(self) -> Iterator[Block]:
        if self.fit.spec.refit:
            yield Paragraph("To fit this model again without the search:", spaced=True)
            yield Paragraph(self.fit.spec.refit, indent=4)

    def _row(self, rival: CandidateScore) -> list[str]:
        best = min(self.search.rivals, key=lambda one: one.loss(self.criterion))
        return [
            "*" if rival is best else "",
            measure_title(rival.space.measure),
            "yes" if rival.space.ranked else "no",
            rival.space.relevance,
            rival.vote,
            str(rival.k) if self.fit.spec.radius is None else "",
            shown_score(self.criterion, rival.score),
        ]

    def chosen(self) -> str:
        spec = self.fit.spec
        parts = [f"k = {spec.k}" if spec.radius is None else f"radius {general(spec.radius)}"]
        parts += [measure_title(spec.measure), f"{spec.vote} votes"]
        if spec.space.ranked:
            parts.append("ranks")
        if spec.space.relevance != "none":
            parts.append(f"{spec.space.relevance} relevance")
        if spec.geometry.adjusts:
            parts.append("adjusted")
        return ", ".join([*parts, counted(len(spec.terms), "predictor")])


def choice_report(fit: Fit) -> Result:
    """How the model was chosen, if it was."""
    if fit.search:
        return SearchReport(fit, fit.search)
    return TuningTable(fit.selection) if fit.selection else Result()
