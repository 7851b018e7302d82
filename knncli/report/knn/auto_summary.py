"""What `auto` leads with: the error and its interval, the columns, and the model."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from knncli.data.formats import fixed, general
from knncli.model.evaluation.error_estimate import ErrorEstimate, error_estimates, is_worse_ahead
from knncli.model.evaluation.neighbors_share import neighbors_share
from knncli.model.model import Model
from knncli.model.spec import Policy
from knncli.report.blocks import Block, Heading, Paragraph, Table
from knncli.report.knn.selection import (
    PROSE_WIDTH,
    PreparationReport,
    SearchReport,
    TuningTable,
    choice_report,
)
from knncli.report.result import Result, Several
from knncli.report.text import count
from knncli.stats.mean_intervals import FEW_CLUSTERS

SCORED_BY = {
    "folds": "Cross-validated",
    "validation": "Validation set",
    "test": "Test set",
    "latest": "Latest rows",
}
DIVIDED_BY = {
    "cluster": "Rows with the same {} stay in one fold",
    "time": "Each fold is scored by a model of the rows with an earlier {}",
    "may be unit": "If new rows will be of a new {0}, this is too low; add cluster({0})",
    "latest by": "Latest rows: the last fifth by {}, scored by a model of the earlier ones",
}


@dataclass(eq=False, repr=False)
class NeighborsShare(Result):
    """How much of the answer comes from the neighbours, if the baseline has a vote too."""

    model: Model

    def values(self) -> dict[str, Any]:
        fit = self.model.fit
        if not (fit.spec.geometry.adjusts and fit.spec.geometry.learns_scales):
            return {}
        share = self.model.remembered("share", lambda: neighbors_share(fit, self.model.workers))
        return {"neighbors_share": share}

    def blocks(self) -> Iterator[Block]:
        for share in self.values().values():
            rounded = round(share, 2)
            rest = 1 - rounded
            line = f"Neighbors give {rounded:.0%} of the answer, and the additive model {rest:.0%}"
            yield Paragraph(line, spaced=True, indent=4)


@dataclass(eq=False, repr=False)
class AutoSummary(Result):
    """With `detail`, the candidates follow."""

    model: Model
    policy: Policy
    search: SearchReport
    share: NeighborsShare
    detail: bool

    @cached_property
    def _errors(self) -> dict[str, ErrorEstimate]:
        return error_estimates(self.model, self.policy)

    def values(self) -> dict[str, Any]:
        errors = {name: estimate._asdict() for name, estimate in self._errors.items()}
        return {**self.search.values(), **self.share.values(), "errors": errors}

    def blocks(self) -> Iterator[Block]:
        fit = self.model.fit
        for name in fit.prepared.get("recodes outcome", ()):
            yield Paragraph(
                f"{name} alone gives {fit.spec.outcome} in every row. Unless it is known before "
                "the outcome is,",
                "leave it out, or the error below means nothing.",
                spaced=True,
            )
        yield self._error_table()
        yield from PreparationReport(fit.prepared).blocks()
        yield Heading("Model")
        lines = textwrap.wrap(self.search.chosen(), PROSE_WIDTH, subsequent_indent="  ")
        yield Paragraph(*lines, spaced=True, indent=4)
        yield from self.share.blocks()
        if self.detail:
            assert fit.selection
            yield from self.search.candidates()
            yield from TuningTable(fit.selection).blocks()
            yield from self.search.refit()

    def _error_table(self) -> Table:
        is_rate = self.model.fit.groups is not None
        measure = "Error rate" if is_rate else "RMSE"
        heads = ["", "Obs", measure, "95% interval", "Without predictors"]
        rows = []
        for name, estimate in self._errors.items():
            error, low, high, plain = (_shown(value, is_rate=is_rate) for value in estimate[:4])
            rows.append([SCORED_BY[name], count(estimate.size), error, f"{low} to {high}", plain])
        return Table.from_rows(heads, rows, notes=self._notes())

    def _notes(self) -> list[str]:
        fit = self.model.fit
        notes = [
            sentence.format(*fit.prepared[kind])
            for kind, sentence in DIVIDED_BY.items()
            if kind in fit.prepared
        ]
        if is_worse_ahead(self._errors):
            notes.append(
                f"Later rows are harder; to forecast, add time({fit.prepared['latest by'][0]})"
            )
        if fit.sample.clusters is not None:
            clusters = len(np.unique(fit.sample.clusters))
            if "cluster" not in fit.prepared:
                notes.append("Copies of a row stay in one fold")
            elif clusters < FEW_CLUSTERS:
                notes.append(f"With only {clusters} clusters, the interval is rough")
        if fit.groups and self.policy.priors == "equal":
            notes.append("Groups count equally; priors(proportional) makes rows count equally")
        if "validation" in self._errors:
            notes.append("The validation set made the choice, which flatters its error")
        return notes


def _shown(value: float, *, is_rate: bool) -> str:
    return fixed(value, 4) if is_rate else general(value, 8)


def choice_summary(model: Model, policy: Policy, *, detail: bool) -> Result:
    """How the model was chosen, if it was."""
    report = choice_report(model.fit)
    was_auto = bool(model.fit.spec.refit)
    if isinstance(report, SearchReport) and was_auto:
        return AutoSummary(model, policy, report, NeighborsShare(model), detail)
    return Several(report, NeighborsShare(model))
