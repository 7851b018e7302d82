"""Inverses and determinants."""

import numpy as np

from knncli.data import missing
from knncli.data.matrix import Matrix
from knncli.engine.arrays import Array
from knncli.errors import KnnError, ReturnCode, Span, Unsupported
from knncli.stata.language.matrix_operators import misfit

_ROUNDING = 1e-10  # A product such as X'X may be this far from symmetric, relatively.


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


INVERSES = {"inv": inverse, "invsym": symmetric_inverse, "syminv": symmetric_inverse}
