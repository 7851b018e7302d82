"""Drawing the one-way and two-way tables of `tabulate`."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from knncli.report.blocks import Table
from knncli.report.plain_text.padding import (
    FIGURE_WIDTH,
    column_runs,
    filled,
    key_box,
    right,
    ruled_sections,
    side_by_side,
    stub_line,
    stub_rule,
    widest,
    width,
)
from knncli.report.plain_text.shortening import cut_labels, wrapped

ONE_WAY_STUB = range(11, 40)  # the widths that the stub can take
TWO_WAY_STUB = range(10, 22)
TITLE_WIDTH = 75  # a title is centred in this, however wide its table is


def _stub(
    table: Table, widths: range, least_stub: int, label_width: int = 0
) -> tuple[list[str], int]:
    """Return the rows' labels and the width of the stub."""
    column = table.columns[0]
    labels = cut_labels(column.cells, label_width or widths[-1])
    stub = widest(labels, max(widths[0], min(least_stub, widths[-1])))
    # Wide characters in the head take more room than was counted.
    return labels, widest(wrapped(column.head, stub), stub)


def _upper_heads(title: str, stub: int, caption: str, span: int) -> Iterator[str]:
    """Draw all but the last line of the stub's title, beside a caption centred over `span`."""
    upper_title = wrapped(title, stub)[:-1]
    caption_lines = wrapped(caption, span - 1) if caption else []
    upwards = list(zip_longest(reversed(upper_title), reversed(caption_lines), fillvalue=""))
    for title_part, caption_part in reversed(upwards):
        indent = (span + 1 - width(caption_part)) // 2 if caption_part else 0
        yield stub_line(title_part, stub, " " * indent + caption_part)


def draw_one_way(
    table: Table, line_size: int, *, sizes: Sequence[int], least_stub: int, label_width: int = 0
) -> Iterator[str]:
    title, *heads = table.heads
    caption = table.captions[0].text if table.captions else ""
    labels, stub = _stub(table, ONE_WAY_STUB, least_stub, label_width)
    lines = [
        stub_line(label, stub, side_by_side(filled(row[1:]), sizes))
        for label, row in zip(labels, table.rows(), strict=True)
    ]
    yield ""
    yield from _upper_heads(title, stub, caption, sum(sizes))
    yield stub_line(wrapped(title, stub)[-1], stub, side_by_side(heads, sizes))
    yield from ruled_sections(table, stub_rule(stub, sum(sizes)), lines)


def draw_two_way(
    table: Table, line_size: int, *, least_width: int, least_stub: int
) -> Iterator[str]:
    """Draw as many panels as the line size calls for, each with the totals of whole rows."""
    stub_column, *columns, totals = table.columns
    labels, stub = _stub(table, TWO_WAY_STUB, least_stub)
    heads = cut_labels([column.head for column in columns], FIGURE_WIDTH)
    size = widest(heads, least_width) + 1
    columns = [column._replace(head=head) for column, head in zip(columns, heads, strict=True)]
    stub_column = stub_column._replace(cells=labels)

    if table.title:
        yield ""
        yield " " * ((TITLE_WIDTH - width(table.title)) // 2) + table.title
    if table.key:
        yield ""
        yield from key_box(table.key, centered=True)
    room = line_size - width(stub_line("", stub)) - (size + 1)
    for run in column_runs(len(columns), size + 1, room):
        if run.start:
            yield ""
        panel = table._replace(columns=[stub_column, *columns[run], totals])
        yield from _panel(panel, stub, size)


def _panel(table: Table, stub: int, size: int) -> Iterator[str]:
    title, *heads = table.heads
    span = (size + 1) * (len(heads) - 1)

    def line(label: str, cells: Sequence[str]) -> str:
        inner = "".join(right(cell, size) + " " for cell in cells[:-1])
        return stub_line(label, stub, f"{inner}|{right(cells[-1], size)}")

    yield ""
    # In a table of means, which has a title, Stata centres the caption without the columns' gaps.
    caption_span = size * (len(heads) - 1) if table.title else span
    yield from _upper_heads(title, stub, table.captions[0].text, caption_span)
    yield line(wrapped(title, stub)[-1], heads)
    lines = [line(label, cells) + " " for label, *cells in table.rows()]
    yield from ruled_sections(table, f"{stub_rule(stub, span)}+{'-' * size}", lines)
