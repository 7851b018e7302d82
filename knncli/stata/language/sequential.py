"""`replace` when it looks back at the variable that it is changing, as in x[_n-1].

Rows must then be done in order. All that does not depend on earlier rows is still computed at once.
"""

from collections.abc import Callable

import numpy as np

from knncli.data import missing
from knncli.data.lookup import find_variable
from knncli.engine.arrays import Array
from knncli.engine.statistics import running_sums
from knncli.errors import KnnError, ReturnCode
from knncli.stata.language import operators
from knncli.stata.language.draws import RANDOM
from knncli.stata.language.evaluate import NAMED, Scope, combiner
from knncli.stata.language.expressions import (
    Chain,
    Function,
    Node,
    Subscript,
    Token,
    Unary,
    children,
    walk,
)
from knncli.stata.language.operators import Value


def _is_lookup(scope: Scope, name: str, node: Node) -> bool:
    return (
        isinstance(node, Subscript)
        and len(node.indices) == 1
        and find_variable(scope.data, node.span.text) == [name]
    )


def looks_back(scope: Scope, name: str, node: Node | None) -> bool:
    """Whether any row's value would depend on an earlier row of the variable."""
    for inner in walk(node) if node else ():
        if isinstance(inner, Subscript) and _is_lookup(scope, name, inner):
            with np.errstate(all="ignore"):
                targets = scope.targets(inner)
            if ((targets >= 0) & (targets < scope.positions)).any():
                return True
    return False


def replaced(
    scope: Scope,
    name: str,
    expression: Node,
    condition: Node | None,
    store: Callable[[Value], Value],
) -> Array:
    """The variable's new values. `store` rounds a value as the variable would."""
    if condition is not None and not looks_back(scope, name, condition):
        scope, condition = scope.where(scope.holds(condition)), None
    variable = scope.data.variables[name]
    # A subscript that is out of range reads the blank at the end.
    values = np.append(variable.values, np.array([variable.blank], dtype=variable.values.dtype))
    with np.errstate(all="ignore"):
        if (
            condition is None
            and isinstance(expression, Subscript)
            and _is_lookup(scope, name, expression)
        ):
            return values[_origins(scope.positions, scope.targets(expression), len(values))][:-1]
        if (
            condition is None
            and variable.type != "float"
            and (step := _running_step(scope, name, expression)) is not None
        ):
            return _accumulated(variable.values, scope.positions, step)
        compute = _compiled(scope, name, expression, values)
        wanted = condition and _compiled(scope, name, condition, values)
        for place, row in enumerate(scope.positions.tolist()):
            if not wanted or operators.truth(wanted(place), None):
                values[row] = store(compute(place))
    return values[:-1]


def _running_step(scope: Scope, name: str, node: Node) -> Array | None:
    """What each row adds to the one before, if the expression is just such a running sum."""
    if not isinstance(node, Chain) or [symbol.text for symbol in node.operators] != ["+"]:
        return None
    for lookup, step in (node.operands, node.operands[::-1]):
        if (
            isinstance(lookup, Subscript)
            and _is_lookup(scope, name, lookup)
            and not looks_back(scope, name, step)
        ):
            targets = scope.targets(lookup)
            if (
                not scope.data.variables[name].is_text
                and ((targets == scope.positions - 1) | (targets < 0)).all()
            ):
                return np.where(targets < 0, np.nan, scope.numbers(step))
    return None


def _accumulated(values: Array, rows: Array, steps: Array) -> Array:
    """Each of `rows` becomes the row before plus its step."""
    result, starts_run = values.copy(), np.ones(len(values), dtype=bool)
    result[rows], starts_run[rows] = steps, False
    sums = missing.cleaned(running_sums(result, starts_run.cumsum()))
    return np.where(starts_run, values, sums)


def _origins(rows: Array, targets: Array, count: int) -> Array:
    """Where each row's value comes from when rows copy each other, by pointer jumping."""
    origin, hop = np.arange(count), np.arange(count)
    backward = (targets >= 0) & (targets < rows)
    origin[rows[~backward]] = targets[~backward]
    moving = rows[backward]
    hop[moving] = targets[backward]
    while len(moving := moving[hop[hop[moving]] != hop[moving]]):
        hop[moving] = hop[hop[moving]]
    return origin[hop]


def _compiled(scope: Scope, name: str, node: Node, values: Array) -> Callable[[int], Value]:
    """A function from a row's place in the scope to the node's value."""
    if isinstance(node, Token) or not any(_is_lookup(scope, name, inner) for inner in walk(node)):
        return scope.column(node).tolist().__getitem__
    if isinstance(node, Function | Unary | Chain) and node.span.text not in (*NAMED, *RANDOM):
        combine, parts = (
            combiner(node),
            [_compiled(scope, name, child, values) for child in children(node)],
        )
        return lambda place: combine(*[part(place) for part in parts])
    if (
        isinstance(node, Subscript)
        and _is_lookup(scope, name, node)
        and not looks_back(scope, name, node.indices[0])
    ):
        targets = scope.targets(node).tolist()
        return lambda place: values[targets[place]]
    raise KnnError(
        f"replace cannot look back at {name} inside this; do it in two steps",
        ReturnCode.SYNTAX,
        node.span,
    )
