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
from knncli.neighbors.pairs import nearest_rows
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

    def _poll(self, x: Array | None, rule: Rule, workers: Workers) -> Poll:
        """With no rows, the training rows, each left out in turn."""
        available = self.n_samples_fit_ - 1 if x is None else self.n_samples_fit_
        if rule.k > available:
            raise ValueError(
                f"Expected n_neighbors <= n_samples_fit, but n_neighbors = {rule.k} and "
                f"n_samples_fit = {available}"
            )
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
        x = self._fit.sample.x if X is None else self._new_rows(X)
        searched = k + 1 if X is None else k
        with self._working() as workers:
            places, distances = nearest_rows(self._poll(x, Rule(searched), workers), searched)
        if X is None:
            others = places != np.arange(len(x))[:, None]
            others[others.all(axis=1), -1] = False  # its duplicates crowded the row itself out
            places = places[others].reshape(-1, k)
            distances = distances[others].reshape(-1, k)
        if self._fit.spec.measure == "hamming":  # scikit-learn gives the share that differ
            distances /= x.shape[1]
        return (distances, places) if return_distance else places
