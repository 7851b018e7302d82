"""The tables of `tabulate`: frequencies, and summaries by cell."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.formats import fixed, general
from knncli.data.matrix import Matrix
from knncli.report import text
from knncli.report.blocks import Block, Caption, Drawing, Table, every
from knncli.report.data.tabulate_drawing import draw_one_way, draw_two_way
from knncli.report.plain_text.common_tables import sentences
from knncli.report.plain_text.padding import (
    FIGURE_WIDTH,
)
from knncli.report.result import Result

KEY_NAMES = {
    "frequency": "frequency",
    "row": "row percentage",
    "column": "column percentage",
    "cell": "cell percentage",
}
# The widths of the formats for frequencies that are not whole, as analytic weights make them.
ONE_WAY_FORMAT = 11
TWO_WAY_FORMAT = 10
HEADS = {"means": "Mean", "standard": "Std. dev.", "freq": "Freq.", "obs": "Obs"}
PLURALS = {
    "means": "Means",
    "standard": "Standard Deviations",
    "freq": "Frequencies",
    "obs": "Number of Observations",
}
FORMAT_WIDTH = 10
ONE_WAY_SIZES = (11, 12, 12)
SUMMARY_SIZE = 12


def _frequency(count: float, width: int) -> str:
    return text.count(count) if float(count).is_integer() else general(count, width, commas=True)


def _observations(counts: Array) -> float:
    """The total of a table is whole, though its parts may not be."""
    return float(counts.sum().round())


@dataclass(eq=False, repr=False)
class OneWay(Result):
    """`tabulate` of one variable. The stub leaves room for a label of `longest_label`."""

    title: str
    labels: list[str]
    counts: Array
    longest_label: int = 0
    shown: bool = True

    def values(self) -> dict[str, Any]:
        return {
            "N": _observations(self.counts),
            "r": len(self.labels),
            "counts": Matrix(self.counts[:, None], self.labels, ["Freq"]),
        }

    def blocks(self) -> Iterator[Block]:
        if not self.shown:
            return
        total = _observations(self.counts)
        rows = []
        for label, count, so_far in zip(
            self.labels, self.counts, self.counts.cumsum(), strict=True
        ):
            percents = [fixed(100 * part / total, 2) for part in (count, so_far)]
            rows.append([text.one_line(label), _frequency(count, ONE_WAY_FORMAT), *percents])
        yield Table.from_rows(
            [self.title, "Freq.", "Percent", "Cum."],
            [*rows, ["Total", text.count(total), "100.00"]],
            draw=partial(draw_one_way, sizes=ONE_WAY_SIZES, least_stub=self.longest_label),
            sections=[len(rows)],
        )


@dataclass(eq=False, repr=False)
class TwoWay(Result):
    """`tabulate` of two variables. `shown` lists what each cell holds, from `KEY_NAMES`.

    `chi2` is Pearson's statistic, its degrees of freedom and its p-value.
    """

    titles: list[str]
    counts: Matrix
    shown: list[str]
    key: bool
    chi2: tuple[float, int, float] | None
    longest_label: int = 0

    def values(self) -> dict[str, Any]:
        height, width = self.counts.values.shape
        values: dict[str, Any] = {"N": _observations(self.counts.values), "r": height, "c": width}
        if self.chi2:
            statistic, _, p_value = self.chi2
            values |= {"chi2": statistic, "p": p_value}
        values["counts"] = self.counts
        return values

    def _table(self) -> Table:
        counts = np.vstack([self.counts.values, self.counts.values.sum(axis=0)])
        counts = np.column_stack([counts, counts.sum(axis=1)])
        # The grand total is the widest figure, and sets the width even if it is not shown.
        least_width = max(FIGURE_WIDTH, len(text.count(_observations(self.counts.values))))
        table = _two_way_table(
            self.titles,
            [*self.counts.rows, "Total"],
            [*self.counts.columns, "Total"],
            [_figures(counts, kind) for kind in self.shown],
            partial(draw_two_way, least_width=least_width, least_stub=self.longest_label),
        )
        if self.key and len(self.shown) > 1:
            return table._replace(key=[KEY_NAMES[kind] for kind in self.shown])
        return table

    def blocks(self) -> Iterator[Block]:
        if self.shown:
            yield self._table()
        if self.chi2:
            statistic, freedom, p_value = self.chi2
            yield Table.from_rows(
                ["Test", "Statistic", "Pr"],
                [[f"Pearson chi2({freedom})", f"{statistic:.4f}", f"{p_value:.3f}"]],
                draw=sentences("{:>25} = {:>8}   Pr = {}", spaced=True),
            )


def _figures(counts: Array, kind: str) -> list[list[str]]:
    """Show counts, whose last row and column are totals, as they are or as percentages."""
    if kind == "frequency":
        return [[_frequency(count, TWO_WAY_FORMAT) for count in row] for row in counts]
    bases = {"row": counts[:, -1:], "column": counts[-1], "cell": counts[-1, -1]}
    return [[f"{percent:.2f}" for percent in row] for row in 100 * counts / bases[kind]]


def _two_way_table(
    titles: list[str],
    labels: list[str],
    heads: list[str],
    grids: list[list[list[str]]],
    draw: Drawing,
) -> Table:
    """Give each label a row from each grid. The last label and the last head are of totals."""
    rows = []
    for label, first, *others in zip(labels, *grids, strict=True):
        rows.append([text.one_line(label), *first])
        rows += [["", *figures] for figures in others]
    return Table.from_rows(
        [titles[0], *map(text.one_line, heads)],
        rows,
        draw=draw,
        captions=[Caption(titles[1], first=1, span=len(heads) - 1)],
        total_column=True,
        sections=every(len(grids), among=len(rows)) if len(grids) > 1 else [len(rows) - 1],
    )


@dataclass(eq=False, repr=False)
class CellSummaries(Result):
    """Statistics of `subject`, by the one or two variables of `titles`.

    `grids` has a matrix, with its totals, for each name in `HEADS`, and `shown` picks among them.
    """

    subject: str
    titles: list[str]
    grids: dict[str, Matrix]
    shown: list[str]
    longest_label: int = 0

    def values(self) -> dict[str, Any]:
        return dict(self.grids)

    def _figures(self, statistic: str) -> list[list[str]]:
        is_count = statistic in ("freq", "obs")
        grid = self.grids[statistic].values
        return [[general(value, FORMAT_WIDTH, commas=is_count) for value in row] for row in grid]

    def _one_way(self) -> Table:
        entries = zip(self.grids["means"].rows, *map(self._figures, self.shown), strict=True)
        rows = [[text.one_line(label), *(cells[0] for cells in entry)] for label, *entry in entries]
        sizes = [SUMMARY_SIZE for _ in self.shown]
        return Table.from_rows(
            [self.titles[0], *(HEADS[statistic] for statistic in self.shown)],
            rows,
            draw=partial(draw_one_way, sizes=sizes, least_stub=0, label_width=FIGURE_WIDTH),
            captions=[Caption(f"Summary of {self.subject}", first=1, span=len(self.shown))],
            sections=[len(rows) - 1],
        )

    def _two_way(self) -> Table:
        _, labels, heads = self.grids["means"]
        grids = [self._figures(statistic) for statistic in self.shown]
        draw = partial(draw_two_way, least_width=FIGURE_WIDTH, least_stub=self.longest_label)
        table = _two_way_table(self.titles, labels, heads, grids, draw)
        *earlier, last = [PLURALS[statistic] for statistic in self.shown]
        contents = f"{', '.join(earlier)} and {last}" if earlier else last
        return table._replace(title=f"{contents} of {self.subject}")

    def blocks(self) -> Iterator[Block]:
        if self.shown:
            yield self._one_way() if len(self.titles) == 1 else self._two_way()
