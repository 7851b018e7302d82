"""The stand-in for scikit-learn's KNNImputer."""

from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.impute import MissingIndicator
from sklearn.utils.validation import check_is_fitted

from knncli.compute.arrays import Array
from knncli.estimators.listing import ids_of_new_rows
from knncli.estimators.parameters import (
    METRICS_FOR_GAPS,
    USUAL_K,
    require_choice,
    vote_named,
    whole_k,
)
from knncli.estimators.reading import ArrayReader
from knncli.learning.sample import Sample
from knncli.model.geometry import Geometry
from knncli.neighbors.imputation import FillRule, Gaps, filled
from knncli.neighbors.index import Index


def _column_means(x: Array) -> Array:
    """Of the known values, or 0 if there are none. Sorting makes row order lose its effect."""
    known = [np.sort(column[~np.isnan(column)]) for column in x.T]
    return np.array([values.mean() if len(values) else 0 for values in known], dtype=float)


class KNNImputer(OneToOneFeatureMixin, TransformerMixin, ArrayReader):
    """scikit-learn's KNNImputer, except that all donors at the kth distance count.

    It does not standardise. `knncli help python` has more.
    """

    # The result has the type of X, and may be X itself.
    _array_format: ClassVar[dict[str, Any]] = {
        "accept_sparse": False,
        "dtype": (np.float64, np.float32, np.float16),
    }

    def __init__(
        self,
        *,
        missing_values: Any = np.nan,
        n_neighbors: int = USUAL_K,
        weights: str = "uniform",
        metric: str = "nan_euclidean",
        copy: bool = True,
        add_indicator: bool = False,
        keep_empty_features: bool = False,
    ) -> None:
        self.missing_values = missing_values
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.metric = metric
        self.copy = copy
        self.add_indicator = add_indicator
        self.keep_empty_features = keep_empty_features

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _allows_gaps(self) -> bool:
        """Where a number marks the gaps, NaN is an error."""
        return pd.isna(self.missing_values) is True

    def _check_parameters(self) -> None:
        if not (self._allows_gaps() or isinstance(self.missing_values, Real)):
            raise ValueError(f"missing_values must be NaN or a number, not {self.missing_values!r}")
        require_choice("metric", self.metric, METRICS_FOR_GAPS)
        for name in ("copy", "add_indicator", "keep_empty_features"):
            require_choice(name, getattr(self, name), (False, True))
        whole_k(self.n_neighbors)
        vote_named(self.weights)

    def _with_nan_in_gaps(self, rows: Array) -> Array:
        x = np.ascontiguousarray(rows, dtype=float)
        if self._takes_gaps:
            return x
        is_gap = (rows == self.missing_values) | (x == self._marker_in_training)
        return np.where(is_gap, np.nan, x)

    def fit(self, X: Any, y: Any = None) -> Self:
        self._check_parameters()
        geometry, rows = self._training_rows(X, Geometry((), self.metric))
        marker = np.nan if self._takes_gaps else self.missing_values
        # float32 rounds a marker such as -99.9, and columns matched by header are read as float64.
        self._marker_in_training = float(rows.dtype.type(marker))
        x = self._with_nan_in_gaps(rows)
        with self._working() as workers:
            donors = Sample.of_rows(x, np.arange(len(x)))
            self._index = Index.build(donors, geometry.metric(), workers)
        self._has_donors = np.count_nonzero(~np.isnan(x), axis=0) > 0
        self._means = _column_means(x)
        self.indicator_ = None
        if self.add_indicator:
            self.indicator_ = MissingIndicator(missing_values=marker, error_on_new=False).fit(rows)
        return self

    def _completed(self, x: Array) -> Array:
        """A gap with no donor that shares a column with its row gets the column's mean."""
        own_ids = self._index.rows.ids
        # The training rows are searched in half the time. None can be its own donor anyway.
        ids = own_ids if self._index.has_just(x, own_ids) else ids_of_new_rows(x)
        gaps = Gaps.of(x, ids, fillable=self._has_donors)
        rule = FillRule(
            [whole_k(self.n_neighbors)],
            categorical=np.zeros(x.shape[1], dtype=bool),
            vote=vote_named(self.weights),
            needs_k=False,
        )
        with self._working() as workers:
            values = filled(self._index, gaps, rule, workers)[0]
        completed = x.copy()
        completed[gaps.rows, gaps.columns] = values
        np.copyto(completed, self._means, where=np.isnan(completed))
        return completed

    def transform(self, X: Any) -> Array:
        """X with its gaps filled. Columns with no value in training are dropped, or are all 0."""
        check_is_fitted(self)
        rows = self._new_rows(X)
        x = self._with_nan_in_gaps(rows)
        is_gap = np.isnan(x)
        result = self._completed(x).astype(rows.dtype, copy=False)
        if self.keep_empty_features:
            result[:, ~self._has_donors] = 0
        if not self.copy and rows.flags.writeable:
            np.copyto(rows, result, where=self._kept_columns())
            result = rows
        if not self._kept_columns().all():
            result = result[:, self._kept_columns()]
        if self.indicator_ is None:
            return result
        return np.hstack([result, is_gap[:, self.indicator_.features_]])

    def _kept_columns(self) -> Array:
        return self._has_donors | bool(self.keep_empty_features)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the columns that `transform` gives."""
        names = super().get_feature_names_out(input_features)
        kept = names[self._kept_columns()]
        if self.indicator_ is None:
            return kept
        return np.concatenate([kept, self.indicator_.get_feature_names_out(names)])
