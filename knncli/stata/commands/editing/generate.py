"""generate and replace."""

from collections.abc import Callable

import numpy as np

from knncli.data import missing
from knncli.data.dataset import Variable, as_float
from knncli.engine.arrays import Array
from knncli.errors import Span, counted
from knncli.report.result import Note, Result, generated
from knncli.stata.commands import command
from knncli.stata.language import sequential, varlist, words
from knncli.stata.language.expressions import Node, parse_expression
from knncli.stata.language.operators import Value, is_text, mismatch
from knncli.stata.language.qualifiers import in_range, selected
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
    kind, target = varlist.typed(target)
    target, value_label = words.partition(target, ":")
    data = workspace.data
    name = varlist.new_name(data, target.text, target)
    scope = selected(workspace, call)
    values = scope.column(expression)
    if kind and (kind == "str") != is_text(values):
        raise mismatch(
            expression.span,
            f"the result is {'a string' if is_text(values) else 'a number'}, but the type is "
            f"{kind}",
        )
    variable = Variable.of(scope.spread(values), kind or workspace.default_type)
    data = data.with_variables(
        {name: variable._replace(value_label=value_label.text if value_label else "")}
    )
    if side := call.options.one_of("before", "after"):
        data = data.moved(
            [name], varlist.variable_name(workspace.data, call.options[side]), side == "after"
        )
    workspace.data = data
    return generated({name: variable})


@command("replace", "varname = exp", "if in by")
def replace(workspace: Workspace, call: Call) -> Result:
    target, expression = _assignment(call)
    data, scope = workspace.data, in_range(workspace, call)
    name = varlist.variable_name(data, target)
    old = data.variables[name]

    def check(value: Value) -> Value:
        if is_text(value) != old.is_text:
            raise mismatch(
                target,
                f"{name} holds {'strings' if old.is_text else 'numbers'}, and the new value "
                "is of the other kind",
            )
        return value

    if any(sequential.looks_back(scope, name, node) for node in (expression, call.condition)):
        store: Callable[[Value], Value] = (
            (lambda value: as_float(check(value))) if old.type == "float" else check
        )
        values = sequential.replaced(scope, name, expression, call.condition, store)
    else:
        scope = selected(workspace, call)
        values = old.values.copy()
        values[scope.rows] = check(scope.value(expression))
    new = old.with_values(values)
    changed = _differs(old.values, new.values)
    changes = int(np.count_nonzero(changed))
    emptied = int(np.count_nonzero(changed & new.is_missing()))
    if changes:
        workspace.data = data.with_variables({name: new})
    widened = [f"variable {name} was {old.type} now {new.type}"] * (
        bool(changes) and new.type != old.type
    )
    summary = (
        f"({counted(changes, 'real change')} made{f', {emptied:,} to missing' * bool(emptied)})"
    )
    return Note(*widened, summary, N_changed=changes, N_to_missing=emptied)


def _differs(old: Array, new: Array) -> Array:
    return old != new if is_text(old) else missing.sortable(old) != missing.sortable(new)
