"""Fitting the additive model of adjusted neighbours, and then the space that starts from it."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.learning.additive import AdditiveFit, Design, Fitted, logistic_function
from knncli.learning.curves import OTHER_ROWS, Knots, Located
from knncli.learning.predictor_tables import PredictorTables
from knncli.learning.sample import Sample
from knncli.learning.scales import LeftOut, Rows, Scales, learn_scales
from knncli.stats import moments

RAMPS = 8
MOST_CURVED_NUMBERS = 150  # among more, each gets a line alone
# Logits for each group are fitted while rows x columns^2 x groups stays below this.
LOGISTIC_WORK = 6e9
MOST_AXES_FOR_A_SHAPE = 3
# The least chance of any group is one of these times the rarest group's share of the rows.
FLOORS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.2)
NEGLIGIBLE_SHARE = 1e-6  # of the variance of all axes


def as_chances(shares: Array, floor: float) -> Array:
    """Adjusted shares can stray past 0 and 1."""
    clipped = shares.clip(floor, 1)
    return clipped / clipped.sum(axis=1, keepdims=True)


def from_mean(scores: Array, mean: Array, spread: Array | float, *, is_logistic: bool) -> Array:
    """The additive model's answers less the mean, in units of the spread."""
    if not is_logistic:
        return scores
    chances = logistic_function(scores)
    if chances.shape[1] < len(mean):  # of two groups, only the second has a logit
        chances = np.hstack([1 - chances, chances])
    chances += 1e-12
    return (chances / chances.sum(axis=1, keepdims=True) - mean) / spread


class DistinctRows(NamedTuple):
    """`own_weights` is the weight of one observation of each row."""

    sample: Sample
    own_weights: Array


class AdjustingFit:
    """Fits the additive model when it is made. `effects` has each predictor's table."""

    def __init__(self, rows: DistinctRows, knots: Knots, predictors: list[PredictorTables]) -> None:
        sample = rows.sample
        self.rows = rows
        self.knots = knots
        self.predictors = predictors
        self.located = [knots.locate(sample.x, place) for place in range(len(knots))]
        self.shares = sample.weights / sample.weights.sum()
        outcomes = sample.outcome_columns()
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
        return from_mean(scores, self.mean, self.spread, is_logistic=self.is_logistic)
