"""Copying rows and variables: expand and clonevar."""

from knncli.data.combine import expanded
from knncli.data.marking import marker_of
from knncli.errors import counted
from knncli.report.result import Note, Result, generated
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.expressions import parse_expression
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import new_name, variable_name
from knncli.stata.runtime.workspace import Workspace


@command("expand", "[=]exp", "if in", "GENerate(newvar)")
def expand(workspace: Workspace, call: Call) -> Result:
    expression = call.main
    if expression.text.startswith("="):
        expression = expression.cut(expression.start + 1)
    if not expression:
        raise call.misused()
    before = len(workspace.data)
    scope = selected(workspace, call)
    data = expanded(workspace.data, scope.rows, scope.numbers(parse_expression(expression)))
    if "generate" in call.options:
        name = new_name(data, call.options.text("generate"), call.options["generate"])
        data = data.with_variables({name: marker_of(data, slice(before, None))})
    workspace.data = data
    created = len(data) - before
    return Note(f"({counted(created, 'observation')} created)", N_created=created)


@command("clonevar", "newvar = varname", "if in")
def clonevar(workspace: Workspace, call: Call) -> Result:
    target, source = words.partition(call.main, "=")
    if not target or not source:
        raise call.misused()
    data = workspace.data
    name = new_name(data, target.text, target)
    original = data.variables[variable_name(data, source)]
    scope = selected(workspace, call)
    # The header stays with the original, so that other files still match just one column.
    clone = original._replace(
        content=scope.spread(original.values[scope.rows]), header="", indicates="", written=None
    )
    workspace.data = data.with_variables({name: clone})
    return generated({name: clone})
