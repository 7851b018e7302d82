"""Scoring every k from one search: by leave-one-out, on held-out rows, or by folds."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import Array, run_starts
from knncli.engine.decide import Decision
from knncli.engine.distinct import row_hashes
from knncli.engine.failures import EngineError
from knncli.engine.knn import Knn, Poll, Settings
from knncli.engine.sample import Estimate, Sample
from knncli.engine.scores import Errors, Hits, ratio
from knncli.engine.votes import Rule
from knncli.engine.workers import Workers

SCORE_TIE = 1e-12
MOST_FOLDED_ROWS = 10**9  # numpy's limit for drawing without replacement


class Scorer(NamedTuple):
    """`decide` gives the decision that goes with a training sample, or None in regression."""

    criterion: str
    rules: Sequence[Rule]
    decide: Callable[[Sample], Decision | None]

    def _sums(self, poll: Poll, truth: Sample, decision: Decision | None) -> Array:
        """For each rule, the sums of `Hits` or of `Errors`."""

        def sums(estimate: Estimate) -> Array:
            y, weights = truth.y[estimate.rows], truth.weights[estimate.rows]
            if decision is None:
                return Errors.sums(y, estimate.values, weights)
            return Hits.sums(y, decision.classes(estimate, truth.ids)[0], weights, truth.groups)

        totals: dict[int, Array] = {}
        for number, piece in poll.summaries(self.rules, sums):
            totals[number] = totals.get(number, 0) + piece
        return np.array([totals[number] for number in range(len(self.rules))])

    def scores(self, poll: Poll, truth: Sample) -> Array:
        """A score for each rule, on the rows that were polled."""
        decision = self.decide(poll.knn.sample)
        return np.array([self._score(sums, decision) for sums in self._sums(poll, truth, decision)])

    def _score(self, sums: Array, decision: Decision | None) -> float:
        if decision is None:
            return Errors(*sums).measures()[self.criterion]
        hits = Hits(*sums)
        return (
            hits.macro(hits.f1())
            if self.criterion == "f1"
            else hits.error_rates(decision.priors)[-1]
        )

    def by_folds(
        self, folds: Iterator[tuple[Sample, Sample]], settings: Settings, workers: Workers
    ) -> tuple[Array, Array]:
        """The folds' mean score, and its standard error. Each fold learns everything anew."""
        results = []
        deepest = self.rules[-1]
        for training, held_out in folds:
            if training.weights.sum() < deepest.k:
                raise EngineError(
                    f"a fold leaves {training.weights.sum():.0f} training rows, too few for "
                    f"k = {deepest.k}; use a smaller k or more folds"
                )
            decision = self.decide(training)
            poll = Knn.train(training, settings, workers).at(held_out.x, deepest, workers)
            sums = self._sums(poll, held_out, decision)
            if decision or sums[0, 0]:  # a regression's radius may reach no row of the fold
                results.append((sums, decision))
        if len(results) < 2:
            raise EngineError("the radius reaches neighbors in fewer than two folds; widen it")
        if self.criterion == "error":
            priors = np.array([decision.priors for _, decision in results if decision])
            scores = _fold_errors(np.array([sums for sums, _ in results]), priors)
        else:
            scores = np.array(
                [[self._score(row, decision) for row in sums] for sums, decision in results]
            )
        return scores.mean(axis=0), scores.std(axis=0, ddof=1) / len(scores) ** 0.5

    def best(self, scores: Array) -> int:
        """The first rule that ties for the best score."""
        losses = -scores if self.criterion == "f1" else scores
        if np.isnan(losses).all():
            return 0
        lowest = np.nanmin(losses)
        return int(np.argmax(losses <= lowest + abs(lowest) * SCORE_TIE))


def _fold_errors(hits: Array, priors: Array) -> Array:
    """Total error rates, folds by rules, from hits that are folds by rules by fields by groups.

    A rare group must keep its prior's weight though some folds lack it, or missing it would look
    cheap. So it has its mean rate in those, and the folds that have it carry all its variation.
    """
    true, _, correct = np.moveaxis(hits, 2, 0)
    rates, share_with_group = ratio(true - correct, true), (true > 0).mean(axis=0)
    mean_rates = np.nan_to_num(rates).mean(axis=0) / share_with_group
    filled = mean_rates + np.nan_to_num(rates - mean_rates) / share_with_group
    return (np.where(share_with_group == 1, rates, filled) * priors[:, None]).sum(axis=2)


def given_folds(sample: Sample, fold: Array) -> Iterator[tuple[Sample, Sample]]:
    for number in np.unique(fold):
        yield sample.rows(fold != number), sample.rows(fold == number)


def random_folds(
    sample: Sample, count: int, seed: int, column_order: Array
) -> Iterator[tuple[Sample, Sample]]:
    """Folds of equal size, stratified by group.

    Copies are dealt from distinct rows in an order set by their values. So the folds are the
    same however the file is sorted, and whether copies are rows or weights.
    """
    if sample.weights.sum() >= MOST_FOLDED_ROWS:
        raise EngineError("folds(#) takes fewer than a billion weighted rows; use folds(varname)")
    hashes = row_hashes(
        np.column_stack([np.nan_to_num(sample.x[:, column_order], nan=1e308), sample.y])
    )
    strata = sample.y if sample.groups else np.zeros(len(hashes), dtype=np.intp)
    order = np.lexsort((hashes, strata))
    firsts = run_starts(strata[order], hashes[order])[:-1]
    merged = sample.rows(order[firsts])
    copies = np.add.reduceat(sample.weights[order], firsts).astype(np.int64)
    edges = run_starts(strata[order[firsts]])
    passed = np.append(0, copies.cumsum())[edges]
    generator, left = np.random.default_rng(seed), copies.copy()
    for fold in range(count):
        # As if the rows, group after group, were dealt round the folds.
        quotas = np.diff((passed + count - 1 - fold) // count)
        held = np.concatenate(
            [
                generator.multivariate_hypergeometric(left[start:stop], quota)
                for start, stop, quota in zip(edges[:-1], edges[1:], quotas, strict=True)
            ]
        )
        left -= held
        training, held_out = (
            merged._replace(weights=weights.astype(float)).rows(weights > 0)
            for weights in (copies - held, held)
        )
        yield training, held_out
