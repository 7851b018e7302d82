"""The functions of linear discriminant analysis: canonical ones, and one for each group."""

from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import Array
from knncli.engine.components import signs_for_positive_sums
from knncli.engine.scatter import Scatter


class Canonical(NamedTuple):
    """The directions that part the groups best, as columns with unit variance within groups."""

    scatter: Scatter
    eigenvalues: Array
    vectors: Array

    @staticmethod
    def of(scatter: Scatter, whitening: Array) -> "Canonical":
        """`whitening` turns the pooled covariance into the identity."""
        count = min(len(whitening), scatter.between_freedom)
        gaps = (scatter.means - scatter.mean) @ whitening
        weighted = gaps * np.sqrt(scatter.sizes / scatter.within_freedom)[:, None]
        _, roots, directions = np.linalg.svd(weighted, full_matrices=False)
        vectors = whitening @ directions[:count].T
        signs = signs_for_positive_sums(vectors * scatter.spread("within").sd[:, None])
        return Canonical(scatter, roots[:count] ** 2, vectors * signs)

    @property
    def raw(self) -> Array:
        """The vectors, scaled for a sum of squares of 1 within groups."""
        return self.vectors / np.sqrt(self.scatter.within_freedom)

    @property
    def with_constant(self) -> Array:
        return np.vstack([self.vectors, -self.scatter.mean @ self.vectors])

    def standardized(self, kind: str) -> Array:
        """Give the coefficients of variables that have a unit spread of this kind."""
        return self.vectors * self.scatter.spread(kind).sd[:, None]

    @property
    def structure(self) -> Array:
        """The correlations, within groups, of the variables with the functions."""
        return self.scatter.spread("within").correlation @ self.standardized("within")

    def scores(self, x: Array) -> Array:
        return (x - self.scatter.mean) @ self.vectors


def classification_functions(means: Array, whitening: Array, log_priors: Array) -> Array:
    """Give a column for each group: a coefficient for each variable, and then a constant."""
    whitened = means @ whitening
    constants = log_priors - np.square(whitened).sum(axis=1) / 2
    return np.vstack([whitening @ whitened.T, constants])


def prior_terms(priors: Array, *, even_if_equal: bool = False) -> Array:
    """Give the priors' logarithms. Equal priors favour no group, so they usually count as 0."""
    if not even_if_equal and (priors == priors[0]).all():
        return np.zeros(len(priors))
    return np.log(priors)
