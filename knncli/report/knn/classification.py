"""Classification tables and error rates."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from knncli.compute.arrays import Array, ratio
from knncli.data.formats import fixed, general
from knncli.data.matrix import Matrix
from knncli.errors import counted
from knncli.model.scored_by import Coverage
from knncli.report import text
from knncli.report.blocks import Block, Caption, Heading, Paragraph, Table, VariableName
from knncli.report.knn import coverage_text
from knncli.report.plain_text.common_tables import discrim
from knncli.report.plain_text.padding import (
    COUNT_WIDTH,
    FIGURE_WIDTH,
)
from knncli.report.result import Result

RATE_NAMES = {"count": "Error rate", "strat": "Stratified", "unstrat": "Unstratified"}


def _cost_notes(expected_cost: float | None) -> list[str]:
    return [] if expected_cost is None else [f"Expected cost = {general(expected_cost)}"]


def _cost_values(expected_cost: float | None) -> dict[str, Any]:
    return {} if expected_cost is None else {"expected_cost": expected_cost}


@dataclass(eq=False, repr=False)
class ClassTable(Result):
    """True groups by classified ones.

    `counts` has a last column for unclassified rows. `winning` has the sums of winning posteriors.
    """

    title: str
    variable: str
    labels: list[str]
    counts: Array
    priors: Array
    coverage: Coverage
    winning: Array | None = None
    caption: str = "Classified"
    show_percents: bool = True
    show_priors: bool = True
    row_totals: bool = True
    column_totals: bool = True
    blank_line: bool = True
    warning: str = ""
    expected_cost: float | None = None

    @property
    def any_unclassified(self) -> bool:
        return bool(self.counts[:, -1].any())

    @property
    def columns(self) -> list[str]:
        if self.any_unclassified:
            return [*self.labels, "Unclassified"]
        return list(self.labels)

    def _key(self) -> list[str]:
        key = ["Number"]
        if self.show_percents:
            key.append("Percent")
        if self.winning is not None:
            key.append("Average posterior probability")
        return key

    def _entry(self, label: str, groups: slice) -> list[list[str]]:
        """Return a row for each line of the key, for these true groups taken together."""
        shown = len(self.columns)
        counts = self.counts[groups, :shown].sum(axis=0)
        total = counts.sum()
        if self.row_totals:
            counts = np.append(counts, total)
        rows = [[label, *map(text.count, counts)]]
        if self.show_percents:
            rows.append(["", *(fixed(percent, 2) for percent in 100 * ratio(counts, total))])
        if self.winning is not None:
            means = ratio(self.winning[groups, :shown].sum(axis=0), counts[:shown])
            rows.append(["", *(fixed(mean, 4) for mean in means)])
        return rows

    def blocks(self) -> Iterator[Block]:
        key = self._key()
        rows = []
        for group, label in enumerate(self.labels):
            rows += self._entry(label, slice(group, group + 1))
        foot = len(rows)
        gaps = list(range(len(key), foot, len(key))) if len(key) > 1 else []
        if self.column_totals:
            rows += self._entry("Total", slice(None))
        if self.column_totals and self.show_priors:
            gaps.append(len(rows))
        if self.show_priors:
            rows.append(["Priors", *(fixed(prior, 4) for prior in self.priors)])

        heads = [VariableName(self.variable, "True "), *self.columns]
        odd_column = len(heads) - 1 if self.any_unclassified else None
        if self.row_totals:
            heads.append("Total")
        yield Heading(self.title, spaced=self.blank_line)
        if self.warning:
            yield Paragraph(self.warning)
        yield Table.from_rows(
            heads,
            rows,
            draw=partial(discrim, least_width=COUNT_WIDTH, odd_column=odd_column),
            captions=[Caption(self.caption, first=1, span=len(self.columns))],
            total_column=self.row_totals,
            sections=[foot] if len(rows) > foot else [],
            gaps=gaps,
            key=key,
            notes=_cost_notes(self.expected_cost) + coverage_text.notes_unless_plain(self.coverage),
        )

    def values(self) -> dict[str, Any]:
        shown = len(self.columns)
        counts = self.counts[:, :shown]
        matrices = {
            "counts": counts,
            "percents": 100 * ratio(counts, counts.sum(axis=1, keepdims=True)),
        }
        if self.winning is not None:
            matrices["avgpostprob"] = ratio(self.winning[:, :shown], counts)
        named = {name: Matrix(table, self.labels, self.columns) for name, table in matrices.items()}
        return named | _cost_values(self.expected_cost) | coverage_text.values(self.coverage)


@dataclass(eq=False, repr=False)
class ErrorRates(Result):
    """`rates` has a row, ending in its total, for "count", or for "strat" and "unstrat"."""

    title: str
    variable: str
    labels: list[str]
    rates: dict[str, Array]
    priors: Array
    unclassified: float
    rate_among_classified: float
    coverage: Coverage
    show_priors: bool = True
    show_total: bool = True
    expected_cost: float | None = None

    def _notes(self) -> list[str]:
        notes = _cost_notes(self.expected_cost)
        if not self.unclassified:
            return notes
        return [
            *notes,
            f"Note: {counted(self.unclassified, 'unclassified observation')} counted as wrong;\n"
            "among classified ones alone, the total error rate is "
            f"{general(self.rate_among_classified)}",
        ]

    def blocks(self) -> Iterator[Block]:
        heads = [*self.labels, "Total"] if self.show_total else self.labels
        rows = [
            [RATE_NAMES[kind], *map(general, rates[: len(heads)])]
            for kind, rates in self.rates.items()
        ]
        if self.show_priors:
            rows.append(["Priors", *map(general, self.priors)])
        stub_head = "" if "count" in self.rates else "Error Rate"
        yield Heading(self.title)
        yield Table.from_rows(
            [stub_head, *heads],
            rows,
            draw=partial(discrim, least_width=FIGURE_WIDTH),
            captions=[Caption(VariableName(self.variable), first=1, span=len(self.labels))],
            total_column=self.show_total,
            sections=[len(self.rates)] if self.show_priors else [],
            gaps=range(1, len(self.rates)),
            notes=self._notes() + coverage_text.notes_unless_plain(self.coverage),
        )

    def values(self) -> dict[str, Any]:
        values = {
            f"erate_{kind}": Matrix.row(rates, "Error rate", [*self.labels, "Total"])
            for kind, rates in self.rates.items()
        }
        first_rates = next(iter(self.rates.values()))
        return {
            **values,
            **_cost_values(self.expected_cost),
            "error_rate": float(first_rates[-1]),
            "grouppriors": Matrix.row(self.priors, "Priors", self.labels),
            "N_unclassified": float(self.unclassified),
            **coverage_text.values(self.coverage),
        }
