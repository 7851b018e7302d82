"""Scoring many rules from one search.

Each score is a function of sums over rows. So the pieces of a search, and the folds of a
cross-validation, are pooled by adding up their sums.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import Array
from knncli.engine.decide import Decision
from knncli.engine.knn import Poll
from knncli.engine.sample import Estimate, Sample
from knncli.engine.scores import Errors, Hits
from knncli.engine.votes import Rule

SCORE_TIE = 1e-12


class Scorer(NamedTuple):
    """`priors` weigh the groups' error rates. They are None in regression."""

    criterion: str
    rules: Sequence[Rule]
    priors: Array | None

    def sums(self, poll: Poll, truth: Sample, decision: Decision | None) -> Array:
        """For each rule, the sums of `Hits` or of `Errors` over the rows that were polled."""

        def sums_of_piece(estimate: Estimate) -> Array:
            y = truth.y[estimate.rows]
            weights = truth.weights[estimate.rows]
            if decision is None:
                return Errors.sums(y, estimate.values, weights)
            classes, _ = decision.classes(estimate, truth.ids)
            return Hits.sums(y, classes, weights, truth.groups)

        totals: dict[int, Array] = {}
        for number, piece in poll.summaries(self.rules, sums_of_piece):
            totals[number] = totals.get(number, 0) + piece
        return np.array([totals[number] for number in range(len(self.rules))])

    def scores(self, sums: Array) -> Array:
        """One for each rule. Any axes before that of the rules are kept."""
        if self.priors is None:
            return Errors(*np.moveaxis(sums, -1, 0)).measures()[self.criterion]
        hits = Hits(*np.moveaxis(sums, -2, 0))
        if self.criterion == "f1":
            return hits.macro(hits.f1())
        return hits.error_rates(self.priors)[..., -1]

    def standard_errors(self, by_fold: Array) -> Array:
        """The jackknife over folds. For equal folds, that is their spread over its root count."""
        without_each = self.scores(np.maximum(by_fold.sum(axis=0) - by_fold, 0))
        return without_each.std(axis=0) * np.sqrt(len(by_fold) - 1)

    def best(self, scores: Array) -> int:
        """The first rule that ties for the best score."""
        losses = -scores if self.criterion == "f1" else scores
        if np.isnan(losses).all():
            return 0
        lowest = np.nanmin(losses)
        return int(np.argmax(losses <= lowest + abs(lowest) * SCORE_TIE))
