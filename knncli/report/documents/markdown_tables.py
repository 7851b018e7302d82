"""Tables as Markdown, in the form that GitHub and Pandoc read."""

import re
from collections.abc import Iterator
from pathlib import Path

from tabulate import tabulate

from knncli.report.blocks import Table
from knncli.report.documents import table_parts
from knncli.report.documents.table_parts import Exhibit

# What could start markup, a formula or a link. An underscore inside a word cannot.
MARKUP = re.compile(r"[\\`*\[\]<>|~^$&@{]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def write(exhibits: list[Exhibit], path: Path) -> None:
    parts = [part for exhibit in exhibits for part in _parts(exhibit)]
    path.write_text("\n\n".join(parts) + "\n", encoding="utf-8")


def _escaped(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", text.strip())


def _parts(exhibit: Exhibit) -> Iterator[str]:
    # Inside emphasis, a line cannot start a list or a heading.
    for title in exhibit.titles:
        yield f"**{_escaped(title)}**"
    yield _table(exhibit.table)
    for note in exhibit.notes:
        yield f"*{_escaped(note)}*"


def _heads(table: Table) -> list[str]:
    """Markdown has one row of heads, so a spanning head is put before each of those under it."""
    heads = table_parts.heads(table)
    if not table.show_heads:
        return [""] * len(heads)
    for text, first, span in table_parts.spanning_heads(table):
        if text:
            for place in range(first, first + span):
                heads[place] = f"{text}: {heads[place]}" if heads[place] else text
    return heads


def _table(table: Table) -> str:
    rows = [[_escaped(cell.with_star) for cell in row] for row in table_parts.cell_rows(table)]
    alignments = [
        "right" if table_parts.is_right_aligned(column) else "left" for column in table.columns
    ]
    return tabulate(
        rows,
        headers=[_escaped(head) for head in _heads(table)],
        tablefmt="pipe",
        disable_numparse=True,
        colalign=alignments if rows else None,
    )
