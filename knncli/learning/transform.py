"""From predictors to coordinates, by a list of fitted steps.

To add a step, write its class and give it a place in STEPS. Its option, its place in folds and
its place in model files follow from that.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from knncli.compute.arrays import Array, ComputeError, SingularError, power_of_two
from knncli.learning.adjusting import RELEVANCE, Adjusting
from knncli.learning.places import EARTH_RADIUS
from knncli.learning.relevance import RELEVANCES
from knncli.learning.sample import Sample
from knncli.learning.step import MIXED, Recipe, Step
from knncli.learning.term_functions import GEO, TERM_FUNCTIONS, TermFunction
from knncli.learning.text_scores import ScoringText
from knncli.learning.text_vectors import Vectorizing
from knncli.stats import moments
from knncli.stats.principal_axes import leading_axes

# A coordinate this small, beside the largest, is rounding error.
NEGLIGIBLE = 1e-12


StepKind = TypeVar("StepKind", bound=Step)


@dataclass(frozen=True, eq=False, repr=False)
class Expanding(Step):
    """The columns of each term function take the place of the predictors from its start on."""

    name = "functions"
    functions: Array
    starts: Array

    @classmethod
    def is_wanted(cls, recipe: Recipe) -> bool:
        return bool(recipe.functions)

    @classmethod
    def learn(cls, recipe: Recipe, sample: Sample, sources: Array) -> Self:
        return cls(np.array(list(recipe.functions.values())), np.array(list(recipe.functions)))

    def _spliced(self, table: Array, replacement: Callable[[TermFunction, Array], Array]) -> Array:
        parts = []
        done = 0
        for name, start in zip(self.functions, self.starts, strict=True):
            function = TERM_FUNCTIONS[name]
            parts.append(table[:, done:start])
            done = start + len(function.arguments)
            parts.append(replacement(function, table[:, start:done]))
        return np.hstack([*parts, table[:, done:]])

    def apply(self, x: Array) -> Array:
        return self._spliced(x, lambda function, read: function.expand(read))

    def sources(self, before: Array) -> Array:
        """All the columns of a function go by the first predictor that it reads."""
        return self._spliced(
            before[None], lambda function, read: np.full((1, function.width), read[0, 0])
        )[0]


def _pooled_by_function(sizes: Array, recipe: Recipe, sources: Array) -> Array:
    """Give all the columns of a term function one size: the root of their sum of squares."""
    pooled = sizes.copy()
    for start, name in recipe.functions.items():
        function = TERM_FUNCTIONS[name]
        if function.has_one_scale:
            own = np.flatnonzero(sources == start)[: function.width]
            pooled[own] = np.linalg.norm(sizes[own])
    return pooled


@dataclass(frozen=True, eq=False, repr=False)
class Coding(Step):
    """New column j is column source[j] itself if level[j] is NaN, or else indicates that level.

    With `keeps_missing`, the indicators of a missing value are missing, and otherwise 0.
    """

    name = "indicators"
    source: Array
    level: Array
    keeps_missing: Array

    @classmethod
    def is_wanted(cls, recipe: Recipe) -> bool:
        return any(recipe.indicators)

    @classmethod
    def learn(cls, recipe: Recipe, sample: Sample, sources: Array) -> Self:
        levels = []
        for column, predictor in zip(sample.x.T, sources, strict=True):
            indicators = recipe.indicators[predictor]
            found = np.unique(column[~np.isnan(column)]) if indicators else np.array([np.nan])
            if indicators and recipe.omit_first:
                found = found[1:]
            # A predictor keeps a column, if only for a level that no row has.
            levels.append(found if len(found) else np.array([-1.0]))
        source = np.repeat(np.arange(len(levels)), [len(found) for found in levels])
        # Where all 0 means the first level, it cannot mean missing too.
        return cls(
            source, np.concatenate(levels), np.array(recipe.omit_first or recipe.keeps_missing)
        )

    def apply(self, x: Array) -> Array:
        coded = ~np.isnan(self.level)
        x = x.take(self.source, axis=1)
        absent = np.isnan(x) if self.keeps_missing else None
        x[:, coded] = x[:, coded] == self.level[coded]
        if absent is not None:
            x[absent] = np.nan
        return x

    def sources(self, before: Array) -> Array:
        return before[self.source]


@dataclass(frozen=True, eq=False, repr=False)
class Imputing(Step):
    """A missing value becomes its column's mean. Each `flagged` column gets an indicator too."""

    name = "impute"
    option = "IMPute(mean|INDicators|knn)"
    fill: Array
    flagged: Array

    @classmethod
    def learn(cls, recipe: Recipe, sample: Sample, sources: Array) -> Self:
        absent = np.isnan(sample.x)
        fill = moments.mean(sample.x, sample.weights)
        incomplete = np.flatnonzero(absent.any(axis=0))
        for place in incomplete:
            known = ~absent[:, place]
            values = sample.x[known, place]
            fill[place] = moments.mean(values, sample.weights[known]) if len(values) else 0
        wants_flags = recipe.requested[cls.name] == "indicators"
        return cls(fill, incomplete if wants_flags else incomplete[:0])

    def apply(self, x: Array) -> Array:
        absent = np.isnan(x)
        if absent.any():
            x = np.where(absent, self.fill, x)
        return np.hstack([x, absent[:, self.flagged]]) if len(self.flagged) else x

    def sources(self, before: Array) -> Array:
        return np.concatenate([before, before[self.flagged]])


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Step):
    """A value becomes the share of training rows below it, with half of those that equal it.

    Column j's distinct `values` and their `ranks` lie in starts[j]:starts[j + 1]. New values are
    interpolated. A column of two values, or of a term function, has none listed and stays as it is.
    A place is only shrunk, until it spreads as widely as ranks do.
    """

    name = "ranks"
    option = "RANKs"
    makes_continuous = True
    starts: Array
    values: Array
    ranks: Array

    @classmethod
    def learn(cls, recipe: Recipe, sample: Sample, sources: Array) -> Self:
        values = []
        ranks = []
        for column, predictor in zip(np.ascontiguousarray(sample.x.T), sources, strict=True):
            known = ~np.isnan(column)
            # Counting the values alone is far quicker than with their codes.
            if predictor in recipe.functions or len(np.unique(column[known])) <= 2:
                values.append(np.empty(0))
                ranks.append(np.empty(0))
                continue
            distinct, codes = np.unique(column[known], return_inverse=True)
            values.append(distinct)
            ranks.append(moments.middle_ranks(np.bincount(codes, sample.weights[known])))
        for column, shrinkage in _shrinkage_of_places(recipe, sample, sources).items():
            values[column] = np.array([-EARTH_RADIUS, EARTH_RADIUS])
            ranks[column] = values[column] / shrinkage
        starts = np.cumsum([0, *map(len, values)])
        return cls(starts, np.concatenate(values), np.concatenate(ranks))

    def apply(self, x: Array) -> Array:
        columns = x.T.copy()
        for column, (start, stop) in zip(columns, pairwise(self.starts), strict=True):
            if stop > start:
                order = column.argsort()  # in order, each lookup starts where the last one ended
                known = slice(start, stop)
                column[order] = np.interp(column[order], self.values[known], self.ranks[known])
        return np.ascontiguousarray(columns.T)


def _shrinkage_of_places(recipe: Recipe, sample: Sample, sources: Array) -> dict[int, float]:
    """For each coordinate of a place, how many times wider than ranks the place spreads."""
    spread_of_ranks = 12**-0.5
    found: dict[int, float] = {}
    for start, name in recipe.functions.items():
        if name == GEO:
            own = np.flatnonzero(sources == start)[: TERM_FUNCTIONS[GEO].width]
            _, deviations = _moments_of_known_values(sample._replace(x=sample.x[:, own]))
            spread = float(np.linalg.norm(deviations))
            if spread > 0:
                found |= dict.fromkeys(own.tolist(), spread / spread_of_ranks)
    return found


def _moments_of_known_values(sample: Sample) -> Array:
    """Each column's mean and standard deviation, or 0 for both if it has no value."""
    found = np.zeros((2, sample.x.shape[1]))
    for place, column in enumerate(sample.x.T):
        known = ~np.isnan(column)
        if known.any():
            found[:, [place]] = moments.mean_and_sd(column[known, None], sample.weights[known])
    return found


@dataclass(frozen=True, eq=False, repr=False)
class Standardizing(Step):
    """Centres and scales the columns that ask for it. Those that do not vary are not `kept`."""

    name = "standardize"
    kept: Array
    center: Array
    scale: Array

    @classmethod
    def is_wanted(cls, recipe: Recipe) -> bool:
        return any(recipe.standardized)

    @classmethod
    def learn(cls, recipe: Recipe, sample: Sample, sources: Array) -> Self:
        if recipe.keeps_missing:
            means, deviations = _moments_of_known_values(sample)
        else:
            means, deviations = moments.mean_and_sd(sample.x, sample.weights)
        wanted = np.array(recipe.standardized)[sources]
        center = np.where(wanted, means, 0)
        scale = np.where(wanted, _pooled_by_function(deviations, recipe, sources), 1)
        if (
            recipe.keeps_missing
        ):  # even a constant tells the rows that have it from those that don't
            scale[scale == 0] = 1
        kept = np.flatnonzero(scale > 0)
        if not len(kept):  # a search needs a column, so one stays, scaled to 0
            return cls(np.array([0]), center[:1], np.array([np.inf]))
        return cls(kept, center[kept], scale[kept])

    def apply(self, x: Array) -> Array:
        if len(self.kept) < x.shape[1]:
            x = x.take(self.kept, axis=1)
        return (x - self.center) / self.scale

    def sources(self, before: Array) -> Array:
        return before[self.kept]


@dataclass(frozen=True, eq=False, repr=False)
class Weighing(Step):
    """Each column is standardised, then multiplied by its relevance, or dropped if it has none."""

    name = RELEVANCE
    makes_continuous = True
    learns_from_outcome = True
    kept: Array
    center: Array
    factors: Array

    @classmethod
    def learn(cls, recipe: Recipe, sample: Sample, sources: Array) -> Self:
        center, scale = moments.mean_and_sd(sample.x, sample.weights)
        varying = np.flatnonzero(scale > 0)
        if not len(varying):  # a search needs a column
            return cls(np.array([0]), center[:1], np.zeros(1))
        standardized = (sample.x[:, varying] - center[varying]) / scale[varying]
        weights = np.zeros(len(scale))
        weights[varying] = RELEVANCES[recipe.requested[cls.name]](sample._replace(x=standardized))
        weights = _pooled_by_function(weights, recipe, sources)
        scale = _pooled_by_function(scale, recipe, sources)
        kept = np.flatnonzero(weights > NEGLIGIBLE**0.5)  # a rounding error's root is no relevance
        if not len(kept):
            return cls(varying, center[varying], 1 / scale[varying])
        return cls(kept, center[kept], weights[kept] / scale[kept])

    def apply(self, x: Array) -> Array:
        return (x.take(self.kept, axis=1) - self.center) * self.factors

    def sources(self, before: Array) -> Array:
        return before[self.kept]


@dataclass(frozen=True, eq=False, repr=False)
class Rotating(Step):
    """Principal components. The setting is their number or, if below 1, their share of variance."""

    name = "pca"
    option = "PCA(#)"
    makes_continuous = True
    center: Array
    axes: Array

    @classmethod
    def objection(cls, setting: Any) -> str:
        if setting <= 0 or (setting > 1 and setting % 1):
            return "pca() takes a whole number of components, or a share below 1"
        return ""

    @classmethod
    def learn(cls, recipe: Recipe, sample: Sample, sources: Array) -> Self:
        wanted = recipe.requested[cls.name]
        columns = sample.x.shape[1]
        if wanted > columns:
            raise ComputeError(
                f"pca({wanted:g}) asks for more components than the {columns} columns"
            )
        center = moments.mean(sample.x, sample.weights)
        covariance = moments.Covariance.of(
            sample.x - center, sample.weights, sample.weights.sum() - 1
        )
        scaled = covariance.matrix(power_of_two(covariance.sd.max()))
        return cls(center, leading_axes(scaled, wanted))

    def apply(self, x: Array) -> Array:
        return _product(x - self.center, self.axes)

    def sources(self, before: Array) -> Array:
        return np.full(self.axes.shape[1], MIXED)


@dataclass(frozen=True, eq=False, repr=False)
class Whitening(Step):
    """The Mahalanobis transform, after which the pooled within-group covariance is the identity."""

    name = "mahalanobis"
    option = "MAHalanobis"
    makes_continuous = True
    pools_within_groups = True
    center: Array
    factor: Array
    covariance: Array

    @classmethod
    def learn(cls, recipe: Recipe, sample: Sample, sources: Array) -> Self:
        _, covariance = moments.pooled(sample.x, sample.weights, *pooling_groups(sample))
        try:
            factor = covariance.whitening()
        except SingularError as error:
            if sources[error.column] == MIXED:
                raise ComputeError(
                    "the components' covariance is singular; keep fewer in pca()"
                ) from error
            raise SingularError(int(sources[error.column])) from error
        center = np.zeros(sample.x.shape[1])
        if recipe.shift_invariant:  # centring saves the digits that a large offset would take
            center = moments.mean(sample.x, sample.weights)
        return cls(center, factor, covariance.matrix())

    def apply(self, x: Array) -> Array:
        return _product(x - self.center, self.factor)


@dataclass(frozen=True, eq=False, repr=False)
class Zeroing(Step):
    """A value at its column's mean becomes exactly 0, whichever way the mean was rounded.

    Measures of direction and of sign would otherwise make much of that rounding.
    """

    name = "zeroing"
    negligible: Array

    @classmethod
    def is_wanted(cls, recipe: Recipe) -> bool:
        centered = any(step.is_wanted(recipe) for step in (Standardizing, Weighing, Rotating))
        return centered and not recipe.shift_invariant

    @classmethod
    def learn(cls, recipe: Recipe, sample: Sample, sources: Array) -> Self:
        centered = np.array(recipe.standardized)[sources] | (sources == MIXED)
        centered |= Weighing.is_wanted(recipe)
        return cls(np.where(centered, NEGLIGIBLE * np.abs(sample.x).max(axis=0), 0))

    def apply(self, x: Array) -> Array:
        return np.where(np.abs(x) <= self.negligible, 0, x)


# In the order in which they apply.
STEPS: tuple[type[Step], ...] = (
    Expanding,
    Vectorizing,
    ScoringText,
    Adjusting,
    Coding,
    Imputing,
    Ranking,
    Standardizing,
    Weighing,
    Rotating,
    Whitening,
    Zeroing,
)


def _product(rows: Array, matrix: Array) -> Array:
    # BLAS rounds a row according to its position, which would move equal rows apart.
    return np.einsum("ij,jk->ik", np.ascontiguousarray(rows), np.ascontiguousarray(matrix))


def pooling_groups(sample: Sample) -> tuple[Array, int]:
    """The groups to pool a covariance over. Without groups, all rows form one."""
    if sample.groups:
        return sample.y, sample.groups
    return np.zeros(len(sample.x), np.intp), 1


class Transform(NamedTuple):
    """Fitted steps, for rows of this many predictors."""

    predictors: int
    steps: tuple[Step, ...] = ()

    def apply(self, x: Array) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            for step in self.steps:
                x = step.apply(x)
        return np.ascontiguousarray(x)

    def sources(self) -> Array:
        """The predictor behind each coordinate, or MIXED."""
        sources = np.arange(self.predictors)
        for step in self.steps:
            sources = step.sources(sources)
        return sources

    def step(self, kind: type[StepKind]) -> StepKind | None:
        return next((step for step in self.steps if isinstance(step, kind)), None)

    def before(self, step: Step) -> "Transform":
        return self._replace(steps=self.steps[: self.steps.index(step)])

    def constant_predictors(self) -> list[int]:
        """Those that standardising left out, as they do not vary."""
        standardizing = self.step(Standardizing)
        if standardizing is None:
            return []
        before = self.before(standardizing).sources()
        varying = standardizing.sources(before)[np.isfinite(standardizing.scale)]
        return sorted(set(before.tolist()) - set(varying.tolist()))


def learn(recipe: Recipe, sample: Sample) -> tuple[Transform, Array]:
    """The transform, and the training rows' coordinates under it."""
    transform = Transform(sample.x.shape[1])
    for kind in (*recipe.first_steps, *STEPS):
        if kind.is_wanted(recipe):
            sees_outcome = kind.learns_from_outcome or kind.pools_within_groups
            shown = sample if sees_outcome else sample.without_outcome()
            step = kind.learn(recipe, shown, transform.sources())
            sample = sample._replace(x=Transform(sample.x.shape[1], (step,)).apply(sample.x))
            transform = transform._replace(steps=(*transform.steps, step))
            if step.is_last:
                break
    return transform, np.ascontiguousarray(sample.x)
