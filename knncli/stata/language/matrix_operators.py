"""Joining and combining matrices, and the names that the result's rows and columns get."""

import numpy as np

from knncli import limits
from knncli.data import missing
from knncli.data.matrix import Matrix
from knncli.errors import KnnError, ReturnCode, Span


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
