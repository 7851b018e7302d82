"""Principal axes that do not depend on rounding, and so not on the order of the rows."""

import numpy as np

from knncli.compute.arrays import Array

# Variances tie within this share of their own size, plus the rounding of the largest.
RELATIVE_TIE = 1e-9
ROUNDING = 2e-16
LOADING_TIE = 1e-6


def eigen_pairs(matrix: Array) -> tuple[Array, Array]:
    """A symmetric matrix's eigenvalues from the largest down, and vectors with positive sums."""
    values, vectors = np.linalg.eigh(matrix)
    vectors = vectors[:, ::-1]
    return values[::-1], vectors * signs_for_positive_sums(vectors)


def signs_for_positive_sums(columns: Array) -> Array:
    """1 or -1 for each column. Where the sum is 0, the first entry that is not 0 decides."""
    negligible = LOADING_TIE * np.abs(columns).max(axis=0)
    deciders = np.vstack([columns.sum(axis=0), columns])
    first = np.argmax(np.abs(deciders) > negligible, axis=0)
    return np.where(deciders[first, np.arange(len(first))] < 0, -1, 1)


def leading_axes(covariance: Array, wanted: float) -> Array:
    """Columns for that many components or, if `wanted` is below 1, that share of the variance.

    Components whose variances tie with the last one's are all kept.
    """
    variances, axes = np.linalg.eigh(covariance)
    variances = variances[::-1]
    axes = axes[:, ::-1]
    if wanted < 1:
        enough = wanted * variances.sum() * (1 - 1e-12)
        wanted = int(variances.cumsum().searchsorted(enough)) + 1
    noise = variances[0] * len(variances) * ROUNDING
    rank = max(int(np.count_nonzero(variances > noise)), 1)
    variances = variances[:rank]
    falls = -np.diff(variances) > RELATIVE_TIE * variances[:-1] + noise
    ends = [*(np.flatnonzero(falls) + 1), rank]
    chosen = []
    for start, stop in zip([0, *ends], ends, strict=False):
        if start < wanted:
            chosen += _settled_basis(axes[:, start:stop])
    return np.column_stack(chosen)


def _settled_basis(axes: Array) -> list[Array]:
    """Tied components can turn freely in their space. These follow the variables in it instead.

    For a single component, that makes its largest loading positive.
    """
    shadows = axes.copy()  # each variable's, in the part of the space that is still free
    basis = []
    for _ in range(axes.shape[1]):
        lengths = np.linalg.norm(shadows, axis=1)
        longest = int(np.argmax(lengths >= lengths.max() * (1 - LOADING_TIE)))
        direction = shadows[longest] / lengths[longest]
        basis.append(axes @ direction)
        shadows -= np.outer(shadows @ direction, direction)
    return basis
