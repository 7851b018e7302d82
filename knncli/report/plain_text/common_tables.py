"""The drawings that several results share. The others are beside their results."""

from collections.abc import Iterator, Sequence

from knncli.report.blocks import Drawing, Table
from knncli.report.plain_text.padding import (
    MARGIN,
    NAME_WIDTH,
    key_box,
    left,
    right,
    sections,
    widest,
    width,
)
from knncli.report.plain_text.shortening import abbreviated
from knncli.report.text import one_line


def plain(table: Table, line_size: int) -> Iterator[str]:
    """Draw a table whose layout is ours and not Stata's. The stub is aligned left."""
    from tabulate import tabulate

    alignment = ["left"] * table.stub_columns
    for column in table.columns[table.stub_columns :]:
        alignment.append("right" if column.numeric else "left")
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


def sentences(template: str, *, spaced: bool = False) -> Drawing:
    """Make a drawing with no rules, in which the cells of each row fill in the template."""

    def draw(table: Table, line_size: int) -> Iterator[str]:
        if spaced:
            yield ""
        for row in table.rows():
            yield template.format(*row)
        yield from _notes(table)

    return draw


def discrim(
    table: Table, line_size: int, *, least_width: int, odd_column: int | None = None
) -> Iterator[str]:
    """Draw a stub, columns under a caption, and perhaps a last column for totals."""
    stub_column, *columns = table.columns
    upper_head, lower_head = _stub_heads(stub_column.head)
    heads = [one_line(column.head) for column in columns]
    stub = widest([upper_head, lower_head, *map(one_line, stub_column.cells)], NAME_WIDTH)
    sizes = _discrim_sizes(table, least_width, odd_column)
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


def _discrim_sizes(table: Table, least_width: int, odd_column: int | None) -> list[int]:
    """Give the columns after the stub one width, but for the odd one."""
    needed = {
        place: widest([one_line(column.head), *column.cells])
        for place, column in enumerate(table.columns[1:], start=1)
    }
    shared = max(size for place, size in needed.items() if place != odd_column)
    shared = max(shared, least_width)
    return [size if place == odd_column else shared for place, size in needed.items()]


def _notes(table: Table) -> Iterator[str]:
    hanging = " " * len("Note: ")
    for note in table.notes:
        first, *rest = note.split("\n")
        yield MARGIN + first
        for line in rest:
            yield MARGIN + hanging + line
