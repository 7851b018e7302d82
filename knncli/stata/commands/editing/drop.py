"""Removing variables or observations: drop and keep."""

from knncli.engine.arrays import Array
from knncli.errors import KnnError, ReturnCode, counted
from knncli.report.result import Note, Result
from knncli.stata.commands import Stores, command
from knncli.stata.language import varlist
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command("drop", "[varlist]", "if in by", stores=Stores.MORE_IN_R)
def drop(workspace: Workspace, call: Call) -> Result:
    _check_one_form(call, "drop")
    data = workspace.data
    if call.restricted:
        return _keep_rows(workspace, data.other_rows(selected(workspace, call).rows))
    named = set(varlist.varlist(data, call.main))
    return _keep_variables(workspace, [name for name in data.variables if name not in named])


@command("keep", "[varlist]", "if in by", stores=Stores.MORE_IN_R)
def keep(workspace: Workspace, call: Call) -> Result:
    _check_one_form(call, "keep")
    data = workspace.data
    if call.restricted:
        return _keep_rows(workspace, selected(workspace, call).rows)
    named = set(varlist.varlist(data, call.main))
    return _keep_variables(workspace, [name for name in data.variables if name in named])


def _check_one_form(call: Call, verb: str) -> None:
    names_variables = bool(call.main)
    if names_variables == call.restricted:  # both, or neither
        raise KnnError(
            f"{verb} takes either variables or if and in, as in `{verb} x y` or `{verb} if x > 0`",
            ReturnCode.SYNTAX,
            call.main,
        )


def _keep_variables(workspace: Workspace, names: list[str]) -> Result:
    dropped = len(workspace.data.variables) - len(names)
    workspace.data = workspace.data.keeping(names)
    return Note(N_drop=0, k_drop=dropped)


def _keep_rows(workspace: Workspace, rows: Array | slice) -> Result:
    data = workspace.data
    deleted = len(data) - len(data.ids[rows])
    if deleted:
        workspace.data = data.rows(rows)
    return Note(f"({counted(deleted, 'observation')} deleted)", N_drop=deleted, k_drop=0)
