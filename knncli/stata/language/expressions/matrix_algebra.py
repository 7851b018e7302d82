"""Joining, combining and inverting matrices, and the names that a result takes."""

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array
from knncli.data import missing
from knncli.data.matrix import Matrix
from knncli.errors import KnnError, ReturnCode, Span, Unsupported

_ROUNDING = 1e-10  # A product such as X'X may be this far from symmetric, relatively.


def misfit(detail: str, span: Span) -> KnnError:
    return KnnError(f"conformability error: {detail}", ReturnCode.CONFORMABILITY, span)


def trace(matrix: Matrix, span: Span) -> float:
    if len(matrix.rows) != len(matrix.columns):
        raise misfit("trace() takes a square matrix", span)
    return float(missing.cleaned(matrix.values.trace()))


def place_of(names: list[str], wanted: str) -> float:
    """Find a row or column, from 1. Its name may be given without its equation, or the reverse."""
    for place, name in enumerate(names, start=1):
        equation, colon, own = name.rpartition(":")
        if wanted in (name, own) or (colon and wanted == f"{equation}:"):
            return place
    return np.nan


def stacked(parts: list[Matrix], span: Span) -> Matrix:
    """Put each part under the one before."""
    names = [name for part in parts for name in part.rows]
    _check_join({len(part.columns) for part in parts}, len(names), span)
    joined = Matrix.plain(np.vstack([part.values for part in parts]))
    return Matrix(joined.values, _if_distinct(names, joined.rows), parts[0].columns)


def side_by_side(parts: list[Matrix], span: Span) -> Matrix:
    """Put each part to the right of the one before."""
    names = [name for part in parts for name in part.columns]
    _check_join({len(part.rows) for part in parts}, len(names), span)
    joined = Matrix.plain(np.hstack([part.values for part in parts]))
    return Matrix(joined.values, parts[0].rows, _if_distinct(names, joined.columns))


def _check_join(edge_lengths: set[int], joined_length: int, span: Span) -> None:
    if len(edge_lengths) > 1:
        raise misfit("the parts differ in size", span)
    limits.check(joined_length, limits.MATRIX_COLUMNS, "rows or columns in a matrix")


def _if_distinct(names: list[str], otherwise: list[str]) -> list[str]:
    return names if len(set(names)) == len(names) else otherwise


def combined(left: Matrix, symbol: Span, right: Matrix) -> Matrix:
    """Apply +, -, * or /. In a product or as a divisor, a matrix of one cell is a number."""
    a = left.values
    b = right.values
    match symbol.text:
        case "+" if a.shape == b.shape:
            return left._replace(values=a + b)
        case "-" if a.shape == b.shape:
            return left._replace(values=a - b)
        case "/" if b.size == 1:
            return left._replace(values=a / b)
        case "*" if b.size == 1:
            return left._replace(values=a * b)
        case "*" if a.size == 1:
            return right._replace(values=a * b)
        case "*" if a.shape[1] == b.shape[0]:
            return Matrix(a @ b, left.rows, right.columns)
    raise misfit("the sizes of the matrices do not fit", symbol)


def _square(matrix: Matrix, function: Span) -> Array:
    if len(matrix.rows) != len(matrix.columns):
        raise misfit(f"{function.text}() takes a square matrix", function)
    if np.isnan(matrix.values).any():
        raise KnnError("matrix has missing values", ReturnCode.MATRIX_HAS_MISSING, function)
    return matrix.values


def _is_singular(values: Array) -> bool:
    """Rows and columns are scaled first, so that their units do not decide."""
    for axis in (0, 1):
        largest = np.abs(values).max(axis=axis, keepdims=True)
        if not largest.all():
            return True
        values = values / largest
    return bool(np.linalg.matrix_rank(values) < len(values))


def determinant(matrix: Matrix, function: Span) -> float:
    return float(missing.cleaned(np.linalg.det(_square(matrix, function))))


def inverse(matrix: Matrix, function: Span) -> Matrix:
    values = _square(matrix, function)
    if _is_singular(values):
        raise KnnError("matrix is singular, so it has no inverse", ReturnCode.SINGULAR, function)
    return Matrix(missing.cleaned(np.linalg.inv(values)), matrix.columns, matrix.rows)


def symmetric_inverse(matrix: Matrix, function: Span) -> Matrix:
    values = _square(matrix, function)
    scale = np.sqrt(np.abs(values.diagonal()))
    units = np.outer(scale, scale)
    if (np.abs(values - values.T) > _ROUNDING * units).any():
        raise KnnError("matrix not symmetric; use inv()", ReturnCode.NOT_SYMMETRIC, function)
    if not scale.all() or _is_singular(values) or np.linalg.eigvalsh(values / units)[0] <= 0:
        raise Unsupported(
            "the matrix is not positive definite, and knncli lacks Stata's generalized inverse",
            function,
            code=ReturnCode.SINGULAR,
        )
    result = inverse(matrix, function)
    return result._replace(values=(result.values + result.values.T) / 2)


def diagonal(matrix: Matrix, function: Span) -> Matrix:
    if len(matrix.rows) != len(matrix.columns):
        raise misfit(f"{function.text}() takes a square matrix", function)
    return Matrix.row(matrix.values.diagonal(), "r1", matrix.columns)


OF_A_MATRIX = {
    "inv": inverse,
    "invsym": symmetric_inverse,
    "syminv": symmetric_inverse,
    "vecdiag": diagonal,
}
