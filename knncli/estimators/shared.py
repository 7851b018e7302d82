"""What the classifier and the regressor share: fitting, searching and listing neighbours."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from knncli.compute.arrays import Array
from knncli.compute.row_ids import fresh_ids
from knncli.compute.workers import Workers
from knncli.estimators.parameters import chosen_parameters, whole_k
from knncli.estimators.reading import ArrayReader
from knncli.learning.decision import Decision, Prediction, predict
from knncli.learning.sample import Sample
from knncli.model.fit import Fit, train_estimator
from knncli.model.inputs.schema import Schema
from knncli.model.search_cache import SearchCache
from knncli.model.selection.choose_k import TuningRows
from knncli.model.spec import Spec
from knncli.model.train_on_sample import fit_sample
from knncli.neighbors.knn import Poll
from knncli.neighbors.pairs import nearest_others, nearest_rows
from knncli.neighbors.votes import Rule


class NeighborEstimator(ArrayReader):
    def _train(self, spec: Spec, schema: Schema, x: Array, y: Array) -> None:
        groups = schema.outcome.categories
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
        self.n_samples_fit_ = len(y)
        if self._fit.selection:
            self.best_params_ = chosen_parameters(self._fit.spec)
            self.support_ = np.isin(self._headers, self._fit.spec.names)

    def _rule(self) -> Rule:
        """As in scikit-learn, a k that is set after a plain fit takes effect."""
        return self._fit.spec.rule if self._fit.selection else self._plain_rule()

    def _check_enough_rows(self, k: int, *, left_out: bool) -> None:
        available = self.n_samples_fit_ - 1 if left_out else self.n_samples_fit_
        if k > available:
            raise ValueError(
                f"Expected n_neighbors <= n_samples_fit, but n_neighbors = {k} and "
                f"n_samples_fit = {available}"
            )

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

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """The distances to each row's nearest training rows, and their positions.

        Equally near rows come in training order. With no X, each training row's nearest others.
        """
        check_is_fitted(self)
        k = self._rule().k if n_neighbors is None else whole_k(n_neighbors)
        x = None if X is None else self._new_rows(X)
        self._check_enough_rows(k, left_out=x is None)
        index = self._fit.knn("a search").index
        with self._working() as workers:
            if x is None:
                found = index.around_own_rows(k, None, workers)
                places, distances = nearest_others(found, Rule(k), k)
            else:
                places, distances = nearest_rows(index.around(x, k, None, workers), Rule(k), k)
        if self._fit.spec.measure == "hamming":  # scikit-learn gives the share that differ
            distances /= index.rows.x.shape[1]
        return (distances, places) if return_distance else places
