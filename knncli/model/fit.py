"""A fitted model, which answers for rows of any data and searches each row only once."""

import weakref
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knncli.data.dataset import Dataset
from knncli.data.lookup import require_numbers
from knncli.engine import identity
from knncli.engine.arrays import Array
from knncli.engine.decide import Decision, Prediction, predict
from knncli.engine.knn import Knn
from knncli.engine.sample import Answers, Estimator, Sample
from knncli.engine.scores import regression_measures
from knncli.engine.workers import Workers
from knncli.errors import KnnError, ReturnCode
from knncli.model.categories import Categories
from knncli.model.predictors import Predictors, column_name, find_column
from knncli.model.spec import Spec
from knncli.report.tuning_table import Selection

REMEMBERED_SEARCHES = 6


class Searched(NamedTuple):
    ids: Array
    x: Array
    answers: Answers


class Fit:
    def __init__(
        self,
        spec: Spec,
        predictors: Predictors,
        groups: Categories | None,
        estimator: Estimator,
        workers: Workers,
    ) -> None:
        self.spec = spec
        self.predictors = predictors
        self.groups = groups
        self.estimator = estimator
        self.workers = workers
        self.sample = estimator.sample
        self.selection: Selection | None = None
        self.held_out: dict[str, Sample] = {}
        self._searches: list[Searched] = []
        # The sample's rows under each identity that they have had, and the last data that lacked
        # them.
        self._sample_ids = [self.sample.ids]
        self._stranger: Callable[[], Array | None] = lambda: None

    @property
    def labels(self) -> list[str]:
        return self.groups.labels() if self.groups else []

    @property
    def decision(self) -> Decision | None:
        return self.spec.decision(self.sample)

    def knn(self, purpose: str) -> Knn:
        if not isinstance(self.estimator, Knn):
            raise KnnError(
                f"{purpose} needs a nearest-neighbor fit, not discrim {self.spec.method}",
                ReturnCode.WRONG_ESTIMATES,
            )
        return self.estimator

    def require_groups(self, purpose: str) -> Categories:
        if self.groups is None:
            raise KnnError(
                f"{purpose} needs groups, so it cannot follow knnregress",
                ReturnCode.WRONG_ESTIMATES,
            )
        return self.groups

    def own_answers(self, leave_out: bool = False, update: bool = True) -> Answers:
        if not leave_out:
            return self.estimator.resubstituted()
        if self.spec.is_knn and self.spec.k >= self.sample.weights.sum():
            raise KnnError(
                f"k({self.spec.k}) is too large for leave-one-out, which has one row fewer",
                ReturnCode.SYNTAX,
            )
        return self.estimator.left_out(update)

    def sample_places(self, data: Dataset) -> Array:
        """Each row's place in the estimation sample, or -1."""
        for ids in self._sample_ids:
            if ((places := identity.places(ids, data.ids)) >= 0).any():
                return places
        if self._stranger() is not data.ids and (rows := self._recognized(data)) is not None:
            self._sample_ids.append(data.ids[rows])
            return identity.places(self._sample_ids[-1], data.ids)
        self._stranger = weakref.ref(data.ids)
        return places

    def _recognized(self, data: Dataset) -> Array | None:
        """The sample's rows in a file that holds it again: in their old places, or reordered."""
        if len(data) < len(self.sample.ids):
            return None
        known = self.sample.x
        try:
            rows = self.matrix(data, slice(None))
            if has_outcome := bool(self.outcome_in(data)):
                known = np.column_stack([known, self.sample.y])
                rows = np.column_stack([rows, self.truth(data, slice(None))])
        except KnnError:
            return None
        at = identity.places(*map(identity.place_in_file, (data.ids, self.sample.ids)))
        if identity.unchanged(rows, at, known).all():
            return at
        return identity.same_rows(known, rows) if has_outcome else None

    def outcome_in(self, data: Dataset) -> str | None:
        return find_column(data, self.spec.outcome)

    def in_sample(self, data: Dataset) -> Array:
        return self.sample_places(data) >= 0

    def row_numbers(self, data: Dataset, hint: Callable[[str], None] | None) -> Array:
        """Of the training rows: in these data if all are there, or else in the file that they came
        from.
        """
        places = self.sample_places(data)
        rows = np.flatnonzero(places >= 0)
        if len(rows) == len(self.sample.ids):
            return rows[places[rows].argsort()] + 1
        if hint:
            hint("neighbors are numbered by their rows in the training file, as it was loaded")
        return identity.place_in_file(self.sample.ids) + 1

    def matrix(
        self, data: Dataset, rows: Array | slice, hint: Callable[[str], None] = lambda text: None
    ) -> Array:
        return self.predictors.matrix(data, rows, self.workers, hint)

    def usable(self, x: Array) -> Array:
        absent = np.isnan(x)
        return (
            np.ones(len(x), dtype=bool)
            if self.spec.impute or not absent.any()
            else absent.sum(axis=1) == 0
        )

    def answers_for(self, ids: Array, x: Array) -> Answers:
        """For exactly these rows, remembered for later requests."""
        for searched in self._searches:
            if np.array_equal(searched.ids, ids) and np.array_equal(searched.x, x, equal_nan=True):
                return searched.answers
        searched = Searched(ids, x, self.estimator.at(x))
        self._searches = [*self._searches[1 - REMEMBERED_SEARCHES :], searched]
        return searched.answers

    def sources(self, ids: Array, x: Array) -> Iterator[tuple[Searched, Array, Array]]:
        """Searches that cover the usable rows: each with those rows, and their places in it."""
        waiting = self.usable(x)
        known = list(self._searches)
        # A few of the training rows are no reason to search them all.
        searched_already = isinstance(self.estimator, Knn) and self.estimator.has_searched_itself
        if searched_already or 2 * len(ids) >= len(self.sample.ids):
            known.insert(
                0, Searched(self.sample.ids, self.sample.x, self.estimator.resubstituted())
            )
        for searched in known:
            if waiting.any():
                places = identity.places(searched.ids, ids)
                rows = np.flatnonzero(waiting & identity.unchanged(searched.x, places, x))
                if len(rows):
                    waiting[rows] = False
                    yield searched, rows, places[rows]
        if len(rows := np.flatnonzero(waiting)):
            ids, x = (ids, x) if waiting.all() else (ids[rows], x[rows])
            yield Searched(ids, x, self.answers_for(ids, x)), rows, np.arange(len(rows))

    def predict(
        self,
        data: Dataset,
        rows: Array | slice,
        decision: Decision | None,
        hint: Callable[[str], None],
        groups: list[int] | None = None,
        leave_out: bool = False,
        update: bool = True,
    ) -> tuple[Prediction, Array]:
        """The prediction, with the posteriors of `groups`, and which of the rows it covers."""
        x, groups = self.matrix(data, rows, hint), groups or []
        result, covered = Prediction.blank(len(x), decision, groups), np.zeros(len(x), dtype=bool)
        sources = (
            self._left_out(data, rows, x, update) if leave_out else self.sources(data.ids[rows], x)
        )
        for searched, found, places in sources:
            covered[found] = True
            for field, values in zip(
                result, predict(searched.answers, searched.ids, decision, groups), strict=True
            ):
                field[found] = values.take(places, axis=0)
        return result, covered

    def _left_out(
        self, data: Dataset, rows: Array | slice, x: Array, update: bool
    ) -> Iterator[tuple[Searched, Array, Array]]:
        places = self.sample_places(data)
        if not (places >= 0).any():
            raise KnnError(
                "leave-one-out results exist only for the estimation sample, which is not in "
                "memory",
                ReturnCode.CANNOT_COMPUTE,
            )
        places = places[rows]
        found = np.flatnonzero(places >= 0)
        same = bool(identity.unchanged(self.sample.x, places, x)[found].all())
        if same and self.outcome_in(data):
            same = np.array_equal(self.truth(data, rows)[found], self.sample.y[places[found]])
        if not same:
            raise KnnError(
                "the data have changed since the fit; fit again for leave-one-out results",
                ReturnCode.AMBIGUOUS_DATA,
            )
        yield (
            Searched(self.sample.ids, self.sample.x, self.own_answers(True, update)),
            found,
            places[found],
        )

    def roles(self, find_outliers: bool = True) -> Array:
        """Each training row's role in condensing."""
        from knncli.engine import condense

        self.require_groups("condensing")
        model, decision = self.knn("condensing"), self.decision
        outliers = np.zeros(len(self.sample.y), dtype=bool)
        if find_outliers and decision:
            left_out = predict(self.own_answers(leave_out=True), self.sample.ids, decision, [])
            outliers = condense.outliers(model, left_out.values, decision.priors)
        return condense.roles(model, outliers)

    @cached_property
    def regression_measures(self) -> dict[str, dict[str, float]]:
        """By leave-one-out, and on each held-out set. A model file supplies them ready-made."""
        if self.groups:
            return {}
        sets = {
            "training" if self.held_out else "loo": (self.own_answers(leave_out=True), self.sample)
        }
        sets |= {
            name: (self.answers_for(rows.ids, rows.x), rows) for name, rows in self.held_out.items()
        }
        return {
            name: regression_measures(
                rows.y, predict(answers, rows.ids, None, []).values, rows.weights
            )
            for name, (answers, rows) in sets.items()
        }

    def truth(self, data: Dataset, rows: Array | slice) -> Array:
        """The outcomes, or group numbers as `Categories.codes` gives them."""
        name = column_name(data, self.spec.outcome, "group" if self.groups else "outcome")
        if self.groups:
            return self.groups.codes(data, name, rows)
        require_numbers(name, data.variables[name])
        return data.variables[name].values[rows]
