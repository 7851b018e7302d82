"""Tables as LaTeX, to be read into a document that uses the booktabs package."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pylatexenc.latexencode import RULE_DICT, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

from knncli.report.blocks import Table
from knncli.report.documents import table_parts
from knncli.report.documents.table_parts import Cell, Exhibit

# At the start of a row, [ and * would be read as part of the command that ends the row before.
# In LaTeX's usual font, | prints as a dash, and two hyphens join into one.
MORE_ESCAPES = {ord("["): "{[}", ord("*"): "{*}", ord("|"): r"\textbar", ord("-"): "-{}"}
_escaped = UnicodeToLatexEncoder(
    conversion_rules=[UnicodeToLatexConversionRule(RULE_DICT, MORE_ESCAPES), "defaults"],
    unknown_char_warning=False,
).unicode_to_latex


def write(exhibits: list[Exhibit], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write("% These tables need \\usepackage{booktabs}.\n")
        for exhibit in exhibits:
            file.writelines(f"{line}\n" for line in _lines(exhibit))


def _lines(exhibit: Exhibit) -> Iterator[str]:
    yield ""
    for title in exhibit.titles:
        yield rf"\noindent\textbf{{{_escaped(title)}}}\par\nopagebreak\smallskip"
    yield from _tabular(exhibit.table)
    for note in exhibit.notes:
        yield rf"\par\nopagebreak\smallskip\noindent{{\footnotesize {_escaped(note)}\par}}"
    yield r"\par\bigskip"


def _tabular(table: Table) -> Iterator[str]:
    alignments = ["r" if table_parts.is_right_aligned(column) else "l" for column in table.columns]
    yield rf"\noindent\begin{{tabular}}{{{''.join(alignments)}}}"
    yield r"\toprule"
    if table.show_heads:
        yield from _spanning_heads(table)
        yield _row(map(_escaped, table_parts.heads(table)))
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
    yield _row(rf"\multicolumn{{{span}}}{{c}}{{{_escaped(text)}}}" for text, _, span in captions)
    for text, first, span in captions:
        if text:
            yield rf"\cmidrule(lr){{{first + 1}-{first + span}}}"


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cell(cell: Cell) -> str:
    shown = _escaped(cell.text)
    if cell.number and cell.text.startswith("-"):
        shown = "$-$" + _escaped(cell.text.removeprefix("-"))
    return shown + r"\rlap{*}" if cell.starred else shown
