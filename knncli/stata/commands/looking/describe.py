"""describe."""

from knncli.report.contents import Description
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import varlist
from knncli.stata.runtime.workspace import Workspace


@command("Describe", "[varlist]", options="Short SImple Fullnames VARList", returns=True)
def describe(workspace: Workspace, call: Call) -> Result:
    names = varlist(workspace.data, call.main, default_all=True)
    description = Description(
        workspace.data, names, whole=not call.main, short="short" in call.options
    )
    if "simple" in call.options:
        return Note("  ".join(names), **description.values())
    return description
