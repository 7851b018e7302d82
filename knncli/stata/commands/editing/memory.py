"""The dataset as a whole: clear, input, preserve and restore."""

import numpy as np

from knncli.data import missing
from knncli.data.combine import appended, lengthened
from knncli.data.dataset import Dataset, Variable
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.commands import command
from knncli.stata.language import varlist, words
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.interpreter import expanded, located
from knncli.stata.runtime.workspace import Workspace


@command("clear", "[all | results | matrix]")
def clear(workspace: Workspace, call: Call) -> None:
    what = (
        words.keyword(
            call.main, ["all", "*", "results", "matrix", "mata", "programs"], "thing to clear"
        )
        if call.main
        else "data"
    )
    everything = what in ("all", "*")
    if everything or what == "data":
        workspace.data = Dataset()
    if everything or what == "matrix":
        workspace.matrices, workspace.scalars = {}, {} if everything else workspace.scalars
    if everything or what == "results":
        workspace.r, workspace.model, workspace.estimates = {}, None, {}


@command("preserve")
def preserve(workspace: Workspace, call: Call) -> None:
    if workspace.frame.preserved is not None:
        raise KnnError("already preserved; restore first", ReturnCode.ALREADY_PRESERVED)
    workspace.frame.preserved = workspace.data


@command("restore", options="NOT PRESERVE")
def restore(workspace: Workspace, call: Call) -> None:
    how, frame = call.options.one_of("not", "preserve"), workspace.frame
    if frame.preserved is None:
        raise KnnError("nothing to restore; preserve first", ReturnCode.NOTHING_PRESERVED)
    if how != "not":
        workspace.data = frame.preserved
    if how != "preserve":
        frame.preserved = None


def _declared(data: Dataset, span: Span) -> dict[str, str | None]:
    """New variables and their types, from `a str5 b byte(c d)`."""
    types: dict[str, str | None] = {}
    kind = None
    for word in words.find_all(span, r"\w+\s*\(\0*\)|" + varlist.ITEM):
        head, inside = words.called(word)
        if varlist.TYPES.fullmatch(head.text):
            kind = "str" if head.text.startswith("str") else head.text
            if inside is None:
                continue
        for name in varlist.new_names(data, inside or word):
            if name in types:
                raise KnnError(f"variable {name} is named twice", ReturnCode.ALREADY_DEFINED, word)
            types[name] = kind
        kind = None
    return types


@command("INPut", "[type] newvar [[type] newvar ...]", "block")
def input_rows(workspace: Workspace, call: Call) -> None:
    data = workspace.data
    types = _declared(data, call.main)
    if not types or not call.statement or call.statement.body is None:
        raise KnnError("write input and the variables, then a line for each observation, then end")
    columns: dict[str, list[float | str]] = {name: [] for name in types}
    for row in call.statement.body:
        with located(workspace, row):
            line = expanded(workspace, row.line.text)
            cells = list(words.find_all(line, r"[^\s,]+"))
            if len(cells) != len(types):
                raise KnnError(
                    f"expected {len(types)} values, not {len(cells)}; "
                    "put text with blanks in quotes",
                    ReturnCode.SYNTAX,
                    line,
                )
            for (name, kind), cell in zip(types.items(), cells, strict=True):
                columns[name].append(
                    words.unquoted(cell)
                    if kind == "str"
                    else missing.BY_NAME.get(cell.text) or words.number(cell, -8e307, 8e307)
                )
    made = Dataset.of(
        {
            name: Variable.of(
                np.array(values, dtype=object if types[name] == "str" else float),
                types[name] or workspace.default_type,
            )
            for name, values in columns.items()
        }
    )
    if not len(data):
        workspace.data = appended(data, made)
        return
    count = max(len(data), len(made))
    workspace.data = lengthened(data, count).with_variables(lengthened(made, count).variables)
