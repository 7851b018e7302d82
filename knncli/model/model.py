"""A fit at work: it answers for rows of any data, and remembers what it has searched."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar, cast

import numpy as np

from knncli.compute import row_ids
from knncli.compute.arrays import Array, expand, run_starts
from knncli.compute.workers import Workers
from knncli.data.dataset import Dataset
from knncli.errors import KnnError, ReturnCode
from knncli.learning.decision import Prediction, predict
from knncli.learning.folds import Fold
from knncli.learning.recorded_answers import Recorded
from knncli.learning.sample import Answers
from knncli.model import notes
from knncli.model.column_checks import on_changed_columns
from knncli.model.fit import Fit
from knncli.model.geometry import Notify, say_nothing
from knncli.model.scored_by import Scoring
from knncli.model.search_cache import Found, SearchCache
from knncli.model.spec import Policy
from knncli.model.training_rows import RowMatcher
from knncli.neighbors.knn import Knn, Poll
from knncli.neighbors.search.choose import check_range
from knncli.stats.moments import column_extremes

Kept = TypeVar("Kept")


class Model:
    """`searches` hands on any that were made while fitting."""

    def __init__(self, fit: Fit, workers: Workers, searches: SearchCache | None = None) -> None:
        self.fit = fit
        self.workers = workers
        self._matcher = RowMatcher(fit, workers)
        self._searches = searches
        self.remembered_measures: dict[str, dict[str, float]] = {}
        self._remembered: dict[Hashable, object] = {}

    def remembered(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """What follows from the fit alone, such as a calibration, is made only once."""
        if key not in self._remembered:
            self._remembered[key] = make()
        return cast(Kept, self._remembered[key])

    @property
    def scored_folds(self) -> list[Fold]:
        """The folds behind cross-validated results, in the order that `predict_sample` has them."""
        return [recorded.fold for recorded in self.fit.outer_folds] or list(self.fit.folds)

    @property
    def honest_scoring(self) -> Scoring:
        """How to score the training rows as if they were new."""
        if self.fit.usual_scoring == Scoring.CROSS_VALIDATED or self.scored_folds:
            return Scoring.CROSS_VALIDATED
        return Scoring.LEAVE_ONE_OUT

    @property
    def searches(self) -> SearchCache:
        if self._searches is None:
            self._searches = SearchCache.of(self.fit.knn("a search"), self.workers)
        return self._searches

    def sample_places(self, data: Dataset) -> Array:
        """Each row's place in the estimation sample, or -1."""
        return self._matcher.places(data)

    def in_sample(self, data: Dataset) -> Array:
        return self.sample_places(data) >= 0

    def is_training_data(self, data: Dataset) -> bool:
        return self._matcher.is_training_data(data)

    def equal_to_training_rows(self, data: Dataset) -> Array:
        return self._matcher.equal_to_training_rows(data)

    def sample_rows(self, data: Dataset) -> Array | None:
        """Where each training row stands in these data, if they are all there."""
        places = self.sample_places(data)
        rows = np.flatnonzero(places >= 0)
        if len(rows) < len(self.fit.sample.ids):
            return None
        return rows[places[rows].argsort()]

    def matrix(self, data: Dataset, rows: Array | slice, notify: Notify = say_nothing) -> Array:
        return self.fit.schema.matrix(data, rows, self.workers, notify)

    def resubstituted(self) -> Answers:
        """For the training rows."""
        if isinstance(self.fit.estimator, Knn):
            return self.searches.resubstituted(self.fit.spec.rule)
        return self.fit.estimator.at(self.fit.sample.x)

    def left_out(self, *, update: bool = True) -> Answers:
        """For each training row without itself; `update` also takes it out of the covariance."""
        steps = self.fit.spec.geometry.steps_that_learn_from_outcome
        if steps:
            instead = "cvclass" if self.fit.groups else "cv"
            raise KnnError(
                f"option {steps[0]} learned from every row's outcome, so leave-one-out would "
                f"flatter the model; use its cross-validated results, as with {instead}",
                ReturnCode.WRONG_ESTIMATES,
            )
        if isinstance(self.fit.estimator, Knn):
            return self.searches.left_out(self.fit.spec.rule, update=update)
        return self.fit.estimator.left_out()

    def check_left_out(self) -> None:
        """Fail now if leave-one-out is impossible. This searches nothing."""
        answers = self.left_out()
        if not self.fit.spec.is_knn:
            answers.visit(lambda estimate: None)

    def check_distances(self, sets: Sequence[str]) -> None:
        """Fail as a search for the training rows and these held-out sets would, without one."""
        knn = self.fit.estimator
        if isinstance(knn, Knn):
            points = knn.index.distinct.points
            check_range(points, points)
            for name in sets:
                check_range(points, knn.index.coordinates(self.fit.held_out[name].x))

    def at(self, ids: Array, x: Array) -> Answers:
        """For other rows."""
        if isinstance(self.fit.estimator, Knn):
            return self.searches.at(ids, x, self.fit.spec.rule)
        return self.fit.estimator.at(x)

    def searches_covering(self, ids: Array, x: Array) -> Iterator[Found]:
        """Searches that, between them, cover the usable rows."""
        return self.searches.covering(ids, x, self.fit.usable(x), self.fit.spec.rule)

    def predict(
        self,
        data: Dataset,
        rows: Array | slice,
        policy: Policy,
        *,
        posteriors: Sequence[int] = (),
        scoring: Scoring = Scoring.RESUBSTITUTION,
        update: bool = True,
        notify: Notify = say_nothing,
    ) -> tuple[Prediction, Array]:
        """The prediction, with the `posteriors` of those groups, and which rows it covers.

        Leave-one-out and cross-validation cover only rows of the estimation sample.
        """
        fit = self.fit
        decision = policy.decision(fit.sample)
        ids = data.ids[rows]
        result = Prediction.blank(len(ids), decision, posteriors)
        if scoring != Scoring.RESUBSTITUTION:
            places = self.sample_places(data)[rows]
            found, _, prediction = self.predict_left_out(
                data, rows, places, scoring, policy, posteriors, update=update
            )
            # A row whose copies fell in several folds gets the answer of the first.
            found, first_entries = np.unique(found, return_index=True)
            result.fill(found, prediction, first_entries)
            covered = np.zeros(len(ids), dtype=bool)
            covered[found] = True
            return result, covered
        x = self.matrix(data, rows, notify)
        usable = fit.usable(x)
        if notify is not say_nothing:
            self._remark_on(ids, x, usable, notify)
        if isinstance(fit.estimator, Knn):
            for searched, found, places in self.searches_covering(ids, x):
                prediction = predict(searched.poll, searched.ids, decision, posteriors)
                result.fill(found, prediction, places)
        else:
            found = np.flatnonzero(usable)
            prediction = predict(fit.estimator.at(x[found]), ids[found], decision, posteriors)
            result.fill(found, prediction, np.arange(len(found)))
        return result, usable

    def _remark_on(self, ids: Array, x: Array, usable: Array, notify: Notify) -> None:
        on_changed_columns(self.fit, ids, x, notify)
        notes.on_imputed_rows(self.fit, x, usable, notify)
        notes.on_unknown_text(self.fit, x, notify)
        measure = self.fit.spec.settings().metric.measure
        is_discrete = measure.binary or measure.categorical
        if not is_discrete and not np.array_equal(ids, self.fit.sample.ids):
            notes.on_far_rows(self.fit, x, self._extremes, notify)

    @cached_property
    def _extremes(self) -> tuple[Array, Array]:
        return column_extremes(self.fit.sample.x)

    def predict_sample(
        self,
        scoring: Scoring,
        policy: Policy,
        posteriors: Sequence[int] = (),
        *,
        update: bool = True,
    ) -> tuple[Array | slice, Array | float, Prediction]:
        """Places in the sample, the share of each one's weight that is meant, and its prediction.

        A share is below 1 only where the copies of a row fall in several folds.
        """
        sample = self.fit.sample
        if scoring == Scoring.CROSS_VALIDATED:
            return self._cross_validated(policy, posteriors)
        leave_out = scoring == Scoring.LEAVE_ONE_OUT
        answers = self.left_out(update=update) if leave_out else self.resubstituted()
        return slice(None), 1.0, predict(answers, sample.ids, policy.decision(sample), posteriors)

    def _cross_validated(
        self, policy: Policy, posteriors: Sequence[int]
    ) -> tuple[Array, Array, Prediction]:
        fit = self.fit
        answered: Iterable[tuple[Fold, Recorded | Poll]]
        if fit.outer_folds:
            answered = [(recorded.fold, recorded) for recorded in fit.outer_folds]
        elif fit.folds:
            answered = self.searches.by_folds(fit.folds, fit.spec.rule)
        else:
            raise KnnError(
                "there are no cross-validated results; fit a nearest-neighbor model with folds()",
                ReturnCode.WRONG_ESTIMATES,
            )
        folds = []
        predictions = []
        for fold, answers in answered:
            decision = None
            if fit.groups:
                decision = policy.decision_for_part(fit.sample, answers.sizes)
            folds.append(fold)
            predictions.append(predict(answers, fit.sample.ids[fold.places], decision, posteriors))
        places = np.concatenate([fold.places for fold in folds])
        weights = np.concatenate([fold.weights for fold in folds])
        return places, weights / fit.sample.weights[places], Prediction.join(predictions)

    def predict_left_out(
        self,
        data: Dataset,
        rows: Array | slice,
        places: Array,
        scoring: Scoring,
        policy: Policy,
        posteriors: Sequence[int],
        *,
        update: bool = True,
    ) -> tuple[Array, Array, Prediction]:
        """Like `predict_sample`, for those of the rows that have `places` in the sample.

        Returns positions within `rows`, their shares, and their predictions.
        """
        found = np.flatnonzero(places >= 0)
        self.check_sample_rows(data, rows, places, scoring)
        entries, shares, prediction = self.predict_sample(
            scoring, policy, posteriors, update=update
        )
        if isinstance(entries, slice):
            return found, np.ones(len(found)), prediction.rows(places[found])
        by_place = entries.argsort(kind="stable")
        starts = run_starts(entries[by_place])
        # A search on large data scores only some of the rows.
        runs = row_ids.places(entries[by_place][starts[:-1]], places[found])
        found = found[runs >= 0]
        positions, owners = expand(starts, runs[runs >= 0])
        chosen = by_place[positions]
        return found[owners], np.asarray(shares)[chosen], prediction.rows(chosen)

    def check_sample_rows(
        self, data: Dataset, rows: Array | slice, places: Array, scoring: Scoring
    ) -> None:
        """Fail unless the estimation sample is in memory, with these rows as they were fitted."""
        sample = self.fit.sample
        schema = self.fit.schema
        found = places >= 0
        if not found.any() and not self.in_sample(data).any():
            raise KnnError(
                f"{scoring} results exist only for the estimation sample, which is not in memory",
                ReturnCode.CANNOT_COMPUTE,
            )
        same = bool(row_ids.unchanged(sample.x, places, self.matrix(data, rows))[found].all())
        if same and schema.outcome.find(data):
            same = np.array_equal(schema.truth(data, rows)[found], sample.y[places[found]])
        if not same:
            raise KnnError(
                f"the data have changed since the fit; fit again for {scoring} results",
                ReturnCode.AMBIGUOUS_DATA,
            )
