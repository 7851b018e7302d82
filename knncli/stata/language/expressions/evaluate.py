"""The value of an expression, for many rows at once."""

import math
from functools import partial

import numpy as np

from knncli.compute.arrays import Array
from knncli.data import missing
from knncli.data.lookup import find_variable
from knncli.data.matrix import Matrix
from knncli.errors import KnnError, ReturnCode, Span, suggestion
from knncli.stata.language.expression_parser import (
    LABELED,
    Function,
    Node,
    Subscript,
    Token,
    parse_expression,
)
from knncli.stata.language.expressions import draws, matrix_algebra, postfix
from knncli.stata.language.expressions.coefficients import coefficient
from knncli.stata.language.expressions.context import Context
from knncli.stata.language.expressions.functions import NAMED
from knncli.stata.language.expressions.operators import Value, is_text, mismatch, numeric, truth
from knncli.stata.language.expressions.regex_memory import MATCHERS
from knncli.stata.language.expressions.row_set import Rows, RowSet
from knncli.stata.language.varlist import variable_name
from knncli.stata.language.words import unquoted
from knncli.stats.summary import running_sums

NO_ROW = -1


def _needs_scope(node: Node) -> bool:
    return postfix.is_leaf(node) or (isinstance(node, Function) and node.span.text in MATCHERS)


class Scope(RowSet):
    """Some rows of a run's data, for which expressions are computed."""

    def __init__(
        self, context: Context, rows: Rows = slice(None), edges: Array | None = None
    ) -> None:
        super().__init__(context.data, rows, edges)
        self.context = context
        self._uniforms: dict[Span, Array] = {}

    def where(self, chosen: Array) -> "Scope":
        """Narrow the scope to the rows for which `chosen` is true."""
        return Scope(self.context, self.positions_where(chosen), self.edges)

    def value(self, node: Node) -> Value:
        """Compute an array, or a single value if the expression is the same for every row."""
        self._deal(node)
        with np.errstate(all="ignore"):
            return self._computed(node)

    def _computed(self, node: Node) -> Value:
        return postfix.run(postfix.steps(node, _needs_scope), self._leaf)

    def column(self, node: Node) -> Array:
        """Compute a float or a string for each row."""
        value = self.value(node)
        kind = object if is_text(value) else float
        if np.ndim(value) == 0:
            return np.full(self.size, value, dtype=kind)
        return np.asarray(value, dtype=kind)

    def numbers(self, node: Node) -> Array:
        """Compute a float for each row, refusing strings."""
        return numeric(self.column(node), node.span)

    def holds(self, node: Node) -> Array:
        """Say of each row whether a condition is true."""
        return np.broadcast_to(truth(self.value(node), node.span), self.size)

    def targets(self, node: Subscript) -> Array:
        """Find the row that a subscript means for each row, or NO_ROW if it is out of range."""
        index = postfix.run(postfix.steps(node.indices[0]), self._leaf)
        index = np.broadcast_to(numeric(index, node.span), self.size)
        inside = (index >= 1) & (index < self.group_size + 1)
        return np.where(inside, index + (self.group_start - 1), NO_ROW).astype(np.intp)

    def matrix(self, node: Node) -> Matrix:
        """Find the matrix that a node names."""
        found = self.context.stored_matrix(node)
        if found is not None:
            return found
        name = node.span.text
        if isinstance(node, Function) and node.arguments:
            name += f"({node.arguments[0].span.text})"
        advice = suggestion(name, self.context.matrices)
        raise KnnError(f"matrix {name} not found{advice}", ReturnCode.NOT_FOUND, node.span)

    def _deal(self, node: Node) -> None:
        self._uniforms = draws.deal_uniforms(self.context.random, node, self.size)

    def _at(self, values: Array) -> Value:
        return values[self.rows]

    def _leaf(self, node: Node) -> Value:
        """Compute a node that depends on the data or the run, and not just on its operands."""
        if isinstance(node, Token):
            return self._token(node)
        if isinstance(node, Subscript):
            if len(node.indices) == 2:
                return self._element(node.target, *node.indices)
            return self._other_rows(node)
        assert isinstance(node, Function)
        name = node.span.text
        if name == LABELED:
            return self._label_code(*node.arguments)
        if name in draws.RANDOM:
            return self._drawn(node)
        if name in MATCHERS:
            return self._searched(node)
        if len(node.arguments) != NAMED[name]:
            raise KnnError(f"wrong number of arguments to {name}()", ReturnCode.SYNTAX, node.span)
        if name == "el":
            return self._element(*node.arguments)
        if name in ("regexs", "ustrregexs"):
            number = numeric(self._computed(node.arguments[0]), node.span)
            return self.context.regex_memory.group(node.span, self, number)
        if name == "rownumb":
            return self._place_among(self.matrix(node.arguments[0]).rows, node.arguments[1])
        if name == "colnumb":
            return self._place_among(self.matrix(node.arguments[0]).columns, node.arguments[1])
        if name == "sum":
            return self._running_sum(node)
        return self._looked_up(node.span, node.arguments[0])

    def _searched(self, call: Function) -> Value:
        """Compute regexm(), and keep its arguments for regexs()."""
        arguments = [self._computed(node) for node in call.arguments]
        found = postfix.call(call.span, arguments)
        self.context.regex_memory.remember(call.span, self, arguments)
        return found

    def _place_among(self, names: list[str], node: Node) -> Value:
        wanted = self._computed(node)
        if not is_text(wanted):
            raise mismatch(node.span, "expected the name of a row or column, in quotes")
        return np.vectorize(partial(matrix_algebra.place_of, names), otypes=[float])(wanted)[()]

    def _token(self, token: Token) -> Value:
        if token.kind == "number":
            return missing.cleaned(float(token.span.text))
        if token.kind == "coefficient":
            return missing.cleaned(coefficient(self.context, token.span))
        if token.kind == "missing":
            return missing.BY_NAME[token.span.text]
        if token.kind == "string":
            return unquoted(token.span)
        return self._named(token.span)

    def _named(self, span: Span) -> Value:
        name = span.text
        if name == "_n":
            return self.positions - self.group_start + 1.0
        if name == "_N":
            return self.group_size * 1.0
        if name == "_pi":
            return math.pi
        if name == "_rc":
            return float(self.context.rc)
        # Stata lets an abbreviated variable hide a scalar; here the exact name wins.
        if name in self.context.scalars and name not in self.data.variables:
            return self.context.scalars[name]
        if name in self.context.matrices and not find_variable(self.data, name):
            raise _whole_matrix(name, span)
        return self._at(self.data.variables[variable_name(self.data, span)].values)

    def _other_rows(self, node: Subscript) -> Array:
        """Compute a subscripted variable, such as x[_n-1]."""
        if len(node.indices) != 1 or not isinstance(node.target, Token):
            raise KnnError(
                "a variable takes one subscript, and a matrix two", ReturnCode.SYNTAX, node.span
            )
        variable = self.data.variables[variable_name(self.data, node.span)]
        rows = self.targets(node)
        found = rows != NO_ROW
        result = np.full(self.size, variable.blank, dtype=variable.values.dtype)
        result[found] = variable.values[rows[found]]
        return result

    def _element(self, target: Node, *indices: Node) -> Value:
        """Compute M[i, j], where an index is a number or the name of a row or column."""
        matrix = self.matrix(target)
        places = []
        for node, names in zip(indices, (matrix.rows, matrix.columns), strict=True):
            index = postfix.run(postfix.steps(node), self._leaf)
            if isinstance(index, str):
                index = names.index(index) + 1.0 if index in names else 0.0
            index = numeric(index, node.span)
            inside = (index >= 1) & (index < len(names) + 1)
            places.append(np.where(inside, index, 0).astype(np.intp))
        # Indices count from 1, so an added row 0 and column 0 serve those that are out of range.
        padded = np.pad(matrix.values, (1, 0), constant_values=np.nan)
        return padded[tuple(places)]

    def _label_code(self, text: Node, label_set: Node) -> Value:
        """Compute "text":labelname, the number that has this label."""
        name = label_set.span.text
        if name not in self.data.value_labels:
            raise KnnError(f"value label {name} not found", ReturnCode.NOT_FOUND, label_set.span)
        codes = {label: code for code, label in self.data.value_labels[name].items()}
        code = codes.get(unquoted(text.span), missing.FIRST)
        return missing.from_sortable([code])[0]

    def _drawn(self, call: Function) -> Value:
        arguments = [postfix.run(postfix.steps(node), self._leaf) for node in call.arguments]
        uniforms = self._uniforms.get(call.span)
        return draws.drawn(self.context.random, call.span, arguments, self.size, uniforms)

    def _running_sum(self, call: Function) -> Array:
        terms = postfix.run(postfix.steps(call.arguments[0]), self._leaf)
        terms = np.broadcast_to(numeric(terms, call.span), self.size)
        return missing.cleaned(running_sums(np.nan_to_num(terms), self.group))

    def _looked_up(self, function: Span, argument: Node) -> Value:
        """Compute a function whose argument is the name of something, as in r(N) or rowsof(M)."""
        key = argument.span.text
        match function.text:
            case "trace":
                return matrix_algebra.trace(self.matrix(argument), function)
            case "det":
                return matrix_algebra.determinant(self.matrix(argument), function)
            case "rowsof":
                return float(self.matrix(argument).values.shape[0])
            case "colsof":
                return float(self.matrix(argument).values.shape[1])
            case "e" if key == "sample":
                return self._at(self._estimation_sample())
            case "scalar":
                if key not in self.context.scalars:
                    raise KnnError(f"scalar {key} not found", ReturnCode.NOT_FOUND, argument.span)
                value = self.context.scalars[key]
            case kind:
                value = self.context.stored_value(kind, key)
                if value is None:
                    return math.nan
                if isinstance(value, Matrix):
                    raise _whole_matrix(f"{kind}({key})", function)
        return value if isinstance(value, str) else float(value)

    def _estimation_sample(self) -> Array:
        model = self.context.estimates
        if model is None:
            self.context.stored_value("e", "sample")  # This fails if the fit was skipped.
            return np.zeros(len(self.data))
        return model.in_sample(self.data).astype(float)


def _whole_matrix(name: str, span: Span) -> KnnError:
    return mismatch(span, f"{name} is a matrix; take an element, as in {name}[1,1]")


class _FirstRow(Scope):
    """Outside the data, a variable means its first value, which is missing if there are no rows."""

    def __init__(self, context: Context) -> None:
        super().__init__(context, np.zeros(1, dtype=np.intp))

    def _at(self, values: Array) -> Value:
        if len(values):
            return values[0]
        return "" if is_text(values) else math.nan


def scalar(context: Context, expression: Node | Span) -> float | str:
    """Compute an expression once, as `display` does, and not for each row."""
    node = parse_expression(expression) if isinstance(expression, Span) else expression
    value = _FirstRow(context).column(node)[0]
    return value if isinstance(value, str) else float(value)


def scalar_number(context: Context, expression: Node | Span) -> float:
    """Compute an expression once, refusing a string."""
    span = expression if isinstance(expression, Span) else expression.span
    return float(numeric(scalar(context, expression), span))
