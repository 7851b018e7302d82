"""The frames of `merge` and `duplicates report`."""

from collections.abc import Iterator

from knncli.report.blocks import Table
from knncli.report.plain_text.frame_parts import stub_line, stub_rule
from knncli.report.plain_text.padding import right, side_by_side

MARGIN = "    "
MERGE_WIDTH = 41
COPIES_STUB = 9
COPIES_SIZES = (13, 14)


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
