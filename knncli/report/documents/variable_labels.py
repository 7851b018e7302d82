"""Putting variables' labels in place of their names, in a document for a reader."""

import re
from collections.abc import Iterable

from knncli.data.dataset import Dataset
from knncli.report.blocks import Block, Paragraph, Table, VariableName

# A VariableName may be an interaction, such as g#c.x, or a list.
_JOINTS = {"#": " # ", " ": ", "}


def _parts(text: VariableName) -> list[str]:
    return [part.removeprefix("c.") for part in re.split("([# ])", text.name)]


def _labeled(texts: Iterable[str], data: Dataset) -> list[str]:
    texts = list(texts)
    names = {part for text in texts if isinstance(text, VariableName) for part in _parts(text)}
    titles = data.titles(names)

    def shown(text: str) -> str:
        if not isinstance(text, VariableName) or all(titles[part] == part for part in _parts(text)):
            return text
        return text.prefix + "".join(_JOINTS.get(part, titles[part]) for part in _parts(text))

    return list(map(shown, texts))


def with_labels(block: Block, data: Dataset) -> Block:
    if isinstance(block, Paragraph):
        return Paragraph(*_labeled(block.lines, data))
    if not isinstance(block, Table):
        return block
    columns = []
    for place, head in enumerate(_labeled(block.heads, data)):
        column = block.columns[place]
        cells = _labeled(column.cells, data) if place < block.stub_columns else column.cells
        columns.append(column._replace(head=head, cells=cells))
    captions = [one._replace(text=_labeled([one.text], data)[0]) for one in block.captions]
    return block._replace(columns=columns, captions=captions)
