"""Conformal intervals and sets: how far a model's answers can be trusted, at a given level.

Each training row is scored by how badly a model that never saw it did on it. A new row's interval
or set then holds every outcome that would score no worse than the level's share of those rows.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array, gather, running_totals
from knncli.compute.workers import Workers
from knncli.errors import KnnError, ReturnCode, counted
from knncli.learning.decision import Prediction, predict
from knncli.learning.sample import Sample
from knncli.model.model import Model
from knncli.model.scored_by import Scoring
from knncli.model.spec import Policy
from knncli.neighbors.index import Index
from knncli.neighbors.knn import Knn, Settings
from knncli.neighbors.votes import Rule

# A row's difficulty is the mean absolute residual of so many neighbours, plus this share of the
# mean of all rows, so that a lucky neighbourhood does not get an interval of no width.
DIFFICULTY_NEIGHBORS = 25
DIFFICULTY_FLOOR = 0.2
# A few votes give only a few different posteriors, too few to meet a level. This much of a group's
# remoteness is added to its score, to rank the rows that the votes cannot tell apart.
REMOTENESS_SHARE = 0.2
ROUNDING = 1e-9


class Scored(NamedTuple):
    """The training rows that have an honest prediction, with the weight that it stands for.

    A row comes once for each fold that has copies of it. Under leave-one-out, all are in fold 0.
    """

    scoring: Scoring
    places: Array
    rows: Sample
    folds: Array
    prediction: Prediction

    @staticmethod
    def of(model: Model, policy: Policy) -> "Scored":
        fit = model.fit
        scoring = model.honest_scoring
        entries, shares, prediction = model.predict_sample(
            scoring, policy, range(fit.sample.groups)
        )
        places = np.arange(len(fit.sample.y))[entries]
        rows = fit.sample.rows(places)
        weights = rows.weights * shares
        if not rows.surveyed:
            weights = weights.round()
        folds = np.zeros(len(places), dtype=np.intp)
        if scoring == Scoring.CROSS_VALIDATED:
            sizes = [len(fold.places) for fold in model.scored_folds]
            folds = np.repeat(np.arange(len(sizes)), sizes)
        # A row with no other within the radius has no prediction.
        answered = ~np.isnan(prediction.winning if rows.groups else prediction.values)
        rows = rows._replace(weights=weights).rows(answered)
        return Scored(scoring, places[answered], rows, folds[answered], prediction.rows(answered))

    def by_fold(self) -> Iterator[tuple[int, Array]]:
        """Each fold's number, and which of the rows are in it."""
        for number in np.unique(self.folds).tolist():
            yield number, self.folds == number

    def observations(self, chosen: Array | slice) -> float:
        """Under survey weights, the number of equal ones that would say as much (Kish's)."""
        weights = self.rows.weights[chosen]
        if self.rows.surveyed and len(weights):
            return float(weights.sum() ** 2 / (weights**2).sum())
        return float(weights.sum())

    def check_enough(self, level: float, chosen: Array | slice = slice(None), of: str = "") -> None:
        """Fail if the new row would too often score worse than all of the chosen rows."""
        needed = math.ceil(level / (100 - level) - ROUNDING)
        count = math.floor(self.observations(chosen) + ROUNDING)
        if count >= needed:
            return
        found = f"there {'is' if count == 1 else 'are'} {count:,}"
        if self.rows.surveyed:
            found = f"under these weights they count as {count:,}"
        advice = "fit on more rows"
        if count:
            advice += f", or use level({math.floor(100 * count / (count + 1))}) or lower"
        raise KnnError(
            f"level({level:g}) needs at least {counted(needed, 'training observation')}{of} with "
            f"a {self.scoring} prediction, and {found}; {advice}",
            ReturnCode.CANNOT_COMPUTE,
        )

    def limit(self, scores: Array, level: float, chosen: Array | slice = slice(None)) -> float:
        """The score that the level's share of the chosen rows, and one new row, do not exceed."""
        order = scores[chosen].argsort()
        running = self.rows.weights[chosen][order].cumsum()
        with_new_row = running[-1] * (1 + 1 / self.observations(chosen))
        place = running.searchsorted(level / 100 * with_new_row * (1 - ROUNDING))
        return float(scores[chosen][order].take(place, mode="clip"))


class Intervals:
    """Around a regression's fitted values, in proportion to each row's difficulty."""

    def __init__(self, model: Model) -> None:
        self._knn = model.fit.knn("an interval")
        self._workers = model.workers
        self.scored = Scored.of(model, model.fit.spec.policy)
        self._residuals = np.abs(self.scored.rows.y - self.scored.prediction.values)
        self._scores = np.zeros(len(self._residuals))
        self._smoother: Knn | None = None
        if self.scored.rows.size > 1 and self._residuals.any():
            overall = np.average(self._residuals, weights=self.scored.rows.weights)
            self._floor = DIFFICULTY_FLOOR * overall
            self._smoother = self._smoother_of(np.ones(len(self._residuals), dtype=bool))
            self._scores = self._residuals / self._own_difficulties(self._smoother)

    @staticmethod
    def of(model: Model) -> "Intervals":
        return model.remembered("intervals", lambda: Intervals(model))

    def half_widths(self, x: Array, level: float) -> Array:
        self.scored.check_enough(level)
        if self._smoother is None or not len(x):  # no spread to follow, or no rows to follow it
            return np.full(len(x), self.scored.limit(self._residuals, level))
        return self.scored.limit(self._scores, level) * self._difficulties(self._smoother, x)

    def _smoother_of(self, chosen: Array) -> Knn:
        """A regression of the chosen rows' absolute residuals, in the model's own space."""
        rows = self.scored.rows._replace(y=self._residuals).rows(chosen)
        whole = self._knn.index.of_rows(self.scored.places[chosen], self._workers)
        # A fold may have only some of a row's copies.
        index = Index(rows, whole.transform, whole.measure, whole.distinct)
        return Knn(Settings(self._knn.settings.metric), rows, index)

    def _difficulties(self, smoother: Knn, x: Array) -> Array:
        rule = Rule(int(min(DIFFICULTY_NEIGHBORS, smoother.sample.size)))
        poll = smoother.at(x, rule, self._workers)
        return predict(poll, np.arange(len(x)), None).values + self._floor

    def _own_difficulties(self, smoother: Knn) -> Array:
        """Each row's, without its fold: that may be a cluster, whose residuals are alike."""
        rows = self.scored.rows
        folds = list(self.scored.by_fold())
        if len(folds) == 1:
            rule = Rule(int(min(DIFFICULTY_NEIGHBORS, rows.size - 1)))
            poll = smoother.at_own_rows(rule, self._workers)._replace(leave_out=True)
            return predict(poll, rows.ids, None).values + self._floor
        found = np.empty(len(rows.y))
        for _, held in folds:
            found[held] = self._difficulties(self._smoother_of(~held), rows.x[held])
        return found


class Sets:
    """Of the groups whose posteriors are high enough, and whose members are near enough."""

    def __init__(self, model: Model, policy: Policy) -> None:
        self._knn = model.fit.knn("a set")
        self._workers = model.workers
        self.scored = Scored.of(model, policy)
        self._members = self._indexes_of_groups(np.ones(len(self._knn.sample.y), dtype=bool))
        rows = self.scored.rows
        true_groups = (np.arange(len(rows.y)), rows.y)
        distances = self._own_distances(model)
        # Added to every distance, or all the rows that have a twin would get the same ratio.
        self._usual_distance = _finite_mean(distances[true_groups], rows.weights)
        scores = _scores(self.scored.prediction.posteriors, distances + self._usual_distance)
        self._scores = scores[true_groups]

    @staticmethod
    def of(model: Model, policy: Policy) -> "Sets":
        return model.remembered(("sets", policy.priors), lambda: Sets(model, policy))

    def limits(self, level: float, labels: list[str], *, by_group: bool) -> Array:
        """For each group, the highest score that puts it in a set."""
        if not by_group:
            self.scored.check_enough(level)
            return np.full(len(labels), self.scored.limit(self._scores, level) + ROUNDING)
        limits = np.empty(len(labels))
        members = [self.scored.rows.y == group for group in range(len(labels))]
        counts = [self.scored.observations(chosen) for chosen in members]
        smallest = int(np.argmin(counts))
        self.scored.check_enough(level, members[smallest], f" of group {labels[smallest]}")
        for group, chosen in enumerate(members):
            limits[group] = self.scored.limit(self._scores, level, chosen) + ROUNDING
        return limits

    def members(self, x: Array, posteriors: Array, limits: Array) -> Array:
        """Rows by groups: whether the group is in the row's set."""
        distances = self._distances(self._members, x)
        return _scores(posteriors, distances + self._usual_distance) <= limits

    def group_coverage(self, limits: Array) -> Array:
        """The percentage of each group's scored rows whose sets have it; NaN if it has none."""
        rows = self.scored.rows
        covered = self._scores <= limits[rows.y]
        sizes = rows.group_sizes()
        totals = np.bincount(rows.y, rows.weights * covered, rows.groups)
        return 100 * totals / np.where(sizes > 0, sizes, np.nan)

    def _indexes_of_groups(self, chosen: Array) -> dict[int, Index]:
        truth = self._knn.sample.y
        return {
            group: self._knn.index.of_rows(np.flatnonzero(chosen & (truth == group)), self._workers)
            for group in np.unique(truth[chosen]).tolist()
        }

    def _distances(self, indexes: dict[int, Index], x: Array, own: Array | None = None) -> Array:
        """Rows by groups: to the nearest member or, in a row's `own` group, the next nearest."""
        found = np.full((len(x), self._knn.sample.groups), np.inf)
        for group, index in indexes.items():
            is_member = np.zeros(len(x), dtype=bool) if own is None else own == group
            for k, rows in ((1, ~is_member), (2, is_member)):
                if rows.any() and k <= index.rows.size:
                    found[rows, group] = _kth_distances(index, x[rows], k, self._workers)
        return found

    def _own_distances(self, model: Model) -> Array:
        """For the scored rows, each without what was left out of its prediction."""
        rows = self.scored.rows
        if self.scored.scoring == Scoring.LEAVE_ONE_OUT:
            return self._distances(self._members, rows.x, own=rows.y)
        sample = self._knn.sample
        found = np.empty((len(rows.y), rows.groups))
        for number, held in self.scored.by_fold():
            training = model.scored_folds[number].training(sample)
            indexes = self._indexes_of_groups(np.isin(sample.ids, training.ids))
            found[held] = self._distances(indexes, rows.x[held])
        return found


def _finite_mean(values: Array, weights: Array) -> float:
    finite = np.isfinite(values)
    return float(np.average(values[finite], weights=weights[finite])) if finite.any() else 0.0


def _kth_distances(index: Index, x: Array, k: int, workers: Workers) -> Array:
    """As dissimilarities, which are never negative, so that they can be set in a ratio."""
    neighborhoods = index.around(x, k, None, workers)
    found = np.empty(len(x))
    for block in neighborhoods.blocks():
        running = running_totals(gather(index.copies, block.neighbors))
        rows, lines = neighborhoods.queries.rows_of(block.queries)
        found[rows] = block.kth_distance(running, k)[lines]
    return index.measure.for_votes(found) ** index.measure.exponent


def _scores(posteriors: Array, distances: Array) -> Array:
    """Rows by groups: how strange it would be for the row to belong to the group."""
    nearest, second = np.sort(distances, axis=1)[:, :2].T
    to_rival = np.where(distances == nearest[:, None], second[:, None], nearest[:, None])
    with np.errstate(all="ignore"):
        remoteness = np.where(distances == to_rival, 0.5, 1 / (1 + to_rival / distances))
    return 1 - posteriors + REMOTENESS_SHARE * remoteness
