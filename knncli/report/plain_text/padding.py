"""Lining up text as the terminal does, and the pieces that several tables share."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from knncli.report.blocks import Table

NAME_WIDTH = 12  # the room that most of Stata's tables give to a variable's name
HEAD_WIDTH = 8  # the room for a name over a column
COUNT_WIDTH = 6  # the least width of a column of counts
FIGURE_WIDTH = 9  # and of other figures
GAP = 2  # the usual blanks between columns
MARGIN = "    "


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    import wcwidth

    return wcwidth.width(text)


def widest(texts: Sequence[str], least: int = 0) -> int:
    if "".join(texts).isascii():  # a quick way for a long column
        return max(least, max(map(len, texts), default=0))
    return max(least, *map(width, set(texts)))


def right(text: str, size: int) -> str:
    return " " * (size - width(text)) + text


def left(text: str, size: int) -> str:
    return text + " " * (size - width(text))


def side_by_side(cells: Sequence[str], sizes: Iterable[int]) -> str:
    """Join the cells, each aligned right in its size. There may be more sizes than cells."""
    return "".join(right(cell, size) for cell, size in zip(cells, sizes, strict=False))


def right_column(cells: Sequence[str], size: int) -> list[str]:
    """Do what `right` does, quickly for a long column."""
    return [cell.rjust(size) if cell.isascii() else right(cell, size) for cell in cells]


def sections(table: Table) -> list[range]:
    """Return the row numbers of each section."""
    edges = [0, *table.sections, len(table.columns[0].cells)]
    return [range(start, stop) for start, stop in pairwise(edges)]


def ruled_sections(table: Table, rule: str, lines: Sequence[str]) -> Iterator[str]:
    """Yield the lines, which are one to a row, with the rule above each section."""
    for section in sections(table):
        yield rule
        yield from lines[section.start : section.stop]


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
    """Drop the empty cells at the end of a row, for tables in which such a line stops short."""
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
