"""compress: the narrowest storage types that lose nothing."""

from knncli.errors import counted
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import varlist
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

BYTES = {"byte": 1, "int": 2, "long": 4, "float": 4, "double": 8}


@command("compress", "[varlist]")
def compress(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    narrowed = {}
    notes = []
    saved = 0
    for name in varlist.varlist(data, call.main, default_all=True):
        old = data.variables[name]
        new = old.compressed()
        if not old.is_text and BYTES[new.type] < BYTES[old.type]:
            narrowed[name] = new
            notes.append(f"  variable {name} was {old.type} now {new.type}")
            saved += (BYTES[old.type] - BYTES[new.type]) * len(data)
    if narrowed:
        workspace.data = data.with_variables(narrowed)
    return Note(*notes, f"  ({counted(saved, 'byte')} saved)")
