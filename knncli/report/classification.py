"""Classification tables and error rates, laid out as Stata lays them out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from knncli.data.formats import fixed, general
from knncli.data.matrix import Matrix
from knncli.engine.arrays import Array
from knncli.engine.scores import ratio
from knncli.errors import counted
from knncli.report import text
from knncli.report.result import Result

Row = tuple[str, list[str]]


def _spaced(blocks: Iterable[list[Row]], gaps: bool = True) -> list[Row]:
    rows: list[Row] = []
    for block in blocks:
        rows += [("", [])] * (gaps and bool(rows)) + block
    return rows


@dataclass(eq=False, repr=False)
class ClassTable(Result):
    """`counts` has a last column for unclassified rows; `winning` has the sums of winning
    posteriors.
    """

    title: str
    variable: str
    labels: list[str]
    counts: Array
    priors: Array
    winning: Array | None = None
    caption: str = "Classified"
    show_percents: bool = True
    show_priors: bool = True
    row_totals: bool = True
    column_totals: bool = True
    blank_line: bool = True

    @property
    def columns(self) -> list[str]:
        return self.labels + ["Unclassified"] * bool(self.counts[:, -1].any())

    def _block(self, label: str, counts: Array, winning: Array | None) -> list[Row]:
        shown = len(self.columns)
        counts = np.append(counts[:shown], [counts.sum()] * self.row_totals)
        rows = [(label, [text.count(count) for count in counts])]
        if self.show_percents:
            rows.append(
                ("", [fixed(share, 2) for share in 100 * ratio(counts, counts[:shown].sum())])
            )
        if winning is not None:
            rows.append(("", [fixed(mean, 4) for mean in ratio(winning[:shown], counts)]))
        return rows

    def lines(self) -> Iterator[str]:
        heads = self.columns + ["Total"] * self.row_totals
        winning = [None] * len(self.labels) if self.winning is None else list(self.winning)
        key = [
            "Number",
            *["Percent"] * self.show_percents,
            *["Average posterior probability"] * (self.winning is not None),
        ]
        body = _spaced(map(self._block, self.labels, self.counts, winning), gaps=len(key) > 1)
        foot = []
        if self.column_totals:
            foot.append(
                self._block(
                    "Total",
                    self.counts.sum(axis=0),
                    None if self.winning is None else self.winning.sum(axis=0),
                )
            )
        if self.show_priors:
            foot.append(
                [
                    (
                        "Priors",
                        [fixed(prior, 4) for prior in self.priors]
                        + [""] * (len(heads) - len(self.labels)),
                    )
                ]
            )
        name = text.abbreviate(self.variable, 12)
        yield from (*[""] * self.blank_line, self.title, "")
        yield from text.key_box(key, indent="    ")
        yield from text.ruled_table(
            ("", f"True {name}") if text.width(name) <= 7 else ("True", name),
            self.caption,
            heads,
            [body, _spaced(foot)] if foot else [body],
            least_width=6,
            total=self.row_totals,
            odd_column=len(self.labels) if self.counts[:, -1].any() else None,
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
        return {
            name: Matrix(values, self.labels, self.columns) for name, values in matrices.items()
        }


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
    show_priors: bool = True
    show_total: bool = True

    def lines(self) -> Iterator[str]:
        names = {"count": "Error rate", "strat": "Stratified", "unstrat": "Unstratified"}
        heads = self.labels + ["Total"] * self.show_total
        sections = [
            _spaced(
                [(names[kind], [general(rate) for rate in rates[: len(heads)]])]
                for kind, rates in self.rates.items()
            )
        ]
        if self.show_priors:
            sections.append(
                [("Priors", [general(prior) for prior in self.priors] + [""] * self.show_total)]
            )
        yield from ("", self.title, "")
        stub_heads = "", "" if "count" in self.rates else "Error Rate"
        yield from text.ruled_table(
            stub_heads, self.variable, heads, sections, least_width=9, total=self.show_total
        )
        if self.unclassified:
            yield (
                f"    Note: {counted(self.unclassified, 'unclassified observation')} counted as "
                "wrong;"
            )
            yield (
                "          among classified ones alone, the total error rate is "
                f"{general(self.rate_among_classified)}"
            )

    def values(self) -> dict[str, Any]:
        values = {
            f"erate_{kind}": Matrix.row(rates, "Error rate", [*self.labels, "Total"])
            for kind, rates in self.rates.items()
        }
        return {
            **values,
            "error_rate": float(next(iter(self.rates.values()))[-1]),
            "grouppriors": Matrix.row(self.priors, "Priors", self.labels),
            "N_unclassified": float(self.unclassified),
        }
