"""Drawing the tables of discrim and knnregress."""

from collections.abc import Iterator, Sequence

from knncli.report.blocks import Column, Table
from knncli.report.plain_text.listing import NUMBER_WIDTH
from knncli.report.plain_text.padding import (
    NAME_WIDTH,
    column_width,
    key_box,
    left,
    right,
    right_column,
    sections,
    widest,
    width,
)
from knncli.report.plain_text.shortening import abbreviated
from knncli.report.text import one_line

MARGIN = "    "
PANEL_HEAD_LINES = 3  # the caption, a blank line and the heads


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


def discrim(table: Table) -> Iterator[str]:
    """Draw a stub, columns under a caption, and perhaps a last column for totals."""
    stub_column, *columns = table.columns
    upper_head, lower_head = _stub_heads(stub_column.head)
    heads = [one_line(column.head) for column in columns]
    stub = widest([upper_head, lower_head, *map(one_line, stub_column.cells)], NAME_WIDTH)
    sizes = _discrim_sizes(table)
    inner = len(columns) - 1 if table.total_column else len(columns)

    def line(label: str, cells: Sequence[str]) -> str:
        padded = [right(cell, size) for cell, size in zip(cells, sizes, strict=True)]
        start = f"{MARGIN}{label} | {'  '.join(padded[:inner])}"
        return f"{start} | {padded[-1]}" if table.total_column else start

    rule = f"{MARGIN}{'-' * (stub + 1)}+{'-' * (sum(sizes[:inner]) + 2 * inner - 1)}"
    if table.total_column:
        rule += f"-+{'-' * (sizes[-1] + 1)}"
    caption = table.captions[0].text if table.captions else ""
    head_line = line(left(lower_head, stub), heads)

    yield ""
    for key_line in key_box(table.key):
        yield MARGIN + key_line
    yield left(f"{MARGIN}{left(upper_head, stub)} | {caption}", width(head_line))
    yield head_line
    rows = list(table.rows())
    gaps = set(table.gaps)
    for section in sections(table):
        yield rule
        for number in section:
            if number in gaps:
                yield line(" " * stub, [""] * len(columns))
            label, *cells = rows[number]
            yield line(right(one_line(label), stub), cells)
    yield from _notes(table)


def _stub_heads(head: str) -> tuple[str, str]:
    """Put a head such as "True species" on two lines, if it is too long for one."""
    if width(head) <= NAME_WIDTH or " " not in head:
        return "", head
    word, name = head.split(" ", 1)
    return word, abbreviated([name], NAME_WIDTH)[0]


def _discrim_sizes(table: Table) -> list[int]:
    """Give the columns after the stub one width, but for the odd one."""
    layout = table.layout
    needed = {
        place: widest([one_line(column.head), *column.cells])
        for place, column in enumerate(table.columns[1:], start=1)
    }
    shared = max(size for place, size in needed.items() if place != layout.odd_column)
    shared = max(shared, layout.least_width)
    return [size if place == layout.odd_column else shared for place, size in needed.items()]


def _notes(table: Table) -> Iterator[str]:
    hanging = " " * len("Note: ")
    for note in table.notes:
        first, *rest = note.split("\n")
        yield MARGIN + first
        for line in rest:
            yield MARGIN + hanging + line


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
