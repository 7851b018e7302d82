"""Scoring many rules from one search.

Most scores are functions of sums over rows, so the pieces of a search and the folds of a
cross-validation are pooled by adding up their sums. The AUC pools the posteriors themselves.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from knncli.compute.arrays import Array, ratio
from knncli.compute.distinct_rows import row_hashes
from knncli.learning.decision import Decision, posteriors_from
from knncli.learning.roc import roc
from knncli.learning.sample import Answers, Estimate, Sample
from knncli.learning.scores import ErrorSums, Hits, brier_losses, cost_losses, with_total
from knncli.neighbors.knn import Poll
from knncli.neighbors.votes import Rule

SCORE_TIE = 1e-12
HIGHER_IS_BETTER = ("f1", "auc")
Summary = TypeVar("Summary")


class Tally(NamedTuple):
    """What scoring needs of some rows: for each rule, their sums or else their posteriors."""

    values: Array
    truth: Sample


def loss(criterion: str, score: Array | float) -> Array:
    """The score as a number that is 0 at best, and infinite if it is undefined."""
    losses = 1 - np.asarray(score) if criterion in HIGHER_IS_BETTER else np.asarray(score)
    return np.where(np.isnan(losses), np.inf, losses)


def first_best(criterion: str, scores: Array | Sequence[float]) -> int:
    """The place of the first score that ties for the best."""
    losses = loss(criterion, np.array(scores))
    return int(np.argmax(losses <= losses.min() * (1 + SCORE_TIE)))


class Scorer(NamedTuple):
    """`decision` is the whole sample's, whose priors weigh the groups. It is None in regression.

    An estimator that is not a nearest-neighbour one takes a single rule, and ignores it.
    """

    criterion: str
    decision: Decision | None
    rules: Sequence[Rule] = (Rule(),)

    def _summaries(
        self, answers: Answers, summarize: Callable[[Estimate], Summary]
    ) -> Iterator[tuple[int, Summary]]:
        if isinstance(answers, Poll):
            return answers.summaries(self.rules, summarize)
        pieces: list[tuple[int, Summary]] = []
        answers.visit(lambda estimate: pieces.append((0, summarize(estimate))))
        return iter(pieces)

    def tally(self, answers: Answers, truth: Sample, decision: Decision | None) -> Tally:
        """`decision` is that of the model that answers, which may be a fold's."""
        if decision and self.criterion == "auc":
            return Tally(self._posteriors(answers, truth, decision), truth)
        totals: dict[int, Array] = {}
        pieces = self._summaries(answers, lambda estimate: self._sums(estimate, truth, decision))
        for number, piece in pieces:
            totals[number] = totals.get(number, 0) + piece
        return Tally(np.array([totals[number] for number in range(len(self.rules))]), truth)

    def _posteriors(self, answers: Answers, truth: Sample, decision: Decision) -> Array:
        def positive_posteriors(estimate: Estimate) -> tuple[Array, Array]:
            return estimate.rows, posteriors_from(decision.scores(estimate))[decision.positive]

        table = np.empty((len(self.rules), len(truth.y)))
        for number, (rows, posteriors) in self._summaries(answers, positive_posteriors):
            table[number, rows] = posteriors
        return table

    def _sums(self, estimate: Estimate, truth: Sample, decision: Decision | None) -> Array:
        y = truth.y[estimate.rows]
        weights = truth.weights[estimate.rows]
        if decision is None:
            return ErrorSums.sums(y, estimate.values, weights)
        if self.criterion == "brier":
            losses = brier_losses(y, posteriors_from(decision.scores(estimate)))
        else:
            classes, _ = decision.classes(estimate, truth.ids)
            if self.criterion != "cost" or decision.costs is None:
                return Hits.sums(y, classes, weights, truth.groups)
            losses = cost_losses(y, classes, decision.costs)
        return np.array(
            [np.bincount(y, part, truth.groups) for part in (weights, weights * losses)]
        )

    def scores(self, tallies: Sequence[Tally]) -> Array:
        """One for each rule, from all the rows together."""
        if self.criterion == "auc":
            return self._areas(tallies)
        return self._from_sums(np.sum([tally.values for tally in tallies], axis=0))

    def _from_sums(self, sums: Array) -> Array:
        """Any axes before that of the rules are kept."""
        if self.decision is None:
            return ErrorSums(*np.moveaxis(sums, -1, 0)).measures()[self.criterion]
        if self.criterion in ("brier", "cost"):
            weights, losses = np.moveaxis(sums, -2, 0)
            return with_total(ratio(losses, weights), self.decision.priors)[..., -1]
        hits = Hits(*np.moveaxis(sums, -2, 0))
        if self.criterion == "f1":
            return hits.macro(hits.f1())
        return hits.error_rates(self.decision.priors)[..., -1]

    def _areas(self, tallies: Sequence[Tally]) -> Array:
        assert self.decision
        truths = [tally.truth for tally in tallies]
        positive = np.concatenate([truth.y for truth in truths]) == self.decision.positive
        weights = np.concatenate([truth.weights for truth in truths])
        twins = np.concatenate([row_hashes(truth.x) for truth in truths])
        posteriors = np.hstack([tally.values for tally in tallies])
        return np.array([roc(positive, row, weights, twins).area() for row in posteriors])

    def standard_errors(self, folds: Sequence[Tally]) -> Array:
        """The jackknife over folds. For equal folds, that is their spread over its root count."""
        if self.criterion == "auc":
            areas = np.array([self._areas([fold]) for fold in folds])
            areas = areas[~np.isnan(areas[:, 0])]  # a fold needs both groups to have an area
            if len(areas) < 2:
                return np.full(len(self.rules), np.nan)
            return areas.std(axis=0, ddof=1) / np.sqrt(len(areas))
        by_fold = np.array([fold.values for fold in folds])
        without_each = self._from_sums(np.maximum(by_fold.sum(axis=0) - by_fold, 0))
        return without_each.std(axis=0) * np.sqrt(len(folds) - 1)
