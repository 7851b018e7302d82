"""An additive model: a smooth function of each number, and an effect for each level.

It is ridge regression, or logistic ridge regression, on a line and some ramps for each number, and
on indicators for levels and gaps. Each block of columns has a prior variance of its own, which
MacKay's updates estimate from the data, so a predictor that does not help is shrunk away.
"""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.learning.curves import Located

LINE, RAMPS, LEVELS = range(3)
FIRST_VARIANCES = np.array([0.1, 0.02, 0.1])  # by kind, for an outcome of variance 1 or a logit
VARIANCE_RANGE = (1e-7, 25)
FIRST_NOISE = 0.3
LEAST_NOISE = 1e-5
ROUNDS = 8
MOST_HALVINGS = 10
LEAST_CURVATURE = 1e-4
MOST_LEVERAGE = 0.99
CONSTANTS_PENALTY = 1e-6


class Design(NamedTuple):
    """`columns` end in the constant. Each other one is in a `block`, and each block of a `kind`.

    Categories with too many levels for columns are `crowded`: each has its rows' levels, and the
    number of those. They are fitted in turn with the rest.
    """

    columns: Array
    blocks: Array
    kinds: Array
    crowded: list[tuple[Located, int]]


class Fitted(NamedTuple):
    """All have a last axis for the outcomes. The scores are before any link.

    `left_out_effects` has each row's effect in each crowded category, had the row not been there.
    """

    coefficients: Array
    level_effects: list[Array]
    left_out_scores: Array
    left_out_effects: list[Array]

    @staticmethod
    def side_by_side(fits: "list[Fitted]") -> "Fitted":
        coefficients, effects, scores, left_out = zip(*fits, strict=True)
        return Fitted(
            np.hstack(coefficients),
            [np.hstack(own) for own in zip(*effects, strict=True)],
            np.hstack(scores),
            [np.hstack(own) for own in zip(*left_out, strict=True)],
        )


def logistic_function(scores: Array) -> Array:
    return (1 + np.tanh(scores / 2)) / 2


class AdditiveFit:
    """Fits the columns of `y` together by least squares, or one column by a logit."""

    def __init__(self, design: Design, y: Array, weights: Array, *, logistic: bool) -> None:
        self.design = design
        self.y = y
        self.weights = weights
        self.logistic = logistic
        self.variances = FIRST_VARIANCES[design.kinds]
        self.level_variances = np.full(len(design.crowded), FIRST_VARIANCES[LEVELS])
        self.noise = 1.0 if logistic else FIRST_NOISE
        self.coefficients = np.zeros((design.columns.shape[1], y.shape[1]))
        self.effects = [np.zeros((count, y.shape[1])) for _, count in design.crowded]
        self.inverse = np.empty(0)
        self.gram = np.empty(0)
        if logistic:
            share = np.clip(weights @ y / weights.sum(), LEAST_CURVATURE, 1 - LEAST_CURVATURE)
            self.coefficients[-1] = np.log(share / (1 - share))
        self.scores = design.columns @ self.coefficients

    def run(self, own_weights: Array) -> Fitted:
        """`own_weights` is how much of each row's weight leaves when it is left out."""
        for number in range(ROUNDS):
            self._step()
            freedom = sum(self._step_levels(place) for place in range(len(self.effects)))
            if number < ROUNDS - 1 - self.logistic:  # the last steps settle under fixed variances
                self._update_variances(freedom)
        return self._fitted(own_weights)

    def _residuals_and_curvature(self) -> tuple[Array, Array]:
        if not self.logistic:
            return self.y - self.scores, np.ones(len(self.y))
        chances = logistic_function(self.scores)
        return self.y - chances, (chances * (1 - chances))[:, 0] + LEAST_CURVATURE

    @property
    def _penalties(self) -> Array:
        return np.append(self.noise / self.variances[self.design.blocks], CONSTANTS_PENALTY)

    def _step(self) -> None:
        """Newton's step, which is halved while it makes a logit worse."""
        columns = self.design.columns
        residuals, curvature = self._residuals_and_curvature()
        if self.logistic or not self.gram.size:
            weighted = columns * np.sqrt(self.weights * curvature)[:, None]
            self.gram = weighted.T @ weighted
        penalties = self._penalties
        self.inverse = np.linalg.inv(self.gram + np.diag(penalties))
        slope = columns.T @ (self.weights[:, None] * residuals)
        step = self.inverse @ (slope - penalties[:, None] * self.coefficients)
        change = columns @ step
        if self.logistic:
            before = self._loss(0 * step, 0 * change)
            for _ in range(MOST_HALVINGS):
                if self._loss(step, change) <= before:
                    break
                step /= 2
                change /= 2
        self.coefficients += step
        self.scores += change

    def _loss(self, step: Array, change: Array) -> float:
        scores = (self.scores + change)[:, 0]
        deviance = self.weights @ (np.logaddexp(0, scores) - self.y[:, 0] * scores)
        return float(deviance + self._penalties @ (self.coefficients + step)[:, 0] ** 2 / 2)

    def _level_precisions(self, place: int, curvature: Array) -> tuple[Array, float]:
        """For each level of a crowded category, with the part that is the prior's."""
        located, count = self.design.crowded[place]
        penalty = self.noise / self.level_variances[place]
        return np.bincount(located.rows, self.weights * curvature, count) + penalty, penalty

    def _step_levels(self, place: int) -> float:
        """Move the effects of one crowded category, and give their degrees of freedom."""
        located, count = self.design.crowded[place]
        residuals, curvature = self._residuals_and_curvature()
        precisions, penalty = self._level_precisions(place, curvature)
        effects = self.effects[place]
        sums = [np.bincount(located.rows, self.weights * column, count) for column in residuals.T]
        step = (np.column_stack(sums) - penalty * effects) / precisions[:, None]
        if self.logistic:
            step = step.clip(-1, 1)
        effects += step
        self.scores += step[located.rows]
        freedom = float((1 - penalty / precisions).sum())
        squares = (effects**2).mean(axis=1).sum()
        self.level_variances[place] = np.clip(squares / max(freedom, 1e-3), *VARIANCE_RANGE)
        return freedom

    def _update_variances(self, other_freedom: float) -> None:
        """A block with little freedom leans on the others of its kind."""
        blocks = self.design.blocks
        kinds = self.design.kinds
        by_column = (1 - self._penalties * self.inverse.diagonal())[:-1]
        freedom = np.bincount(blocks, by_column, len(kinds))
        squares = np.bincount(blocks, (self.coefficients[:-1] ** 2).mean(axis=1), len(kinds))
        pooled = (np.bincount(kinds, squares) + 1e-6) / (np.bincount(kinds, freedom) + 1e-3)
        self.variances = np.clip((squares + pooled[kinds] / 2) / (freedom + 0.5), *VARIANCE_RANGE)
        if not self.logistic:
            left = max(self.weights.sum() - freedom.sum() - other_freedom - 1, 1)
            errors = self.weights @ ((self.y - self.scores) ** 2).mean(axis=1)
            self.noise = max(errors / left, LEAST_NOISE)

    def _fitted(self, own_weights: Array) -> Fitted:
        """Leaving a row out moves its score by its residual times its leverage."""
        columns = self.design.columns
        residuals, curvature = self._residuals_and_curvature()
        by_level = [
            own_weights / self._level_precisions(place, curvature)[0][located.rows]
            for place, (located, _) in enumerate(self.design.crowded)
        ]
        pull = own_weights * np.einsum("ij,ij->i", columns @ self.inverse, columns) + sum(by_level)
        left_out_residuals = residuals / (1 - np.minimum(pull * curvature, MOST_LEVERAGE))[:, None]
        left_out_effects = [
            effects[located.rows] - own[:, None] * left_out_residuals
            for effects, own, (located, _) in zip(
                self.effects, by_level, self.design.crowded, strict=True
            )
        ]
        scores = self.scores - pull[:, None] * left_out_residuals
        return Fitted(self.coefficients, self.effects, scores, left_out_effects)
