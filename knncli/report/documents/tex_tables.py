"""Tables as LaTeX, to be read into a document that uses the booktabs package."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from knncli.report.blocks import Table
from knncli.report.documents import table_parts
from knncli.report.documents.table_parts import Cell, Exhibit
from knncli.report.documents.tex_characters import escaped, requirements


def write(exhibits: list[Exhibit], path: Path) -> None:
    lines = [line for exhibit in exhibits for line in _lines(exhibit)]
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in [requirements(lines), *lines])


def _lines(exhibit: Exhibit) -> Iterator[str]:
    yield ""
    for title in exhibit.titles:
        yield rf"\noindent\textbf{{{escaped(title)}}}\par\nopagebreak\smallskip"
    yield from _tabular(exhibit.table)
    for note in exhibit.notes:
        yield rf"\par\nopagebreak\smallskip\noindent{{\footnotesize {escaped(note)}\par}}"
    yield r"\par\bigskip"


def _tabular(table: Table) -> Iterator[str]:
    alignments = ["r" if table_parts.is_right_aligned(column) else "l" for column in table.columns]
    yield rf"\noindent\begin{{tabular}}{{{''.join(alignments)}}}"
    yield r"\toprule"
    if table.show_heads:
        yield from _spanning_heads(table)
        yield _row(map(escaped, table_parts.heads(table)))
        yield r"\midrule"
    above = dict.fromkeys(table.gaps, r"\addlinespace") | dict.fromkeys(table.sections, r"\midrule")
    for number, row in enumerate(table_parts.cell_rows(table)):
        if number in above:
            yield above[number]
        yield _row(map(_cell, row))
    yield r"\bottomrule"
    yield r"\end{tabular}"


def _spanning_heads(table: Table) -> Iterator[str]:
    captions = table_parts.spanning_heads(table)
    if not captions:
        return
    yield _row(rf"\multicolumn{{{span}}}{{c}}{{{escaped(text)}}}" for text, _, span in captions)
    for text, first, span in captions:
        if text:
            yield rf"\cmidrule(lr){{{first + 1}-{first + span}}}"


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cell(cell: Cell) -> str:
    shown = escaped(cell.text)
    if cell.number and cell.text.startswith("-"):
        shown = "$-$" + escaped(cell.text.removeprefix("-"))
    return shown + r"\rlap{*}" if cell.starred else shown
