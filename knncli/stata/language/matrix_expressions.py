"""Matrix expressions: `,` and `\\` join, and the usual operators combine."""

from typing import TYPE_CHECKING

import numpy as np

from knncli import limits
from knncli.data import missing
from knncli.data.lookup import find_variable
from knncli.data.matrix import Matrix
from knncli.engine.arrays import Array
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.language import words
from knncli.stata.language.evaluate import scalar_number
from knncli.stata.language.expressions import Function, Node, Token, parse_expression

if TYPE_CHECKING:
    from knncli.stata.runtime.workspace import Workspace

# A sign is an operator only after an operand, and not inside a number such as 1e-3.
_SUM = r"(?<=[\w)\]'.])(?<![0-9.][eE])\s*[-+]"


def matrix_value(workspace: "Workspace", span: Span, depth: int = 0) -> Matrix:
    limits.check(depth, limits.EXPRESSION_DEPTH, "levels in an expression")

    def value(part: Span) -> Matrix:
        return matrix_value(workspace, part, depth + 1)

    for axis, separator in enumerate([r"\\", ","]):
        if len(parts := words.split(span, separator)) > 1:
            present = [part for part in parts if not _is_null(workspace, part)] or parts
            return _joined([value(part) for part in present], axis, span)
    for operators in (_SUM, "[*/]"):
        if symbols := list(words.find_all(span, operators)):
            result, *operands = map(value, words.split(span, operators))
            for symbol, operand in zip(symbols, operands, strict=True):
                result = _combined(result, symbol.cut(), operand)
            return result._replace(values=missing.cleaned(result.values))
    shape = words.masked(span).replace("\0", "")
    if shape in ("()", "[]"):
        return value(span.cut(span.start + 1, span.end - 1))
    if shape.startswith("-"):
        inner = value(span.cut(span.start + 1))
        return inner._replace(values=0 - inner.values)
    if shape.endswith("'"):
        values, rows, columns = value(span.cut(end=span.end - 1))
        return Matrix(values.T, columns, rows)
    name, inside = words.called(span)
    if name.text == "nullmat" and inside:
        return value(inside)
    if shape.endswith("[]") and ".." in span.text:
        bracket = list(words.find_all(span, r"\["))[-1]
        return _part(
            workspace, value(span.cut(end=bracket.start)), span.cut(bracket.end, span.end - 1)
        )
    return _operand(workspace, parse_expression(span))


def _is_null(workspace: "Workspace", span: Span) -> bool:
    """nullmat(A) is nothing while A does not exist, which lets a loop grow A."""
    name, inside = words.called(span)
    return name.text == "nullmat" and inside is not None and inside.text not in workspace.matrices


def _part(workspace: "Workspace", whole: Matrix, subscripts: Span) -> Matrix:
    """Each subscript is `i`, `i..j` or `i...`."""
    if len(sides := words.split(subscripts, ",")) != 2:
        raise KnnError("a matrix takes two subscripts", ReturnCode.SYNTAX, subscripts)
    cuts = []
    for side, size in zip(sides, whole.values.shape, strict=True):
        ends = [
            scalar_number(workspace, end) if end else size for end in words.split(side, r"\.\.+")
        ]
        if not 1 <= ends[0] <= ends[-1] <= size:
            raise KnnError(
                f"conformability error: this must lie from 1 to {size}",
                ReturnCode.CONFORMABILITY,
                side,
            )
        cuts.append(slice(int(ends[0]) - 1, int(ends[-1])))
    return Matrix(whole.values[cuts[0], cuts[1]], whole.rows[cuts[0]], whole.columns[cuts[1]])


def _joined(parts: list[Matrix], axis: int, span: Span) -> Matrix:
    if len({part.values.shape[1 - axis] for part in parts}) > 1:
        raise KnnError(
            "conformability error: the parts differ in size", ReturnCode.CONFORMABILITY, span
        )
    limits.check(
        sum(part.values.shape[axis] for part in parts),
        limits.MATRIX_COLUMNS,
        "rows or columns in a matrix",
    )
    joined = Matrix.plain(np.concatenate([part.values for part in parts], axis=axis))
    across = parts[0].rows if axis else parts[0].columns
    along = [name for part in parts for name in (part.columns if axis else part.rows)]
    if len(set(along)) < len(along):
        along = joined.columns if axis else joined.rows
    return Matrix(joined.values, *((across, along) if axis else (along, across)))


def _operand(workspace: "Workspace", node: Node) -> Matrix:
    if stored := workspace.stored_matrix(node):
        return stored
    match node:
        case Token("name", span) if span.text not in workspace.scalars and span.text[0] != "_":
            if not find_variable(workspace.data, span.text):
                raise KnnError(f"matrix {span.text} not found", ReturnCode.NOT_FOUND, span)
        case Function(span, arguments) if (span.text, len(arguments)) in (("J", 3), ("I", 1)):
            *sizes, fill = [
                scalar_number(workspace, argument) for argument in arguments * (3 // len(arguments))
            ]
            if not all(1 <= size <= limits.MATRIX_COLUMNS for size in sizes):
                raise KnnError(
                    f"a matrix has from 1 to {limits.MATRIX_COLUMNS:,} rows and columns",
                    ReturnCode.CONFORMABILITY,
                    span,
                )
            rows, columns = map(int, sizes)
            return Matrix.plain(
                np.eye(rows) if span.text == "I" else np.full((rows, columns), fill)
            )
    return Matrix.plain(np.array([[scalar_number(workspace, node)]]))


def _combined(left: Matrix, symbol: Span, right: Matrix) -> Matrix:
    a: Array = left.values
    b: Array = right.values
    if symbol.text in "+-" and a.shape == b.shape:
        return left._replace(values=a + b if symbol.text == "+" else a - b)
    if symbol.text in "*/" and b.size == 1:
        return left._replace(values=a * b if symbol.text == "*" else a / b)
    if symbol.text == "*" and a.size == 1:
        return right._replace(values=a * b)
    if symbol.text == "*" and a.shape[1] == b.shape[0]:
        return Matrix(a @ b, left.rows, right.columns)
    raise KnnError(
        "conformability error: the sizes of the matrices do not fit",
        ReturnCode.CONFORMABILITY,
        symbol,
    )
