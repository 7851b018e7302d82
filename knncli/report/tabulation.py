"""Tables of frequencies."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from knncli.data.formats import fixed, general
from knncli.data.matrix import Matrix
from knncli.engine.arrays import Array
from knncli.report import text
from knncli.report.blocks import Block, Caption, Table
from knncli.report.layouts import FIGURE_WIDTH, Frame, Layout, every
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
            layout=Layout(Frame.ONE_WAY, least_stub=self.longest_label),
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

    def _rows(self) -> list[list[str]]:
        counts = np.vstack([self.counts.values, self.counts.values.sum(axis=0)])
        counts = np.column_stack([counts, counts.sum(axis=1)])
        grids = [_figures(counts, kind) for kind in self.shown]
        rows = []
        for place, label in enumerate([*self.counts.rows, "Total"]):
            first, *others = [grid[place] for grid in grids]
            rows.append([text.one_line(label), *first])
            rows += [["", *figures] for figures in others]
        return rows

    def _table(self) -> Table:
        row_title, column_title = self.titles
        heads = [text.one_line(label) for label in self.counts.columns]
        rows = self._rows()
        stacked = len(self.shown) > 1
        # The grand total is the widest figure, and sets the width even if it is not shown.
        least_width = max(FIGURE_WIDTH, len(text.count(_observations(self.counts.values))))
        return Table.from_rows(
            [row_title, *heads, "Total"],
            rows,
            layout=Layout(Frame.TWO_WAY, least_width=least_width, least_stub=self.longest_label),
            captions=[Caption(column_title, first=1, span=len(heads))],
            total_column=True,
            sections=every(len(self.shown), among=len(rows)) if stacked else [len(rows) - 1],
            key=[KEY_NAMES[kind] for kind in self.shown] if self.key and stacked else [],
        )

    def blocks(self) -> Iterator[Block]:
        if self.shown:
            yield self._table()
        if self.chi2:
            statistic, freedom, p_value = self.chi2
            yield Table.from_rows(
                ["Test", "Statistic", "Pr"],
                [[f"Pearson chi2({freedom})", f"{statistic:.4f}", f"{p_value:.3f}"]],
                layout=Layout(Frame.TEST),
            )


def _figures(counts: Array, kind: str) -> list[list[str]]:
    """Show counts, whose last row and column are totals, as they are or as percentages."""
    if kind == "frequency":
        return [[_frequency(count, TWO_WAY_FORMAT) for count in row] for row in counts]
    bases = {"row": counts[:, -1:], "column": counts[-1], "cell": counts[-1, -1]}
    return [[f"{percent:.2f}" for percent in row] for row in 100 * counts / bases[kind]]
