"""order: the order of the variables."""

from knncli.errors import KnnError, ReturnCode
from knncli.stata.commands import command
from knncli.stata.language import varlist
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command("order", "varlist", options="FIRST LAST Before(varname) After(varname) ALPHAbetic")
def order(workspace: Workspace, call: Call) -> None:
    data = workspace.data
    where = call.options.one_of("first", "last", "before", "after")
    names = varlist.varlist(data, call.main)
    if "alphabetic" in call.options:
        names = sorted(names)
    if where in ("before", "after"):
        beside = varlist.variable_name(data, call.options[where])
        if beside in names:
            raise KnnError(
                f"{beside} cannot be placed beside itself", ReturnCode.SYNTAX, call.options[where]
            )
        workspace.data = data.moved(names, beside, after=where == "after")
    else:
        others = [name for name in data.variables if name not in names]
        workspace.data = data.keeping(others + names if where == "last" else names + others)
