"""Remembering searches, so that each row is searched only once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from knncli.compute import row_ids
from knncli.compute.arrays import Array
from knncli.compute.workers import Workers
from knncli.errors import KnnError, ReturnCode, counted
from knncli.learning.folds import Fold
from knncli.learning.sample import Sample
from knncli.neighbors.index import KEPT_IN_ALL
from knncli.neighbors.knn import Knn, Poll, Settings
from knncli.neighbors.votes import Rule

REMEMBERED_SEARCHES = 6
# A trained model holds about this many numbers for each value of its predictors.
NUMBERS_PER_VALUE = 4


class Searched(NamedTuple):
    """Rows, by their identities and predictors, and their neighbourhoods."""

    ids: Array
    x: Array
    poll: Poll


class Found(NamedTuple):
    """Some of the wanted `rows`, and their `places` among the rows of one search."""

    searched: Searched
    rows: Array
    places: Array


def _serves(poll: Poll, rule: Rule) -> bool:
    """A deeper search serves too, but only if it was kept: it is not worth repeating."""
    return poll.rule == rule or (poll.rule.k >= rule.k and poll.neighborhoods.is_kept)


class SearchCache:
    """The searches of one sample in one space, under any rules with the same radius.

    The estimator is trained when it is first needed, unless it is given: folds do without it.
    """

    def __init__(
        self, sample: Sample, settings: Settings, workers: Workers, knn: Knn | None = None
    ) -> None:
        self.sample = sample
        self.settings = settings
        self.workers = workers
        self._knn = knn
        self._own: Poll | None = None
        self._downdated: Poll | None = None
        self._folds: list[Poll] = []
        self._others: list[Searched] = []

    @staticmethod
    def of(knn: Knn, workers: Workers) -> "SearchCache":
        return SearchCache(knn.sample, knn.settings, workers, knn)

    @property
    def knn(self) -> Knn:
        if self._knn is None:
            self._knn = Knn.train(self.sample, self.settings, self.workers)
        return self._knn

    def resubstituted(self, rule: Rule) -> Poll:
        if self._own is None or not _serves(self._own, rule):
            self._own = self.knn.at_own_rows(rule, self.workers)
        return self._own._replace(rule=rule)

    def left_out(self, rule: Rule, *, update: bool = True) -> Poll:
        """With `update`, each row is also taken out of any Mahalanobis covariance."""
        if rule.k >= self.sample.size:
            raise KnnError(f"k({rule.k}) is too large for leave-one-out, which has one row fewer")
        if not (update and self.knn.is_whitened):
            return self.resubstituted(rule)._replace(leave_out=True)
        if self._downdated is None or not _serves(self._downdated, rule):
            self._downdated = self.knn.downdated(rule, self.workers)
        return self._downdated._replace(rule=rule)

    def by_folds(self, folds: Sequence[Fold], rule: Rule) -> Iterator[tuple[Fold, Poll]]:
        """Each fold's rows, polled by a model that learns everything anew from the others."""
        if self._folds and all(_serves(poll, rule) for poll in self._folds):
            for fold, poll in zip(folds, self._folds, strict=True):
                yield fold, poll._replace(rule=rule)
            return
        sample = self.sample
        kept = []
        room = KEPT_IN_ALL
        with self.workers.as_one_job(searches=len(folds)):
            for fold in folds:
                training = fold.training(sample)
                if training.size < rule.k:
                    raise KnnError(
                        f"a fold leaves {counted(training.size, 'training row')}, too few for "
                        f"k = {rule.k}; use a smaller k or more folds",
                        ReturnCode.CANNOT_COMPUTE,
                    )
                knn = Knn.train(training, self.settings, self.workers)
                poll = knn.at(sample.x[fold.places], rule, self.workers)
                yield fold, poll
                room -= poll.neighborhoods.kept_size + NUMBERS_PER_VALUE * training.x.size
                kept.append(poll)
                if room < 0:
                    kept.clear()
        self._folds = kept

    def at(self, ids: Array, x: Array, rule: Rule) -> Poll:
        """For exactly these rows."""
        for searched in self._serving(rule):
            if np.array_equal(searched.ids, ids) and np.array_equal(searched.x, x, equal_nan=True):
                return searched.poll
        poll = self.knn.at(x, rule, self.workers)
        self._others = [*self._others[1 - REMEMBERED_SEARCHES :], Searched(ids, x, poll)]
        return poll

    def _serving(self, rule: Rule) -> list[Searched]:
        return [
            searched._replace(poll=searched.poll._replace(rule=rule))
            for searched in self._others
            if _serves(searched.poll, rule)
        ]

    def covering(self, ids: Array, x: Array, wanted: Array, rule: Rule) -> Iterator[Found]:
        """Searches that cover the rows flagged in `wanted`: old ones where they will do."""
        sample = self.sample
        known = self._serving(rule)
        # A few of the training rows are no reason to search them all.
        searched_already = self._own is not None and self._own.neighborhoods.is_kept
        if searched_already or 2 * len(ids) >= len(sample.ids):
            known.insert(0, Searched(sample.ids, sample.x, self.resubstituted(rule)))
        waiting = wanted.copy()
        for searched in known:
            if not waiting.any():
                return
            places = row_ids.places(searched.ids, ids)
            rows = np.flatnonzero(waiting & row_ids.unchanged(searched.x, places, x))
            if len(rows):
                waiting[rows] = False
                yield Found(searched, rows, places[rows])
        rows = np.flatnonzero(waiting)
        if len(rows):
            if len(rows) < len(ids):
                ids = ids[rows]
                x = x[rows]
            yield Found(Searched(ids, x, self.at(ids, x, rule)), rows, np.arange(len(rows)))
