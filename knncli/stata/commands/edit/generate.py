"""generate and replace."""

import numpy as np

from knncli.data.dataset import Variable, as_float
from knncli.errors import Span, counted
from knncli.report.result import Note, Result, generated
from knncli.stata.commands import command
from knncli.stata.commands.edit.new_labels import label_name
from knncli.stata.language import varlist, words
from knncli.stata.language.expression_parser import Node, parse_expression
from knncli.stata.language.expressions import sequential_replace
from knncli.stata.language.expressions.operators import Value, is_text, mismatch
from knncli.stata.language.expressions.qualifiers import in_range, selected
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


def _assignment(call: Call) -> tuple[Span, Node]:
    target, expression = words.partition(call.main, "=")
    if not target or expression is None:
        raise call.misused()
    return target, parse_expression(expression)


@command("Generate", "[type] newvar[:label] = exp", "if in by", "BEFORE(varname) AFTER(varname)")
def generate(workspace: Workspace, call: Call) -> Result:
    target, expression = _assignment(call)
    storage, target = varlist.typed(target)
    target, value_label = words.partition(target, ":")
    name = varlist.new_name(workspace.data, target.text, target)
    scope = selected(workspace, call)
    values = scope.column(expression)
    wants_text = storage == "str"
    if storage and wants_text != is_text(values):
        found = "a string" if is_text(values) else "a number"
        raise mismatch(expression.span, f"the result is {found}, but the type is {storage}")
    variable = Variable.of(scope.spread(values), storage or workspace.default_type)
    if value_label:
        variable = variable._replace(value_label=label_name(value_label))
    data = workspace.data.with_variables({name: variable})
    side = call.options.one_of("before", "after")
    if side:
        beside = varlist.variable_name(workspace.data, call.options[side])
        data = data.moved([name], beside, after=side == "after")
    workspace.data = data
    return generated({name: variable})


@command("replace", "varname = exp", "if in by")
def replace(workspace: Workspace, call: Call) -> Result:
    target, expression = _assignment(call)
    scope = in_range(workspace, call)
    name = varlist.variable_name(workspace.data, target)
    old = workspace.data.variables[name]

    def checked(value: Value) -> Value:
        if is_text(value) != old.is_text:
            kind = "strings" if old.is_text else "numbers"
            raise mismatch(target, f"{name} holds {kind}, and the new value is of the other kind")
        return value

    def rounded(value: Value) -> Value:
        value = checked(value)
        if old.type == "float":
            return as_float(value)
        # A whole number may yet be kept in an integer type, with more digits than a float has.
        return np.where(value == np.trunc(value), value, as_float(value))[()]

    if any(
        sequential_replace.looks_back(scope, name, node) for node in (expression, call.condition)
    ):
        # Later rows read what earlier rows stored, so a float is rounded at once.
        is_float = old.type_for_fractions(workspace.default_type) == "float"
        store = rounded if is_float else checked
        values = sequential_replace.replaced(scope, name, expression, call.condition, store)
    else:
        scope = selected(workspace, call)
        values = old.values.copy()
        values[scope.rows] = checked(scope.value(expression))
    return _store_changes(workspace, name, old.with_values(values, workspace.default_type))


def _store_changes(workspace: Workspace, name: str, new: Variable) -> Result:
    """Put the variable in place of the old one if any value differs, and say how many do."""
    old = workspace.data.variables[name]
    changes, emptied = new.changes_from(old)
    notes = []
    if changes:
        workspace.data = workspace.data.with_variables({name: new})
        if new.type != old.type:
            notes.append(f"variable {name} was {old.type} now {new.type}")
    summary = f"{counted(changes, 'real change')} made"
    if emptied:
        summary += f", {emptied:,} to missing"
    notes.append(f"({summary})")
    return Note(*notes, N_changed=changes, N_to_missing=emptied)
