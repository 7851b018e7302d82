"""Weighted means, spreads and covariances that hold up at any scale."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array, SingularError, power_of_two

# The share of a variable's variance that must be its own, not explained by earlier ones.
COLLINEAR = 1e-11
FEW_COLUMNS = 16


def column_extremes(x: Array) -> tuple[Array, Array]:
    """The lowest and the highest value of each column, missing ones aside."""
    # numpy is slow to reduce a few columns down many rows, unless each column is contiguous.
    columns = np.asfortranarray(x) if x.shape[1] < FEW_COLUMNS else x
    return np.fmin.reduce(columns), np.fmax.reduce(columns)


def mean(x: Array, weights: Array) -> Array:
    """Each column's mean. Measuring from the first row makes that of a constant column exact."""
    return x[0] + (weights / weights.sum()) @ (x - x[0])


def _unit_scaled(gaps: Array) -> tuple[Array, Array]:
    """The gaps with each column scaled to lie within -1 and 1, and the factors that did it."""
    low, high = column_extremes(gaps)
    scale = power_of_two(np.maximum(-low, high))
    return gaps * scale, scale


def mean_and_sd(x: Array, weights: Array) -> tuple[Array, Array]:
    """Each column's mean, and its standard deviation with divisor N - 1."""
    center = mean(x, weights)
    gaps, scale = _unit_scaled(x - center)
    freedom = max(weights.sum() - 1, 1)
    return center, np.sqrt(weights @ gaps**2 / freedom) / scale


def middle_ranks(totals: Array) -> Array:
    """Given the weight at each level, in order: the share below each, with half of its own."""
    return (totals.cumsum() - totals / 2) / totals.sum()


def group_means(x: Array, weights: Array, group: Array, groups: int) -> Array:
    """The means as groups by columns, with 0 for a group that has no rows."""
    # Measuring from one row of each group makes the mean of a constant exact.
    origin = np.zeros((groups, x.shape[1]))
    origin[group] = x
    shares = weights / np.bincount(group, weights, groups)[group]
    sums = [np.bincount(group, column * shares, groups) for column in (x - origin[group]).T]
    return origin + np.column_stack(sums)


class Covariance(NamedTuple):
    """Kept as spreads and correlations, because variances overflow and underflow far sooner.

    Fits use this. The sums that reports print are those of scatter.py, which take no square roots.
    """

    sd: Array
    correlation: Array

    @staticmethod
    def of(residuals: Array, weights: Array, divisor: float) -> "Covariance":
        gaps, scale = _unit_scaled(residuals)
        gaps *= np.sqrt(weights)[:, None]
        products = gaps.T @ gaps
        root = np.sqrt(np.diag(products))
        safe = np.where(root > 0, root, 1)
        sd = root / max(divisor, 1) ** 0.5 / scale
        return Covariance(sd, correlation=products / safe / safe[:, None])

    def matrix(self, scale: float = 1) -> Array:
        """The covariance matrix of the variables, each multiplied by `scale`."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self.correlation * (self.sd * scale) * (self.sd * scale)[:, None]

    def whitening(self, group: int | None = None) -> Array:
        """The lower triangular L for which L L' is the inverse."""
        own_share = np.abs(np.diag(np.linalg.qr(self.correlation, mode="r")))
        if (own_share < COLLINEAR).any():
            raise SingularError(int(np.argmax(own_share < COLLINEAR)), group)
        try:
            # Factoring the matrix in reverse order gives the upper triangular U with U U' = R.
            upper = np.linalg.cholesky(self.correlation[::-1, ::-1])[::-1, ::-1]
        except np.linalg.LinAlgError as error:
            raise SingularError(int(own_share.argmin()), group) from error
        return np.tril(np.linalg.inv(upper).T) / self.sd[:, None]


def pooled(x: Array, weights: Array, group: Array, groups: int) -> tuple[Array, Covariance]:
    """The group means and the pooled within-group covariance, with divisor N - G."""
    means = group_means(x, weights, group, groups)
    present = np.count_nonzero(np.bincount(group))
    return means, Covariance.of(x - means[group], weights, weights.sum() - present)
