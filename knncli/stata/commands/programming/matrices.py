"""Matrices, and moving between them and variables."""

import math
import re

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array
from knncli.data import names
from knncli.data.dataset import NUMERIC_TYPES, Dataset, Variable
from knncli.data.edit.appending import lengthened
from knncli.data.formats import parse_format
from knncli.data.matrix import Matrix, replaced_from
from knncli.errors import KnnError, ReturnCode, Span
from knncli.report.data.contents import MatrixListing
from knncli.report.data.matlist import Layout, matlist
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import varlist, words
from knncli.stata.language.expression_parser import Subscript, parse_expression
from knncli.stata.language.expressions.evaluate import Scope
from knncli.stata.language.expressions.matrices import matrix_value, place_among
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

WIDEST_MARGIN = 80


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


@command(
    "matlist",
    "expression",
    options="FORmat(%fmt) TITle(text) ROWtitle(text) TWidth(#) LEFT(#) "
    "BORder[(ALL|Rows|Columns|Top|Bottom)] LINes(EQ|Oneline|None) NAMes(All|Rows|Columns|None) "
    "NOHAlf NOBlank",
)
def list_in_table(workspace: Workspace, call: Call) -> Result:
    if not call.main:
        raise call.misused()
    options = call.options
    border = options.text("border") or ("all" if "border" in options else "")
    layout = Layout(
        parse_format(options.text("format", "%9.0g"), "number", options.get("format")),
        stub_width=options.integer("twidth", 12, 3, WIDEST_MARGIN),
        margin=options.integer("left", 0, 0, WIDEST_MARGIN),
        border=border,
        lines=options.text("lines", "eq"),
        names=options.text("names", "all"),
        blank_first="noblank" not in options,
    )
    return matlist(
        matrix_value(workspace, call.main),
        layout,
        title=options.text("title"),
        row_title=options.text("rowtitle"),
        half="nohalf" not in options,
    )


def row_names(data: Dataset, span: Span, rows: Array) -> list[str]:
    """The values of the variable that is named, made fit to name a matrix's rows."""
    source = varlist.variable_name(data, span)
    shown = data.shown(source, data.variables[source].values[rows], labeled=False)
    return [re.sub(r"[ .]", "_", text.strip()) for text in shown]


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


@command("mkmat", "varlist", "if in", "MATrix(name) NOMISsing ROWNames(varname)")
def make_matrix(workspace: Workspace, call: Call) -> None:
    if not call.main:
        raise call.misused()
    data = workspace.data
    columns = varlist.numeric_varlist(data, call.main)
    rows = selected(workspace, call).positions
    if "nomissing" in call.options:
        for name in columns:
            rows = rows[~data.variables[name].is_missing()[rows]]
    if not len(rows):
        raise KnnError("no observations", ReturnCode.NO_OBSERVATIONS)
    limits.check(max(len(rows), len(columns)), limits.MATRIX_COLUMNS, "rows or columns in a matrix")
    values = np.column_stack([data.variables[name].values[rows] for name in columns])
    whole = Matrix.plain(values)._replace(columns=columns)
    if "rownames" in call.options:
        whole = whole._replace(rows=row_names(data, call.options["rownames"], rows))
    if "matrix" not in call.options:
        for place, name in enumerate(columns):
            workspace.matrices[name] = Matrix(values[:, [place]], whole.rows, [name])
    elif names.is_valid(call.options.text("matrix")):
        workspace.matrices[call.options.text("matrix")] = whole
    else:
        raise KnnError("expected a name here", ReturnCode.SYNTAX, call.options["matrix"])


@command("svmat", "[type] matrix", options="Names(col, matcol or a stub)")
def save_matrix(workspace: Workspace, call: Call) -> Result | None:
    storage, source = varlist.typed(call.main)
    if not source or (storage and storage not in NUMERIC_TYPES):
        raise call.misused()
    matrix = Scope(workspace).matrix(parse_expression(source))
    new_names = _variable_names(matrix, source.text, call.options.text("names", source.text))
    if len(set(new_names)) < len(new_names):
        raise KnnError("two columns have the same name", ReturnCode.ALREADY_DEFINED, source)
    varlist.check_room(workspace.data, len(new_names))
    before = len(workspace.data)
    height = len(matrix.rows)
    data = lengthened(workspace.data, height) if height > before else workspace.data
    filled = Scope(workspace, slice(height))
    variables = {}
    for name, column in zip(new_names, matrix.values.T, strict=True):
        values = filled.spread(column.copy()) if height < before else column.copy()
        variable = Variable.of(values, storage or workspace.default_type)
        variables[varlist.new_name(data, name, source)] = variable
    workspace.data = data.with_variables(variables)
    if height <= before:
        return None
    return Note(
        f"number of observations will be reset to {height}",
        f"Number of observations (_N) was {before:,}, now {height:,}.",
    )


def _variable_names(matrix: Matrix, matrix_name: str, rule: str) -> list[str]:
    if rule == "col":
        return [name.rpartition(":")[2] for name in matrix.columns]
    if rule == "eqcol":
        return [name.replace(":", "") if ":" in name else f"_{name}" for name in matrix.columns]
    if rule == "matcol":
        return [matrix_name + name.rpartition(":")[2] for name in matrix.columns]
    return [f"{rule}{number}" for number in range(1, len(matrix.columns) + 1)]
