"""The table of `tabstat`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from knncli.data.formats import Format
from knncli.data.matrix import Matrix
from knncli.engine.arrays import Array
from knncli.report.blocks import Block, Paragraph, Table
from knncli.report.layouts import Frame, Layout, every
from knncli.report.result import Result
from knncli.report.summaries import statistic_name

LEAST_STUB = 8
LEAST_STUB_OF_VARIABLES = 12


@dataclass(eq=False, repr=False)
class StatisticsTable(Result):
    """Each table is statistics by variables, for a group or, under "", for all rows."""

    tables: list[tuple[str, Array]]
    statistics: list[str]
    variables: list[str]
    by: str
    statistics_across: bool
    form: Format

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
        turned = table.T if self.statistics_across else table
        return [[self.form.show(value) for value in row] for row in turned]

    def blocks(self) -> Iterator[Block]:
        if self.statistics_across:
            down = self.variables
            across = self._names
        else:
            down = self._names
            across = self.variables
        if self.by:
            yield from self._by_group(down, across)
        else:
            yield self._overall(down, across)

    def _overall(self, down: list[str], across: list[str]) -> Table:
        _, table = self.tables[0]
        rows = [[name, *row] for name, row in zip(down, self._figures(table), strict=True)]
        stub_head = "Variable" if self.statistics_across else "Stats"
        stub = LEAST_STUB_OF_VARIABLES if self.statistics_across else LEAST_STUB
        layout = Layout(Frame.TABSTAT, least_width=stub)
        return Table.from_rows([stub_head, *across], rows, layout=layout)

    def _by_group(self, down: list[str], across: list[str]) -> Iterator[Block]:
        if self.statistics_across:
            contents = f"Summary for variables: {' '.join(down)}"
        else:
            contents = f"Summary statistics: {', '.join(down)}"
        yield Paragraph(contents, f"Group variable: {self.by}", spaced=True)

        rows = []
        for label, table in self.tables:
            first, *others = self._figures(table)
            rows.append([label or "Total", *first])
            rows += [["", *figures] for figures in others]
        if len(down) > 1:
            sections = list(every(len(down), among=len(rows)))
        else:  # only the total is ruled off
            sections = [row for row, (label, _) in enumerate(self.tables) if row and not label]
        yield Table.from_rows(
            [self.by, *across],
            rows,
            layout=Layout(Frame.TABSTAT, least_width=LEAST_STUB),
            sections=sections,
            key=down if len(down) > 1 else [],
        )
