"""What the classifier and the regressor share: fitting, and polling the neighbours."""

from typing import Any

import numpy as np
from sklearn.utils import check_X_y

from knncli.compute.arrays import Array
from knncli.compute.row_ids import fresh_ids
from knncli.compute.workers import Workers
from knncli.estimators.listing import NeighborLister
from knncli.estimators.parameters import Parameters, chosen_parameters, takes_gaps
from knncli.learning.decision import Decision, Prediction, predict
from knncli.learning.sample import Sample
from knncli.model.fit import Fit, train_estimator
from knncli.model.inputs.schema import ModelColumn, Schema
from knncli.model.search_cache import SearchCache
from knncli.model.selection.choose_k import TuningRows
from knncli.model.spec import Spec
from knncli.model.train_on_sample import fit_sample
from knncli.neighbors.knn import Poll
from knncli.neighbors.votes import Rule


class NeighborEstimator(Parameters, NeighborLister):
    _fit: Fit
    _for_categories = 'auto=True, metric="hamming" or OneHotEncoder'

    def _allows_gaps(self) -> bool:
        return self.auto or takes_gaps(self.metric)

    def _rows_and_outcomes(self, spec: Spec, X: Any, y: Any) -> tuple[Spec, Array, Array]:
        """The specification with its terms, the predictors and the outcomes."""
        least_rows = 2 if self._is_tuned() else 1
        geometry, x = self._training_rows(
            X, spec.geometry, least_rows=least_rows, automatic=self.auto
        )
        if self.forward:
            self._is_plain = False
        _, y = check_X_y(np.zeros((len(x), 1)), y, y_numeric=spec.is_regression, estimator=self)
        return spec.with_geometry(geometry), x, y

    def _train(self, spec: Spec, outcome: ModelColumn, x: Array, y: Array) -> None:
        schema = Schema(self._columns, outcome)
        groups = outcome.categories
        sample = Sample(
            x, y, np.ones(len(y)), fresh_ids(len(y)), len(groups.values) if groups else 0
        )
        with self._working() as workers:
            spec.check()
            if spec.tuning:
                # Here the honest score comes from outside, as from cross_val_score.
                self._fit, _ = fit_sample(
                    spec, schema, TuningRows(sample), workers, score_the_search=False
                )
            else:
                spec.policy.check(sample.groups)
                self._fit = Fit(spec, schema, train_estimator(spec, sample, workers))
        self._columns = self._fit.schema.predictors
        self._keep_index(self._fit.knn("a search").index)
        if self._fit.selection:
            self.best_params_ = chosen_parameters(self._fit.spec)
            self.support_ = np.isin(self._headers, self._fit.spec.names)

    def _rule(self) -> Rule:
        """As in scikit-learn, a k that is set after a plain fit takes effect."""
        return self._fit.spec.rule if self._fit.selection else self._plain_rule()

    def _usual_k(self) -> int:
        return self._rule().k

    def _poll(self, x: Array | None, rule: Rule, workers: Workers) -> Poll:
        """With no rows, the training rows, each left out in turn."""
        self._check_enough_rows(rule.k, left_out=x is None)
        knn = self._fit.knn("a search")
        if x is None:
            return SearchCache.of(knn, workers).left_out(rule)
        return knn.at(x, rule, workers)

    def _predicted(
        self, X: Any, decision: Decision | None, *, with_posteriors: bool = False
    ) -> Prediction:
        x = None if X is None else self._new_rows(X)
        groups = range(self._fit.sample.groups) if with_posteriors else ()
        ids = np.arange(self.n_samples_fit_ if x is None else len(x))
        with self._working() as workers:
            return predict(self._poll(x, self._rule(), workers), ids, decision, groups)
