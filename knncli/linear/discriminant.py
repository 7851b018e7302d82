"""The simple alternatives to kNN: linear, quadratic and logistic discriminant analysis."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import PIECE, Array, ComputeError, SingularError, slices, squared_lengths
from knncli.learning.sample import Answers, Estimate, Sample
from knncli.learning.transform import Transform
from knncli.linear import multinomial
from knncli.neighbors.mahalanobis_loo import Downdate, Removal
from knncli.stats import moments
from knncli.stats.scatter import Scatter


class Densities(NamedTuple):
    """`log_likelihoods` gives groups by rows for a slice of the `size` query rows."""

    size: int
    width: int
    log_likelihoods: Callable[[slice], Array]

    def visit(self, use: Callable[[Estimate], None]) -> None:
        for part in slices(self.size, PIECE // self.width):
            with np.errstate(all="ignore"):
                logs = self.log_likelihoods(part)
                likelihoods = np.nan_to_num(np.exp(logs - logs.max(axis=0)))
            use(Estimate(np.arange(part.start, part.stop), likelihoods))


class Parametric:
    """It is fitted when it is made, and never changes."""

    def __init__(self, sample: Sample, transform: Transform) -> None:
        self.iterations: list[float] = []  # the log likelihoods, if the fit takes steps
        self.sample = sample
        self.transform = transform
        self.x = transform.apply(sample.x)
        self.sizes = sample.group_sizes()
        try:
            self._fit()
        except SingularError as error:
            raise SingularError(int(transform.sources()[error.column]), error.group) from error

    def _fit(self) -> None:
        raise NotImplementedError

    def _logs(self, x: Array) -> Array:
        raise NotImplementedError

    def _left_out_logs(self, part: slice) -> Array:
        raise ComputeError("a logistic model has no leave-one-out results")

    def decided(self, x: Array) -> Array:
        """Which rows a perfect predictor decides, so that the fit says nothing of them."""
        return np.zeros(len(x), dtype=bool)

    def _densities(self, count: int, logs: Callable[[slice], Array]) -> Answers:
        return Densities(count, self.x.shape[1] + self.sample.groups, logs)

    def at(self, x: Array) -> Answers:
        return self._densities(len(x), lambda part: self._logs(self.transform.apply(x[part])))

    def left_out(self) -> Answers:
        return self._densities(len(self.x), self._left_out_logs)


class Gaussian(Parametric):
    """Each group is a normal distribution about its mean. Distances come as groups by rows."""

    means: Array

    @cached_property
    def scatter(self) -> Scatter:
        return Scatter.of(self.x, self.sample.weights, self.sample.y, self.means)


class Linear(Gaussian):
    def _fit(self) -> None:
        sample = self.sample
        self.means, covariance = moments.pooled(self.x, sample.weights, sample.y, sample.groups)
        self.whitening = covariance.whitening()

    def _logs(self, x: Array) -> Array:
        return self.squared_distances(x) / -2

    def _left_out_logs(self, part: slice) -> Array:
        return self.left_out_squared_distances(part) / -2

    def squared_distances(self, x: Array) -> Array:
        return np.array([squared_lengths((x - mean) @ self.whitening) for mean in self.means])

    def left_out_squared_distances(self, part: slice) -> Array:
        x = self.x[part]
        own = self.sample.y[part]
        sizes = self.sizes[own]
        freedom = self.sizes.sum() - len(self.sizes)
        residuals, boost, shrink = Downdate.of(
            (x - self.means[own]) @ self.whitening, sizes, freedom, Removal()
        )
        distances = []
        for group, mean in enumerate(self.means):
            gaps = (x - mean) @ self.whitening
            squares = shrink * (
                squared_lengths(gaps) + boost * np.einsum("ij,ij->i", gaps, residuals) ** 2
            )
            # The row's own mean moves away from it; a group of one vanishes.
            moved = np.where(sizes > 1, squares * (sizes / (sizes - 1)) ** 2, np.inf)
            distances.append(np.where(own == group, moved, squares))
        return np.array(distances)


class Quadratic(Gaussian):
    def _fit(self) -> None:
        sample = self.sample
        self.means = moments.group_means(self.x, sample.weights, sample.y, sample.groups)
        self.whitenings = []
        for group, size in enumerate(self.sizes):
            members = sample.y == group
            residuals = self.x[members] - self.means[group]
            covariance = moments.Covariance.of(residuals, sample.weights[members], size - 1)
            self.whitenings.append(covariance.whitening(group))
        self.log_scales = np.array([np.log(np.diag(white)).sum() for white in self.whitenings])

    def _logs(self, x: Array) -> Array:
        return self.log_scales[:, None] - self.squared_distances(x) / 2

    def _left_out_logs(self, part: slice) -> Array:
        squares, log_growths = self._left_out(part)
        return self.log_scales[:, None] + (log_growths - squares) / 2

    def squared_distances(self, x: Array) -> Array:
        groups = zip(self.means, self.whitenings, strict=True)
        return np.array([squared_lengths((x - mean) @ whitening) for mean, whitening in groups])

    def left_out_squared_distances(self, part: slice) -> Array:
        return self._left_out(part)[0]

    def _left_out(self, part: slice) -> tuple[Array, Array]:
        """The squared distances, and the rise in the log determinant of each inverse covariance."""
        x = self.x[part]
        own = self.sample.y[part]
        squares = self.squared_distances(x)
        log_growths = np.zeros_like(squares)
        for group, size in enumerate(self.sizes):
            rows = np.flatnonzero(own == group)
            residuals = (x[rows] - self.means[group]) @ self.whitenings[group]
            _, boost, shrink = Downdate.of(residuals, np.full(len(rows), size), size - 1, Removal())
            stretch = 1 + boost * squared_lengths(residuals)
            squares[group, rows] *= shrink * stretch * (size / (size - 1)) ** 2
            log_growths[group, rows] = x.shape[1] * np.log(shrink) + np.log(stretch)
        return squares, log_growths


class Logistic(Parametric):
    """Multinomial logit by Newton's method, with the first group as the base."""

    def _fit(self) -> None:
        y = self.sample.y
        weights = self.sample.weights
        groups = self.sample.groups
        multinomial.check_size(groups, self.x.shape[1] + 1)
        self.center = moments.mean(self.x, weights)
        covariance = moments.Covariance.of(self.x - self.center, weights, weights.sum() - 1)
        self.whitening = covariance.whitening()
        design = self._design(self.x)
        intercept = np.eye(len(design))[0]
        self.coefficients, self.iterations = multinomial.maximize(
            design, y, weights, groups, intercept
        )

    def _design(self, x: Array) -> Array:
        return np.vstack([np.ones(len(x)), ((x - self.center) @ self.whitening).T])

    def _logs(self, x: Array) -> Array:
        return self.coefficients @ self._design(x) - np.log(self.sizes)[:, None]

    def equations(self) -> Array:
        """A row for each group: slopes in the predictors' own units, and then the constant."""
        slopes = self.coefficients[:, 1:] @ self.whitening.T
        return np.column_stack([slopes, self.coefficients[:, 0] - slopes @ self.center])


METHODS: dict[str, type[Parametric]] = {"lda": Linear, "qda": Quadratic, "logistic": Logistic}
