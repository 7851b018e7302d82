"""What `merge` and `duplicates report` show."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from knncli.data.edit.merging import Match
from knncli.report import text
from knncli.report.blocks import Block, Heading, Paragraph, Table
from knncli.report.plain_text.padding import (
    MARGIN,
    right,
    side_by_side,
    stub_line,
    stub_rule,
)
from knncli.report.result import Result

MERGE_WIDTH = 41
COPIES_STUB = 9
COPIES_SIZES = (13, 14)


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
        yield Table.from_rows(heads, rows, draw=_draw_merge, gaps=gaps).with_labels_in(2)


def _draw_merge(table: Table, line_size: int) -> Iterator[str]:
    """Draw the counts of a merge. A row that starts in lower case is a part of the one above."""

    def line(label: str, count: str, code: str) -> str:
        if label[0].islower():
            label = MARGIN + label
        return f"{MARGIN}{label}{right(count, MERGE_WIDTH - len(label))}  {code}".rstrip()

    rule = MARGIN + "-" * MERGE_WIDTH
    yield ""
    yield line(*table.heads)
    yield rule
    for number, row in enumerate(table.rows()):
        if number in table.gaps:
            yield ""
        yield line(*row)
    yield rule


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
        yield Table.from_rows(heads, cells, draw=_draw_copies)


def _draw_copies(table: Table, line_size: int) -> Iterator[str]:
    crossed_rule = stub_rule(COPIES_STUB, sum(COPIES_SIZES))
    title, *heads = table.heads
    yield ""
    yield "-" * len(crossed_rule)
    yield stub_line(title, COPIES_STUB, side_by_side(heads, COPIES_SIZES))
    yield crossed_rule
    for label, *cells in table.rows():
        yield stub_line(label, COPIES_STUB, side_by_side(cells, COPIES_SIZES))
    yield "-" * len(crossed_rule)
