"""The value of an expression, for many rows at once."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from knncli.data import missing
from knncli.data.lookup import find_variable
from knncli.data.matrix import Matrix
from knncli.engine.arrays import Array
from knncli.engine.statistics import running_sums
from knncli.errors import KnnError, ReturnCode, Span, suggestion
from knncli.stata.language import operators
from knncli.stata.language.draws import RANDOM, drawn
from knncli.stata.language.expressions import (
    LABELED,
    Chain,
    Function,
    Node,
    Subscript,
    Token,
    Unary,
    children,
    literal_text,
    parse_expression,
    walk,
)
from knncli.stata.language.functions import FUNCTIONS, checked
from knncli.stata.language.operators import Value, is_text, numeric
from knncli.stata.language.varlist import variable_name

if TYPE_CHECKING:
    from knncli.stata.runtime.workspace import Workspace

Rows = Array | slice
NAMED = ("r", "e", "c", "scalar", "rowsof", "colsof", "el", "trace", "sum")


class Scope:
    """Some rows of the data. Under `by`, `edges` has the first row of each group, and the row
    count.
    """

    def __init__(
        self, workspace: "Workspace", rows: Rows = slice(None), edges: Array | None = None
    ) -> None:
        self.workspace = workspace
        self.data = workspace.data
        self.rows = rows
        self.edges = edges
        self.size = len(range(len(self.data))[rows] if isinstance(rows, slice) else rows)
        self._draws: dict[Span, Array] = {}

    @cached_property
    def positions(self) -> Array:
        return (
            np.arange(*self.rows.indices(len(self.data)))
            if isinstance(self.rows, slice)
            else self.rows
        )

    @cached_property
    def group(self) -> Array:
        """The number of each row's by-group."""
        if self.edges is None or len(self.edges) <= 2:
            return np.zeros(self.size, dtype=np.intp)
        return np.repeat(np.arange(len(self.edges) - 1), np.diff(self.edges))[self.rows]

    @cached_property
    def bounds(self) -> tuple[Value, Value]:
        """Where each row's by-group starts, and its size."""
        if self.edges is None:
            return 0, len(self.data)
        return self.edges[self.group], np.diff(self.edges)[self.group]

    def where(self, chosen: Array) -> "Scope":
        whole = isinstance(self.rows, slice) and self.size == len(self.data)
        return Scope(
            self.workspace, np.flatnonzero(chosen) if whole else self.positions[chosen], self.edges
        )

    def spread(self, values: Array) -> Array:
        """Values for these rows as a whole variable's, missing in the other rows."""
        if self.size == len(self.data):
            return values
        result = np.full(
            len(self.data),
            "" if is_text(values) else np.nan,
            dtype=object if is_text(values) else float,
        )
        result[self.rows] = values
        return result

    def column(self, node: Node) -> Array:
        """A float or a string for each row."""
        value = self.value(node)
        kind = object if is_text(value) else float
        return (
            np.full(self.size, value, dtype=kind)
            if np.ndim(value) == 0
            else np.asarray(value, dtype=kind)
        )

    def numbers(self, node: Node) -> Array:
        return numeric(self.column(node), node.span)

    def holds(self, node: Node) -> Array:
        return np.broadcast_to(operators.truth(self.value(node), node.span), self.size)

    def value(self, node: Node) -> Value:
        self._deal_draws(node)
        with np.errstate(all="ignore"):
            return self._value(node)

    def _deal_draws(self, root: Node) -> None:
        """Stata goes row by row, so several runiform()s take turns on the stream."""
        calls = [
            n.span
            for n in walk(root)
            if isinstance(n, Function) and n.span.text in ("runiform", "uniform")
        ]
        if calls:
            draws = self.workspace.random.uniform(len(calls) * self.size).reshape(
                self.size, len(calls)
            )
            self._draws = dict(zip(calls, draws.T, strict=True))

    def _value(self, node: Node) -> Value:
        match node:
            case Token("number", span):
                return missing.cleaned(float(span.text))
            case Token("missing", span):
                return missing.BY_NAME[span.text]
            case Token("string"):
                return literal_text(node)
            case Token(_, span):
                return self._named(span)
            case Subscript():
                return self._subscripted(node)
            case Function(span, (Token() as text, name)) if span.text == LABELED:
                if name.span.text not in self.data.value_labels:
                    raise KnnError(
                        f"value label {name.span.text} not found", ReturnCode.NOT_FOUND, name.span
                    )
                codes = {
                    label: code for code, label in self.data.value_labels[name.span.text].items()
                }
                return missing.from_sortable([codes.get(literal_text(text), missing.FIRST)])[0]
            case Function(span) if span.text in NAMED:
                return self._looked_up(node)
            case Function(span, arguments) if span.text in RANDOM:
                values, uniforms = [self._value(a) for a in arguments], self._draws.get(span)
                return missing.cleaned(
                    drawn(self.workspace.random, span, values, self.size, uniforms)
                )
        return combiner(node)(*map(self._value, children(node)))

    def _named(self, span: Span) -> Value:
        name, workspace = span.text, self.workspace
        if name == "_n":
            return self.positions - self.bounds[0] + 1.0
        if name in ("_N", "_pi", "_rc"):
            return (
                self.bounds[1] * 1.0
                if name == "_N"
                else math.pi
                if name == "_pi"
                else float(workspace.rc)
            )
        # Stata lets an abbreviated variable hide a scalar; here the exact name wins.
        if name in workspace.scalars and name not in self.data.variables:
            return workspace.scalars[name]
        if name in workspace.matrices and not find_variable(self.data, name):
            raise operators.mismatch(
                span, f"{name} is a matrix; take an element, as in {name}[1,1]"
            )
        return self._at(self.data.variables[variable_name(self.data, span)].values)

    def _at(self, values: Array) -> Value:
        return values[self.rows]

    def targets(self, node: Subscript) -> Array:
        """The row that a subscript means for each row, or -1 if it is out of range."""
        start, size = self.bounds
        index = np.broadcast_to(numeric(self._value(node.indices[0]), node.span), self.size)
        return np.where((index >= 1) & (index < size + 1), index + (start - 1), -1).astype(np.intp)

    def _subscripted(self, node: Subscript) -> Value:
        if len(node.indices) == 2:
            return self._element(node.target, *node.indices)
        if len(node.indices) != 1 or not isinstance(node.target, Token):
            raise KnnError(
                "a variable takes one subscript, and a matrix two", ReturnCode.SYNTAX, node.span
            )
        variable = self.data.variables[variable_name(self.data, node.span)]
        rows = self.targets(node)
        result = np.full(self.size, variable.blank, dtype=variable.values.dtype)
        result[rows >= 0] = variable.values[rows[rows >= 0]]
        return result

    def matrix(self, node: Node) -> Matrix:
        found = self.workspace.stored_matrix(node)
        if found is None:
            name = node.span.text + (
                f"({node.arguments[0].span.text})"
                if isinstance(node, Function) and node.arguments
                else ""
            )
            raise KnnError(
                f"matrix {name} not found{suggestion(name, self.workspace.matrices)}",
                ReturnCode.NOT_FOUND,
                node.span,
            )
        return found

    def _element(self, target: Node, *indices: Node) -> Value:
        matrix = self.matrix(target)
        places = []
        for node, labels in zip(indices, (matrix.rows, matrix.columns), strict=True):
            index = self._value(node)
            if isinstance(index, str):
                index = labels.index(index) + 1.0 if index in labels else 0.0
            index = numeric(index, node.span)
            places.append(
                np.where((index >= 1) & (index < len(labels) + 1), index, 0).astype(np.intp)
            )
        return np.pad(matrix.values, (1, 0), constant_values=np.nan)[tuple(places)]

    def _looked_up(self, node: Function) -> Value:
        """Functions that need more than their arguments' values."""
        name, arguments, workspace = node.span.text, node.arguments, self.workspace
        if len(arguments) != (3 if name == "el" else 1):
            raise KnnError(f"wrong number of arguments to {name}()", ReturnCode.SYNTAX, node.span)
        if name == "el":
            return self._element(*arguments)
        if name == "trace":
            return float(self.matrix(arguments[0]).values.trace())
        if name in ("rowsof", "colsof"):
            return float(self.matrix(arguments[0]).values.shape[name == "colsof"])
        if name == "sum":
            values = np.broadcast_to(numeric(self._value(arguments[0]), node.span), self.size)
            return missing.cleaned(running_sums(np.nan_to_num(values), self.group))
        key = arguments[0].span.text
        if (name, key) == ("e", "sample"):
            return self._at(
                workspace.model.in_sample(self.data) * 1.0
                if workspace.model
                else np.zeros(len(self.data))
            )
        if name == "scalar" and key not in workspace.scalars:
            raise KnnError(f"scalar {key} not found", ReturnCode.NOT_FOUND, arguments[0].span)
        value = (workspace.scalars if name == "scalar" else workspace.stored(name)).get(
            key, math.nan
        )
        if isinstance(value, Matrix):
            raise operators.mismatch(
                node.span, f"{name}({key}) is a matrix; take an element, as in {name}({key})[1,1]"
            )
        return value if isinstance(value, str) else float(value)


def combiner(node: Function | Unary | Chain) -> Callable[..., Value]:
    """What a node does with the values of its children."""
    if isinstance(node, Unary):
        return lambda operand: operators.unary(node.span, operand)
    if isinstance(node, Chain):

        def fold(result: Value, *rest: Value) -> Value:
            for symbol, operand in zip(node.operators, rest, strict=True):
                result = operators.binary(symbol, result, operand)
            return result

        return fold
    name = node.span.text
    if name not in FUNCTIONS:
        advice = suggestion(name + "()", (known + "()" for known in [*FUNCTIONS, *RANDOM, *NAMED]))
        raise KnnError(f"unknown function {name}(){advice}", ReturnCode.UNKNOWN_FUNCTION, node.span)

    def call(*arguments: Value) -> Value:
        result = FUNCTIONS[name].apply(*checked(FUNCTIONS[name].kinds, node.span, list(arguments)))
        return result[()] if isinstance(result, np.ndarray) else result

    return call


class _FirstRow(Scope):
    """Outside the data, a variable means its first value, which is missing if there are no rows."""

    def __init__(self, workspace: "Workspace") -> None:
        super().__init__(workspace, np.zeros(1, dtype=np.intp))

    def _at(self, values: Array) -> Value:
        return values[0] if len(values) else "" if is_text(values) else math.nan


def scalar(workspace: "Workspace", expression: Node | Span) -> float | str:
    node = parse_expression(expression) if isinstance(expression, Span) else expression
    value = _FirstRow(workspace).column(node)[0]
    return value if isinstance(value, str) else float(value)


def scalar_number(workspace: "Workspace", expression: Node | Span) -> float:
    span = expression if isinstance(expression, Span) else expression.span
    return float(numeric(scalar(workspace, expression), span))
