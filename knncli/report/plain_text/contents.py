"""The frames of `describe` and `matrix list`."""

import math
from collections.abc import Iterator
from itertools import chain, repeat

from knncli.report.blocks import Table
from knncli.report.plain_text.padding import (
    NAME_WIDTH,
    column_runs,
    filled,
    left,
    right,
    side_by_side,
    widest,
    width,
)
from knncli.report.plain_text.shortening import abbreviated, wrapped

DESCRIBE_NAME_WIDTH = 15
VALUE_LABEL_WIDTH = 8
LABEL_MARGIN = 46
LEAST_LABEL_ROOM = 16
LABEL_INDENT = 2
GAP = 2


def _variable_names(table: Table, size: int) -> list[str]:
    names = table.columns[0].cells
    if table.layout.full_names:
        return list(names)
    return abbreviated(names, size, table.layout.known_names)


def describe(table: Table, line_size: int) -> Iterator[str]:
    rule = "-" * line_size
    label_room = max(line_size - LABEL_MARGIN, LEAST_LABEL_ROOM)
    yield rule if table.layout.boxed else ""
    yield "Variable      Storage   Display    Value"
    yield "    name         type    format    label      Variable label"
    yield rule
    names = _variable_names(table, DESCRIBE_NAME_WIDTH)
    for name, (_, kind, form, value_label, label) in zip(names, table.rows(), strict=True):
        # A name too long for its column pushes what follows it down a line.
        start = left(name, DESCRIBE_NAME_WIDTH)
        if width(name) > DESCRIBE_NAME_WIDTH:
            yield name
            start = " " * DESCRIBE_NAME_WIDTH
        start += f" {kind:<7} {form:<10} {value_label}"
        if width(value_label) > VALUE_LABEL_WIDTH:
            yield start
            start = ""
        for line in wrapped(label, label_room, LABEL_INDENT):
            yield left(start, LABEL_MARGIN) + line
            start = ""
    if table.layout.boxed:
        yield rule


def names_in_columns(table: Table, line_size: int) -> Iterator[str]:
    """Draw `ds` and `describe, simple`, whose names run down the columns."""
    names = _variable_names(table, table.layout.name_width or NAME_WIDTH)
    gap = table.layout.gap
    size = widest(names) + gap
    across = max((line_size + gap) // size, 1)
    down = math.ceil(len(names) / across)
    for first in range(down):
        yield "".join(left(name, size) for name in names[first::down]).rstrip()


def matrix(table: Table, line_size: int) -> Iterator[str]:
    stub_column, *columns = table.columns
    labels = abbreviated(stub_column.cells, NAME_WIDTH)
    heads = abbreviated(table.heads[1:], NAME_WIDTH)
    stub = widest(labels)
    entries = chain.from_iterable(column.cells for column in columns)
    size = widest([*heads, *entries]) + GAP
    for run in column_runs(len(columns), size, line_size - stub):
        yield ""
        if table.title and not run.start:
            yield table.title
        yield " " * stub + side_by_side(heads[run], repeat(size))
        for label, *cells in zip(labels, *(column.cells for column in columns[run]), strict=True):
            if any(cells):  # a later panel of a triangle starts lower down
                yield right(label, stub) + side_by_side(filled(cells), repeat(size))
