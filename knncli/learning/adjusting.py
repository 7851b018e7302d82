"""The step behind `adjust` and `relevance(learned)`.

It fits an additive model, whose answer is the baseline that neighbours are adjusted by. If asked,
it also makes the space: an axis for each predictor and for its fitted shape, with learned scales.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from knncli.compute.arrays import Array, run_starts
from knncli.learning.adjusting_fit import FLOORS, AdjustingFit, DistinctRows, from_mean
from knncli.learning.curves import OTHER_ROWS, Knots
from knncli.learning.folds import order_by_value
from knncli.learning.predictor_tables import PredictorTables, mark_crowded
from knncli.learning.sample import Sample
from knncli.learning.scales import Scales
from knncli.learning.step import Recipe, Step
from knncli.learning.term_functions import DATE, TERM_FUNCTIONS
from knncli.stats import moments

RELEVANCE = "relevance"
LEARNED = "learned"
MOST_ROWS = 50_000  # that anything is learned from; all rows still serve as neighbours
MOST_CELLS = 30_000_000
FEWEST_DAYS_FOR_A_SEASON = 450
# The additive model's time is cubic in its columns, which these limit.
MOST_NUMBERS = 800


@dataclass(frozen=True, eq=False, repr=False)
class Adjusting(Step):
    """The tables of `effects` add up to the additive model's scores, with `constant`.

    The baseline is the `mean` plus `trust` times the model's gap from it. If the step makes the
    space, each predictor has `widths` axes, whose tables lie in `axes` one after another.
    No group's chance is below the `floor`.
    """

    name = "adjust"
    option = "ADJust"
    learns_from_outcome = True
    knots: Knots
    effects: Array
    constant: Array
    is_logistic: Array
    mean: Array
    spread: Array
    trust: Array
    reserve: Array
    floor: Array
    widths: Array
    axes: Array

    @classmethod
    def is_wanted(cls, recipe: Recipe) -> bool:
        return cls.name in recipe.requested or recipe.requested.get(RELEVANCE) == LEARNED

    @classmethod
    def learn(cls, recipe: Recipe, sample: Sample, sources: Array) -> Self:
        names = recipe.names or ("",) * len(recipe.indicators)
        columns = np.argsort(np.array(names)[sources], kind="stable")
        columns = columns[~np.isin(columns, _unproven_seasons(recipe, sample, sources))]
        rows = _distinct_rows(sample, columns)
        columns = _screened(rows.sample, columns, np.array(recipe.indicators)[sources[columns]])
        is_category = np.array(recipe.indicators)[sources[columns]]
        predictors = [
            PredictorTables(rows.sample.x[:, column], rows.sample.weights, is_category=own)
            for column, own in zip(columns, is_category, strict=True)
        ]
        mark_crowded(predictors)
        starts = np.cumsum([0, *(len(predictor.knots) for predictor in predictors)])
        values = np.concatenate([predictor.knots for predictor in predictors])
        learner = AdjustingFit(rows, Knots(columns, is_category, starts, values), predictors)
        tables: list[Array] = []
        scales = Scales(np.empty(0), reserve=0, trust=1)
        floor = FLOORS[0]
        if recipe.requested.get(RELEVANCE) == LEARNED:
            families = _families(recipe, sources[columns])
            tables, scales, left_out = learner.space(families, adjusts=cls.name in recipe.requested)
            if sample.groups:
                floor = learner.likeliest_floor(left_out)
        return cls(
            learner.knots,
            effects=np.vstack(learner.effects),
            constant=learner.fitted.coefficients[-1],
            is_logistic=np.array(learner.is_logistic),
            mean=learner.mean,
            spread=np.array(learner.spread),
            trust=np.array(scales.trust),
            reserve=np.array(scales.reserve),
            floor=np.array(floor * learner.rarest_share),
            widths=np.array([table.shape[1] for table in tables], dtype=int),
            axes=np.concatenate([np.empty(0), *(table.ravel() for table in tables)]),
        )

    @property
    def is_last(self) -> bool:
        return bool(self.widths.size)

    def apply(self, x: Array) -> Array:
        if not self.is_last:
            return x
        coordinates = np.empty((len(x), self.widths.sum()))
        sizes = (np.diff(self.knots.starts) + OTHER_ROWS) * self.widths
        tables = np.split(self.axes, sizes.cumsum()[:-1])
        for predictor, (width, stop) in enumerate(
            zip(self.widths, self.widths.cumsum(), strict=True)
        ):
            if width:
                table = tables[predictor].reshape(-1, width)
                coordinates[:, stop - width : stop] = self.knots.locate(x, predictor).read(table)
        return coordinates

    def sources(self, before: Array) -> Array:
        return before[self.knots.columns].repeat(self.widths) if self.is_last else before

    def baselines(self, x: Array) -> Array:
        """For each row: its fitted value, or its chance of each group."""
        scores = np.tile(self.constant, (len(x), 1))
        for predictor, table in enumerate(self.knots.split(self.effects)):
            scores += self.knots.locate(x, predictor).read(table)
        gaps = from_mean(scores, self.mean, self.spread, is_logistic=bool(self.is_logistic))
        return self.mean + self.trust * self.spread * gaps


def _distinct_rows(sample: Sample, columns: Array) -> DistinctRows:
    """Equal rows merged, in the order of their values, so that how they came is no matter."""
    clusters = np.zeros(len(sample.x)) if sample.clusters is None else sample.clusters
    order, runs = order_by_value(sample, columns, last_key=clusters)
    run_of_row = np.repeat(np.arange(len(runs) - 1), np.diff(runs))
    starts = run_starts(run_of_row, clusters[order])[:-1]
    weights = np.add.reduceat(sample.weights[order], starts)
    own_weights = weights / np.add.reduceat(sample.copies[order], starts)
    kept = np.arange(len(starts))
    most = min(MOST_ROWS, MOST_CELLS // len(columns))
    if len(kept) > most:
        kept = np.sort(np.random.default_rng(0).choice(kept, most, replace=False))
    merged = sample.rows(order[starts[kept]])._replace(weights=weights[kept])
    return DistinctRows(merged, own_weights[kept])


def _unproven_seasons(recipe: Recipe, sample: Sample, sources: Array) -> list[int]:
    """Until dates recur, the day of the year is the trend again, but starts over in January."""
    seasons = []
    for start, name in recipe.functions.items():
        if name == DATE:
            day, season = np.flatnonzero(sources == start)[:2]
            days = sample.x[~np.isnan(sample.x[:, day]), day]
            if not len(days) or np.ptp(days) < FEWEST_DAYS_FOR_A_SEASON:
                seasons.append(season)
    return seasons


def _screened(sample: Sample, columns: Array, is_category: Array) -> Array:
    """Of too many numbers, only those that correlate most with the outcome."""
    numbers = columns[~is_category]
    if len(numbers) <= MOST_NUMBERS:
        return columns
    outcomes = sample.outcome_columns()
    x = sample.x[:, numbers]
    x = np.where(np.isnan(x), np.nan_to_num(np.nanmedian(x, axis=0)), x)
    scores = []
    for values in (x, outcomes):
        means, sds = moments.mean_and_sd(values, sample.weights)
        scores.append((values - means) / np.where(sds > 0, sds, 1))
    strengths = (((scores[0].T * sample.weights) @ scores[1]) ** 2).sum(axis=1)
    weakest = numbers[np.argsort(-strengths, kind="stable")[MOST_NUMBERS:]]
    return columns[~np.isin(columns, weakest)]


def _families(recipe: Recipe, sources: Array) -> Array:
    """Number the predictors so that the columns of a term with one scale share a number."""
    families = np.arange(len(sources))
    for start, name in recipe.functions.items():
        if TERM_FUNCTIONS[name].has_one_scale:
            families[sources == start] = np.argmax(sources == start)
    return families
