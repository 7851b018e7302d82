"""What `auto` did to the predictors, and what a search tried and chose."""

import textwrap
from collections.abc import Iterator
from typing import Any

from knncli.data.formats import general
from knncli.errors import counted
from knncli.model.choosing import Rival, Search
from knncli.model.fit import Fit
from knncli.model.spec import measure_title
from knncli.report.blocks import Block, Heading, Paragraph, Table
from knncli.report.result import Result
from knncli.report.tuning_table import CRITERIA, TuningTable, shown_score

DONE = {
    "prediction": "Dropped as earlier predictions",
    "date": "Dropped as text dates (date() makes numbers of them)",
    "identifier": "Dropped as identifiers",
    "constant": "Dropped as constant",
    "too many levels": "Dropped for too many levels",
    "coded": "Coded as indicators",
    "number": "Standardized",
    "imputed": "Imputed, with indicators",
}
MOST_NAMED = 30
PROSE_WIDTH = 75


def _named(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return " ".join(names[:MOST_NAMED]) + more


class SearchReport(Result):
    def __init__(self, fit: Fit, search: Search) -> None:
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
        if self.fit.prepared:
            yield Heading("Predictors")
            lines = []
            for kind, title in DONE.items():
                if kind in self.fit.prepared:
                    line = f"{title}: {_named(self.fit.prepared[kind])}"
                    lines += textwrap.wrap(line, PROSE_WIDTH, subsequent_indent="  ")
            yield Paragraph(*lines, spaced=True, indent=4)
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
        yield Paragraph(f"Chosen: {self._chosen()}", spaced=True)
        if self.fit.spec.refit:
            yield Paragraph("To fit this model again without the search:")
            yield Paragraph(self.fit.spec.refit, indent=4)

    def _row(self, rival: Rival) -> list[str]:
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

    def _chosen(self) -> str:
        spec = self.fit.spec
        parts = [f"k = {spec.k}" if spec.radius is None else f"radius {general(spec.radius)}"]
        parts += [measure_title(spec.measure), f"{spec.vote} votes"]
        if spec.space.ranked:
            parts.append("ranks")
        if spec.learns_from_outcome:
            parts.append(f"{spec.space.relevance} relevance")
        return ", ".join([*parts, counted(len(spec.terms), "predictor")])


def choice_report(fit: Fit) -> Result:
    """How the model was chosen, if it was."""
    if fit.search:
        return SearchReport(fit, fit.search)
    return TuningTable(fit.selection) if fit.selection else Result()
