"""What NearestNeighbors and LocalOutlierFactor share: an index of the rows, with no outcome."""

from typing import Any

import numpy as np

from knncli.estimators.listing import NeighborLister
from knncli.estimators.metrics import MetricChoice
from knncli.estimators.parameters import takes_gaps
from knncli.learning.sample import Sample
from knncli.model.geometry import Geometry
from knncli.neighbors.index import Index


class IndexEstimator(NeighborLister):
    algorithm: str
    p: float
    metric_params: dict[str, Any] | None
    _for_categories = 'metric="hamming" or OneHotEncoder'

    def _allows_gaps(self) -> bool:
        return takes_gaps(self.metric)

    def _build_index(self, X: Any, *, least_rows: int = 1) -> None:
        choice = MetricChoice(self.metric, self.p, self.metric_params)
        choice.check(self.algorithm)
        # scikit-learn's distance for a similarity s is 1 - s.
        geometry = Geometry((), choice.name(), one_minus=True, given_measure=choice.given_measure())
        geometry, x = self._training_rows(X, geometry, least_rows=least_rows, may_stay_sparse=True)
        rows = Sample.of_rows(x, np.arange(len(x)))
        with self._working() as workers:
            self._keep_index(Index.build(rows, geometry.metric(), workers))
        self.effective_metric_, self.effective_metric_params_ = choice.effective()
