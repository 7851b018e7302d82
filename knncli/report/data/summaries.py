"""Summaries of variables: `summarize`, `estat summarize` and `estat grsummarize`."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import Any

from knncli.data.formats import Format, general, parse_format
from knncli.data.matrix import Matrix
from knncli.report import text
from knncli.report.blocks import (
    Block,
    Caption,
    Column,
    Heading,
    Paragraph,
    Table,
    VariableName,
    every,
)
from knncli.report.plain_text.common_tables import discrim, sentences
from knncli.report.plain_text.padding import (
    FIGURE_WIDTH,
    NAME_WIDTH,
    filled,
    ruled_sections,
    sections,
    side_by_side,
    stub_line,
    stub_rule,
    widest,
    width,
)
from knncli.report.plain_text.shortening import abbreviated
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
# Stata sets the head "Std. dev." one place to the right of its figures.
SUMMARIZE_HEAD_SIZES = (11, 12, 13, 10, 11)
SUMMARIZE_SIZES = (11, 12, 12, 11, 11)
WEIGHTED_HEAD_SIZES = (8, 12, 12, 12, 10, 11)
WEIGHTED_SIZES = (8, 12, 12, 11, 11, 11)
SAMPLE_HEAD_SIZES = (13, 15, 12, 13)
SAMPLE_SIZES = (13, 14, 13, 13)
DETAIL_WIDTH = 61


def statistic_name(name: str) -> str:
    if name in STATISTIC_NAMES:
        return STATISTIC_NAMES[name]
    is_percentile = name.startswith("p")
    return name if is_percentile else name.capitalize()


@dataclass(eq=False, repr=False)
class Summaries(Result):
    """`summarize`. As in Stata, the top-level values are those of the last variable."""

    summaries: dict[str, Summary]
    forms: dict[str, Format]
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
                yield _detailed(self.titles[name], summary, self.forms[name])
        elif self.summaries and not self.mean_only:
            sizes = ["Obs", "Weight"] if self.with_weight else ["Obs"]
            yield Table.from_rows(
                ["Variable", *sizes, *FIGURE_HEADS],
                [self._brief(VariableName(name), own) for name, own in self.summaries.items()],
                draw=partial(_draw_summarize, with_weight=self.with_weight, known=self.known_names),
                sections=every(self.separator, among=len(self.summaries)),
            )

    def _brief(self, name: str, summary: Summary) -> list[str]:
        row = [name, text.count(summary.count)]
        if self.with_weight:
            row.append(_total_weight(summary))
        if summary.count:
            form = self.forms[name]
            spread = _for_spread(form).show(summary.sd)
            row += [form.show(summary.mean), spread, form.show(summary.min), form.show(summary.max)]
        return row


def _for_spread(form: Format) -> Format:
    """The spread of dates is no date."""
    return parse_format("%9.0g") if form.is_date else form


def _draw_summarize(
    table: Table, line_size: int, *, with_weight: bool, known: Collection[str]
) -> Iterator[str]:
    head_sizes = list(WEIGHTED_HEAD_SIZES if with_weight else SUMMARIZE_HEAD_SIZES)
    sizes = list(WEIGHTED_SIZES if with_weight else SUMMARIZE_SIZES)
    for place, column in enumerate(table.columns[1:]):
        overflow = max(widest(column.cells) + 1 - sizes[place], 0)
        sizes[place] += overflow
        head_sizes[place] += overflow
    title, *heads = table.heads
    names = abbreviated(table.columns[0].cells, NAME_WIDTH, known)
    stub = widest(names, NAME_WIDTH)
    lines = [
        stub_line(name, stub, side_by_side(filled(row[1:]), sizes))
        for name, row in zip(names, table.rows(), strict=True)
    ]
    yield ""
    yield stub_line(title, stub, side_by_side(heads, head_sizes))
    yield from ruled_sections(table, stub_rule(stub, sum(sizes)), lines)


def _total_weight(summary: Summary) -> str:
    if summary.analytic:
        return general(summary.total_weight, WEIGHT_WIDTH)
    return text.count(summary.total_weight)


def _detailed(title: str, summary: Summary, form: Format) -> Table:
    sections = _detail_sections(summary, form) if summary.count else []
    return Table.from_rows(
        ["Statistic", "Value"],
        [row for section in sections for row in section],
        draw=_draw_detail,
        title=title,
        sections=list(accumulate(map(len, sections[:-1]))),
        notes=[] if summary.count else ["no observations"],
    )


def _detail_sections(summary: Summary, form: Format) -> list[list[tuple[str, str]]]:
    show = form.show
    show_spread = _for_spread(form).show
    percentiles = [(f"{percent}%", show(summary.percentile(percent))) for percent in PERCENTILES]
    ranks = range(1, EXTREMES + 1)
    smallest = [("Smallest", show(summary.ranked(rank))) for rank in ranks]
    below_largest = summary.count - EXTREMES
    largest = [("Largest", show(summary.ranked(below_largest + rank))) for rank in ranks]
    others = [
        ("Obs", text.count(summary.count)),
        ("Sum of wgt.", _total_weight(summary)),
        ("Mean", show(summary.mean)),
        ("Std. dev.", show_spread(summary.sd)),
        ("Variance", show_spread(summary.variance)),
        ("Skewness", show_spread(summary.moment(3))),
        ("Kurtosis", show_spread(summary.moment(4))),
    ]
    return [percentiles, smallest, largest, others]


def _draw_detail(table: Table, line_size: int) -> Iterator[str]:
    """Set four sections side by side: percentiles, smallest, largest and other statistics."""
    yield ""
    yield " " * ((DETAIL_WIDTH - width(table.title)) // 2) + table.title
    yield "-" * DETAIL_WIDTH
    rows = list(table.rows())
    if not rows:
        yield from table.notes
        return
    percentiles, smallest, largest, others = (
        rows[section.start : section.stop] for section in sections(table)
    )
    # The three lists below have an entry for each line.
    shares = [f"{name:>3} {figure:>12}" for name, figure in percentiles]
    lefts = [*shares[:4], "", shares[4], "", *shares[5:]]
    middles = [figure for _, figure in smallest]
    middles += ["", "", "Largest", *(figure for _, figure in largest)]
    named = [f"{name:<12}{figure:>11}" for name, figure in others]
    rights = ["", "", *named[:2], "", *named[2:4], "", *named[4:]]
    yield "      Percentiles      Smallest"
    for start, middle, end in zip(lefts, middles, rights, strict=True):
        yield f"{start:<16} {middle:>14}       {end}".rstrip()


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
                draw=sentences("  Estimation sample {:<23}Number of obs ={:>11}", spaced=True),
            )
        rows = [
            [VariableName(name), *map(general, figures)]
            for name, figures in zip(self.stats.rows, self.stats.values, strict=True)
        ]
        heads = ["Variable", *FIGURE_HEADS]
        table = Table.from_rows(heads, rows, draw=_draw_sample_summary)
        if self.labels:
            table = table._replace(columns=[*table.columns, Column("Label", self.labels)])
        yield table


def _draw_sample_summary(table: Table, line_size: int) -> Iterator[str]:
    """Draw `estat summarize`. A column of labels, if there is one, hangs outside the rules."""
    names = abbreviated(table.columns[0].cells, NAME_WIDTH)
    stub = widest(names, NAME_WIDTH)
    border = "  " + "-" * (stub + 2 + sum(SAMPLE_SIZES))

    def line(name: str, cells: list[str], sizes: tuple[int, ...]) -> str:
        ruled = stub_line(name, stub, side_by_side(cells[: len(sizes)], sizes))
        return "  " + "  ".join([ruled, *cells[len(sizes) :]])

    title, *heads = table.heads
    yield ""
    yield border
    yield line(title, heads, SAMPLE_HEAD_SIZES)
    yield "  " + stub_rule(stub, sum(SAMPLE_SIZES))
    for name, (_, *cells) in zip(names, table.rows(), strict=True):
        yield line(name, cells, SAMPLE_SIZES)
    yield border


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
            heads: list[str] = list(map(VariableName, [self.variable, *variables]))
            down = groups
            captions = []
        else:
            heads = ["Variable", *groups]
            down = list(map(VariableName, variables))
            span = len(groups) - 1 if total_column else len(groups)
            captions = [Caption(VariableName(self.variable), first=1, span=span)]
        rows = [row for place, label in enumerate(down) for row in self._section(label, place)]
        yield Heading(f"Estimation sample {self.command}")
        yield Paragraph(f"Summarized by {self.variable}")
        yield Table.from_rows(
            heads,
            rows,
            draw=partial(discrim, least_width=FIGURE_WIDTH),
            captions=captions,
            total_column=total_column,
            sections=every(len(rows) // len(down), among=len(rows)),
        )
