"""A fit at work: it answers for rows of any data, and remembers what it has searched."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from knncli.data.dataset import Dataset
from knncli.engine import identity
from knncli.engine.arrays import Array
from knncli.engine.decide import Decision, Prediction, predict
from knncli.engine.knn import Knn
from knncli.engine.sample import Answers, Sample
from knncli.engine.scores import regression_measures
from knncli.engine.workers import Workers
from knncli.errors import KnnError, ReturnCode
from knncli.model.fit import Fit
from knncli.model.matcher import RowMatcher
from knncli.model.searches import Found, Searches
from knncli.model.spec import Notify, say_nothing


class Model:
    """`searches` hands on any that were made while fitting."""

    def __init__(self, fit: Fit, workers: Workers, searches: Searches | None = None) -> None:
        self.fit = fit
        self.workers = workers
        self._matcher = RowMatcher(fit, workers)
        self._searches = searches

    @property
    def searches(self) -> Searches:
        if self._searches is None:
            self._searches = Searches(self.fit.knn("a search"), self.workers)
        return self._searches

    def sample_places(self, data: Dataset) -> Array:
        """Each row's place in the estimation sample, or -1."""
        return self._matcher.places(data)

    def in_sample(self, data: Dataset) -> Array:
        return self.sample_places(data) >= 0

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
        if isinstance(self.fit.estimator, Knn):
            return self.searches.left_out(self.fit.spec.rule, update=update)
        return self.fit.estimator.left_out()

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
        decision: Decision | None,
        *,
        posteriors: Sequence[int] = (),
        leave_out: bool = False,
        update: bool = True,
        notify: Notify = say_nothing,
    ) -> tuple[Prediction, Array]:
        """The prediction, with the `posteriors` of those groups, and which rows it covers."""
        x = self.matrix(data, rows, notify)
        ids = data.ids[rows]
        result = Prediction.blank(len(x), decision, posteriors)
        covered = np.zeros(len(x), dtype=bool)

        def take(answers: Answers, answered_ids: Array, found: Array, places: Array) -> None:
            result.fill(found, predict(answers, answered_ids, decision, posteriors), places)
            covered[found] = True

        if leave_out:
            found, places = self._unchanged_sample_rows(data, rows, x)
            take(self.left_out(update=update), self.fit.sample.ids, found, places)
        elif isinstance(self.fit.estimator, Knn):
            for searched, found, places in self.searches_covering(ids, x):
                take(searched.poll, searched.ids, found, places)
        else:
            found = np.flatnonzero(self.fit.usable(x))
            take(self.at(ids[found], x[found]), ids[found], found, np.arange(len(found)))
        return result, covered

    def _unchanged_sample_rows(
        self, data: Dataset, rows: Array | slice, x: Array
    ) -> tuple[Array, Array]:
        """Those of the rows that trained the model, and their places in the sample."""
        sample = self.fit.sample
        schema = self.fit.schema
        places = self.sample_places(data)
        if not (places >= 0).any():
            raise KnnError(
                "leave-one-out results exist only for the estimation sample, which is not in "
                "memory",
                ReturnCode.CANNOT_COMPUTE,
            )
        places = places[rows]
        found = np.flatnonzero(places >= 0)
        same = bool(identity.unchanged(sample.x, places, x)[found].all())
        if same and schema.outcome.find(data):
            same = np.array_equal(schema.truth(data, rows)[found], sample.y[places[found]])
        if not same:
            raise KnnError(
                "the data have changed since the fit; fit again for leave-one-out results",
                ReturnCode.AMBIGUOUS_DATA,
            )
        return found, places[found]

    @cached_property
    def regression_measures(self) -> Mapping[str, Mapping[str, float]]:
        """By leave-one-out, and on each held-out set."""
        fit = self.fit
        if fit.groups or fit.measures:
            return fit.measures

        def measured(answers: Answers, rows: Sample) -> dict[str, float]:
            fitted = predict(answers, rows.ids, None).values
            return regression_measures(rows.y, fitted, rows.weights)

        own_name = "training" if fit.held_out else "loo"
        measures = {own_name: measured(self.left_out(), fit.sample)}
        for name, rows in fit.held_out.items():
            measures[name] = measured(self.at(rows.ids, rows.x), rows)
        return measures
