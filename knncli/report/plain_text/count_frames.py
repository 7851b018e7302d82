"""The frames of `tabulate`."""

from collections.abc import Iterator, Sequence

from knncli.report.blocks import Table
from knncli.report.plain_text.frame_parts import filled, key_box, sections, stub_line, stub_rule
from knncli.report.plain_text.padding import right, side_by_side, widest, width

ONE_WAY_STUB = 11
ONE_WAY_SIZES = (11, 12, 12)
TWO_WAY_STUB = 10


def one_way(table: Table) -> Iterator[str]:
    title, *heads = table.heads
    stub = widest([title, *table.columns[0].cells], ONE_WAY_STUB)
    rows = list(table.rows())
    yield ""
    yield stub_line(title, stub, side_by_side(heads, ONE_WAY_SIZES))
    for section in sections(table):
        yield stub_rule(stub, sum(ONE_WAY_SIZES))
        for number in section:
            label, *cells = rows[number]
            yield stub_line(label, stub, side_by_side(filled(cells), ONE_WAY_SIZES))


def two_way(table: Table) -> Iterator[str]:
    title, *heads = table.heads
    stub = widest([title, *table.columns[0].cells], TWO_WAY_STUB)
    size = widest(heads, table.layout.least_width) + 1
    span = (size + 1) * (len(heads) - 1)
    caption = table.captions[0].text

    def line(label: str, cells: Sequence[str]) -> str:
        inner = "".join(right(cell, size) + " " for cell in cells[:-1])
        return stub_line(label, stub, f"{inner}|{right(cells[-1], size)}")

    if table.key:
        yield ""
        yield from key_box(table.key, centered=True)
    yield ""
    yield stub_line("", stub, " " * ((span + 1 - width(caption)) // 2) + caption)
    yield line(title, heads)
    rows = list(table.rows())
    for section in sections(table):
        yield f"{stub_rule(stub, span)}+{'-' * size}"
        for number in section:
            label, *cells = rows[number]
            if any(cells):
                yield line(label, cells) + " "
