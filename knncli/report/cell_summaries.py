"""The tables of `tabulate, summarize()`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from knncli.data.formats import general
from knncli.data.matrix import Matrix
from knncli.report import text
from knncli.report.blocks import Block, Caption, Table
from knncli.report.layouts import FIGURE_WIDTH, Frame, Layout, every
from knncli.report.result import Result

HEADS = {"means": "Mean", "standard": "Std. dev.", "freq": "Freq.", "obs": "Obs"}
PLURALS = {
    "means": "Means",
    "standard": "Standard Deviations",
    "freq": "Frequencies",
    "obs": "Number of Observations",
}
FORMAT_WIDTH = 10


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

    def _figures(self, statistic: str, row: int) -> list[str]:
        is_count = statistic in ("freq", "obs")
        values = self.grids[statistic].values[row]
        return [general(value, FORMAT_WIDTH, commas=is_count) for value in values]

    @property
    def _labels(self) -> list[str]:
        return [text.one_line(label) for label in self.grids["means"].rows]

    def _one_way(self) -> Table:
        rows = [
            [label, *(self._figures(statistic, row)[0] for statistic in self.shown)]
            for row, label in enumerate(self._labels)
        ]
        return Table.from_rows(
            [self.titles[0], *(HEADS[statistic] for statistic in self.shown)],
            rows,
            layout=Layout(Frame.ONE_WAY_SUMMARY, least_stub=self.longest_label),
            captions=[Caption(f"Summary of {self.subject}", first=1, span=len(self.shown))],
            sections=[len(rows) - 1],
        )

    def _two_way(self) -> Table:
        rows = []
        for row, label in enumerate(self._labels):
            first, *others = [self._figures(statistic, row) for statistic in self.shown]
            rows.append([label, *first])
            rows += [["", *figures] for figures in others]
        heads = [text.one_line(label) for label in self.grids["means"].columns]
        *earlier, last = [PLURALS[statistic] for statistic in self.shown]
        contents = f"{', '.join(earlier)} and {last}" if earlier else last
        return Table.from_rows(
            [self.titles[0], *heads],
            rows,
            layout=Layout(Frame.TWO_WAY, least_width=FIGURE_WIDTH, least_stub=self.longest_label),
            title=f"{contents} of {self.subject}",
            captions=[Caption(self.titles[1], first=1, span=len(heads) - 1)],
            total_column=True,
            sections=every(len(self.shown), among=len(rows)) if earlier else [len(rows) - 1],
        )

    def blocks(self) -> Iterator[Block]:
        if self.shown:
            yield self._one_way() if len(self.titles) == 1 else self._two_way()
