"""The report of misstable summarize."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from knncli.data.codebook import Contents
from knncli.data.formats import general
from knncli.report import text
from knncli.report.blocks import Block, Paragraph, Table, VariableName
from knncli.report.plain_text.padding import NAME_WIDTH, left, right, side_by_side, widest
from knncli.report.plain_text.shortening import abbreviated
from knncli.report.result import Result

MOST_COUNTED = 500  # distinct values
STRING = "(string variable)"
COUNT_SIZES = (10, 10, 10)
FIGURE_SIZES = (7, 11, 12)


def _facts(own: Contents) -> dict[str, Any]:
    if own.variable.is_text:
        return {"vartype": "string"}
    return {
        "N_eq_dot": int(own.gaps[0]),
        "N_gt_dot": int(own.gaps[1:].sum()),
        "N_lt_dot": own.known,
        "K_uniq": math.nan if own.has_more_values_than(MOST_COUNTED) else own.distinct,
        "min": own.summary.min,
        "max": own.summary.max,
        "vartype": "numeric",
    }


@dataclass(eq=False, repr=False)
class MissingTable(Result):
    """Only the variables `shown` get a row."""

    contents: dict[str, Contents]
    shown: list[str]
    show_zeros: bool

    def values(self) -> dict[str, Any]:
        last = list(self.contents.values())[-1:]
        facts = {name: _facts(self.contents[name]) for name in self.shown}
        return {**(_facts(last[0]) if last else {}), "variables": facts}

    def _row(self, name: str) -> list[str]:
        if self.contents[name].variable.is_text:
            return [name, STRING]
        *counts, distinct, lowest, highest, _ = _facts(self.contents[name]).values()
        cells = [text.count(count) if count or self.show_zeros else "" for count in counts]
        cells.append(f">{MOST_COUNTED}" if math.isnan(distinct) else str(distinct))
        return [name, *cells, general(lowest), general(highest)]

    def blocks(self) -> Iterator[Block]:
        if not self.shown:
            yield Paragraph("(variables nonmissing or string)")
            return
        heads = ["Variable", "Obs=.", "Obs>.", "Obs<.", "Unique values", "Min", "Max"]
        yield Table.from_rows(heads, map(self._row, map(VariableName, self.shown)), draw=_draw)


def _draw(table: Table, line_size: int) -> Iterator[str]:
    names = abbreviated(table.columns[0].cells, NAME_WIDTH)
    stub = widest(names, NAME_WIDTH)
    middle = sum(COUNT_SIZES) + 2
    last = sum(FIGURE_SIZES)

    def line(name: str, row: list[str] | tuple[str, ...]) -> str:
        counts = f" {STRING}" if row[1] == STRING else side_by_side(row[1:4], COUNT_SIZES)
        figures = side_by_side(row[4:], FIGURE_SIZES)
        return f"  {right(name, stub)} |{left(counts, middle)}|{figures}".rstrip()

    corner = stub + middle + 4
    heads = table.heads
    heads[4] = "values"  # its first word is on the line above
    yield right("Obs<.", corner + 20)
    yield f"{' ' * corner}+{'-' * last}"
    yield line("", ["", "", "", "", "Unique"])
    yield line(heads[0], heads)
    yield f"  {'-' * (stub + 1)}+{'-' * middle}+{'-' * last}"
    yield from map(line, names, table.rows())
    yield f"  {'-' * (corner + last - 1)}"
