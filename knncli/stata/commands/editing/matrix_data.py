"""Between variables and matrices: mkmat and svmat."""

import re

import numpy as np

from knncli import limits
from knncli.data import names
from knncli.data.combine import lengthened
from knncli.data.dataset import NUMERIC_TYPES, Variable
from knncli.data.matrix import Matrix
from knncli.errors import KnnError, ReturnCode
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import varlist
from knncli.stata.language.evaluate import Scope
from knncli.stata.language.expressions import parse_expression
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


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
        source = varlist.variable_name(data, call.options["rownames"])
        shown = data.shown(source, data.variables[source].values[rows], labeled=False)
        whole = whole._replace(rows=[re.sub(r"[ .]", "_", text.strip()) for text in shown])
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
