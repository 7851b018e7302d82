"""The frame of `estat list`."""

from collections.abc import Iterator, Sequence

from knncli.report.blocks import Column, Table
from knncli.report.plain_text.list_frames import NUMBER_WIDTH
from knncli.report.plain_text.padding import column_width, left, right_column, widest, width
from knncli.report.text import one_line

PANEL_HEAD_LINES = 3  # the caption, a blank line and the heads


def panels(table: Table) -> Iterator[str]:
    """Draw `estat list`: the columns under each caption make a panel, with bars between panels."""
    drawn = [_number_panel(column) for column in table.columns[: table.stub_columns]]
    for caption in table.captions:
        columns = table.columns[caption.first : caption.first + caption.span]
        drawn.append(_panel(caption.text, columns))
    dashes = ["-" * width(panel[0]) for panel in drawn]
    border = f"+{'-'.join(dashes)}+"
    rule = f"|{'+'.join(dashes)}|"
    ruled = {0, *table.sections}
    yield ""
    yield border
    for place, parts in enumerate(zip(*drawn, strict=True), start=-PANEL_HEAD_LINES):
        if place in ruled:
            yield rule
        yield f"|{'|'.join(parts)}|"
    yield border
    yield from table.notes


def _number_panel(column: Column) -> list[str]:
    size = column_width(column.cells, NUMBER_WIDTH)
    blank = " " * (size + 2)
    numbers = [f" {number.rjust(size)} " for number in column.cells]
    return [blank, blank, column.head.rjust(size + 2), *numbers]


def _panel(caption: str, columns: Sequence[Column]) -> list[str]:
    rows = list(map("  ".join, zip(*map(_panel_column, columns), strict=True)))
    size = widest([caption, rows[0]])
    lines = [left(caption, size), " " * size, *right_column(rows, size)]
    return [f" {line} " for line in lines]


def _panel_column(column: Column) -> list[str]:
    cells = [one_line(column.head), *column.cells]
    cells = right_column(cells, column_width(cells, column.least_width))
    if column.stars is None:
        return cells
    stars = [False, *column.stars]  # the head has none
    return [cell + (" *" if star else "  ") for cell, star in zip(cells, stars, strict=True)]
