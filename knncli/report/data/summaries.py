"""Summaries of variables: `summarize`, `estat summarize` and `estat grsummarize`."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from knncli.data.formats import Format, general
from knncli.data.matrix import Matrix
from knncli.report import text
from knncli.report.blocks import Block, Caption, Column, Heading, Paragraph, Table
from knncli.report.layouts import FIGURE_WIDTH, Layout, TableStyle, every
from knncli.report.result import Result
from knncli.stats.summary import PERCENTILES, Summary

STATISTIC_NAMES = {
    "n": "N",
    "count": "N",
    "sd": "SD",
    "cv": "CV",
    "semean": "se(mean)",
    "iqr": "IQR",
    "median": "p50",
}
FIGURE_HEADS = ["Mean", "Std. dev.", "Min", "Max"]
WEIGHT_WIDTH = 11
EXTREMES = 4  # how many of the smallest and of the largest values the detail shows


def statistic_name(name: str) -> str:
    if name in STATISTIC_NAMES:
        return STATISTIC_NAMES[name]
    is_percentile = name.startswith("p")
    return name if is_percentile else name.capitalize()


@dataclass(eq=False, repr=False)
class Summaries(Result):
    """`summarize`. As in Stata, the top-level values are those of the last variable."""

    summaries: dict[str, Summary]
    titles: dict[str, str]
    detail: bool = False
    mean_only: bool = False
    separator: int = 5
    with_weight: bool = False
    known_names: Collection[str] = ()

    def _figures(self, summary: Summary) -> dict[str, float]:
        """Return the stored results, in the order in which Stata lists them."""
        counts = {"N": summary.count, "sum_w": summary.total_weight}
        total = {"sum": summary.sum}
        if not summary.count:
            return counts | total
        mean = {"mean": summary.mean}
        extremes = {"min": summary.min, "max": summary.max}
        if self.mean_only:
            return counts | total | mean | extremes
        spread = {"Var": summary.variance, "sd": summary.sd}
        if not self.detail:
            return counts | mean | spread | extremes | total
        shape = {"skewness": summary.moment(3), "kurtosis": summary.moment(4)}
        percentiles = {f"p{percent}": summary.percentile(percent) for percent in PERCENTILES}
        return counts | mean | spread | shape | total | extremes | percentiles

    def values(self) -> dict[str, Any]:
        variables = {name: self._figures(summary) for name, summary in self.summaries.items()}
        last = next(reversed(variables.values()), {})
        return {**last, "variables": variables}

    def blocks(self) -> Iterator[Block]:
        if self.detail:
            for name, summary in self.summaries.items():
                yield _detailed(self.titles[name], summary)
        elif self.summaries and not self.mean_only:
            sizes = ["Obs", "Weight"] if self.with_weight else ["Obs"]
            frame = TableStyle.WEIGHTED_SUMMARIZE if self.with_weight else TableStyle.SUMMARIZE
            yield Table.from_rows(
                ["Variable", *sizes, *FIGURE_HEADS],
                [self._brief(name, summary) for name, summary in self.summaries.items()],
                layout=Layout(frame, known_names=self.known_names),
                sections=every(self.separator, among=len(self.summaries)),
            )

    def _brief(self, name: str, summary: Summary) -> list[str]:
        row = [name, text.count(summary.count)]
        if self.with_weight:
            row.append(_total_weight(summary))
        if summary.count:
            row += map(general, (summary.mean, summary.sd, summary.min, summary.max))
        return row


def _total_weight(summary: Summary) -> str:
    if summary.analytic:
        return general(summary.total_weight, WEIGHT_WIDTH)
    return text.count(summary.total_weight)


def _detailed(title: str, summary: Summary) -> Table:
    sections = _detail_sections(summary) if summary.count else []
    return Table.from_rows(
        ["Statistic", "Value"],
        [row for section in sections for row in section],
        layout=Layout(TableStyle.DETAIL),
        title=title,
        sections=list(accumulate(map(len, sections[:-1]))),
        notes=[] if summary.count else ["no observations"],
    )


def _detail_sections(summary: Summary) -> list[list[tuple[str, str]]]:
    percentiles = [(f"{percent}%", general(summary.percentile(percent))) for percent in PERCENTILES]
    ranks = range(1, EXTREMES + 1)
    smallest = [("Smallest", general(summary.ranked(rank))) for rank in ranks]
    below_largest = summary.count - EXTREMES
    largest = [("Largest", general(summary.ranked(below_largest + rank))) for rank in ranks]
    others = [
        ("Obs", text.count(summary.count)),
        ("Sum of wgt.", _total_weight(summary)),
        ("Mean", general(summary.mean)),
        ("Std. dev.", general(summary.sd)),
        ("Variance", general(summary.variance)),
        ("Skewness", general(summary.moment(3))),
        ("Kurtosis", general(summary.moment(4))),
    ]
    return [percentiles, smallest, largest, others]


@dataclass(eq=False, repr=False)
class SampleSummary(Result):
    """`estat summarize`. The columns of `stats` are mean, sd, min and max."""

    command: str
    count: float
    stats: Matrix
    labels: list[str] | None
    header: bool

    def values(self) -> dict[str, Any]:
        return {"stats": self.stats}

    def blocks(self) -> Iterator[Block]:
        if self.header:
            yield Table.from_rows(
                ["Estimation sample", "Number of obs"],
                [[self.command, text.count(self.count)]],
                layout=Layout(TableStyle.SAMPLE_SIZE),
            )
        rows = [
            [name, *map(general, figures)]
            for name, figures in zip(self.stats.rows, self.stats.values, strict=True)
        ]
        heads = ["Variable", *FIGURE_HEADS]
        table = Table.from_rows(heads, rows, layout=Layout(TableStyle.SAMPLE_SUMMARY))
        if self.labels:
            table = table._replace(columns=[*table.columns, Column("Label", self.labels)])
        yield table


@dataclass(eq=False, repr=False)
class GroupSummary(Result):
    """`estat grsummarize`. Each statistic has a matrix of variables by groups."""

    command: str
    variable: str
    tables: dict[str, Matrix]
    forms: dict[str, Format]
    total: bool
    transposed: bool

    def values(self) -> dict[str, Any]:
        return {"count" if name == "n" else name: table for name, table in self.tables.items()}

    def _section(self, label: str, place: int) -> list[list[str]]:
        """Return a row that names a variable or a group, then one for each statistic."""
        figures_by_title = {}
        for name, table in self.tables.items():
            title = "Median" if name == "median" else statistic_name(name)
            values = table.values[:, place] if self.transposed else table.values[place]
            figures_by_title[title] = [self.forms[name].show(value) for value in values]
        return [[label], *([title, *figures] for title, figures in figures_by_title.items())]

    def blocks(self) -> Iterator[Block]:
        _, variables, groups = next(iter(self.tables.values()))
        total_column = self.total and not self.transposed
        if self.transposed:
            heads = [self.variable, *variables]
            down = groups
            captions = []
        else:
            heads = ["Variable", *groups]
            down = variables
            span = len(groups) - 1 if total_column else len(groups)
            captions = [Caption(self.variable, first=1, span=span)]
        rows = [row for place, label in enumerate(down) for row in self._section(label, place)]
        yield Heading(f"Estimation sample {self.command}")
        yield Paragraph(f"Summarized by {self.variable}")
        yield Table.from_rows(
            heads,
            rows,
            layout=Layout(TableStyle.DISCRIM, least_width=FIGURE_WIDTH),
            captions=captions,
            total_column=total_column,
            sections=every(len(rows) // len(down), among=len(rows)),
        )
