"""`replace` when it looks back at the variable that it is changing, as in x[_n-1].

Rows must then be done in order. All that does not depend on earlier rows is still computed at once.
Here a "lookup" is a subscript on the variable that is being changed.
"""

from collections.abc import Callable
from typing import TypeGuard

import numpy as np

from knncli.compute.arrays import Array
from knncli.data import missing
from knncli.data.lookup import find_variable
from knncli.errors import ReturnCode, Span, Unsupported
from knncli.stata.language.expression_parser import Chain, Function, Node, Subscript, walk
from knncli.stata.language.expressions import draws, postfix
from knncli.stata.language.expressions.evaluate import NO_ROW, Scope
from knncli.stata.language.expressions.operators import Value, truth
from knncli.stats.summary import running_sums

# A function from a row's place in the scope to a value for that row.
ByPlace = Callable[[int], Value]


class _DrawnOnce(Scope):
    """A scope that keeps its random draws, as parts of an expression are computed separately."""

    def __init__(self, scope: Scope, expressions: list[Node]) -> None:
        super().__init__(scope.context, scope.rows, scope.edges)
        self._draws: dict[Span, Value] = {}
        for node in expressions:
            self._uniforms |= draws.deal_uniforms(self.context.random, node, self.size)

    def _deal(self, node: Node) -> None:
        """Do nothing, as all the uniforms were dealt at the start."""

    def _drawn(self, call: Function) -> Value:
        if call.span not in self._draws:
            self._draws[call.span] = super()._drawn(call)
        return self._draws[call.span]


def _is_lookup(node: Node, scope: Scope, name: str) -> TypeGuard[Subscript]:
    return (
        isinstance(node, Subscript)
        and len(node.indices) == 1
        and find_variable(scope.data, node.span.text) == [name]
    )


def _has_lookup(node: Node, scope: Scope, name: str) -> bool:
    return any(_is_lookup(inner, scope, name) for inner in walk(node))


def looks_back(scope: Scope, name: str, node: Node | None) -> bool:
    """Say whether any row's value could depend on an earlier row of the variable."""
    if node is None:
        return False
    for inner in walk(node):
        if _is_lookup(inner, scope, name):
            if draws.random_calls(inner):
                return True  # Finding out for sure would use up draws.
            with np.errstate(all="ignore"):
                targets = scope.targets(inner)
            if _points_back(targets, scope.positions).any():
                return True
    return False


def _points_back(targets: Array, rows: Array) -> Array:
    return (targets != NO_ROW) & (targets < rows)


def replaced(
    scope: Scope,
    name: str,
    expression: Node,
    condition: Node | None,
    store: Callable[[Value], Value],
) -> Array:
    """Compute the variable's new values. `store` rounds a value as the variable would."""
    if condition is not None and not looks_back(scope, name, condition):
        scope = scope.where(scope.holds(condition))
        condition = None
    scope = _DrawnOnce(scope, [expression] if condition is None else [condition, expression])
    with np.errstate(all="ignore"):
        if condition is None:
            if _is_lookup(expression, scope, name):
                return _copied(scope, name, expression)
            steps = _running_steps(scope, name, expression)
            if steps is not None:
                return _accumulated(scope.data.variables[name].values, scope.positions, steps)
        return _row_by_row(scope, name, expression, condition, store)


def _with_blank(scope: Scope, name: str) -> Array:
    """Copy the variable and add a blank at the end, where the index NO_ROW finds it."""
    variable = scope.data.variables[name]
    return np.append(variable.values, np.array([variable.blank], dtype=variable.values.dtype))


def _copied(scope: Scope, name: str, lookup: Subscript) -> Array:
    """Compute `replace x = x[...]`, in which a row may copy a row that is itself a copy."""
    values = _with_blank(scope, name)
    rows = scope.positions
    targets = scope.targets(lookup)
    backward = _points_back(targets, rows)

    # A row that does not point back gets a value that the variable had at the start.
    origin = np.arange(len(values))
    origin[rows[~backward]] = targets[~backward]

    # The others follow their pointers to such a row. Each round doubles the length of a hop.
    hop = np.arange(len(values))
    moving = rows[backward]
    hop[moving] = targets[backward]
    while len(moving):
        moving = moving[hop[hop[moving]] != hop[moving]]
        hop[moving] = hop[hop[moving]]
    return values[origin[hop]][:-1]


def _running_steps(scope: Scope, name: str, node: Node) -> Array | None:
    """Find what each row adds to the one before, if the expression is just such a running sum."""
    variable = scope.data.variables[name]
    # A float is rounded after every addition, which a sum of all the steps would not do.
    if variable.is_text or variable.type == "float":
        return None
    if not isinstance(node, Chain) or [symbol.text for symbol in node.operators] != ["+"]:
        return None
    left, right = node.operands
    for lookup, step in ((left, right), (right, left)):
        if _is_lookup(lookup, scope, name) and not looks_back(scope, name, step):
            targets = scope.targets(lookup)
            outside = targets == NO_ROW
            if (outside | (targets == scope.positions - 1)).all():
                return np.where(outside, np.nan, scope.numbers(step))
    return None


def _accumulated(values: Array, rows: Array, steps: Array) -> Array:
    """Make each of `rows` the row before plus its step."""
    terms = values.copy()
    terms[rows] = steps
    starts_run = np.ones(len(values), dtype=bool)
    starts_run[rows] = False
    sums = missing.cleaned(running_sums(terms, starts_run.cumsum()))
    return np.where(starts_run, values, sums)


def _row_by_row(
    scope: Scope,
    name: str,
    expression: Node,
    condition: Node | None,
    store: Callable[[Value], Value],
) -> Array:
    values = _with_blank(scope, name)
    compute = _compiled(scope, name, expression, values)
    wanted = None if condition is None else _compiled(scope, name, condition, values)
    for place, row in enumerate(scope.positions.tolist()):
        if wanted is None or truth(wanted(place), None):
            values[row] = store(compute(place))
    return values[:-1]


def _compiled(scope: Scope, name: str, root: Node, values: Array) -> ByPlace:
    """Prepare an expression to be computed a row at a time, with its lookups reading `values`."""

    def is_leaf(node: Node) -> bool:
        return postfix.is_leaf(node) or not _has_lookup(node, scope, name)

    program = [
        step if isinstance(step, postfix.Operation) else _reader(scope, name, step, values)
        for step in postfix.steps(root, is_leaf)
    ]
    return lambda place: postfix.run(program, lambda read: read(place))


def _reader(scope: Scope, name: str, node: Node, values: Array) -> ByPlace:
    if not _has_lookup(node, scope, name):
        return scope.column(node).tolist().__getitem__
    if _is_lookup(node, scope, name) and not looks_back(scope, name, node.indices[0]):
        targets = scope.targets(node).tolist()
        return lambda place: values[targets[place]]
    raise Unsupported(
        f"replace cannot look back at {name} inside this; do it in two steps",
        node.span,
        code=ReturnCode.SYNTAX,
    )
