"""The frames of a model's tables."""

from collections.abc import Iterator

from knncli.report.blocks import Table
from knncli.report.text import one_line

MARGIN = "    "


def plain(table: Table) -> Iterator[str]:
    """Draw a table whose layout is ours and not Stata's. The stub is aligned left."""
    from tabulate import tabulate

    alignment = ["left"] * table.stub_columns
    alignment += ["right"] * (len(table.columns) - table.stub_columns)
    cells = [[one_line(cell) for cell in row] for row in table.rows()]
    drawn = tabulate(
        cells,
        table.heads,
        disable_numparse=True,
        colalign=alignment if cells else None,
        preserve_whitespace=True,
    )
    yield ""
    for line in drawn.splitlines():
        yield (MARGIN + line).rstrip()
    yield from _notes(table)


def _notes(table: Table) -> Iterator[str]:
    hanging = " " * len("Note: ")
    for note in table.notes:
        first, *rest = note.split("\n")
        yield MARGIN + first
        for line in rest:
            yield MARGIN + hanging + line
