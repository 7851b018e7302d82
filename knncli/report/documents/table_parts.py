"""What the renderers of documents all need to know about a table."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from knncli.data.formats import DecimalCommaText
from knncli.report.blocks import Block, Caption, Column, Heading, Paragraph, Table
from knncli.report.text import one_line

# A leading zero marks a code, such as 007, which must stay as it is.
NUMBER = re.compile(
    r"[-+]?(?=\.?[0-9])(?:0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+)?"
    r"(?:\.(?P<decimals>[0-9]+))?(?P<exponent>e[-+][0-9]{2,3})?(?P<percent>%)?"
)
BEST_MARK = "* "  # what comes before the chosen k in a table of scores


class Cell(NamedTuple):
    """The text of one cell. If it stands for a `number`, that has a decimal point."""

    text: str
    number: re.Match[str] | None
    starred: bool

    @property
    def with_star(self) -> str:
        return f"{self.text}*" if self.starred else self.text


class Exhibit(NamedTuple):
    """A table, with all the lines that go above and below it."""

    titles: list[str]
    table: Table
    notes: list[str]


def cell_rows(table: Table) -> Iterator[tuple[Cell, ...]]:
    return zip(*map(_cells, table.columns), strict=True)


def _cells(column: Column) -> Iterator[Cell]:
    for row, text in enumerate(column.cells):
        starred = column.stars is not None and bool(column.stars[row])
        if not column.numeric:
            yield Cell(one_line(text), None, starred)
            continue
        if text.startswith(BEST_MARK):
            starred = True
            text = text.removeprefix(BEST_MARK)
        figure = text.with_point() if isinstance(text, DecimalCommaText) else text
        yield Cell(one_line(text).strip(), NUMBER.fullmatch(figure.strip()), starred)


def heads(table: Table) -> list[str]:
    return [one_line(head) for head in table.heads]


def spanning_heads(table: Table) -> list[Caption]:
    """Give the row above the heads, with an empty caption over each column that has none.

    If the table has no captions, there is no such row.
    """
    by_start = {caption.first: caption for caption in table.captions if caption.span}
    if not any(caption.text for caption in by_start.values()):
        return []
    row = []
    place = 0
    while place < len(table.columns):
        caption = by_start.get(place, Caption("", place, span=1))
        row.append(caption._replace(text=one_line(caption.text)))
        place += caption.span
    return row


def is_right_aligned(column: Column) -> bool:
    return column.numeric and not column.left_aligned


def footnotes(table: Table) -> list[str]:
    key = [f"Key: {' / '.join(table.key)}"] if table.key else []
    return [one_line(note) for note in (*key, *table.notes)]


def exhibits(blocks: Iterable[Block]) -> list[Exhibit]:
    """Gather the tables. Prose goes with the table before it, unless a heading comes between."""
    found: list[Exhibit] = []
    titles: list[str] = []
    for block in blocks:
        if isinstance(block, Heading):
            titles.append(one_line(block.text))
        elif isinstance(block, Paragraph):
            lines = [one_line(line).strip() for line in block.lines if line.strip()]
            if titles or not found:
                titles.extend(lines)
            else:
                found[-1].notes.extend(lines)
        elif isinstance(block, Table):
            if block.title:
                titles.append(one_line(block.title))
            found.append(Exhibit(titles, block, footnotes(block)))
            titles = []
    if found:
        found[-1].notes.extend(titles)
    return found
