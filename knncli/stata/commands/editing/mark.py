"""Marking the rows to use: mark and markout."""

from knncli.data.marking import incomplete_rows, marked_out, marker_of
from knncli.data.weights import counted_rows
from knncli.errors import KnnError, ReturnCode
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.expressions import parse_expression
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import new_name, variable_name, varlist
from knncli.stata.runtime.workspace import Workspace


@command("mark", "newvar", "if in aweight fweight pweight", "ZEROweight")
def mark(workspace: Workspace, call: Call) -> None:
    data = workspace.data
    (target,) = call.words(1, 1)
    name = new_name(data, target.text, target)
    scope = selected(workspace, call)
    if call.weight is not None:
        weights = scope.numbers(parse_expression(call.weight))
        used = counted_rows(weights, call.weight_kind, call.weight)
        if "zeroweight" in call.options:
            used |= weights == 0
        scope = scope.where(used)
    workspace.data = data.with_variables({name: marker_of(data, scope.rows)})


@command("markout", "marker [varlist]", options="Strok SYSMISsok")
def markout(workspace: Workspace, call: Call) -> None:
    if not call.main:
        raise call.misused()
    data = workspace.data
    first = words.words(call.main)[0]
    others = call.main.cut(first.end)
    name = variable_name(data, first)
    marker = data.variables[name]
    if marker.type != "byte":
        raise KnnError(f"{name} not byte; make it with mark", ReturnCode.SYNTAX, first)
    names = varlist(data, others) if others else []
    strings = [each for each in names if data.variables[each].is_text]
    if strings and "strok" not in call.options:
        workspace.console.hint(f"{strings[0]} is a string, so every row is marked out; see strok")
        marker = marked_out(marker, slice(None))
    else:
        incomplete = incomplete_rows(data, names, allow_plain="sysmissok" in call.options)
        marker = marked_out(marker, incomplete)
    workspace.data = data.with_variables({name: marker})
