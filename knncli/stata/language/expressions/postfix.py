"""An expression as a flat series of steps, so that computing a deep one needs no recursion.

`a + b * c` becomes: a, b, c, multiply the last two, add the last two. Operators and functions
that need only their arguments' values become operations. Any other node is a leaf, whose value
the caller supplies.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from knncli.errors import KnnError, ReturnCode, Span, suggestion
from knncli.stata.language.expression_parser import LABELED, Chain, Function, Node, Unary, children
from knncli.stata.language.expressions import operators
from knncli.stata.language.expressions.draws import RANDOM
from knncli.stata.language.expressions.functions import FUNCTIONS, NAMED
from knncli.stata.language.expressions.operators import Value
from knncli.stata.language.expressions.signatures import checked
from knncli.stata.language.stata_names import refuse_stata_function

Leaf = TypeVar("Leaf")

_LEAF_FUNCTIONS = {LABELED, *NAMED, *RANDOM}


class Operation(NamedTuple):
    """A step that replaces the last few values with one."""

    apply: Callable[[list[Value]], Value]
    arity: int


def is_leaf(node: Node) -> bool:
    if isinstance(node, Function):
        return node.span.text in _LEAF_FUNCTIONS
    return not isinstance(node, (Unary, Chain))


def steps(root: Node, stop_at: Callable[[Node], bool] = is_leaf) -> Iterator[Node | Operation]:
    """Yield leaves and operations in order. `stop_at` may make leaves of further nodes."""
    waiting: list[Node | Operation] = [root]
    while waiting:
        step = waiting.pop()
        if isinstance(step, Operation) or stop_at(step):
            yield step
        else:
            operands = children(step)
            waiting.append(Operation(_action(step), len(operands)))
            waiting.extend(reversed(operands))


def run(program: Iterable[Leaf | Operation], value_of: Callable[[Leaf], Value]) -> Value:
    """Carry out the steps, asking `value_of` for each leaf."""
    values: list[Value] = []
    for step in program:
        if isinstance(step, Operation):
            first = len(values) - step.arity
            values[first:] = [step.apply(values[first:])]
        else:
            values.append(value_of(step))
    return values[0]


def _action(node: Node) -> Callable[[list[Value]], Value]:
    if isinstance(node, Chain):
        return partial(_fold, node.operators)
    if isinstance(node, Unary):
        return lambda operands: operators.unary(node.span, operands[0])
    name = node.span.text
    if name not in FUNCTIONS:
        refuse_stata_function(node.span)
        advice = suggestion(f"{name}()", (f"{known}()" for known in [*FUNCTIONS, *RANDOM, *NAMED]))
        raise KnnError(f"unknown function {name}(){advice}", ReturnCode.UNKNOWN_FUNCTION, node.span)
    return partial(call, node.span)


def _fold(symbols: tuple[Span, ...], operands: list[Value]) -> Value:
    result = operands[0]
    for place, symbol in enumerate(symbols, start=1):
        result = operators.binary(symbol, result, operands[place])
    return result


def call(name: Span, arguments: list[Value]) -> Value:
    """Apply a function of the table to the values of its arguments."""
    builtin = FUNCTIONS[name.text]
    result = builtin.apply(*checked(builtin.signature, name, arguments))
    if isinstance(result, np.ndarray):
        return result[()]  # An array of no dimensions becomes a single value.
    return result
