"""What `merge`, `duplicates report` and `ds` show."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from knncli.data.edit.merging import Match
from knncli.report import text
from knncli.report.blocks import Block, Column, Heading, Paragraph, Table
from knncli.report.layouts import Layout, TableStyle
from knncli.report.result import Result


@dataclass(eq=False, repr=False)
class MergeReport(Result):
    """The rows of each result. `marker` names the variable that records them, if there is one."""

    counts: dict[Match, int]
    marker: str
    notes: list[str]
    updated: bool
    shown: bool

    def values(self) -> dict[str, Any]:
        return {f"N_{match.name.lower()}": count for match, count in self.counts.items()}

    def _row(self, label: str, match: Match) -> list[str]:
        code = f"({self.marker}=={match.value})" if self.marker else ""
        return [label, text.count(self.counts[match]), code]

    def blocks(self) -> Iterator[Block]:
        if self.notes:
            yield Paragraph(*self.notes)
        if not self.shown:
            return
        unmatched = self.counts[Match.MASTER] + self.counts[Match.USING]
        rows = [["Not matched", text.count(unmatched)]]
        gaps = []
        if unmatched:
            rows += [self._row("from master", Match.MASTER), self._row("from using", Match.USING)]
            gaps = [len(rows)]
        if self.updated:
            rows += [
                ["Matched", text.count(sum(self.counts.values()) - unmatched)],
                self._row("not updated", Match.MATCHED),
                self._row("missing updated", Match.UPDATED),
                self._row("nonmissing conflict", Match.CONFLICT),
            ]
        else:
            rows.append(self._row("Matched", Match.MATCHED))
        heads = ["Result", "Number of obs", ""]
        yield Table.from_rows(
            heads, rows, layout=Layout(TableStyle.MERGE), gaps=gaps
        ).with_labels_in(2)


@dataclass(eq=False, repr=False)
class DuplicatesHeading(Result):
    """What was compared, and perhaps a note of what was done. No names stand for all variables."""

    names: list[str]
    note: str = ""

    def blocks(self) -> Iterator[Block]:
        yield Heading(f"Duplicates in terms of {' '.join(self.names) or 'all variables'}")
        if self.note:
            yield Paragraph(self.note, spaced=True)


@dataclass(eq=False, repr=False)
class CopiesTable(Result):
    """Each row has a number of copies, the observations with that many, and the surplus ones."""

    rows: list[tuple[int, int, int]]

    def values(self) -> dict[str, Any]:
        total = sum(observations for _, observations, _ in self.rows)
        return {"N": total, "unique_value": total - sum(surplus for _, _, surplus in self.rows)}

    def blocks(self) -> Iterator[Block]:
        cells = [[str(number) for number in row] for row in self.rows]
        heads = ["copies", "observations", "surplus"]
        yield Table.from_rows(heads, cells, layout=Layout(TableStyle.COPIES))


@dataclass(eq=False, repr=False)
class NameList(Result):
    """Names in columns that are `gap` apart. A shortened one stands for no other `known` name."""

    names: list[str]
    known: Collection[str]
    name_width: int
    gap: int

    def blocks(self) -> Iterator[Block]:
        if self.names:
            layout = Layout(
                TableStyle.NAMES, name_width=self.name_width, gap=self.gap, known_names=self.known
            )
            yield Table([Column("Variable name", self.names)], layout, show_heads=False)
