"""The renderer that draws blocks as text. A table may bring its own drawing."""

from collections.abc import Iterable, Iterator

from knncli.report.blocks import Block, Heading, Paragraph, Table
from knncli.report.plain_text.common_tables import plain

DEFAULT_LINE_SIZE = 79


def render(blocks: Iterable[Block], line_size: int = DEFAULT_LINE_SIZE) -> Iterator[str]:
    """Yield lines, each with its line break. No work is done until the first is asked for."""
    for block in blocks:
        if isinstance(block, Heading):
            if block.spaced:
                yield "\n"
            if block.ruled:
                yield "-" * line_size + "\n"
            yield block.text + "\n"
        elif isinstance(block, Paragraph):
            yield from _paragraph(block)
        elif isinstance(block, Table):
            draw = block.draw or plain
            for line in draw(block, line_size):
                yield line + "\n"


def _paragraph(paragraph: Paragraph) -> Iterator[str]:
    if paragraph.spaced:
        yield "\n"
    margin = " " * paragraph.indent
    for number, line in enumerate(paragraph.lines, start=1):
        left_open = paragraph.continued and number == len(paragraph.lines)
        yield margin + line + ("" if left_open else "\n")
