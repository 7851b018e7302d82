"""The step behind `adjust` and `relevance(learned)`.

It fits an additive model, whose answer is the baseline that neighbours are adjusted by. If asked,
it also makes the space: an axis for each predictor and for its fitted shape, with learned scales.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from knncli.compute.arrays import Array, run_starts
from knncli.learning import additive
from knncli.learning.additive import AdditiveFit, Design, Fitted, logistic_function
from knncli.learning.curves import OTHER_ROWS, Knots, Located
from knncli.learning.folds import order_by_value
from knncli.learning.sample import Sample
from knncli.learning.scales import LeftOut, Rows, Scales, learn_scales
from knncli.learning.step import Recipe, Step
from knncli.learning.term_functions import TERM_FUNCTIONS
from knncli.stats import moments

RELEVANCE = "relevance"
LEARNED = "learned"
MOST_ROWS = 50_000  # that anything is learned from; all rows still serve as neighbours
MOST_CELLS = 30_000_000
QUANTILES = 32
RAMPS = 8
MOST_CURVED_NUMBERS = 150  # among more, each gets a line alone
# The additive model's time is cubic in its columns, which these limit.
MOST_NUMBERS = 800
MOST_LEVELS_AS_COLUMNS = 60
MOST_INDICATORS = 400
# Logits for each group are fitted while rows x columns^2 x groups stays below this.
LOGISTIC_WORK = 6e9
MOST_AXES_FOR_A_SHAPE = 3
CLIPPED_DEVIATIONS = 3
LINE_DEVIATIONS = 4  # a line levels off here, so that a few far values cannot run away with it
# The least chance of any group is one of these times the rarest group's share of the rows.
FLOORS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.2)
NEGLIGIBLE_SHARE = 1e-6  # of the variance of all axes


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
        rows = _distinct_rows(sample, columns)
        columns = _screened(rows.sample, columns, np.array(recipe.indicators)[sources[columns]])
        is_category = np.array(recipe.indicators)[sources[columns]]
        predictors = [
            _Predictor(rows.sample.x[:, column], rows.sample.weights, is_category=own)
            for column, own in zip(columns, is_category, strict=True)
        ]
        _mark_crowded(predictors)
        starts = np.cumsum([0, *(len(predictor.knots) for predictor in predictors)])
        values = np.concatenate([predictor.knots for predictor in predictors])
        learner = _Learner(rows, Knots(columns, is_category, starts, values), predictors)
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
        gaps = _from_mean(scores, self.mean, self.spread, is_logistic=bool(self.is_logistic))
        return self.mean + self.trust * self.spread * gaps


def as_chances(shares: Array, floor: float) -> Array:
    """Adjusted shares can stray past 0 and 1."""
    clipped = shares.clip(floor, 1)
    return clipped / clipped.sum(axis=1, keepdims=True)


def _from_mean(scores: Array, mean: Array, spread: Array | float, *, is_logistic: bool) -> Array:
    """The additive model's answers less the mean, in units of the spread."""
    if not is_logistic:
        return scores
    chances = logistic_function(scores)
    if chances.shape[1] < len(mean):  # of two groups, only the second has a logit
        chances = np.hstack([1 - chances, chances])
    chances += 1e-12
    return (chances / chances.sum(axis=1, keepdims=True) - mean) / spread


class _DistinctRows(NamedTuple):
    """`own_weights` is the weight of one observation of each row."""

    sample: Sample
    own_weights: Array


def _distinct_rows(sample: Sample, columns: Array) -> _DistinctRows:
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
    return _DistinctRows(merged, own_weights[kept])


def _screened(sample: Sample, columns: Array, is_category: Array) -> Array:
    """Of too many numbers, only those that correlate most with the outcome."""
    numbers = columns[~is_category]
    if len(numbers) <= MOST_NUMBERS:
        return columns
    outcomes = np.eye(sample.groups)[sample.y] if sample.groups else sample.y[:, None]
    x = sample.x[:, numbers]
    x = np.where(np.isnan(x), np.nan_to_num(np.nanmedian(x, axis=0)), x)
    scores = []
    for values in (x, outcomes):
        means, sds = moments.mean_and_sd(values, sample.weights)
        scores.append((values - means) / np.where(sds > 0, sds, 1))
    strengths = (((scores[0].T * sample.weights) @ scores[1]) ** 2).sum(axis=1)
    weakest = numbers[np.argsort(-strengths, kind="stable")[MOST_NUMBERS:]]
    return columns[~np.isin(columns, weakest)]


def _mark_crowded(predictors: "list[_Predictor]") -> None:
    """Categories get indicators, those with fewest levels first, while there is room for them."""
    room = MOST_INDICATORS
    categories = [predictor for predictor in predictors if predictor.is_category]
    for category in sorted(categories, key=lambda category: len(category.values)):
        room -= len(category.values)
        category.is_crowded = room < 0 or len(category.values) > MOST_LEVELS_AS_COLUMNS


def _families(recipe: Recipe, sources: Array) -> Array:
    """Number the predictors so that the columns of a term with one scale share a number."""
    families = np.arange(len(sources))
    for start, name in recipe.functions.items():
        if TERM_FUNCTIONS[name].has_one_scale:
            families[sources == start] = np.argmax(sources == start)
    return families


class _Predictor:
    """One column's knots, and the tables that it gives the additive model and the space."""

    def __init__(self, values: Array, weights: Array, *, is_category: bool) -> None:
        known = ~np.isnan(values)
        self.has_gaps = not known.all()
        self.is_category = is_category
        self.values, codes = np.unique(values[known], return_inverse=True)
        self.totals = np.bincount(codes, weights[known])
        self.varies = len(self.values) > 1
        self.is_crowded = False
        self.knots = self.values
        if self.varies and not is_category:
            [self.mean], [self.sd] = moments.mean_and_sd(self.values[:, None], self.totals)
            if len(self.values) > QUANTILES:
                edges = self.mean + CLIPPED_DEVIATIONS * self.sd * np.array([-1, 1])
                edges = edges.clip(self.values[0], self.values[-1])
                self.knots = np.union1d(self._quantiles(QUANTILES), edges)

    def _quantiles(self, parts: int) -> Array:
        # A share that falls on the edge between two values must not hang on its rounding.
        shares = (self.totals.cumsum() / self.totals.sum()).round(10)
        places = shares.searchsorted(np.arange(1, parts) / parts)
        return self.values[np.unique([0, *places, len(self.values) - 1])]

    def _table(self, at_knots: Array) -> Array:
        """A number that is missing stands at the median."""
        middle = self.values[(self.totals.cumsum() / self.totals.sum()).round(10).searchsorted(0.5)]
        return np.vstack([at_knots, at_knots[[self.knots.searchsorted(middle)] * OTHER_ROWS]])

    def indicators(self) -> Array:
        """Of the levels, and of a gap."""
        count = len(self.knots)
        wanted = [*range(count)] if self.is_category and not self.is_crowded else []
        if self.has_gaps and not self.is_crowded:
            wanted.append(count)
        return (np.arange(count + OTHER_ROWS)[:, None] == np.array(wanted, dtype=int)).astype(float)

    def blocks(self, ramps: int) -> list[tuple[int, Array]]:
        """The additive model's columns, each block with its kind."""
        blocks = [(additive.LEVELS, self.indicators())]
        if self.varies and not self.is_category:
            line = ((self.knots - self.mean) / self.sd).clip(-LINE_DEVIATIONS, LINE_DEVIATIONS)
            blocks.append((additive.LINE, self._table(line[:, None])))
            edges = self._quantiles(max(ramps, 1))
            if len(edges) > 2:
                rises = (self.knots[:, None] - edges[:-1]) / np.diff(edges)
                blocks.append((additive.RAMPS, self._table(rises.clip(0, 1))))
        return [(kind, table) for kind, table in blocks if table.size]

    def plain_axes(self, common_sd: float | None) -> Array:
        """A number is midway between its rank and its clipped standard score, which tames skew."""
        if self.is_category or not self.varies:
            return self.indicators()
        if common_sd:
            axis = (self.knots - self.mean) / common_sd
        else:
            ranks = np.interp(self.knots, self.values, moments.middle_ranks(self.totals))
            scores = ((self.knots - self.mean) / self.sd).clip(
                -CLIPPED_DEVIATIONS, CLIPPED_DEVIATIONS
            )
            axis = ((ranks - 0.5) * 12**0.5 + scores) / 2
        return np.hstack([self.indicators(), self._table(axis[:, None])])


class _Learner:
    """Fits the additive model when it is made. `effects` has each predictor's table."""

    def __init__(self, rows: _DistinctRows, knots: Knots, predictors: list[_Predictor]) -> None:
        sample = rows.sample
        self.rows = rows
        self.knots = knots
        self.predictors = predictors
        self.located = [knots.locate(sample.x, place) for place in range(len(knots))]
        self.shares = sample.weights / sample.weights.sum()
        outcomes = np.eye(sample.groups)[sample.y] if sample.groups else sample.y[:, None]
        self.mean, spreads = moments.mean_and_sd(outcomes, sample.weights)
        self.spread = float(np.hypot.reduce(spreads) / len(spreads) ** 0.5) or 1.0
        self.rarest_share = self.mean[self.mean > 0].min() if sample.groups else 0.0
        self.targets = (outcomes - self.mean) / self.spread
        tables, design = self._design()
        logits = outcomes[:, 1:] if sample.groups == 2 else outcomes
        work = design.columns.size * design.columns.shape[1] * logits.shape[1]
        self.is_logistic = sample.groups > 0 and work <= LOGISTIC_WORK
        fits = [
            AdditiveFit(design, y, sample.weights, logistic=self.is_logistic).run(rows.own_weights)
            for y in (logits.T[:, :, None] if self.is_logistic else [self.targets])
        ]
        self.fitted = Fitted.side_by_side(fits)
        edges = np.cumsum([table.shape[1] for table in tables])
        level_effects = iter(self.fitted.level_effects)
        self.effects = [
            next(level_effects) if predictor.is_crowded else table @ own
            for predictor, table, own in zip(
                predictors, tables, np.split(self.fitted.coefficients, edges), strict=False
            )
        ]

    def _design(self) -> tuple[list[Array], Design]:
        """Also gives each predictor's table of its centred columns."""
        numbers = sum(len(own.knots) > 2 and not own.is_category for own in self.predictors)
        ramps = RAMPS if numbers <= MOST_CURVED_NUMBERS else 0
        tables = []
        columns = []
        kinds: list[int] = []
        blocks: list[int] = []
        for predictor, located in zip(self.predictors, self.located, strict=True):
            table = np.empty((len(predictor.knots) + OTHER_ROWS, 0))
            for kind, block in predictor.blocks(ramps):
                blocks += [len(kinds)] * block.shape[1]
                kinds.append(kind)
                table = np.hstack([table, block])
            own = located.read(table)
            center = self.shares @ own
            tables.append(table - center)
            columns.append(own - center)
        crowded = [
            (located, len(predictor.knots) + OTHER_ROWS)
            for predictor, located in zip(self.predictors, self.located, strict=True)
            if predictor.is_crowded
        ]
        whole = np.hstack([*columns, np.ones((len(self.shares), 1))])
        return tables, Design(
            whole, np.array(blocks, dtype=int), np.array(kinds, dtype=int), crowded
        )

    def _variances(self, located: Located, table: Array) -> Array:
        values = located.read(table)
        return self.shares @ (values - self.shares @ values) ** 2

    def _shape_directions(self, place: int) -> Array:
        """Among many groups, the few directions in which a predictor moves their scores."""
        outputs = self.effects[place].shape[1]
        if outputs <= MOST_AXES_FOR_A_SHAPE:
            return np.eye(outputs)
        shape = self.located[place].read(self.effects[place])
        return np.linalg.eigh((shape.T * self.shares) @ shape)[1][:, -MOST_AXES_FOR_A_SHAPE:]

    def _first_tables(self, families: Array) -> tuple[list[Array], list[Array]]:
        """Each predictor's plain axes, and the directions of its shape, at their starting scales.

        Plain axes start longer where the additive model found more, and both kinds weigh the same.
        """
        plain = []
        for predictor, family in zip(self.predictors, families, strict=True):
            kin = [
                own for own, other in zip(self.predictors, families, strict=True) if other == family
            ]
            common_sd = (
                np.hypot.reduce([own.sd if own.varies else 0 for own in kin])
                if len(kin) > 1
                else None
            )
            plain.append(predictor.plain_axes(common_sd))
        by_shape = [
            self._variances(*own).sum() for own in zip(self.located, self.effects, strict=True)
        ]
        by_plain = [self._variances(*own).sum() for own in zip(self.located, plain, strict=True)]
        lengths = (np.sqrt(np.bincount(families, by_shape))[families] + 1e-9) ** 0.5
        lengths /= np.sqrt(2 * lengths**2 @ by_plain) + 1e-12
        shape_length = (2 * sum(by_shape) + 1e-12) ** -0.5
        directions = [self._shape_directions(place) * shape_length for place in range(len(plain))]
        return [table * length for table, length in zip(plain, lengths, strict=True)], directions

    def space(self, families: Array, *, adjusts: bool) -> tuple[list[Array], Scales, LeftOut]:
        """Each predictor's table of coordinates, and the scales that are in them."""
        plain, directions = self._first_tables(families)
        left_out_effects = iter(self.fitted.left_out_effects)
        tables = []
        groups = []
        points = []
        left_out_points = []
        scores = np.tile(self.fitted.coefficients[-1], (len(self.shares), 1))
        for place, located in enumerate(self.located):
            table = np.hstack([plain[place], self.effects[place] @ directions[place]])
            table -= self.shares @ located.read(table)
            tables.append(table)
            groups += [2 * families[place]] * plain[place].shape[1]
            groups += [2 * families[place] + 1] * directions[place].shape[1]
            effects = located.read(self.effects[place])
            scores += effects
            points.append(located.read(table))
            left_out_points.append(points[-1])
            if self.predictors[place].is_crowded:  # a rare level's effect is much its own row's
                shift = (next(left_out_effects) - effects) @ directions[place]
                left_out_points[-1] = points[-1] + shift
        sample = self.rows.sample
        rows = Rows(
            points=np.hstack(points, dtype=np.float32),
            left_out_points=np.hstack(left_out_points, dtype=np.float32),
            targets=self.targets,
            baselines=self._from_mean(scores),
            left_out_baselines=self._from_mean(self.fitted.left_out_scores),
            weights=sample.weights,
            own_weights=self.rows.own_weights,
            clusters=sample.clusters,
        )
        scales, left_out = learn_scales(rows, np.array(groups), adjusts=adjusts)
        variances = self.shares @ rows.points.astype(float) ** 2 * scales.axes**2
        matters = variances >= NEGLIGIBLE_SHARE * variances.sum()
        cuts = np.cumsum([table.shape[1] for table in tables])[:-1]
        parts = zip(tables, np.split(scales.axes, cuts), np.split(matters, cuts), strict=True)
        return [(table * own)[:, kept] for table, own, kept in parts], scales, left_out

    def likeliest_floor(self, left_out: LeftOut) -> float:
        """Where neighbours agree, adjusting overshoots 0, though such rows have exceptions too."""
        shares = self.mean + self.spread * (self.targets[left_out.rows] + left_out.errors)
        truth = self.rows.sample.y[left_out.rows, None]
        likelihoods = []
        for floor in FLOORS:
            chances = as_chances(shares, floor * self.rarest_share)
            likelihoods.append(np.log(np.take_along_axis(chances, truth, axis=1)).sum())
        return FLOORS[np.argmax(likelihoods)]

    def _from_mean(self, scores: Array) -> Array:
        return _from_mean(scores, self.mean, self.spread, is_logistic=self.is_logistic)
