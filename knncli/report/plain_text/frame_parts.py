"""Pieces that several frames share."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from knncli.report.blocks import Table
from knncli.report.plain_text.padding import left, right, widest


def sections(table: Table) -> list[range]:
    """Return the row numbers of each section."""
    edges = [0, *table.sections, len(table.columns[0].cells)]
    return [range(start, stop) for start, stop in pairwise(edges)]


def column_runs(count: int, size: int, room: int) -> list[slice]:
    """Share columns of one size among panels that fit the room. Each panel has one at least."""
    across = max(room // size, 1)
    return [slice(start, start + across) for start in range(0, count, across)]


def stub_line(label: str, stub: int, figures: str = "") -> str:
    return f"{right(label, stub)} |{figures}"


def stub_rule(stub: int, span: int) -> str:
    """Draw a rule that crosses the bar of `stub_line` and runs `span` characters past it."""
    return f"{'-' * (stub + 1)}+{'-' * span}"


def filled(cells: Sequence[str]) -> Sequence[str]:
    """Drop the empty cells at the end of a row, for frames in which such a line stops short."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def key_box(entries: Sequence[str], *, centered: bool = False) -> Iterator[str]:
    if not entries:
        return
    size = widest(entries)
    rule = "-" * (size + 2)
    yield f"+{rule}+"
    yield f"| {left('Key', size)} |"
    yield f"|{rule}|"
    for entry in entries:
        indent = (size - len(entry)) // 2 if centered else 0
        yield f"| {left(' ' * indent + entry, size)} |"
    yield f"+{rule}+"
