"""The canonical and classification functions of LDA, and F tests of the groups' means."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.stats.inference import f_tail
from knncli.stats.principal_axes import signs_for_positive_sums
from knncli.stats.scatter import Scatter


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


class FTest(NamedTuple):
    """A statistic, and the F that it is turned into, which may be `exact` or not."""

    statistic: float
    f: float
    df1: float
    df2: float
    exact: bool

    @property
    def p(self) -> float:
        return float(f_tail(self.f, self.df1, self.df2))


def wilks_test(canonical: Canonical, skipped: int = 0) -> FTest:
    """Test, by Rao's F, that the canonical correlations after the first `skipped` are zero."""
    scatter = canonical.scatter
    all_variables = len(canonical.vectors)
    variables = all_variables - skipped
    contrasts = scatter.between_freedom - skipped
    df1 = variables * contrasts
    squares = variables**2 + contrasts**2
    power = np.sqrt((df1**2 - 4) / (squares - 5)) if squares > 5 else 1
    df2 = (scatter.size - 1 - (all_variables + len(scatter.sizes)) / 2) * power - df1 / 2 + 1
    minus_log = np.log1p(canonical.eigenvalues[skipped:]).sum()
    f = np.expm1(minus_log / power) * df2 / df1
    return FTest(np.exp(-minus_log), f, df1, df2, exact=min(variables, contrasts) <= 2)


def canonical_tests(canonical: Canonical) -> Array:
    """Give a row for each function: its correlation, eigenvalue and shares, then Wilks' test."""
    values = canonical.eigenvalues
    shares = values / values.sum()
    tests = [wilks_test(canonical, skipped) for skipped in range(len(values))]
    tested = [[test.statistic, test.f, test.df1, test.df2, test.p, test.exact] for test in tests]
    return np.column_stack(
        [np.sqrt(values / (1 + values)), values, shares, shares.cumsum(), np.array(tested)]
    )


def manova(canonical: Canonical) -> dict[str, FTest]:
    values = canonical.eigenvalues
    variables = len(canonical.vectors)
    model = canonical.scatter.between_freedom
    error = canonical.scatter.within_freedom
    fewer = min(variables, model)
    more = max(variables, model)
    exact = fewer == 1
    df1 = variables * model

    pillai = (values / (1 + values)).sum()
    pillai_df2 = fewer * (error - variables + fewer)
    pillai_f = pillai / (fewer - pillai) * pillai_df2 / df1
    lawley = values.sum()
    lawley_df2 = fewer * (error - variables - 1) + 2
    lawley_f = lawley * lawley_df2 / (fewer * df1) if lawley_df2 > 0 else np.nan
    roy_df2 = error - more + model
    return {
        "Wilks": wilks_test(canonical),
        "Pillai": FTest(pillai, pillai_f, df1, pillai_df2, exact),
        "Lawley": FTest(lawley, lawley_f, df1, lawley_df2, exact),
        "Roy": FTest(values[0], values[0] * roy_df2 / more, more, roy_df2, exact),
    }


def anovas(scatter: Scatter) -> Array:
    """Give a row for each variable, with the columns of Stata's `estat anova`.

    Its first two are sums of squares, and its third their mean, weighted by degrees of freedom.
    """
    model = np.diag(scatter.between)
    residual = np.diag(scatter.within)
    df1 = scatter.between_freedom
    df2 = scatter.within_freedom
    total = (model * df1 + residual * df2) / (df1 + df2)
    explained = model / (model + residual)
    adjusted = 1 - (1 - explained) * (df1 + df2) / df2
    f = (model / df1) / (residual / df2)
    return np.column_stack([model, residual, total, explained, adjusted, f, f_tail(f, df1, df2)])


def distance_tests(scatter: Scatter, squares: Array) -> tuple[Array, int, float]:
    """Turn squared distances between means into Hotelling's F, with its degrees of freedom."""
    df1 = scatter.means.shape[1]
    df2 = scatter.within_freedom - df1 + 1
    sizes = scatter.sizes
    pair_sizes = np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
    return squares * pair_sizes * df2 / (scatter.within_freedom * df1), df1, df2
