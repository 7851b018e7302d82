"""Gaps between models that were scored on the same rows, with intervals that use the pairing.

A score's sampling error is, to first order, a weighted sum of one term for each row: that row's
influence. The influences of a gap are the differences of those of its two scores.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.learning.roc import DECIMALS, Ratings
from knncli.stats.inference import Inference
from knncli.stats.moments import middle_ranks

SAME = 1e-7  # two ways to fit one model differ by less than this share of a score


class Score(NamedTuple):
    """`influences` has one for each row, per unit of its weight."""

    value: float
    influences: Array


def mean_loss(losses: Array, weights: Array) -> Score:
    mean = float(np.average(losses, weights=weights))
    return Score(mean, (losses - mean) / weights.sum())


def loss_under_priors(losses: Array, weights: Array, truth: Array, priors: Array) -> Score:
    """The mean loss in each group, weighted by the priors."""
    sizes = np.bincount(truth, weights)
    means = np.bincount(truth, weights * losses) / sizes
    return Score(float(priors @ means), (losses - means[truth]) * (priors / sizes)[truth])


def root_of(score: Score) -> Score:
    root = score.value**0.5
    return Score(root, score.influences / (2 * root) if root else score.influences)


def area_under_roc(is_case: Array, posteriors: Array, weights: Array) -> Score:
    """The influences are DeLong's. A row with no posterior ranks as badly as it can."""
    worst = np.where(is_case, -1, 2)
    ranked = np.where(np.isnan(posteriors), worst, posteriors.round(DECIMALS))
    ratings = Ratings.of(is_case, ranked, weights)
    area = ratings.area()
    controls_below = middle_ranks(ratings.controls)[ratings.places]
    cases_above = 1 - middle_ranks(ratings.cases)[ratings.places]
    of_cases = (controls_below - area) / ratings.cases.sum()
    of_controls = (cases_above - area) / ratings.controls.sum()
    return Score(area, np.where(is_case, of_cases, of_controls))


class Sampling(NamedTuple):
    """What was drawn independently: `clusters` if there are any, or else observations."""

    weights: Array
    surveyed: bool
    clusters: Array | None

    @property
    def units(self) -> float:
        if self.clusters is not None:
            return float(self.clusters.max() + 1)
        return float(len(self.weights) if self.surveyed else self.weights.sum())

    def standard_error(self, influences: Array) -> float:
        terms = self.weights * influences
        if self.clusters is not None:
            squares = np.square(np.bincount(self.clusters, terms)).sum()
        elif self.surveyed:
            squares = terms @ terms
        else:  # each copy is an observation
            squares = terms @ influences
        return float(np.sqrt(squares * self.units / (self.units - 1)))


class Gap(NamedTuple):
    """How much worse than the best a model is by one measure. The best itself has no interval."""

    measure: str
    model: str
    score: float
    gap: float
    error: float
    lower: float
    upper: float


def gaps_to_best(
    measure: str, scores: Mapping[str, Score], sampling: Sampling, level: float
) -> list[Gap]:
    """Of equally good models, the first is the best."""
    sign = -1 if measure == "auc" else 1
    largest = max(score.value for score in scores.values()) or 1.0
    best_name = min(scores, key=lambda name: round(sign * scores[name].value / largest, DECIMALS))
    best = scores[best_name]
    gaps = []
    for name, score in scores.items():
        if name == best_name:
            gaps.append(Gap(measure, name, score.value, 0.0, np.nan, np.nan, np.nan))
            continue
        gap = abs(score.value - best.value)
        error = sampling.standard_error(score.influences - best.influences)
        if max(gap, error) < SAME * largest:
            gap = 0.0
            error = 0.0
        found = Inference.of(np.array([gap]), np.array([error]), level, sampling.units - 1)
        gaps.append(Gap(measure, name, score.value, gap, error, found.lower[0], found.upper[0]))
    return gaps
