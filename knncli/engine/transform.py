"""From predictors to coordinates: impute, code, standardise, rotate, whiten, in that order."""

from typing import NamedTuple

import numpy as np

from knncli.engine import moments
from knncli.engine.arrays import Array, power_of_two
from knncli.engine.failures import EngineError, SingularError
from knncli.engine.sample import Sample


class Recipe(NamedTuple):
    """What to do. The first two fields have a flag for each predictor."""

    standardized: tuple[bool, ...]
    indicators: tuple[bool, ...]
    impute: bool = False
    pca: float | None = None
    mahalanobis: bool = False


class Transform(NamedTuple):
    """What a recipe learned from training rows.

    Coded column j is predictor source[j]: itself if level[j] is NaN, with fill[j] for a missing
    value, or else an indicator of that level. A step that is not wanted has empty arrays.
    """

    source: Array
    level: Array
    fill: Array = np.empty(0)
    center: Array = np.empty(0)
    scale: Array = np.empty(0)
    pca_center: Array = np.empty(0)
    rotation: Array = np.empty(0)
    whitening_center: Array = np.empty(0)
    whitening: Array = np.empty(0)
    covariance: Array = np.empty(0)

    def apply(self, x: Array) -> Array:
        coded = ~np.isnan(self.level)
        if coded.any() or len(self.source) != x.shape[1]:
            x = x.take(self.source, axis=1)
            x[:, coded] = x[:, coded] == self.level[coded]
        if self.fill.size:
            x = np.where(np.isnan(x), self.fill, x)
        with np.errstate(over="ignore", invalid="ignore"):
            if self.center.size:
                x = (x - self.center) / self.scale
            if self.rotation.size:
                x = _product(x - self.pca_center, self.rotation)
            if self.whitening.size:
                x = _product(x - self.whitening_center, self.whitening)
        return np.ascontiguousarray(x)

    def constant_predictors(self, count: int) -> list[int]:
        """Those that standardising left out, as they do not vary."""
        live = self.source[np.isfinite(self.scale)] if self.scale.size else self.source
        return sorted(set(range(count)) - set(live.tolist()))


def _product(rows: Array, matrix: Array) -> Array:
    # BLAS rounds a row according to its position, which would move equal rows apart.
    return np.einsum("ij,jk->ik", np.ascontiguousarray(rows), np.ascontiguousarray(matrix))


def learn(recipe: Recipe, sample: Sample, shift_invariant: bool = True) -> Transform:
    transform = _coding(recipe, sample)
    if any(recipe.standardized):
        transform = _standardizing(transform, recipe, sample)
    if recipe.pca is not None:
        transform = _rotating(transform, recipe.pca, sample)
    if recipe.mahalanobis:
        transform = _whitening(transform, sample, shift_invariant)
    return transform


def _coding(recipe: Recipe, sample: Sample) -> Transform:
    levels, fills = [], []
    for column, indicators in zip(sample.x.T, recipe.indicators, strict=True):
        known = ~np.isnan(column) if recipe.impute or indicators else None
        found = np.unique(column[known]) if indicators else np.empty(0)
        levels.append(found if len(found) else np.array([-1.0 if indicators else np.nan]))
        if known is not None and known.any() and not indicators:
            fills.append(moments.mean(column[known], sample.weights[known]))
        else:
            fills.append(np.zeros(()))
    source = np.repeat(np.arange(len(levels)), [len(found) for found in levels])
    fill = np.array(fills)[source] if recipe.impute else np.empty(0)
    return Transform(source, np.concatenate(levels), fill)


def _standardizing(coding: Transform, recipe: Recipe, sample: Sample) -> Transform:
    center, scale = moments.mean_and_sd(coding.apply(sample.x), sample.weights)
    wanted = np.array(recipe.standardized)[coding.source]
    center, scale = np.where(wanted, center, 0), np.where(wanted, scale, 1)
    kept = scale > 0
    if not kept.any():  # a search needs a column, so one stays, scaled to 0
        kept[0], scale[0] = True, np.inf
    fill = coding.fill[kept] if coding.fill.size else coding.fill
    return Transform(coding.source[kept], coding.level[kept], fill, center[kept], scale[kept])


def _rotating(transform: Transform, wanted: float, sample: Sample) -> Transform:
    x = transform.apply(sample.x)
    if wanted > x.shape[1]:
        raise EngineError(f"pca({wanted:g}) asks for more components than the {x.shape[1]} columns")
    center = moments.mean(x, sample.weights)
    covariance = moments.Covariance.of(x - center, sample.weights, sample.weights.sum() - 1)
    variances, axes = np.linalg.eigh(covariance.matrix(power_of_two(covariance.sd.max())))
    variances, axes = variances[::-1], axes[:, ::-1]
    if wanted < 1:
        wanted = int(variances.cumsum().searchsorted(wanted * variances.sum() * (1 - 1e-12))) + 1
    # Components past the rank are rounding noise.
    rank = np.count_nonzero(variances > variances[0] * len(variances) * 2e-16)
    axes = axes[:, : max(min(int(wanted), int(rank)), 1)]
    signs = np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return transform._replace(pca_center=center, rotation=axes * signs)


def pooling_groups(sample: Sample) -> tuple[Array, int]:
    """The groups to pool a covariance over. In regression all rows form one."""
    return (sample.y, sample.groups) if sample.groups else (np.zeros(len(sample.y), np.intp), 1)


def _whitening(transform: Transform, sample: Sample, shift_invariant: bool) -> Transform:
    x = transform.apply(sample.x)
    _, covariance = moments.pooled(x, sample.weights, *pooling_groups(sample))
    try:
        whitening = covariance.whitening()
    except SingularError as error:
        if transform.rotation.size:
            raise EngineError(
                "the components' covariance is singular; keep fewer in pca()"
            ) from error
        raise SingularError(int(transform.source[error.column])) from error
    # Where the measure allows it, centring saves the digits that a large offset would take.
    center = moments.mean(x, sample.weights) * shift_invariant
    return transform._replace(
        whitening_center=center, whitening=whitening, covariance=covariance.matrix()
    )
