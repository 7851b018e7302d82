"""How rows scatter within and between groups: means, and sums of squares and cross products."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.stats import moments


def cross_products(gaps: Array, weights: Array) -> Array:
    """The weighted sums of squares and products of the columns."""
    # Rounding leaves a product a little lopsided, and matrix list looks for symmetry.
    return symmetric((gaps.T * weights) @ gaps)


def correlation_p_values(correlations: Array, counts: Array) -> Array:
    """Two-sided p-values for the hypothesis of no correlation."""
    from scipy.special import betainc

    return betainc((counts - 2) / 2, 0.5, 1 - correlations**2)


class Spread(NamedTuple):
    """Sums of squares and products, with their degrees of freedom."""

    products: Array
    freedom: float

    @property
    def covariance(self) -> Array:
        return self.products / np.float64(self.freedom)

    @property
    def sd(self) -> Array:
        return np.sqrt(np.diag(self.covariance))

    @property
    def correlation(self) -> Array:
        roots = np.sqrt(np.diag(self.products))
        correlation = (self.products / np.outer(roots, roots)).clip(-1, 1)
        np.fill_diagonal(correlation, np.where(roots > 0, 1, np.nan))
        return correlation

    def p_values(self) -> Array:
        """Test each correlation against zero, on both sides."""
        p_values = correlation_p_values(self.correlation, np.array(self.freedom + 1))
        np.fill_diagonal(p_values, np.nan)
        return p_values if self.freedom > 1 else np.full_like(p_values, np.nan)


class Scatter(NamedTuple):
    """Each group's size, its row of means, and its sums of squares and products about those."""

    sizes: Array
    means: Array
    by_group: list[Array]

    @staticmethod
    def of(x: Array, weights: Array, group: Array, means: Array) -> "Scatter":
        by_group = []
        for number, mean in enumerate(means):
            members = group == number
            by_group.append(cross_products(x[members] - mean, weights[members]))
        return Scatter(np.bincount(group, weights), means, by_group)

    @property
    def size(self) -> float:
        return float(self.sizes.sum())

    @property
    def between_freedom(self) -> int:
        return len(self.sizes) - 1

    @property
    def within_freedom(self) -> float:
        return self.size - len(self.sizes)

    @property
    def mean(self) -> Array:
        return moments.mean(self.means, self.sizes)

    @property
    def within(self) -> Array:
        return np.sum(self.by_group, axis=0)

    @property
    def between(self) -> Array:
        return cross_products(self.means - self.mean, self.sizes)

    @property
    def total(self) -> Array:
        return self.within + self.between

    def spread(self, kind: str) -> Spread:
        """Give the spread "within" the groups, "between" them, or in "total"."""
        if kind == "within":
            return Spread(self.within, self.within_freedom)
        if kind == "between":
            return Spread(self.between, self.between_freedom)
        return Spread(self.total, self.size - 1)

    def group_spreads(self) -> list[Spread]:
        return [Spread(one, size - 1) for one, size in zip(self.by_group, self.sizes, strict=True)]

    def standardized_means(self, kind: str) -> Array:
        """Measure each group's mean from the overall mean, in that kind of standard deviation."""
        return (self.means - self.mean) / self.spread(kind).sd


def symmetric(matrix: Array) -> Array:
    return (matrix + matrix.T) / 2


def symmetric_root(whitening: Array) -> Array:
    """Give the symmetric square root of the inverse covariance, from any other root of it."""
    turn, stretches, _ = np.linalg.svd(whitening)
    return symmetric((turn * stretches) @ turn.T)
