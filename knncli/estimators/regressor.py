"""The stand-in for scikit-learn's KNeighborsRegressor."""

from typing import Any, Self

import numpy as np
from sklearn.neighbors import KNeighborsRegressor

from knncli.compute.arrays import Array
from knncli.estimators.given_rows import Output
from knncli.estimators.parameters import USUAL_K, require_choice
from knncli.estimators.shared import NeighborEstimator
from knncli.model.inputs.schema import ModelColumn
from knncli.model.spec import Spec
from knncli.neighbors.outcomes import AVERAGES

CRITERIA = ("mse", "mae", "mape")


class KNNRegressor(NeighborEstimator, KNeighborsRegressor):
    """scikit-learn's KNeighborsRegressor, except that all rows at the kth distance count.

    `auto`, or lists of values, make it search for a model. `statistic` is "mean" or "median".
    `knncli help python` has more.
    """

    def __init__(
        self,
        n_neighbors: Any = USUAL_K,
        *,
        weights: Any = "uniform",
        algorithm: str = "auto",
        leaf_size: int = 30,
        p: float = 2,
        metric: Any = "minkowski",
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        auto: bool = False,
        relevance: Any = None,
        adjust: bool = False,
        ranks: bool | None = None,
        forward: bool = False,
        select: str | None = None,
        cv: Any = None,
        random_state: Any = None,
        statistic: str = "mean",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.p = p
        self.metric = metric
        self.metric_params = metric_params
        self.n_jobs = n_jobs
        self.auto = auto
        self.relevance = relevance
        self.adjust = adjust
        self.ranks = ranks
        self.forward = forward
        self.select = select
        self.cv = cv
        self.random_state = random_state
        self.statistic = statistic

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Whole weights repeat rows, and others weigh them. A group stays in one fold."""
        require_choice("statistic", self.statistic, tuple(AVERAGES))
        spec = self._with_parameters(Spec("regress", "", (), statistic=self.statistic))
        spec, rows = self._given_rows(spec, X, y, sample_weight, groups)
        spec = spec._replace(tuning=self._tuning(spec, CRITERIA))
        columns = rows.outcome_columns.astype(float)
        self._train(spec, rows, [Output(ModelColumn(spec.outcome), values) for values in columns])
        self._has_columns = rows.y.ndim == 2
        return self

    def predict(self, X: Any) -> Array:
        columns = [prediction.values for prediction in self._predicted(X)]
        return np.column_stack(columns) if self._has_columns else columns[0]
