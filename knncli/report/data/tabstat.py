"""The tables of `tabstat` and `centile`."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, repeat
from typing import Any

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.formats import Format, general
from knncli.data.matrix import Matrix
from knncli.report import text
from knncli.report.blocks import Block, Caption, Column, Paragraph, Table, VariableName, every
from knncli.report.data.summaries import statistic_name
from knncli.report.plain_text.padding import (
    FIGURE_WIDTH,
    HEAD_WIDTH,
    NAME_WIDTH,
    column_runs,
    left,
    right,
    ruled_sections,
    side_by_side,
    stub_line,
    stub_rule,
    widest,
    width,
)
from knncli.report.plain_text.shortening import abbreviated, cut_labels
from knncli.report.result import Result
from knncli.stats.centiles import Centiles

LEAST_STUB_OF_VARIABLES = 12
METHOD_NAMES = {
    "interpolated": "Binom. Interp.",
    "cci": "Binomial Exact",
    "normal": "Normal, based on observed centiles",
    "meansd": "Normal, based on mean and std. dev.",
}
HELD_NOTE = "* Lower (upper) confidence limit held at minimum (maximum) of sample"
LEAST_STUB = 8
GROUP_LABEL_WIDTH = 16
CENTILE_HEAD_SIZES = (10, 12, 11, 28)
CENTILE_SIZES = (10, 11, 12, 16, 12)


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

    def blocks(self) -> Iterator[Block]:
        variables: list[str] = list(map(VariableName, self.variables))
        down = variables if self.statistics_across else self._names
        across = self._names if self.statistics_across else variables
        if not self.by:
            yield self._overall(down, across)
            return
        if not self.long_stub:
            yield self._introduction(down)
        yield self._by_group(down, across)

    def _overall(self, down: list[str], across: list[str]) -> Table:
        _, table = self.tables[0]
        rows = [[name, *row] for name, row in zip(down, self._figures(table), strict=True)]
        return Table.from_rows([self._down_head, *across], rows, draw=self._draw)

    def _introduction(self, down: list[str]) -> Paragraph:
        if self.statistics_across:
            contents: str = VariableName(" ".join(down), "Summary for variables: ")
        else:
            contents = f"Summary statistics: {', '.join(down)}"
        group = f"{self.by} ({text.one_line(self.by_label)})" if self.by_label else self.by
        return Paragraph(contents, f"Group variable: {group}", spaced=True)

    def _by_group(self, down: list[str], across: list[str]) -> Table:
        by = VariableName(self.by)
        stub_heads = [by, self._down_head] if self.long_stub else [by]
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
            draw=self._draw,
            sections=sections,
            key=down if len(down) > 1 else [],
        )

    def _draw(self, table: Table, line_size: int) -> Iterator[str]:
        title, *labels = self._stub(table)
        stub = width(title)
        columns = table.columns[table.stub_columns :]
        heads = abbreviated(table.heads[table.stub_columns :], HEAD_WIDTH, self.known_names)
        figures = chain.from_iterable(column.cells for column in columns)
        size = widest([*heads, *figures], FIGURE_WIDTH) + 1
        edge = width(stub_line("", stub))
        for run in column_runs(len(columns), size, line_size - edge):
            rows = zip(labels, *(column.cells for column in columns[run]), strict=True)
            lines = [
                stub_line(label, stub, side_by_side(cells, repeat(size))) for label, *cells in rows
            ]
            span = size * len(heads[run])
            yield ""
            yield stub_line(title, stub, side_by_side(heads[run], repeat(size)))
            yield from ruled_sections(table, stub_rule(stub, span), lines)
            yield "-" * (edge + span)

    def _stub(self, table: Table) -> list[str]:
        """Return the stub's head and cells, padded. It has groups, names, or both."""
        first = table.columns[0]
        if not self.by:
            return self._stub_of_names(first)
        labels = cut_labels([text.one_line(label) for label in first.cells], GROUP_LABEL_WIDTH)
        size = widest(labels, LEAST_STUB)
        groups = [*abbreviated([first.head], size, self.known_names), *labels]
        size = widest(groups, size)
        if table.stub_columns == 1:
            return [right(group, size) for group in groups]
        names = self._stub_of_names(table.columns[1])
        return [f"{left(group, size)} {name}" for group, name in zip(groups, names, strict=True)]

    def _stub_of_names(self, column: Column) -> list[str]:
        names = [column.head, *abbreviated(column.cells, NAME_WIDTH, self.known_names)]
        size = widest(names, LEAST_STUB_OF_VARIABLES if self.statistics_across else LEAST_STUB)
        return [right(name, size) for name in names]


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
            start = [VariableName(name), text.count(found.size)]
            for row in zip(self.percents, found.estimates, found.lower, found.upper, strict=True):
                yield [*start, *map(general, row)]
                start = ["", ""]  # only a variable's first row names it

    def blocks(self) -> Iterator[Block]:
        held = np.concatenate([found.held for found in self.variables.values()])
        table = Table.from_rows(
            ["Variable", "Obs", "Percentile", "Centile", "Lower", "Upper"],
            self._rows(),
            draw=partial(_draw_centiles, known=self.known_names),
            title=METHOD_NAMES[self.method],
            captions=[Caption(f"{self.level:g}% Conf. Interval", first=4, span=2)],
            notes=[HELD_NOTE] if held.any() else [],
        )
        *others, upper = table.columns
        yield table._replace(columns=[*others, upper._replace(stars=held)])


def _draw_centiles(table: Table, line_size: int, *, known: Collection[str]) -> Iterator[str]:
    """Draw `centile`. The caption stands in for the heads of the two limits."""
    title, *heads = table.heads[:-2]
    heads.append(f"[{table.captions[0].text}]")
    names = abbreviated(table.columns[0].cells, NAME_WIDTH, known)
    stub = widest(names, NAME_WIDTH)
    rule = stub_rule(stub, sum(CENTILE_SIZES))
    stars = table.columns[-1].stars
    yield ""
    yield right(f"-- {table.title} --", len(rule))
    yield stub_line(title, stub, side_by_side(heads, CENTILE_HEAD_SIZES))
    yield rule
    for number, (_, *cells) in enumerate(table.rows()):
        star = "*" if stars is not None and stars[number] else ""
        yield stub_line(names[number], stub, side_by_side(cells, CENTILE_SIZES) + star)
    for note in table.notes:
        yield ""
        yield note
