"""Scoring how unusual rows are, and saying which of their variables make them so."""

import math
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array, run_starts
from knncli.compute.workers import Workers
from knncli.errors import KnnError, ReturnCode, counted
from knncli.learning.folds import random_folds
from knncli.learning.text_vectors import Vectorizing, known_keys
from knncli.learning.transform import Rotating, Transform, Whitening
from knncli.model.geometry import Term
from knncli.model.inputs.schema import ModelColumn
from knncli.model.neighbor_index import NeighborIndex, PlacedRows, constants
from knncli.neighbors import lookup
from knncli.neighbors.index import Index
from knncli.neighbors.measures import RELATIVE_TIE
from knncli.neighbors.outliers import LocalDensity, mean_distances
from knncli.neighbors.votes import Rule

FOLDS = 10
ENOUGH_HELD_OUT = 10_000  # each fold takes a whole search, so no more are scored after these rows
# A term is named as a reason if it makes up this share of the squared gap to the neighbours.
LEAST_SHARE = 0.15
MOST_REASONS = 3


class Scorer(NamedTuple):
    """Scores are the mean distance to the k nearest or, with `lof`, the local outlier factor."""

    normal: NeighborIndex
    k: int
    lof: bool
    workers: Workers

    def _of_new_rows(self, index: Index, x: Array) -> Array:
        if self.lof:
            return LocalDensity.of(index, self.k, self.workers).factors(x, self.workers)
        return mean_distances(index, x, self.k, self.workers)

    def _require_rows(self, available: float) -> None:
        if available < self.k:
            raise KnnError(
                f"k({self.k}) is more than the {counted(available, 'row')} that can be a row's "
                "neighbors; use a smaller k()",
                ReturnCode.CANNOT_COMPUTE,
            )

    def of_own_rows(self) -> Array:
        """Each is left out of its own neighbours."""
        index = self.normal.points
        self._require_rows(index.rows.size - 1)
        if self.lof:
            return LocalDensity.of(index, self.k, self.workers).own_factors
        return mean_distances(index, None, self.k, self.workers)

    def of_new_rows(self, x: Array) -> Array:
        self._require_rows(self.normal.points.rows.size - 1)
        if not len(x):
            return np.empty(0)
        scores = self._of_new_rows(self.normal.points, x)
        departs = self._departs(x)
        if departs.any():
            # They are infinitely many standard deviations away, but a variable holds no infinity.
            highest = max(scores.max(), self.of_own_rows().max(), 1)
            scores[departs] += 2 * highest
        return scores

    def _departs(self, x: Array) -> Array:
        """Flag the rows that differ in a term in which all normal rows agree."""
        departs = np.zeros(len(x), dtype=bool)
        for constant in constants(self.normal.reader.geometry, self.normal.members.x):
            departs |= constant.differs_in(x)
        return departs

    def p_values(self, x: Array, scores: Array) -> Array:
        """The share of normal rows that score as high, with the row itself counted among them."""
        usual = np.sort(self._factors_by_folds() if self.lof else self.of_own_rows())
        as_high = len(usual) - usual.searchsorted(scores * (1 - RELATIVE_TIE))
        as_high[self._departs(x)] = 0
        return (as_high + 1) / (len(usual) + 1)

    def _factors_by_folds(self) -> Array:
        """A row affects its neighbours' densities, so only a held-out one is like a new one."""
        index = self.normal.points
        rows = index.rows
        by_name = np.argsort(self.normal.reader.geometry.names)
        folds = random_folds(rows, int(min(FOLDS, rows.size)), 0, by_name)
        folds = folds[: math.ceil(ENOUGH_HELD_OUT / len(folds[0].places))]
        factors = []
        with self.workers.as_one_job(searches=2 * len(folds)):
            for fold in folds:
                others = np.setdiff1d(np.arange(len(rows.x)), fold.places, assume_unique=True)
                self._require_rows(len(others) - 1)
                rest = index.of_rows(others, self.workers)
                factors.append(self._of_new_rows(rest, rows.x[fold.places]))
        return np.concatenate(factors)


class Reason(NamedTuple):
    """A term in which a row differs: its share of the gap, the row's values and its neighbours'."""

    term: Term
    share: float
    columns: list[ModelColumn]
    own: list[float]
    usual: list[float]


def reasons(
    normal: NeighborIndex, rows: PlacedRows, k: int, workers: Workers
) -> list[list[Reason]]:
    """For each row, the terms that set it apart from its neighbours, the largest first."""
    if not len(rows.x):
        return []
    index = normal.points
    with workers.locally():
        pairs = lookup.pairs(index, rows.x, rows.ids, Rule(k), workers, most=limits.PAIRS)
    around = np.split(index.rows.x[pairs.neighbors], run_starts(pairs.rows)[1:-1])
    by_column = _squared_gaps(index, rows.x, around)
    found = [_reasons(normal, *row) for row in zip(rows.x, around, by_column, strict=True)]
    for constant in constants(normal.reader.geometry, normal.members.x):
        term, places, values = constant
        columns = [normal.reader.columns[place] for place in places]
        for row in np.flatnonzero(constant.differs_in(rows.x)):
            first = Reason(term, math.inf, columns, rows.x[row, places].tolist(), values.tolist())
            others = [reason for reason in found[row] if reason.term != term]
            found[row] = [first, *others][:MOST_REASONS]
    return found


def _reasons(normal: NeighborIndex, x: Array, around: Array, by_column: Array) -> list[Reason]:
    geometry = normal.reader.geometry
    differing = []
    for term, places in zip(geometry.terms, geometry.term_columns, strict=True):
        gap = by_column[places].sum()
        if not gap > 0:
            continue
        columns = [normal.reader.columns[place] for place in places]
        usual = [_usual(normal.reader.columns[place], around[:, place]) for place in places]
        own = x[places].tolist()
        # Some neighbours may differ though the usual one does not. A gap is no reason either.
        if own != usual and not np.isnan(own).any():
            differing.append(Reason(term, gap / by_column.sum(), columns, own, usual))
    differing.sort(key=lambda reason: -reason.share)
    others = [reason for reason in differing[1:MOST_REASONS] if reason.share >= LEAST_SHARE]
    return differing[:1] + others


def _squared_gaps(index: Index, x: Array, around: list[Array]) -> list[Array]:
    """For each row and predictor, in the space as it is before any step mixes the predictors."""
    whole = index.transform
    steps = takewhile(lambda step: not isinstance(step, Rotating | Whitening), whole.steps)
    unmixed = Transform(whole.predictors, tuple(steps))
    # Until mahalanobis, each predictor is in its own unit.
    scale = unmixed.apply(index.rows.x).std(axis=0) if whole.step(Whitening) else 1
    by_row = []
    for own, neighbors in zip(unmixed.apply(x), around, strict=True):
        gaps = (unmixed.apply(neighbors) - own) / scale
        squares = gaps != 0 if index.measure.categorical else gaps**2
        by_row.append(np.bincount(unmixed.sources(), squares.mean(axis=0), whole.predictors))
    vectorizing = whole.step(Vectorizing)
    if vectorizing:
        vocabularies = vectorizing.vocabularies
        for gaps, row, neighbors in zip(by_row, x, around, strict=True):
            for term, predictor in enumerate(vocabularies.predictors):
                keys = known_keys(np.append(row[predictor], neighbors[:, predictor]))
                vectors = vocabularies.vectors(term, keys)
                gaps[predictor] = 2 - 2 * (vectors[1:] @ vectors[[0]].T).mean()
    return by_row


def _usual(column: ModelColumn, values: Array) -> float:
    """The commonest level, the nearest row's text, or the median."""
    known = values[~np.isnan(values)]
    if not len(known):
        return np.nan
    if column.texts:
        return float(known[0])
    if column.categories:
        return float(np.bincount(known.astype(np.intp)).argmax())
    return float(np.median(known))
