"""Blocks as HTML, for a page of its own or for a notebook. It needs no script and no other file."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files

from knncli.report.blocks import Block, Heading, Paragraph, Picture, Table
from knncli.report.documents import table_parts
from knncli.report.documents.table_parts import Cell
from knncli.report.text import one_line

# A page is known for ours by these first lines, so they must not change.
SIGNATURE = """\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="knncli">
"""
# HTML allows these tags to be left out, so a page is valid while it is still being written.
ENDING = "</body>\n</html>\n"


def opening(title: str) -> str:
    """Give all of a page that comes before its first block."""
    shown = escape(one_line(title))
    return (
        f"{SIGNATURE}"
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{shown}</title>\n{_style()}</head>\n"
        f'<body class="knncli knncli-page">\n<h1>{shown}</h1>\n'
    )


def for_notebook(blocks: Iterable[Block]) -> str:
    # The last two classes keep a notebook from reading dollar signs as a formula.
    start = '<div class="knncli tex2jax_ignore mathjax_ignore">\n'
    return "".join([start, _style(), *render(blocks), "</div>\n"])


def _style() -> str:
    rules = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    return f"<style>\n{rules}</style>\n"


def preformatted(text: str, kind: str) -> str:
    """Show text with its spacing kept. `kind` is its class in the style sheet."""
    lines = [one_line(line.expandtabs()) for line in text.strip("\n").split("\n")]
    shown = escape("\n".join(lines))
    return f'<pre class="{kind}">{shown}</pre>\n' if shown.strip() else ""


def narrative(lines: Iterable[str]) -> Iterator[str]:
    """A comment as paragraphs, which empty lines divide. A line that starts with # is a heading."""
    text = "\n".join(map(one_line, lines))
    for part in re.split(r"(?m)^(#+ .*)$|\n\n+", text):
        marks, _, heading = (part or "").partition(" ")
        if set(marks) == {"#"}:
            kind = "chapter" if marks == "#" else "subchapter"
            yield f'<h2 class="{kind}">{escape(heading)}</h2>\n'
        elif part and part.strip():
            yield f'<p class="narrative">{escape(part.strip())}</p>\n'


def render(blocks: Iterable[Block]) -> Iterator[str]:
    prose = ""  # paragraphs in a row are shown as one, since one may continue another's line
    for block in blocks:
        if isinstance(block, Paragraph):
            prose += _prose(block)
            continue
        yield preformatted(prose, "prose")
        prose = ""
        if isinstance(block, Heading):
            yield f"<h2>{escape(one_line(block.text))}</h2>\n"
        elif isinstance(block, Table):
            yield from _table(block)
        else:
            yield _picture(block)
    yield preformatted(prose, "prose")


def _prose(paragraph: Paragraph) -> str:
    margin = " " * paragraph.indent
    text = "".join(f"{margin}{line}\n" for line in paragraph.lines)
    if paragraph.spaced:
        text = "\n" + text
    return text.removesuffix("\n") if paragraph.continued else text


def _picture(picture: Picture) -> str:
    from knncli.report.pictures import style

    source = style.as_data_url(picture.figure)
    description = escape(one_line(picture.description))
    width = round(picture.figure.get_figwidth() * style.SCREEN_PIXELS_PER_INCH)
    return f'<figure><img alt="{description}" width="{width}" src="{source}"></figure>\n'


def _table(table: Table) -> Iterator[str]:
    yield '<div class="table"><table>\n'
    if table.title:
        yield f"<caption>{escape(one_line(table.title))}</caption>\n"
    classes = _column_classes(table)
    if table.show_heads:
        yield _head(table, classes)
    yield "<tbody>\n"
    row_classes = dict.fromkeys(table.gaps, "gap") | dict.fromkeys(table.sections, "section")
    for number, row in enumerate(table_parts.cell_rows(table)):
        cells = [
            _cell(cell, classes[place], names_row=place < table.stub_columns)
            for place, cell in enumerate(row)
        ]
        is_subhead = len(row) > 1 and not any(cell.text for cell in row[1:])
        attribute = _class_of(row_classes.get(number, ""), "subhead" if is_subhead else "")
        yield f"<tr{attribute}>{''.join(cells)}</tr>\n"
    yield "</tbody>\n</table></div>\n"
    for note in table_parts.footnotes(table):
        yield f'<p class="footnote">{escape(note)}</p>\n'


def _class_of(*names: str) -> str:
    joined = " ".join(filter(None, names))
    return f' class="{joined}"' if joined else ""


def _column_classes(table: Table) -> list[str]:
    """Give the class attribute of each column's cells."""
    attributes = []
    for place, column in enumerate(table.columns, start=1):
        is_total = table.total_column and place == len(table.columns)
        attributes.append(
            _class_of(
                "number" if table_parts.is_right_aligned(column) else "",
                "total" if is_total else "",
            )
        )
    return attributes


def _head(table: Table, classes: list[str]) -> str:
    spanning = [
        f'<th class="spanning" colspan="{caption.span}">{escape(caption.text)}</th>'
        if caption.text
        else f'<td colspan="{caption.span}"></td>'
        for caption in table_parts.spanning_heads(table)
    ]
    plain = [
        f'<th scope="col"{attribute}>{escape(head)}</th>'
        for head, attribute in zip(table_parts.heads(table), classes, strict=True)
    ]
    rows = [f"<tr>{''.join(row)}</tr>\n" for row in (spanning, plain) if row]
    return f"<thead>\n{''.join(rows)}</thead>\n"


def _cell(cell: Cell, attribute: str, *, names_row: bool) -> str:
    content = escape(cell.text)
    if cell.starred:
        content += '<span class="star">*</span>'
    if names_row and content:
        return f'<th scope="row"{attribute}>{content}</th>'
    return f"<td{attribute}>{content}</td>"
