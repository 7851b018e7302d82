"""Drawing the tables of `tabulate`, `merge` and `duplicates report`."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from knncli.report.blocks import Table
from knncli.report.layouts import FIGURE_WIDTH
from knncli.report.plain_text.padding import (
    column_runs,
    filled,
    key_box,
    right,
    sections,
    side_by_side,
    stub_line,
    stub_rule,
    widest,
    width,
)
from knncli.report.plain_text.shortening import cut_labels, wrapped

ONE_WAY_STUB = range(11, 40)  # the widths that the stub can take
TWO_WAY_STUB = range(10, 22)
ONE_WAY_SIZES = (11, 12, 12)
SUMMARY_SIZE = 12
TITLE_WIDTH = 75  # a title is centred in this, however wide its table is
MARGIN = "    "
MERGE_WIDTH = 41
COPIES_STUB = 9
COPIES_SIZES = (13, 14)


def _stub(table: Table, widths: range) -> tuple[list[str], int]:
    """Return the rows' labels and the width of the stub."""
    labels = cut_labels(table.columns[0].cells, widths[-1])
    least = max(widths[0], min(table.layout.least_stub, widths[-1]))
    return labels, widest(labels, least)


def _upper_heads(title: str, stub: int, caption: str, span: int) -> Iterator[str]:
    """Draw all but the last line of the stub's title, beside a caption centred over `span`."""
    upper_title = wrapped(title, stub)[:-1]
    caption_lines = wrapped(caption, span - 1) if caption else []
    upwards = list(zip_longest(reversed(upper_title), reversed(caption_lines), fillvalue=""))
    for title_part, caption_part in reversed(upwards):
        indent = (span + 1 - width(caption_part)) // 2 if caption_part else 0
        yield stub_line(title_part, stub, " " * indent + caption_part)


def one_way(table: Table) -> Iterator[str]:
    return _one_way(table, ONE_WAY_SIZES, caption="")


def one_way_summary(table: Table) -> Iterator[str]:
    sizes = [SUMMARY_SIZE for _ in table.columns[1:]]
    return _one_way(table, sizes, table.captions[0].text)


def _one_way(table: Table, sizes: Sequence[int], caption: str) -> Iterator[str]:
    title, *heads = table.heads
    labels, stub = _stub(table, ONE_WAY_STUB)
    stub = widest(wrapped(title, stub), stub)  # wide characters take more room than was counted
    rows = list(table.rows())
    yield ""
    yield from _upper_heads(title, stub, caption, sum(sizes))
    yield stub_line(wrapped(title, stub)[-1], stub, side_by_side(heads, sizes))
    for section in sections(table):
        yield stub_rule(stub, sum(sizes))
        for number in section:
            yield stub_line(labels[number], stub, side_by_side(filled(rows[number][1:]), sizes))


def two_way(table: Table, line_size: int) -> Iterator[str]:
    """Draw as many panels as the line size calls for, each with the totals of whole rows."""
    stub_column, *columns, totals = table.columns
    labels, stub = _stub(table, TWO_WAY_STUB)
    stub = widest(wrapped(stub_column.head, stub), stub)
    heads = cut_labels([column.head for column in columns], FIGURE_WIDTH)
    size = widest(heads, table.layout.least_width) + 1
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
    rows = list(table.rows())
    for section in sections(table):
        yield f"{stub_rule(stub, span)}+{'-' * size}"
        for number in section:
            label, *cells = rows[number]
            yield line(label, cells) + " "


def merge(table: Table) -> Iterator[str]:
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


def copies(table: Table) -> Iterator[str]:
    crossed_rule = stub_rule(COPIES_STUB, sum(COPIES_SIZES))
    title, *heads = table.heads
    yield ""
    yield "-" * len(crossed_rule)
    yield stub_line(title, COPIES_STUB, side_by_side(heads, COPIES_SIZES))
    yield crossed_rule
    for label, *cells in table.rows():
        yield stub_line(label, COPIES_STUB, side_by_side(cells, COPIES_SIZES))
    yield "-" * len(crossed_rule)
