"""The order of the observations: sort and gsort."""

from dataclasses import replace

from knncli.stata.commands import command
from knncli.stata.language import varlist, words
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

SIGNED_NAME = r"[-+]?\s*[^\s+-]+"


@command("SOrt", "varlist", options="STABLE~")
def sort(workspace: Workspace, call: Call) -> None:
    workspace.data = workspace.data.sorted(varlist.varlist(workspace.data, call.main))


@command("gsort", "[+|-]varname ...")
def gsort(workspace: Workspace, call: Call) -> None:
    data = workspace.data
    names = []
    descending = []
    for key in words.find_all(call.main, SIGNED_NAME):
        unsigned = key.text.lstrip("+- ")
        name = varlist.variable_name(data, key.cut(key.end - len(unsigned)))
        names.append(name)
        if key.text.startswith("-"):
            descending.append(name)
    if not names:
        raise call.misused()
    in_order = data.rows(data.sort_order(names, descending))
    workspace.data = replace(in_order, sorted_by=(), changed=data.changed)
