"""Tables as CSV, one below another, with an empty line between them."""

import csv
from collections.abc import Iterator
from pathlib import Path

from knncli.files.csv.formula_guard import GUARD, NEEDS_GUARD
from knncli.report.documents import table_parts
from knncli.report.documents.table_parts import Cell, Exhibit


def write(exhibits: list[Exhibit], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        for number, exhibit in enumerate(exhibits):
            if number > 0:
                writer.writerow([])
            writer.writerows(map(_guarded, row) for row in _rows(exhibit))


def _guarded(text: str) -> str:
    return GUARD + text if NEEDS_GUARD.match(text) else text


def _rows(exhibit: Exhibit) -> Iterator[list[str]]:
    table = exhibit.table
    for title in exhibit.titles:
        yield [title]
    if table.show_heads:
        captions = table_parts.spanning_heads(table)
        if captions:
            yield [caption.text for caption in captions for _ in range(caption.span)]
        yield table_parts.heads(table)
    for row in table_parts.cell_rows(table):
        yield [_field(cell) for cell in row]
    for note in exhibit.notes:
        yield [note]


def _field(cell: Cell) -> str:
    """Other programs would not take a number with commas in it for one."""
    if cell.number:
        cell = cell._replace(text=cell.number[0].replace(",", ""))
    return cell.with_star
