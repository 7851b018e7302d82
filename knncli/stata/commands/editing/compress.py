"""compress: the narrowest storage types that lose nothing."""

from knncli.stata.commands import command
from knncli.stata.language import varlist
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command("compress", "[varlist]")
def compress(workspace: Workspace, call: Call) -> None:
    data = workspace.data
    narrowed = {}
    for name in varlist.varlist(data, call.main, default_all=True):
        old = data.variables[name]
        new = old.compressed()
        if new.type != old.type:
            narrowed[name] = new
    if narrowed:
        workspace.data = data.with_variables(narrowed)
