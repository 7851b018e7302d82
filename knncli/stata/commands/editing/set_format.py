"""format: how variables are shown."""

import math

from knncli.data import formats
from knncli.stata.commands import command
from knncli.stata.language import varlist
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command("FORMat", "varlist %fmt | %fmt varlist")
def set_format(workspace: Workspace, call: Call) -> None:
    data = workspace.data
    parts = call.words(2, math.inf)
    if parts[0].text.startswith("%"):
        form = parts[0]
        variables = call.main.cut(form.end)
    else:
        form = parts[-1]
        variables = call.main.cut(end=form.start)
    formatted = {}
    for name in varlist.varlist(data, variables):
        variable = data.variables[name]
        kind = "string" if variable.is_text else "number"
        formats.parse_format(form.text, kind, form)  # refuses a format that does not suit
        formatted[name] = variable._replace(format=form.text)
    workspace.data = data.with_variables(formatted)
