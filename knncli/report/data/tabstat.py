"""The tables of `tabstat` and `centile`."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.formats import Format, general
from knncli.data.matrix import Matrix
from knncli.report import text
from knncli.report.blocks import Block, Caption, Paragraph, Table
from knncli.report.data.summaries import statistic_name
from knncli.report.layouts import Layout, TableStyle, every
from knncli.report.result import Result
from knncli.report.text import one_line
from knncli.stats.centiles import Centiles

LEAST_STUB_OF_VARIABLES = 12
METHOD_NAMES = {
    "interpolated": "Binom. Interp.",
    "cci": "Binomial Exact",
    "normal": "Normal, based on observed centiles",
    "meansd": "Normal, based on mean and std. dev.",
}
HELD_NOTE = "* Lower (upper) confidence limit held at minimum (maximum) of sample"


@dataclass(eq=False, repr=False)
class StatisticsTable(Result):
    """Each table is statistics by variables, for a group or, under "", for all rows.

    Each variable has its own format in `forms`. A `long_stub` names every row beside its group.
    """

    tables: list[tuple[str, Array]]
    statistics: list[str]
    variables: list[str]
    by: str
    statistics_across: bool
    forms: list[Format]
    by_label: str = ""
    long_stub: bool = False
    known_names: Collection[str] = ()

    @property
    def _names(self) -> list[str]:
        return [statistic_name(name) for name in self.statistics]

    def values(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for number, (label, table) in enumerate(self.tables, start=1):
            matrix = Matrix(table, self._names, self.variables)
            if label:
                values[f"name{number}"] = label
                values[f"Stat{number}"] = matrix
            else:
                values["StatTotal"] = matrix
        return values

    def _figures(self, table: Array) -> list[list[str]]:
        rows = [
            [form.show(value) for form, value in zip(self.forms, row, strict=True)] for row in table
        ]
        if self.statistics_across:
            return [list(column) for column in zip(*rows, strict=True)]
        return rows

    @property
    def _down_head(self) -> str:
        return "Variable" if self.statistics_across else "Stats"

    @property
    def _layout(self) -> Layout:
        return Layout(
            TableStyle.TABSTAT,
            least_stub=LEAST_STUB_OF_VARIABLES if self.statistics_across else 0,
            grouped=bool(self.by),
            known_names=self.known_names,
        )

    def blocks(self) -> Iterator[Block]:
        if self.statistics_across:
            down = self.variables
            across = self._names
        else:
            down = self._names
            across = self.variables
        if not self.by:
            yield self._overall(down, across)
            return
        if not self.long_stub:
            yield self._introduction(down)
        yield self._by_group(down, across)

    def _overall(self, down: list[str], across: list[str]) -> Table:
        _, table = self.tables[0]
        rows = [[name, *row] for name, row in zip(down, self._figures(table), strict=True)]
        return Table.from_rows([self._down_head, *across], rows, layout=self._layout)

    def _introduction(self, down: list[str]) -> Paragraph:
        if self.statistics_across:
            contents = f"Summary for variables: {' '.join(down)}"
        else:
            contents = f"Summary statistics: {', '.join(down)}"
        group = f"{self.by} ({one_line(self.by_label)})" if self.by_label else self.by
        return Paragraph(contents, f"Group variable: {group}", spaced=True)

    def _by_group(self, down: list[str], across: list[str]) -> Table:
        stub_heads = [self.by, self._down_head] if self.long_stub else [self.by]
        rows = []
        for label, table in self.tables:
            group = label or "Total"
            for name, figures in zip(down, self._figures(table), strict=True):
                stub = [group, name] if self.long_stub else [group]
                rows.append([*stub, *figures])
                group = ""  # only a group's first row names it
        if len(down) > 1:
            sections = list(every(len(down), among=len(rows)))
        else:  # only the total is ruled off
            sections = [row for row, (label, _) in enumerate(self.tables) if row and not label]
        return Table.from_rows(
            [*stub_heads, *across],
            rows,
            stub_columns=len(stub_heads),
            layout=self._layout,
            sections=sections,
            key=down if len(down) > 1 else [],
        )


@dataclass(eq=False, repr=False)
class CentileTable(Result):
    """As in Stata, the top-level values are those of the last variable."""

    variables: dict[str, Centiles]
    percents: Array
    level: float
    method: str
    known_names: Collection[str] = ()

    def _figures(self, found: Centiles) -> dict[str, float]:
        figures: dict[str, float] = {"N": found.size, "n_cent": len(self.percents)}
        for stem, values in (("c", found.estimates), ("lb", found.lower), ("ub", found.upper)):
            for number, value in enumerate(values.tolist(), start=1):
                figures[f"{stem}_{number}"] = value
        return figures

    def values(self) -> dict[str, Any]:
        variables = {name: self._figures(found) for name, found in self.variables.items()}
        last = next(reversed(variables.values()))
        return {**last, "variables": variables}

    def _rows(self) -> Iterator[list[str]]:
        for name, found in self.variables.items():
            start = [name, text.count(found.size)]
            for row in zip(self.percents, found.estimates, found.lower, found.upper, strict=True):
                yield [*start, *map(general, row)]
                start = ["", ""]  # only a variable's first row names it

    def blocks(self) -> Iterator[Block]:
        held = np.concatenate([found.held for found in self.variables.values()])
        table = Table.from_rows(
            ["Variable", "Obs", "Percentile", "Centile", "Lower", "Upper"],
            self._rows(),
            layout=Layout(TableStyle.CENTILES, known_names=self.known_names),
            title=METHOD_NAMES[self.method],
            captions=[Caption(f"{self.level:g}% Conf. Interval", first=4, span=2)],
            notes=[HELD_NOTE] if held.any() else [],
        )
        *others, upper = table.columns
        yield table._replace(columns=[*others, upper._replace(stars=held)])
