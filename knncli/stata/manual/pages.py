"""The pages in man/, and the parts that they are made of."""

import re
from collections.abc import Iterator
from textwrap import fill
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from knncli.files.paths import bundled

INDEX = "index"
TABLE_WIDTH = 90
COLUMN_GAP = 2
# A comment that names commands, and the generated block of their syntax under it.
SYNTAX_BLOCK = re.compile(r"<!-- syntax: (.*?) -->\n(?:```text\n.*?```\n)?", re.DOTALL)


class PagePart(NamedTuple):
    """A piece of a page, without Markdown's own marks."""

    kind: Literal["title", "heading", "code", "prose"]
    lines: list[str]


def pages() -> dict[str, str]:
    """Return each page's Markdown by name, in the order in which the index links to them."""
    folder = bundled("man")
    index = (folder / f"{INDEX}.md").read_text(encoding="utf-8")
    linked = [_linked_page(node) for node in _parse(index).walk() if node.type == "link"]
    names = dict.fromkeys([INDEX, *filter(None, linked)])
    return {name: (folder / f"{name}.md").read_text(encoding="utf-8") for name in names}


def sections() -> Iterator[str]:
    for text in pages().values():
        yield from re.split(r"\n(?=## )", text)


def documented(text: str) -> list[str]:
    """Return the commands whose syntax the text shows."""
    return [name for names in SYNTAX_BLOCK.findall(text) for name in names.split(", ")]


def parts(text: str) -> Iterator[PagePart]:
    for node in _parse(text).children:
        if node.type == "heading":
            yield PagePart("title" if node.tag == "h1" else "heading", [_text(node)])
        elif node.type in ("fence", "code_block"):
            yield PagePart("code", node.content.rstrip("\n").split("\n"))
        elif node.type == "table":
            yield PagePart("code", _table_lines(node))
        elif node.type != "html_block":
            lines = _prose_lines(node)
            if lines:
                yield PagePart("prose", lines)


def _parse(text: str) -> SyntaxTreeNode:
    return SyntaxTreeNode(MarkdownIt().enable("table").parse(text))


def _linked_page(link: SyntaxTreeNode) -> str | None:
    page = re.fullmatch(r"([\w-]+)\.md(#.*)?", str(link.attrs["href"]))
    return page[1] if page else None


def _text(node: SyntaxTreeNode) -> str:
    if node.type == "image":
        return ""
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if not node.children:
        return node.content
    text = "".join(_text(child) for child in node.children)
    if node.type == "em":
        return f"*{text}*"
    if node.type != "link":
        return text
    page = _linked_page(node)
    if page is None:
        return f"{text} ({node.attrs['href']})"
    return text if text == page else f"{text} (help {page})"


def _prose_lines(node: SyntaxTreeNode) -> list[str]:
    if node.type not in ("bullet_list", "ordered_list"):
        return _text(node).splitlines()
    lines = []
    for item in node.children:
        marker = f"{item.info}{item.markup} "
        for child in item.children:
            for line in _prose_lines(child):
                lines.append(marker + line)
                marker = " " * len(marker)
    return lines


def _table_lines(table: SyntaxTreeNode) -> list[str]:
    from tabulate import tabulate

    heads, *rows = (
        [_text(cell) for cell in row.children] for row in table.walk() if row.type == "tr"
    )
    widths = [max(len(row[column]) for row in rows) for column in range(len(heads))]
    while sum(widths) + COLUMN_GAP * len(widths) > TABLE_WIDTH:
        widest = widths.index(max(widths))
        widths[widest] -= 1
    wrapped = [
        [
            fill(cell, max(width, 1), break_on_hyphens=False)
            for cell, width in zip(row, widths, strict=True)
        ]
        for row in rows
    ]
    text = tabulate(wrapped, heads, disable_numparse=True)
    return [line.rstrip() for line in text.split("\n")]
