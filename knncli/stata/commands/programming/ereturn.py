"""ereturn: the estimation results of a user's own program."""

from typing import Any

import numpy as np

from knncli.data.matrix import Matrix
from knncli.errors import KnnError, ReturnCode, Span
from knncli.model.posted_estimates import PostedEstimates
from knncli.stata.commands import command
from knncli.stata.commands.programming.macros import macro_text
from knncli.stata.commands.programming.programs import assignment, named_matrix, valid_name
from knncli.stata.language import varlist, words
from knncli.stata.language.expressions.evaluate import scalar, scalar_number
from knncli.stata.language.expressions.matrices import matrix_value
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


def _add(workspace: Workspace, name: str, value: Any) -> None:
    if not workspace.frame.is_eclass:
        raise KnnError(
            "only an e-class program may set e(); define it as: program name, eclass",
            ReturnCode.NOT_ECLASS,
        )
    if name in ("b", "V", "sample"):
        raise KnnError(f"e({name}) can be set only by ereturn post")
    workspace.results.refuse_if_skipped("e")
    workspace.estimates = (workspace.estimates or PostedEstimates()).with_added({name: value})


@command("ERETurn CLEAR")
def clear(workspace: Workspace, call: Call) -> None:
    workspace.estimates = None


@command("ERETurn SCAlar", "name = exp", "raw")
def set_scalar(workspace: Workspace, call: Call) -> None:
    name, expression = assignment(call)
    _add(workspace, name, scalar(workspace, expression))


@command("ERETurn LOCal", 'name [text | "text" | = exp | : function]', "raw")
def set_local(workspace: Workspace, call: Call) -> None:
    name, definition = words.first_word(call.main)
    _add(workspace, valid_name(name), macro_text(workspace, definition))


@command("ERETurn MATrix", "name [=] matrix", "raw", "COPY")
def set_matrix(workspace: Workspace, call: Call) -> None:
    _add(workspace, *named_matrix(workspace, call))


@command(
    "ERETurn POST",
    "[b [V]]",
    options="Obs(#) Dof(#) DEPname(text) Esample(varname) PROPerties(text)",
)
def post(workspace: Workspace, call: Call) -> None:
    """As in Stata, the matrices and the sample's variable are used up."""
    options = call.options
    given = call.words(0, 2)
    matrices = [matrix_value(workspace, word) for word in given]
    _check_posted(matrices, call.main)
    values: dict[str, Any] = dict(zip(("b", "V"), matrices, strict=False))
    values["properties"] = options.text("properties", " ".join(values))
    if "obs" in options:
        values["N"] = scalar_number(workspace, options["obs"])
    if "dof" in options:
        values["df_r"] = scalar_number(workspace, options["dof"])
    if "depname" in options:
        values["depvar"] = options.text("depname")
    sample_ids = np.empty(0, dtype=np.int64)
    if "esample" in options:
        data = workspace.data
        marker = varlist.variable_name(data, options["esample"])
        marks = varlist.numeric_values(data, options["esample"])
        sample_ids = data.ids[(marks != 0) & ~np.isnan(marks)]
        workspace.data = data.keeping(name for name in data.variables if name != marker)
    for word in given:
        workspace.matrices.pop(word.text, None)
    workspace.estimates = PostedEstimates(sample_ids).with_added(values)


def _check_posted(matrices: list[Matrix], span: Span) -> None:
    if not matrices:
        return
    b, *others = matrices
    if len(b.rows) != 1 or any(own.values.shape != (len(b.columns),) * 2 for own in others):
        raise KnnError(
            "conformability error: b must be one row, and V square and as wide",
            ReturnCode.CONFORMABILITY,
            span,
        )
    if any(np.isnan(matrix.values).any() for matrix in matrices):
        raise KnnError("matrix has missing values", ReturnCode.MATRIX_HAS_MISSING, span)
    if any(not own.rows == own.columns == b.columns for own in others):
        raise KnnError(
            "name conflict: the rows and columns of V must be named as the columns of b",
            ReturnCode.NAME_CONFLICT,
            span,
        )
