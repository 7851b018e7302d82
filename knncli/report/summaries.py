"""Tables of descriptive statistics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from knncli.data.formats import Format, general
from knncli.data.matrix import Matrix
from knncli.engine.arrays import Array
from knncli.engine.statistics import PERCENTILES, Summary
from knncli.report import text
from knncli.report.result import Result

STATISTIC_NAMES = {
    "n": "N",
    "count": "N",
    "sd": "SD",
    "cv": "CV",
    "semean": "se(mean)",
    "iqr": "IQR",
    "median": "p50",
}


def statistic_name(name: str) -> str:
    return STATISTIC_NAMES.get(name, name if name[0] == "p" else name.capitalize())


@dataclass(eq=False, repr=False)
class Summaries(Result):
    """`summarize`. As in Stata, the top-level values are those of the last variable."""

    summaries: dict[str, Summary]
    titles: dict[str, str]
    detail: bool = False
    mean_only: bool = False
    separator: int = 5

    def _figures(self, summary: Summary) -> dict[str, float]:
        figures = {"N": summary.count, "sum_w": summary.count, "sum": summary.sum}
        if summary.count:
            figures |= {"mean": summary.mean, "min": summary.min, "max": summary.max}
        if summary.count and not self.mean_only:
            figures |= {"Var": summary.variance, "sd": summary.sd}
        if summary.count and self.detail:
            figures |= {"skewness": summary.moment(3), "kurtosis": summary.moment(4)}
            figures |= {f"p{percent}": summary.percentile(percent) for percent in PERCENTILES}
        return figures

    def values(self) -> dict[str, Any]:
        variables = {name: self._figures(summary) for name, summary in self.summaries.items()}
        return {**next(reversed(variables.values()), {}), "variables": variables}

    def lines(self) -> Iterator[str]:
        if self.detail:
            for name, summary in self.summaries.items():
                yield from _detailed(self.titles[name], summary)
        elif self.summaries and not self.mean_only:
            names = text.abbreviated(list(self.summaries), 12)
            stub = text.widest(names, 12)
            yield from (
                "",
                f"{'Variable':>{stub}} |        Obs        Mean    Std. dev.       Min        Max",
            )
            for place, (name, s) in enumerate(zip(names, self.summaries.values(), strict=True)):
                if place % (self.separator or len(names)) == 0:
                    yield f"{'-' * (stub + 1)}+{'-' * 57}"
                mean, sd, low, high = map(general, (s.mean, s.sd, s.min, s.max))
                figures = f"{mean:>12}{sd:>12}{low:>11}{high:>11}"
                yield f"{text.right(name, stub)} |{text.count(s.count):>11}" + figures * bool(
                    s.count
                )


def _detailed(title: str, s: Summary) -> Iterator[str]:
    def row(percent: int, rank: float | None, name: str = "", figure: str = "") -> str:
        extreme = "" if rank is None else general(s.ranked(rank))
        line = f"{percent:>2}%{general(s.percentile(percent)):>13}{extreme:>15}"
        return f"{line}       {name:<12}{figure:>11}" if name else line

    yield from ("", " " * ((61 - text.width(title)) // 2) + title, "-" * 61)
    if not s.count:
        yield "no observations"
        return
    yield "      Percentiles      Smallest"
    yield from (
        row(1, 1),
        row(5, 2),
        row(10, 3, "Obs", text.count(s.count)),
        row(25, 4, "Sum of wgt.", text.count(s.count)),
    )
    yield from (
        "",
        row(50, None, "Mean", general(s.mean)),
        f"{'Largest':>31}       Std. dev.   {general(s.sd):>11}",
    )
    yield from (row(75, s.count - 3), row(90, s.count - 2, "Variance", general(s.variance)))
    yield row(95, s.count - 1, "Skewness", general(s.moment(3)))
    yield row(99, s.count, "Kurtosis", general(s.moment(4)))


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

    def lines(self) -> Iterator[str]:
        names = text.abbreviated(self.stats.rows, 12)
        stub = text.widest(names, 12)
        if self.header:
            yield from (
                "",
                f"  Estimation sample {self.command:<23}Number of obs "
                f"={text.count(self.count):>11}",
            )
        yield from ("", "  " + "-" * (stub + 55))
        yield (
            f"  {'Variable':>{stub}} |         Mean      Std. dev.         Min          Max"
            + "  Label" * bool(self.labels)
        )
        yield f"  {'-' * (stub + 1)}+{'-' * 53}"
        for place, (name, figures) in enumerate(zip(names, self.stats.values, strict=True)):
            mean, sd, low, high = map(general, figures)
            label = f"  {self.labels[place]}" if self.labels else ""
            yield f"  {text.right(name, stub)} |{mean:>13}{sd:>14}{low:>13}{high:>13}{label}"
        yield "  " + "-" * (stub + 55)


@dataclass(eq=False, repr=False)
class StatisticsTable(Result):
    """`tabstat`. Each table is statistics by variables, for a group or, under "", for all rows."""

    tables: list[tuple[str, Array]]
    statistics: list[str]
    variables: list[str]
    by: str
    statistics_across: bool
    form: Format

    def values(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for number, (label, table) in enumerate(self.tables, start=1):
            matrix = Matrix(
                table, [statistic_name(name) for name in self.statistics], self.variables
            )
            values |= (
                {f"name{number}": label, f"Stat{number}": matrix}
                if label
                else {"StatTotal": matrix}
            )
        return values

    def lines(self) -> Iterator[str]:
        names = [statistic_name(name) for name in self.statistics]
        down, across = (
            (self.variables, names) if self.statistics_across else (names, self.variables)
        )
        blocks = [
            [(label or "Total") * (place == 0) if self.by else name, *map(self.form.show, row)]
            for label, table in self.tables
            for place, (name, row) in enumerate(
                zip(down, table.T if self.statistics_across else table, strict=True)
            )
        ]
        heads = [self.by or ("Variable" if self.statistics_across else "Stats"), *across]
        stub = text.widest(
            (row[0] for row in [heads, *blocks]),
            12 if self.statistics_across and not self.by else 8,
        )
        size = text.widest((cell for row in [heads, *blocks] for cell in row[1:]), 9) + 1
        yield ""
        if self.by:
            kind = "Summary for variables" if self.statistics_across else "Summary statistics"
            yield from (
                f"{kind}: {(' ' if self.statistics_across else ', ').join(down)}",
                f"Group variable: {self.by}",
                "",
            )
        for place, (label, *cells) in enumerate([heads, *blocks], start=-1):
            if place == 0 or (
                place > 0 and label and self.by and (len(down) > 1 or not self.tables[place][0])
            ):
                yield f"{'-' * (stub + 1)}+{'-' * size * len(cells)}"
            yield f"{text.right(text.one_line(label), stub)} |" + "".join(
                text.right(cell, size) for cell in cells
            )
        yield "-" * (stub + 2 + size * len(across))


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

    def lines(self) -> Iterator[str]:
        grids = {
            "Median" if name == "median" else statistic_name(name): np.array(
                [[self.forms[name].show(v) for v in row] for row in table.values]
            )
            for name, table in self.tables.items()
        }
        _, down, across = next(iter(self.tables.values()))
        if self.transposed:
            down, across, grids = across, down, {name: grid.T for name, grid in grids.items()}
        sections: list[Sequence[tuple[str, Sequence[str]]]] = [
            [(label, []), *((name, grid[place].tolist()) for name, grid in grids.items())]
            for place, label in enumerate(down)
        ]
        yield from ("", f"Estimation sample {self.command}", f"Summarized by {self.variable}", "")
        stub_heads = "", self.variable if self.transposed else "Variable"
        caption = "" if self.transposed else self.variable
        yield from text.ruled_table(
            stub_heads, caption, across, sections, 9, total=self.total and not self.transposed
        )
