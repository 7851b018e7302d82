"""The rows that `fit` is given: their weights, their groups and their folds."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import check_cv
from sklearn.utils import check_array

from knncli import limits
from knncli.compute.arrays import Array
from knncli.compute.row_ids import fresh_ids
from knncli.learning.folds import Fold
from knncli.learning.sample import Sample
from knncli.model.fit import Fit
from knncli.model.inputs.schema import ModelColumn
from knncli.neighbors.knn import Knn

Split = tuple[Array, Array]


class Output(NamedTuple):
    """A column of y, with the values or class numbers of the rows that are kept."""

    column: ModelColumn
    values: Array

    @property
    def classes(self) -> int:
        return len(self.column.categories.values) if self.column.categories else 0

    def fitted_like(self, fit: Fit) -> Fit:
        """A fit with the same index."""
        knn = fit.knn("a search")
        sample = fit.sample._replace(y=self.values, groups=self.classes)
        schema = fit.schema._replace(outcome=self.column)
        return Fit(fit.spec, schema, Knn(knn.settings, sample, knn.index))


class GivenRows(NamedTuple):
    """Every row of X, even those of weight 0. `splits` has the training and test rows of `cv`."""

    x: Array
    y: Array
    weights: Array
    clusters: Array | None
    splits: list[Split]

    @property
    def kept(self) -> Array:
        return self.weights > 0

    @property
    def cluster_count(self) -> int:
        return 0 if self.clusters is None else len(np.unique(self.clusters[self.kept]))

    @property
    def outcome_columns(self) -> Array:
        """Those of y, for the rows that are kept."""
        return self.y[self.kept].reshape(np.count_nonzero(self.kept), -1).T

    def sample(self, outcomes: Array, classes: int) -> Sample:
        """The rows that are kept, whose `outcomes` these are."""
        kept = slice(None) if self.kept.all() else self.kept
        weights = self.weights[kept]
        return Sample(
            self.x[kept],
            outcomes,
            weights,
            fresh_ids(len(weights)),
            classes,
            surveyed=bool((weights % 1).any()),
            clusters=None if self.clusters is None else self.clusters[kept],
        ).rescaled()

    def folds(self, sample: Sample) -> list[Fold]:
        """The splits, as folds of the sample."""
        folds = []
        for training, test in self.splits:
            trained_on = np.flatnonzero(training[self.kept])
            places = np.flatnonzero(test[self.kept])
            if not len(trained_on):
                raise ValueError("a split of cv has no training row of positive weight")
            if len(places):
                folds.append(Fold(places, sample.weights[places], trained_on=trained_on))
        if self.splits and not folds:
            raise ValueError("no split of cv has a test row of positive weight")
        return folds


def _require_one_each(name: str, values: Array, rows: int) -> None:
    if values.shape != (rows,):
        raise ValueError(
            f"{name} must have one value for each of the {rows} rows, not the shape {values.shape}"
        )


def row_weights(sample_weight: Any, rows: int) -> Array:
    if sample_weight is None:
        return np.ones(rows)
    if np.isscalar(sample_weight):
        sample_weight = np.full(rows, sample_weight)
    weights = check_array(
        sample_weight,
        ensure_2d=False,
        dtype=float,
        copy=True,
        ensure_non_negative=True,
        input_name="sample_weight",
    )
    _require_one_each("sample_weight", weights, rows)
    if not weights.any():
        raise ValueError("sample_weight is zero in every row; some weights must be positive")
    if weights.sum() > limits.TOTAL_WEIGHT:
        raise ValueError("sample_weight adds up to more than 2**53; divide it by its mean")
    return weights


def row_clusters(groups: Any, rows: int) -> Array | None:
    """A number for each row's group, which does not depend on the order of the rows."""
    if groups is None:
        return None
    values = np.asarray(groups)
    _require_one_each("groups", values, rows)
    clusters, _ = pd.factorize(values, sort=True)
    if (clusters < 0).any():
        raise ValueError("groups has missing values; give each such row a group, or drop it")
    return clusters


def splits_of(cv: Any, X: Any, y: Array, groups: Any) -> list[Split]:
    """Masks of each split's training and test rows. A number of folds is dealt later."""
    if isinstance(cv, Integral) and int(cv) < 2:
        raise ValueError(f"cv must be a number of folds, at least 2, not {cv!r}")
    if cv is None or isinstance(cv, Integral):
        return []
    splits = []
    for training, test in check_cv(cv).split(X, y, groups):
        split = (_mask(training, len(y)), _mask(test, len(y)))
        if (split[0] & split[1]).any():
            raise ValueError("a split of cv has a row among both its training and its test rows")
        splits.append(split)
    if not splits:
        raise ValueError("cv gives no splits; a generator serves only once, so pass list(cv)")
    return splits


def _mask(chosen: Any, rows: int) -> Array:
    mask = np.zeros(rows, dtype=bool)
    try:
        mask[list(chosen) if isinstance(chosen, tuple) else chosen] = True
    except IndexError as error:
        raise ValueError(f"a split of cv must give positions among the {rows} rows") from error
    return mask
