"""Matrices."""

import math

from knncli.data import names
from knncli.data.formats import parse_format
from knncli.data.submatrix import replaced_from
from knncli.errors import KnnError, ReturnCode, Span
from knncli.report.contents import MatrixListing
from knncli.report.result import Result
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.evaluate import Scope
from knncli.stata.language.expressions import Subscript, parse_expression
from knncli.stata.language.matrix_expressions import matrix_value, place_among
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
    else:
        _replace_part(workspace, call, target, expression)


def _replace_part(workspace: Workspace, call: Call, target: Span, expression: Span) -> None:
    node = parse_expression(target)
    if not isinstance(node, Subscript) or len(node.indices) != 2 or node.span.text in ("r", "e"):
        raise call.misused(target)
    old = Scope(workspace).matrix(node.target)
    part = matrix_value(workspace, expression)
    row = place_among(workspace, node.indices[0], old.rows, target)
    column = place_among(workspace, node.indices[1], old.columns, target)
    new = replaced_from(old, part, row, column)
    if new is None:
        raise KnnError(
            f"conformability error: {node.span.text} is {len(old.rows)} x {len(old.columns)}",
            ReturnCode.CONFORMABILITY,
            target,
        )
    workspace.matrices[node.span.text] = new


@command("MATrix List", "name", options="Format(%fmt) TITle(text) NOHeader NOHAlf")
def list_matrix(workspace: Workspace, call: Call) -> Result:
    options = call.options
    return MatrixListing(
        call.main.text,
        Scope(workspace).matrix(parse_expression(call.main)),
        parse_format(options.text("format", "%10.0g"), "number", options.get("format")),
        header="noheader" not in options,
        half="nohalf" not in options,
        title=options.text("title"),
    )


def _name(workspace: Workspace, span: Span) -> str:
    if span.text not in workspace.matrices:
        raise KnnError(f"matrix {span.text} not found", ReturnCode.NOT_FOUND, span)
    return span.text


def _labels(given: Span | None, wanted: int) -> list[str]:
    labels = words.free_words(given.text if given else "")
    if len(labels) != wanted:
        raise KnnError(
            f"conformability error: expected {wanted} names", ReturnCode.CONFORMABILITY, given
        )
    return labels


@command("MATrix ROWNames", "name = names", "raw")
def name_rows(workspace: Workspace, call: Call) -> None:
    target, given = words.partition(call.main, "=")
    matrix = workspace.matrices[_name(workspace, target)]
    workspace.matrices[target.text] = matrix._replace(rows=_labels(given, len(matrix.rows)))


@command("MATrix COLNames", "name = names", "raw")
def name_columns(workspace: Workspace, call: Call) -> None:
    target, given = words.partition(call.main, "=")
    matrix = workspace.matrices[_name(workspace, target)]
    workspace.matrices[target.text] = matrix._replace(columns=_labels(given, len(matrix.columns)))


@command("MATrix drop", "names | _all")
def drop(workspace: Workspace, call: Call) -> None:
    if call.main.text == "_all":
        gone = list(workspace.matrices)
    else:
        gone = [_name(workspace, word) for word in call.words(1, math.inf)]
    workspace.matrices = {
        name: matrix for name, matrix in workspace.matrices.items() if name not in gone
    }
