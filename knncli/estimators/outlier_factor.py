"""The stand-in for scikit-learn's LocalOutlierFactor."""

import warnings
from collections.abc import Callable
from numbers import Real
from typing import Any, Self, TypeVar

import numpy as np
from sklearn.base import OutlierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from knncli.compute.arrays import Array
from knncli.estimators.parameters import require_choice
from knncli.estimators.unsupervised import IndexEstimator
from knncli.neighbors.outliers import LocalDensity

USUAL_OFFSET = -1.5  # with contamination="auto", a factor above 1.5 marks an outlier
MOST_CONTAMINATION = 0.5

Method = TypeVar("Method")
# scikit-learn's decorator has no types of its own.
_only_if: Callable[[Callable[[Any], bool]], Callable[[Method], Method]] = available_if


def _scores_new_rows(estimator: "LocalOutlierFactor") -> bool:
    if not estimator.novelty:
        raise AttributeError(
            "new rows need novelty=True; for the training rows, use fit_predict or "
            "negative_outlier_factor_"
        )
    return True


def _labels_own_rows(estimator: "LocalOutlierFactor") -> bool:
    if estimator.novelty:
        raise AttributeError("fit_predict needs novelty=False; for new rows, use fit and predict")
    return True


class LocalOutlierFactor(OutlierMixin, IndexEstimator):
    """scikit-learn's LocalOutlierFactor, except that all rows at the kth distance count.

    Factors stay moderate among duplicates. `knncli help python` has more.
    """

    def __init__(
        self,
        n_neighbors: int = 20,
        *,
        algorithm: str = "auto",
        leaf_size: int = 30,
        metric: Any = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        contamination: float | str = "auto",
        novelty: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.contamination = contamination
        self.novelty = novelty
        self.n_jobs = n_jobs

    def _share_of_outliers(self) -> float | None:
        share: Any = self.contamination
        if isinstance(share, str) and share == "auto":
            return None
        if not isinstance(share, Real) or not 0 < float(share) <= MOST_CONTAMINATION:
            raise ValueError(
                f"contamination must be 'auto', or above 0 and at most {MOST_CONTAMINATION}, "
                f"not {share!r}"
            )
        return float(share)

    def _scores(self, factors: Array) -> Array:
        """Rows with no column in common have no distance, and a factor needs k distances."""
        if self._takes_gaps and not np.isfinite(factors).all():
            raise ValueError(
                f"some rows share a column with fewer than {self.n_neighbors_} training rows; "
                "drop them, or impute the missing values first"
            )
        return -factors

    def _labels(self, scores: Array) -> Array:
        return np.where(scores < self.offset_, -1, 1)

    def fit(self, X: Any, y: Any = None) -> Self:
        require_choice("novelty", self.novelty, (False, True))
        share = self._share_of_outliers()
        k = self._usual_k()
        self._build_index(X, least_rows=2)
        self.n_neighbors_ = min(k, self.n_samples_fit_ - 1)
        if k > self.n_samples_fit_:
            warnings.warn(
                f"n_neighbors ({k}) is greater than the total number of samples "
                f"({self.n_samples_fit_}), so {self.n_neighbors_} are used",
                stacklevel=2,
            )
        self._check_enough_stored(self._index, self.n_neighbors_)
        with self._working() as workers:
            self._density = LocalDensity.of(self._index, self.n_neighbors_, workers)
        self.negative_outlier_factor_ = self._scores(self._density.own_factors)
        self.offset_ = USUAL_OFFSET
        if share is not None:
            self.offset_ = np.percentile(self.negative_outlier_factor_, 100 * share)
        return self

    @_only_if(_labels_own_rows)
    def fit_predict(self, X: Any, y: Any = None) -> Array:
        """-1 for each training row that is an outlier, and 1 for the others."""
        return self._labels(self.fit(X).negative_outlier_factor_)

    @_only_if(_scores_new_rows)
    def score_samples(self, X: Any) -> Array:
        """Minus each new row's factor: near -1 for a usual row, and lower for an outlier."""
        check_is_fitted(self)
        index, x, _ = self._queries(X)
        self._check_enough_stored(index, self.n_neighbors_)
        with self._working() as workers:
            return self._scores(self._density._replace(points=index).factors(x, workers))

    @_only_if(_scores_new_rows)
    def decision_function(self, X: Any) -> Array:
        """The scores less `offset_`, so that outliers are below 0."""
        return self.score_samples(X) - self.offset_

    @_only_if(_scores_new_rows)
    def predict(self, X: Any = None) -> Array:
        """-1 for an outlier, and 1 for other rows. With no X, for the training rows."""
        check_is_fitted(self)
        return self._labels(self.negative_outlier_factor_ if X is None else self.score_samples(X))
