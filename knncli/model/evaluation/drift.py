"""Setting new rows beside a model's training rows, to see whether they still look alike.

A change is clear only if it is both too large for chance and large enough to matter. The first
keeps small files from raising false alarms, and the second does so for large ones.
"""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array, evenly
from knncli.data.dataset import Dataset
from knncli.learning.folds import thinned
from knncli.learning.sample import Sample
from knncli.model.column_checks import other_scale
from knncli.model.geometry import Notify
from knncli.model.inputs.schema import ModelColumn
from knncli.model.model import Model
from knncli.model.weights import WeightedRows
from knncli.neighbors.knn import Knn
from knncli.neighbors.pairs import nearest_rows
from knncli.neighbors.votes import Rule

FALSE_ALARMS = 0.001  # the most that all the tests together should raise, on independent rows
LEAST_CHANGE = {"missing": 0.05, "unseen": 0.02, "shift": 0.1, "far": 0.1}
NEIGHBOR_RANK = 10
FAR_QUANTILE = 0.95
MOST_SEARCHED_ROWS = 2_000


class Change(NamedTuple):
    """A statistic of the new rows, what the training rows lead one to expect, and a p-value."""

    kind: str
    expected: float
    found: float
    p: float

    def is_clear(self, alpha: float) -> bool:
        return bool(self.p < alpha and abs(self.found - self.expected) >= LEAST_CHANGE[self.kind])


class ColumnDrift(NamedTuple):
    name: str
    missing: Change
    unseen: Change
    shift: Change
    is_rescaled: bool

    @property
    def changes(self) -> tuple[Change, ...]:
        return (self.missing, self.unseen, self.shift)


class DistanceDrift(NamedTuple):
    """Median distances to the neighbour of this `rank`, and the share of rows that are far."""

    rank: int
    training_median: float
    new_median: float
    far: Change


class Drift(NamedTuple):
    """`distance` is None for a model without neighbours, or if no new row can be scored."""

    columns: list[ColumnDrift]
    distance: DistanceDrift | None
    training_size: float
    size: float

    @property
    def alpha(self) -> float:
        """The p-value that each test must be under."""
        return FALSE_ALARMS / (sum(len(column.changes) for column in self.columns) + 1)

    def clear_changes(self, column: ColumnDrift) -> list[str]:
        kinds = [change.kind for change in column.changes if change.is_clear(self.alpha)]
        return [*kinds, "scale"] if column.is_rescaled else kinds

    @property
    def shifted(self) -> list[str]:
        return [column.name for column in self.columns if self.clear_changes(column)]

    @property
    def is_far(self) -> bool:
        return self.distance is not None and self.distance.far.is_clear(self.alpha)


class _Values(NamedTuple):
    """Those that are not missing, and how many observations have each."""

    values: Array
    copies: Array

    @staticmethod
    def known(values: Array, copies: Array) -> "_Values":
        present = ~np.isnan(values)
        return _Values(values[present], copies[present])

    @property
    def size(self) -> float:
        return float(self.copies.sum())

    def size_of(self, chosen: Array) -> float:
        return float(self.copies[chosen].sum())

    def by_level(self, levels: int) -> Array:
        """Unseen levels are left out."""
        return np.bincount(self.values.astype(np.intp), self.copies, levels + 1)[:levels]

    def shares_up_to(self, points: Array) -> Array:
        order = self.values.argsort()
        reached = np.append(0, self.copies[order].cumsum()) / self.size
        return reached[self.values[order].searchsorted(points, side="right")]

    def quantile(self, share: float) -> float:
        order = self.values.argsort()
        return float(
            self.values[order][self.copies[order].cumsum().searchsorted(share * self.size)]
        )


class _Tests(NamedTuple):
    """`cluster_size` observations, on either side, tell only as much as one independent one."""

    cluster_size: float

    def _chance_of_as_many(
        self, count: Array, size: float, old_count: Array, old_size: float
    ) -> Array:
        """Fisher's exact test, one-sided: that so many of all the cases are among the new rows."""
        from scipy.stats import hypergeom

        cases = np.round(count / self.cluster_size)
        old_cases = np.round(old_count / self.cluster_size)
        units = round(size / self.cluster_size)
        old_units = round(old_size / self.cluster_size)
        return hypergeom.sf(cases - 1, units + old_units, cases + old_cases, units)

    def rise(
        self, kind: str, count: float, size: float, old_count: float, old_size: float
    ) -> Change:
        [p] = self._chance_of_as_many(np.array([count]), size, np.array([old_count]), old_size)
        return Change(kind, old_count / old_size, count / size, float(p))

    def shift_in_levels(self, old: Array, new: Array) -> Change:
        """The total variation distance. Each level has an exact test, as some have few rows."""
        if not new.any():
            return Change("shift", 0, np.nan, np.nan)
        variation = np.abs(old / old.sum() - new / new.sum()).sum() / 2
        rises = self._chance_of_as_many(new, new.sum(), old, old.sum())
        falls = self._chance_of_as_many(old, old.sum(), new, new.sum())
        p = 2 * len(old) * min(rises.min(), falls.min())
        return Change("shift", 0, float(variation), min(float(p), 1))

    def shift_in_numbers(self, old: _Values, new: _Values) -> Change:
        """The Kolmogorov-Smirnov distance. Its limiting p-value errs high for few or tied rows."""
        from scipy.special import kolmogorov

        points = np.union1d(old.values, new.values)
        widest = np.abs(old.shares_up_to(points) - new.shares_up_to(points)).max()
        effective_size = old.size * new.size / (old.size + new.size) / self.cluster_size
        return Change("shift", 0, float(widest), float(kolmogorov(widest * effective_size**0.5)))


def drift(
    model: Model, data: Dataset, rows: WeightedRows, clusters: Array | None, notify: Notify
) -> Drift:
    """`clusters` numbers each row's. Survey weights play no part: it is rows that arrive."""
    fit = model.fit
    training = fit.sample
    x = model.matrix(data, rows.positions, notify)
    copies = np.ones(len(x)) if rows.surveyed else rows.weights
    tests = _Tests(1.0)
    if clusters is not None:  # the size of the average observation's cluster
        tests = _Tests(float(np.average(np.bincount(clusters, copies)[clusters], weights=copies)))
    # The fit dropped the rows that it could not use, so only usable rows are like for like.
    usable = fit.usable(x)
    columns = []
    for place, column in enumerate(fit.schema.predictors):
        old = _Values.known(training.x[:, place], training.copies)
        new = _Values.known(x[usable, place], copies[usable])
        absent = float(copies[np.isnan(x[:, place])].sum())
        missing = _missing(tests, column, model, old, absent, copies.sum())
        unseen, shift = _unseen_and_shift(tests, column, old, new)
        # Another unit hardly moves the distribution of a column that is mostly zeros.
        glimpse = new.values[evenly(len(new.values), int(new.size / tests.cluster_size))]
        is_rescaled = column.is_quantity and other_scale(old.values, glimpse) is not None
        columns.append(ColumnDrift(column.name, missing, unseen, shift, is_rescaled))
    distance = None
    if isinstance(fit.estimator, Knn) and usable.any() and training.size > 1:
        places = model.sample_places(data)[rows.positions]
        new_rows = Sample.of_rows(x, data.ids[rows.positions])._replace(weights=copies)
        distance = _distance(tests, model, new_rows.rows(usable), places[usable] >= 0)
    return Drift(columns, distance, training.size, float(copies.sum()))


def _missing(
    tests: _Tests, column: ModelColumn, model: Model, old: _Values, absent: float, size: float
) -> Change:
    training_size = model.fit.sample.size
    share = column.missing_share
    if share is None and model.fit.spec.geometry.imputes:
        share = 1 - old.size / training_size
    if share is None:
        # An older model file does not say what its fit dropped, but it was not every row.
        if absent < size:
            return Change("missing", np.nan, absent / size, np.nan)
        return tests.rise("missing", absent, size, training_size / 2, training_size)
    return tests.rise("missing", absent, size, share * training_size, training_size)


def _unseen_and_shift(
    tests: _Tests, column: ModelColumn, old: _Values, new: _Values
) -> tuple[Change, Change]:
    """A fresh row is unseen about as often as a training row would be, were it left out."""
    if column.texts or not (old.size and new.size):  # new text shows in the distances
        return Change("unseen", np.nan, np.nan, np.nan), Change("shift", 0, np.nan, np.nan)
    if column.categories:
        levels = len(column.categories.values)
        old_counts = old.by_level(levels)
        unseen = new.size_of(new.values == levels)
        alone = int(np.count_nonzero(old_counts == 1))
        shift = tests.shift_in_levels(old_counts, new.by_level(levels))
    else:
        low = old.values.min()
        high = old.values.max()
        unseen = new.size_of((new.values < low) | (new.values > high))
        alone = sum(old.size_of(old.values == end) == 1 for end in {low, high})
        shift = tests.shift_in_numbers(old, new)
    return tests.rise("unseen", unseen, new.size, float(alone), old.size), shift


def _distance(tests: _Tests, model: Model, new_rows: Sample, is_own: Array) -> DistanceDrift | None:
    training = model.fit.sample
    rank = int(min(NEIGHBOR_RANK, training.size - 1))
    # A training row must look past itself, and past the rest of its cluster.
    own = int(min(round(tests.cluster_size), training.size - rank, MOST_SEARCHED_ROWS))
    old = _neighbor_distances(model, training, np.full(len(training.x), rank + own))
    new = _neighbor_distances(model, new_rows, np.where(is_own, rank + own, rank))
    if not (old.size and new.size):
        return None
    limit = old.quantile(FAR_QUANTILE)
    limit += abs(limit) * 1e-9  # coarse data have many equal distances, but for rounding
    far = tests.rise(
        "far", new.size_of(new.values > limit), new.size, old.size_of(old.values > limit), old.size
    )
    return DistanceDrift(rank, old.quantile(0.5), new.quantile(0.5), far)


def _neighbor_distances(model: Model, rows: Sample, ranks: Array) -> _Values:
    """From each of a sample of the rows to the training row that has its rank, from 1."""
    column_order = np.argsort(model.fit.spec.names)
    chosen = thinned(rows.without_outcome(), MOST_SEARCHED_ROWS, 0, column_order)
    index = model.fit.knn("a search").index
    index = index.measured_by(index.measure.without_horizon())
    deepest = int(ranks.max())
    found = index.around(rows.x[chosen], deepest, None, model.workers)
    _, distances = nearest_rows(found, Rule(deepest), deepest)
    to_neighbor = distances[np.arange(len(chosen)), ranks[chosen] - 1]
    return _Values.known(to_neighbor, rows.copies[chosen])
