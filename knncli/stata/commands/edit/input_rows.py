"""input: data typed in, a line for each observation."""

import numpy as np

from knncli.data import missing
from knncli.data.dataset import Dataset, Variable
from knncli.data.edit.appending import joined
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.commands import command
from knncli.stata.language import varlist, words
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.interpreter import expanded, located
from knncli.stata.runtime.workspace import Workspace

LARGEST_INPUT = 8e307
TYPE_WITH_NAMES = r"\w+\s*\(\0*\)"  # as in byte(c d)


@command("INPut", "[type] newvar [[type] newvar ...]", "block")
def input_rows(workspace: Workspace, call: Call) -> None:
    types = declared_types(workspace.data, call.main)
    if not types or not call.statement or call.statement.body is None:
        raise KnnError("write input and the variables, then a line for each observation, then end")
    rows = []
    for row in call.statement.body:
        with located(workspace, row):
            rows.append(_row(expanded(workspace, row.line.text), types))
    variables = {}
    for name, storage in types.items():
        dtype = object if _is_text(storage) else float
        values = np.array([row[name] for row in rows], dtype=dtype)
        variables[name] = Variable.of(values, storage or workspace.default_type)
    workspace.data = joined(workspace.data, Dataset.of(variables))


def declared_types(data: Dataset, span: Span) -> dict[str, str | None]:
    """New variables and their types, from `a str5 b byte(c d)`."""
    types: dict[str, str | None] = {}
    storage = None
    for word in words.find_all(span, f"{TYPE_WITH_NAMES}|{varlist.ITEM}"):
        head, inside = words.called(word)
        if varlist.TYPES.fullmatch(head.text):
            storage = head.text
            if inside is None:  # the type is for the next word
                continue
        for name in varlist.new_names(data, inside or word):
            if name in types:
                raise KnnError(f"variable {name} is named twice", ReturnCode.ALREADY_DEFINED, word)
            types[name] = storage
        storage = None
    return types


def _is_text(storage: str | None) -> bool:
    return storage is not None and storage.startswith("str")


def _row(line: Span, types: dict[str, str | None]) -> dict[str, float | str]:
    cells = list(words.find_all(line, r"[^\s,]+"))
    if len(cells) != len(types):
        raise KnnError(
            f"expected {len(types)} values, not {len(cells)}; put text with blanks in quotes",
            ReturnCode.SYNTAX,
            line,
        )
    return {name: _value(cell, types[name]) for name, cell in zip(types, cells, strict=True)}


def _value(cell: Span, storage: str | None) -> float | str:
    if _is_text(storage):
        return words.unquoted(cell)
    if cell.text in missing.BY_NAME:
        return missing.BY_NAME[cell.text]
    return words.number(cell, -LARGEST_INPUT, LARGEST_INPUT)
