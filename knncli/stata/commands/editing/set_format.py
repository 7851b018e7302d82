"""format: how variables are shown."""

import math

from knncli.data import formats
from knncli.data.dataset import Dataset
from knncli.report.blocks import Table
from knncli.report.result import Ready, Result
from knncli.stata.commands import command
from knncli.stata.language import varlist
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command("FORMat", "varlist %fmt | %fmt varlist | [varlist]")
def set_format(workspace: Workspace, call: Call) -> Result | None:
    data = workspace.data
    if "%" not in call.main.text:
        return _listing(data, varlist.varlist(data, call.main, default_all=True))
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
    return None


def _listing(data: Dataset, names: list[str]) -> Result:
    shown = {name: data.variables[name].format_text() for name in names}
    rows = [[name, form] for name, form in shown.items()]
    table = Table.from_rows(["Variable name", "Display format"], rows, stub_columns=2)
    return Ready(table, formats=shown)
