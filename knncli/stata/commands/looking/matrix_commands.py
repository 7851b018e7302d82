"""Matrices."""

import numpy as np

from knncli.data import names
from knncli.data.formats import parse_format
from knncli.errors import KnnError, ReturnCode, Span
from knncli.report.contents import MatrixListing
from knncli.report.result import Result
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.evaluate import Scope, scalar_number
from knncli.stata.language.expressions import Subscript, parse_expression
from knncli.stata.language.matrix_expressions import matrix_value
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command("MATrix", "name = expression | name[row, column] = exp", "raw")
@command("MATrix DEFine", "name = expression", "raw")
@command("MATrix INput", "name = (#, # \\ #, #)", "raw")
def define(workspace: Workspace, call: Call) -> None:
    target, expression = words.partition(call.main, "=")
    if not target or not expression:
        raise call.misused()
    if names.is_valid(target.text):
        workspace.matrices[target.text] = matrix_value(workspace, expression)
        return
    node = parse_expression(target)
    if not isinstance(node, Subscript) or len(node.indices) != 2 or node.span.text in ("r", "e"):
        raise call.misused(target)
    old, part = Scope(workspace).matrix(node.target), matrix_value(workspace, expression).values
    corner = np.array([scalar_number(workspace, index) - 1 for index in node.indices])
    if not ((corner >= 0) & (corner + part.shape <= old.values.shape)).all():
        raise KnnError(
            f"conformability error: {node.span.text} is {len(old.rows)} x {len(old.columns)}",
            ReturnCode.CONFORMABILITY,
            target,
        )
    (top, left), values = corner.astype(int), old.values.copy()
    values[top : top + part.shape[0], left : left + part.shape[1]] = part
    workspace.matrices[node.span.text] = old._replace(values=values)


@command("MATrix List", "name", options="Format(%fmt) TITle(text) NOHeader NOHAlf")
def list_matrix(workspace: Workspace, call: Call) -> Result:
    options, matrix = call.options, Scope(workspace).matrix(parse_expression(call.main))
    form = parse_format(options.text("format", "%10.0g"), "number", options.get("format"))
    return MatrixListing(
        call.main.text,
        matrix,
        form,
        "noheader" not in options,
        "nohalf" not in options,
        options.text("title"),
    )


def _name(workspace: Workspace, span: Span) -> str:
    if span.text not in workspace.matrices:
        raise KnnError(f"matrix {span.text} not found", ReturnCode.NOT_FOUND, span)
    return span.text


@command("MATrix ROWNames", "name = names", "raw")
@command("MATrix COLNames", "name = names", "raw")
def set_names(workspace: Workspace, call: Call) -> None:
    target, given = words.partition(call.main, "=")
    matrix, labels = (
        workspace.matrices[_name(workspace, target)],
        words.free_words(given.text if given else ""),
    )
    by_rows = "ROW" in call.syntax.name
    if len(labels) != len(wanted := matrix.rows if by_rows else matrix.columns):
        raise KnnError(
            f"conformability error: expected {len(wanted)} names", ReturnCode.CONFORMABILITY, given
        )
    workspace.matrices[target.text] = (
        matrix._replace(rows=labels) if by_rows else matrix._replace(columns=labels)
    )


@command("MATrix drop", "names | _all")
def drop(workspace: Workspace, call: Call) -> None:
    gone = (
        list(workspace.matrices)
        if call.main.text == "_all"
        else [_name(workspace, word) for word in call.words(1, np.inf)]
    )
    workspace.matrices = {
        name: matrix for name, matrix in workspace.matrices.items() if name not in gone
    }
