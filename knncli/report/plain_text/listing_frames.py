"""The frames that list observations, variables or the entries of a matrix."""

from collections.abc import Iterator, Sequence
from itertools import chain, repeat

from knncli.report.blocks import Column, Table
from knncli.report.plain_text.frame_parts import filled
from knncli.report.plain_text.padding import (
    abbreviate,
    column_width,
    left,
    right,
    right_column,
    side_by_side,
    widest,
    width,
)
from knncli.report.text import one_line

NUMBER_WIDTH = 3  # the least room for an observation's number
PANEL_HEAD_LINES = 3  # the caption, a blank line and the heads
DESCRIBE_NAME_WIDTH = 15


def data_list(table: Table) -> Iterator[str]:
    """Draw `list`. The stub, if there is one, has the observations' numbers."""
    columns = [_list_column(table, column) for column in table.columns[table.stub_columns :]]
    head, *body = map("   ".join, zip(*columns, strict=True))
    if table.stub_columns:
        numbers = table.columns[0].cells
        size = column_width(numbers, NUMBER_WIDTH)
        leads = [number.rjust(size) + ". " for number in numbers]
    else:
        leads = ["  "] * len(body)
    margin = " " * len(leads[0])

    yield ""
    if not table.layout.boxed:
        if table.show_heads:
            yield f"{margin}  {head}  "
        for lead, line in zip(leads, body, strict=True):
            yield f"{lead}  {line}  "
        return
    dashes = "-" * (width(head) + 2)
    border = f"{margin}+{dashes}+"
    rule = f"{margin}|{dashes}|"
    yield border
    if table.show_heads:
        yield f"{margin}| {head} |"
        yield rule
    ruled = set(table.sections)
    for place, (lead, line) in enumerate(zip(leads, body, strict=True)):
        if place in ruled:
            yield rule
        yield f"{lead}| {line} |"
    yield border


def _list_column(table: Table, column: Column) -> list[str]:
    size = column_width(column.cells)
    head = ""
    if table.show_heads:
        head = abbreviate(column.head, max(size, table.layout.head_width))
    return right_column([head, *column.cells], max(size, width(head)))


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


def describe(table: Table, line_size: int) -> Iterator[str]:
    rule = "-" * line_size
    size = widest(table.columns[0].cells, DESCRIBE_NAME_WIDTH)
    yield rule if table.layout.boxed else ""
    yield f"{'Variable':<{size - 1}}Storage   Display    Value"
    yield f"{'    name':<{size + 2}}type    format    label      Variable label"
    yield rule
    for name, kind, form, value_label, label in table.rows():
        yield f"{left(name, size)} {kind:<7} {form:<10} {left(value_label, 10)} {label}"
    if table.layout.boxed:
        yield rule


def matrix(table: Table) -> Iterator[str]:
    stub_column, *columns = table.columns
    heads = table.heads[1:]
    stub = widest(stub_column.cells)
    entries = chain.from_iterable(column.cells for column in columns)
    size = widest([*heads, *entries]) + 2
    yield ""
    if table.title:
        yield table.title
    yield " " * stub + side_by_side(heads, repeat(size))
    for label, *cells in table.rows():
        yield right(label, stub) + side_by_side(filled(cells), repeat(size))
