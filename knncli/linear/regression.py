"""Least squares and logit models, with the covariances of their coefficients.

The columns `x` end in a column of ones if the model has a constant.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array, ComputeError
from knncli.learning.sample import Sample
from knncli.linear import multinomial
from knncli.stats import moments
from knncli.stats.scatter import symmetric

# An outcome is completely determined if any other has less than this probability.
DETERMINED = 1e-8
# How many times each kind of robust error divides a squared residual by 1 - leverage.
LEVERAGE_POWERS = {"hc2": 1, "hc3": 2}


def _triangle(columns: Array) -> Array:
    return np.asarray(np.linalg.qr(columns, mode="r"))


class Basis(NamedTuple):
    """Orthonormal stand-ins for the columns that are `kept`, so that scale costs no digits."""

    center: Array
    rotation: Array
    kept: Array

    @staticmethod
    def of(x: Array, weights: Array, order: list[int], *, constant: bool) -> "Basis":
        """Take the columns in this `order`, passing over any that those before it determine."""
        center = np.zeros(x.shape[1])
        if constant:
            center[:-1] = moments.mean(x[:, :-1], weights)
        # The triangle has the same inner products as the columns, in far fewer rows.
        triangle = _triangle((x - center) * np.sqrt(weights)[:, None])
        if not np.isfinite((triangle**2).sum()):
            raise ComputeError("the predictors are too large to square; rescale them")
        kept = np.zeros(x.shape[1], dtype=bool)
        left = triangle.copy()
        for column in order:
            own = left[:, column] @ left[:, column]
            if own > moments.COLLINEAR * (triangle[:, column] @ triangle[:, column]):
                kept[column] = True
                left -= np.outer(left[:, column], left[:, column] @ left / own)
        if not kept.any():
            raise ComputeError("the model has no terms left; name a predictor or keep the constant")
        rotation = np.zeros((x.shape[1], np.count_nonzero(kept)))
        rotation[kept] = np.linalg.inv(_triangle(triangle[:, kept]))
        return Basis(center, rotation, kept)

    def apply(self, x: Array) -> Array:
        return (x - self.center) @ self.rotation

    def to_columns(self) -> Array:
        """Give the matrix that turns coefficients of the stand-ins into those of the columns."""
        matrix = self.rotation.copy()
        matrix[-1] -= self.center @ self.rotation
        return matrix


def widest_first(x: Array, weights: Array, columns: Iterable[int]) -> list[int]:
    """Of x and 2*x, Stata's regress keeps the wider. Rounding lets equal spreads tie."""
    spreads = moments.mean_and_sd(x, weights)[1].astype(np.float32)
    return sorted(columns, key=lambda column: -spreads[column])


class ErrorKind(NamedTuple):
    """A kind of standard error: plain, robust, hc2, hc3, or cluster with each row's number."""

    kind: str = "plain"
    clusters: Array | None = None

    @property
    def is_robust(self) -> bool:
        return self.kind != "plain"

    @property
    def cluster_count(self) -> int:
        return 0 if self.clusters is None else int(self.clusters.max()) + 1


class Solution(NamedTuple):
    """Coefficients of the basis, as equations by terms, and their covariance in that order.

    `statistics` has Stata's names, as in e(). `determined` counts such rows of each outcome.
    """

    basis: Basis
    coefficients: Array
    covariance: Array
    statistics: dict[str, float]
    iterations: tuple[float, ...] = ()
    determined: tuple[float, ...] = ()

    def for_columns(self) -> tuple[Array, Array]:
        """Give the coefficients of the columns themselves, in one row, and their covariance."""
        back = np.kron(np.eye(len(self.coefficients)), self.basis.to_columns())
        return back @ self.coefficients.ravel(), symmetric(back @ self.covariance @ back.T)

    def scores(self, x: Array) -> Array:
        """Give the linear predictions, as equations by rows."""
        return self.coefficients @ self.basis.apply(x).T

    def score_errors(self, x: Array, equation: int) -> Array:
        """Give the standard errors of one equation's linear predictions."""
        z = self.basis.apply(x)
        own = slice(equation * z.shape[1], (equation + 1) * z.shape[1])
        return np.sqrt((z @ self.covariance[own, own] * z).sum(axis=1))

    def leverages(self, x: Array) -> Array:
        """Give the leverage in least squares of one unit of weight at each row."""
        return (self.basis.apply(x) ** 2).sum(axis=1)


def _spread_of_scores(scores: Array, sample: Sample, errors: ErrorKind) -> tuple[Array, int]:
    """Give the sandwich's filling, with its factor M/(M - 1) for M rows or clusters, and its rank.

    The scores add up to 0, so M clusters can tell about M - 1 coefficients at the most.
    """
    weighted = scores * sample.weights[:, None]
    spread = weighted.T @ (weighted / sample.copies[:, None])
    rounding = moments.COLLINEAR * np.trace(spread)
    units = sample.size
    if errors.clusters is not None:
        units = errors.cluster_count
        sums = np.array([np.bincount(errors.clusters, column) for column in weighted.T])
        spread = sums @ sums.T
    rank = 0
    if np.isfinite(spread).all():
        rank = int(np.count_nonzero(np.linalg.eigvalsh(spread) > rounding))
    return spread * units / np.float64(units - 1), int(min(rank, units - 1))


def _wald(solution: Solution, tested: Array) -> float:
    """Test that some coefficients are 0. The result is missing if their covariance is singular."""
    coefficients, covariance = solution.for_columns()
    errors = np.sqrt(np.diag(covariance))[tested]
    correlations = covariance[np.ix_(tested, tested)] / np.outer(errors, errors)
    if not tested.any() or not np.isfinite(correlations).all():
        return np.nan
    if np.linalg.eigvalsh(correlations)[0] < moments.COLLINEAR:
        return np.nan
    ratios = coefficients[tested] / errors
    return float(ratios @ np.linalg.solve(correlations, ratios))


def _slopes(basis: Basis, *, constant: bool) -> Array:
    slopes = basis.kept.copy()
    if constant:
        slopes[-1] = False
    return slopes


def least_squares(sample: Sample, basis: Basis, errors: ErrorKind, *, constant: bool) -> Solution:
    z = basis.apply(sample.x)
    weights = sample.weights
    size = sample.size
    rank = z.shape[1]
    coefficients = (weights * sample.y) @ z
    coefficients += (weights * (sample.y - z @ coefficients)) @ z  # wins back the last digits
    residuals = sample.y - z @ coefficients
    level = moments.mean(sample.y, weights) if constant else 0.0
    total = weights @ (sample.y - level) ** 2
    slopes = _slopes(basis, constant=constant)
    df_m = np.count_nonzero(slopes)
    df_r = size - rank
    rss = min(weights @ residuals**2, total) if df_m else total
    variance = rss / df_r if df_r else np.float64(np.nan)
    covariance = np.eye(rank) * variance
    covariance_rank = rank
    if errors.is_robust:
        freedom = df_r
        if errors.kind in LEVERAGE_POWERS:
            leverages = (z**2).sum(axis=1) * weights / sample.copies
            residuals = residuals / (1 - leverages) ** (LEVERAGE_POWERS[errors.kind] / 2)
            freedom = size
        spread, covariance_rank = _spread_of_scores(z * residuals[:, None], sample, errors)
        covariance = spread * (size - 1) / freedom
    solution = Solution(basis, coefficients[None], covariance, {})
    if not df_m:
        f = 0.0
    elif covariance_rank < rank:
        f = np.nan
    elif errors.is_robust:
        f = _wald(solution, slopes) / df_m
    else:
        f = float((total - rss) / variance / df_m)
    statistics = {
        "df_m": max(df_m - (rank - covariance_rank), 0),
        "df_r": errors.cluster_count - 1 if errors.cluster_count else df_r,
        "F": f,
        "r2": 1 - rss / total,
        "rmse": np.sqrt(variance),
        "mss": total - rss,
        "rss": rss,
        "r2_a": 1 - variance * (df_m + df_r) / total,
        "ll": _normal_log_likelihood(float(rss), size),
        "ll_0": _normal_log_likelihood(float(total), size),
        "rank": covariance_rank,
    }
    return solution._replace(statistics=statistics)


def _normal_log_likelihood(squares: float, size: float) -> float:
    return float(-size * (1 + np.log(2 * np.pi * squares / size)) / 2)


def logit(
    sample: Sample,
    basis: Basis,
    errors: ErrorKind,
    base: int,
    *,
    constant: bool,
    weight_scale: float,
) -> Solution:
    """Fit an equation for each group. That of the `base` group is all zeros.

    As in Stata, the likelihoods are those of the weights as they were given, which are the
    sample's times `weight_scale`. Nothing else depends on it.
    """
    from scipy.special import chdtrc

    design = basis.apply(sample.x).T
    width = len(design)
    groups = sample.groups
    multinomial.check_size(groups, width)
    order = np.array([base, *(group for group in range(groups) if group != base)])
    y = order.argsort()[sample.y]
    intercept = design @ sample.weights if constant else np.zeros(width)
    found, likelihoods = multinomial.maximize(design, y, sample.weights, groups, intercept)
    iterations = [weight_scale * likelihood for likelihood in likelihoods]
    _, information = multinomial.derivatives(design, y, sample.weights, found)
    inverse = multinomial.pseudo_inverse(information)
    rank = len(information)
    residuals = (y == np.arange(groups)[:, None]) - np.exp(multinomial.log_shares(found @ design))
    if errors.is_robust:
        scores = (residuals[1:, None] * design).reshape(-1, len(y)).T
        spread, rank = _spread_of_scores(scores, sample, errors)
        inverse = inverse @ spread @ inverse
    determined = residuals[y, np.arange(len(y))] < DETERMINED
    if determined.all():  # the likelihood has no maximum
        inverse[:] = np.nan
    is_free = np.repeat(np.arange(groups) != base, width)
    covariance = np.zeros((groups * width, groups * width))
    covariance[np.ix_(is_free, is_free)] = inverse
    counts = tuple(np.bincount(sample.y, sample.copies * determined, groups))
    solution = Solution(basis, found[order.argsort()], covariance, {}, tuple(iterations), counts)

    tested = np.outer(np.arange(groups) != base, _slopes(basis, constant=constant)).ravel()
    df_m = int(np.count_nonzero(tested))
    chi2 = 2 * (iterations[-1] - iterations[0])
    if rank < len(information):
        df_m = max(df_m - (len(information) - rank), 0)
        chi2 = np.nan
    elif errors.is_robust or not constant:
        chi2 = _wald(solution, tested)
    statistics = {
        "rank": rank,
        "ic": len(iterations) - 1,
        "converged": 1.0,
        "ll": iterations[-1],
        "df_m": df_m,
        "chi2": chi2,
        "p": chdtrc(df_m, chi2) if df_m else np.nan,
    }
    if constant:
        statistics |= {"ll_0": iterations[0], "r2_p": 1 - iterations[-1] / iterations[0]}
    return solution._replace(statistics=statistics)
