"""Matrix expressions: `,` and `\\` join, and the usual operators combine.

The text is cut at the operators that bind least, and each part is computed in the same way.
"""

import re

import numpy as np

from knncli import limits
from knncli.data import missing
from knncli.data.lookup import find_variable
from knncli.data.matrix import Matrix
from knncli.errors import KnnError, ReturnCode, Span, Unsupported
from knncli.stata.language import stata_names, words
from knncli.stata.language.expression_parser import Function, Node, Token, parse_expression
from knncli.stata.language.expressions import matrix_algebra
from knncli.stata.language.expressions.context import Context
from knncli.stata.language.expressions.evaluate import scalar, scalar_number
from knncli.stata.language.expressions.matrix_algebra import OF_A_MATRIX

_JOINS = {r"\\": matrix_algebra.stacked, ",": matrix_algebra.side_by_side}
# A sign is an operator only after an operand, and not inside a number such as 1e-3.
_SUM = r"(?<=[\w)\]'.])(?<![0-9.][eE])\s*[-+]"
_PRODUCT = "[*/]"
# With a range or a name as a subscript, the part keeps the names of its rows and columns.
_RANGE_OR_NAME = r'\.\.|\[\s*"|"\s*\]'


def matrix_value(context: Context, span: Span, depth: int = 0) -> Matrix:
    """Compute a matrix expression, which stands `depth` levels inside another."""
    limits.check(depth, limits.EXPRESSION_DEPTH, "levels in an expression")
    kronecker = list(words.find_all(span, "#"))
    if kronecker:
        raise Unsupported("the Kronecker product # is not supported", kronecker[0])
    for separator, join in _JOINS.items():
        parts = words.split(span, separator)
        if len(parts) > 1:
            present = [part for part in parts if not _is_null(context, part)] or parts
            return join([matrix_value(context, part, depth + 1) for part in present], span)
    for pattern in (_SUM, _PRODUCT):
        symbols = list(words.find_all(span, pattern))
        if symbols:
            parts = words.split(span, pattern)
            result, *operands = [matrix_value(context, part, depth + 1) for part in parts]
            for symbol, operand in zip(symbols, operands, strict=True):
                result = matrix_algebra.combined(result, symbol.cut(), operand)
            return result._replace(values=missing.cleaned(result.values))
    return _factor(context, span, depth + 1)


def _is_null(context: Context, span: Span) -> bool:
    """nullmat(A) is nothing while A does not exist, which lets a loop grow A."""
    name, inside = words.called(span)
    return name.text == "nullmat" and inside is not None and inside.text not in context.matrices


def _factor(context: Context, span: Span, depth: int) -> Matrix:
    """Compute an expression that has no binary operator outside its brackets."""
    outline = words.masked(span).replace(words.BLOT, "")
    if outline in ("()", "[]"):
        return matrix_value(context, span.cut(span.start + 1, span.end - 1), depth)
    if outline.startswith("-"):
        inner = matrix_value(context, span.cut(span.start + 1), depth)
        return inner._replace(values=0 - inner.values)  # A plain minus would make -0.
    if outline.endswith("'"):
        inner = matrix_value(context, span.cut(end=span.end - 1), depth)
        return Matrix(inner.values.T, inner.columns, inner.rows)
    name, inside = words.called(span)
    if name.text == "nullmat" and inside:
        return matrix_value(context, inside, depth)
    if outline.endswith("[]") and re.search(_RANGE_OR_NAME, span.text):
        bracket = list(words.find_all(span, r"\["))[-1]
        whole = matrix_value(context, span.cut(end=bracket.start), depth)
        return _submatrix(context, whole, span.cut(bracket.end, span.end - 1))
    if name.text in OF_A_MATRIX and inside:
        return OF_A_MATRIX[name.text](matrix_value(context, inside, depth), name)
    if name.text in stata_names.MATRIX_FUNCTIONS.split() and inside:
        stata_names.refuse_stata_function(name)
    return _operand(context, parse_expression(span))


def _submatrix(context: Context, whole: Matrix, subscripts: Span) -> Matrix:
    sides = words.split(subscripts, ",")
    if len(sides) != 2:
        raise KnnError("a matrix takes two subscripts", ReturnCode.SYNTAX, subscripts)
    rows = _extent(context, sides[0], whole.rows)
    columns = _extent(context, sides[1], whole.columns)
    return Matrix(whole.values[rows, columns], whole.rows[rows], whole.columns[columns])


def _extent(context: Context, subscript: Span, names: list[str]) -> slice:
    """Read a subscript of the form `i`, `i..j` or `i...`."""
    size = len(names)
    ends = [
        place_among(context, end, names, end) if end else size
        for end in words.split(subscript, r"\.\.+")
    ]
    if not 1 <= ends[0] <= ends[-1] <= size:
        raise matrix_algebra.misfit(f"this must lie from 1 to {size}", subscript)
    return slice(int(ends[0]) - 1, int(ends[-1]))


def place_among(context: Context, subscript: Node | Span, names: list[str], span: Span) -> float:
    """Give the place, from 1, of the row or column that a number or a name stands for."""
    place = scalar(context, subscript)
    if not isinstance(place, str):
        return place
    if place not in names and any(":" in name for name in [place, *names]):
        raise stata_names.lacking("equation names in a subscript; write the whole name", span)
    if place not in names:
        raise KnnError(f"{place} is not among {' '.join(names)}", ReturnCode.NOT_FOUND, span)
    return names.index(place) + 1


def _operand(context: Context, node: Node) -> Matrix:
    """Compute a stored matrix, J(), I(), or a number as a matrix of one cell."""
    stored = context.stored_matrix(node)
    if stored is not None:
        return stored
    match node:
        case Token("name", name) if not _could_be_number(context, name.text):
            raise KnnError(f"matrix {name.text} not found", ReturnCode.NOT_FOUND, name)
        case Function(name, (height, width, fill)) if name.text == "J":
            shape = (_size(context, height, name), _size(context, width, name))
            return Matrix.plain(np.full(shape, scalar_number(context, fill)))
        case Function(name, (size,)) if name.text == "I":
            return Matrix.plain(np.eye(_size(context, size, name)))
    return Matrix.plain(np.array([[scalar_number(context, node)]]))


def _could_be_number(context: Context, name: str) -> bool:
    return (
        name in context.scalars or name.startswith("_") or bool(find_variable(context.data, name))
    )


def _size(context: Context, node: Node, function: Span) -> int:
    size = scalar_number(context, node)
    if not 1 <= size <= limits.MATRIX_COLUMNS:
        raise KnnError(
            f"a matrix has from 1 to {limits.MATRIX_COLUMNS:,} rows and columns",
            ReturnCode.CONFORMABILITY,
            function,
        )
    return int(size)
