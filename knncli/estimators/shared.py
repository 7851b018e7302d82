"""What the classifier and the regressor share: fitting, and polling the neighbours."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_X_y
from sklearn.utils.validation import check_is_fitted

from knncli.compute.arrays import Array
from knncli.compute.workers import Workers
from knncli.estimators import advice
from knncli.estimators.given_rows import GivenRows, Output, row_clusters, row_weights, splits_of
from knncli.estimators.listing import NeighborLister, require_enough_rows
from knncli.estimators.parameters import Parameters, takes_gaps
from knncli.estimators.reading import ALL_ROWS
from knncli.estimators.search_results import cv_results
from knncli.files.dataframes import as_pandas
from knncli.learning.decision import Decision, Prediction, predict
from knncli.learning.sample import Sample
from knncli.model.fit import Fit, train_estimator
from knncli.model.frame_inputs import units_of_rows
from knncli.model.inputs.schema import Schema, with_texts
from knncli.model.model import Model
from knncli.model.scored_by import Scoring
from knncli.model.selection.choose_k import TuningRows
from knncli.model.selection.fold_plan import USUAL_FOLDS, FoldPlan
from knncli.model.selection.leaks import with_copies_together
from knncli.model.spec import Policy, Spec
from knncli.model.train_on_sample import fit_sample
from knncli.neighbors.index import Index
from knncli.neighbors.votes import Rule
from knncli.stats.moments import column_extremes

SEARCH_RESULTS = ("best_params_", "best_score_", "best_index_", "cv_results_", "support_")


class NeighborEstimator(Parameters, NeighborLister):
    """`_kept` marks the rows of X that are in the sample. `_weightless` has the others.

    `_fits` has a fit for each column of y. They share one index.
    """

    _fits: list[Fit]
    _for_categories = 'auto=True, metric="hamming" or OneHotEncoder'

    @property
    def _fit(self) -> Fit:
        return self._fits[0]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = self._takes_several_outputs()
        if tags.classifier_tags:
            tags.classifier_tags.multi_label = tags.target_tags.multi_output
        return tags

    def _takes_several_outputs(self) -> bool:
        """Only if nothing is learned from the outcome, or chosen by it."""
        return not (self._is_scored() or self.adjust or self.relevance not in (None, "none"))

    def _allows_gaps(self) -> bool:
        return self.auto or takes_gaps(self.metric)

    def _given_rows(
        self, spec: Spec, X: Any, y: Any, sample_weight: Any, groups: Any
    ) -> tuple[Spec, GivenRows]:
        """The specification with its terms, and the rows."""
        X = as_pandas(X)
        learned_from: Array | slice = ALL_ROWS
        if sample_weight is not None:
            count = X.shape[0] if hasattr(X, "shape") else len(np.asarray(X))
            learned_from = row_weights(sample_weight, count) > 0
        remarks: list[str] = []
        geometry, x = self._training_rows(
            X,
            spec.geometry,
            least_rows=2 if self._is_scored() else 1,
            automatic=self.auto,
            may_stay_sparse=not self._changes_the_space(),
            learned_from=learned_from,
            notify=remarks.append,
        )
        advice.warn_of(remarks)
        if self.forward:
            self._is_plain = False
        y = self._outcomes(y, len(x), is_regression=spec.is_regression)
        weights = row_weights(sample_weight, len(x))
        clusters = row_clusters(groups, len(x))
        if self.auto and clusters is None and hasattr(self, "feature_names_in_"):
            clusters = units_of_rows(pd.DataFrame(X), geometry.names)
        rows = GivenRows(x, y, weights, clusters, splits_of(self.cv, X, y, groups))
        return spec.with_geometry(geometry), rows

    def _outcomes(self, y: Any, rows: int, *, is_regression: bool) -> Array:
        """As in scikit-learn, a y of one column stays a column only in regression."""
        y = y.toarray() if sparse.issparse(y) else y
        shape = np.asarray(y).shape
        has_several = len(shape) == 2 and shape[1] > 1
        if has_several and not self._takes_several_outputs():
            raise ValueError(
                "y has several columns, but a search, cv, adjust and relevance go by one outcome; "
                "wrap the estimator in MultiOutputClassifier or MultiOutputRegressor"
            )
        is_table = has_several or (is_regression and self._takes_several_outputs())
        options = {"y_numeric": is_regression, "multi_output": is_table, "estimator": self}
        return check_X_y(np.zeros((rows, 1)), y, **options)[1]

    def _fold_count(self, rows: GivenRows) -> int | None:
        """None leaves it to the search, which may use leave-one-out."""
        if rows.splits:
            return None
        wanted = 2 if self.cv is None else int(self.cv)
        if rows.clusters is not None and rows.cluster_count < wanted:
            raise ValueError(
                f"{wanted} folds need as many different groups, not {rows.cluster_count}"
            )
        if self.cv is not None:
            return wanted
        if rows.clusters is not None:
            return min(USUAL_FOLDS, rows.cluster_count)
        return None

    def _train(self, spec: Spec, rows: GivenRows, outputs: list[Output]) -> None:
        schema = Schema(self._columns, outputs[0].column)
        sample = rows.sample(outputs[0].values, outputs[0].classes)
        sample = with_texts(sample, self._columns)
        with self._working() as workers:
            spec.check()
            if spec.tuning:
                spec = spec._replace(tuning=spec.tuning._replace(folds=self._fold_count(rows)))
                trial = TuningRows(sample, rows.folds(sample))
                # Here the honest score comes from outside, as from cross_val_score.
                fit, _ = fit_sample(spec, schema, trial, workers, score_the_search=False)
                self._fits = [fit._replace(folds=tuple(trial.folds or fit.folds))]
            else:
                spec.policy.check(sample.groups)
                sample = with_copies_together(spec, sample)
                self._fits = [Fit(spec, schema, train_estimator(spec, sample, workers))]
                self._fits += [output.fitted_like(self._fit) for output in outputs[1:]]
            self._keep_rows(rows, workers)
        self._keep_search_results()
        self.effective_metric_, self.effective_metric_params_ = self._effective_metric()
        advice.warn_of(advice.on_the_fit(self._fit))

    def _effective_metric(self) -> tuple[Any, dict[str, Any]]:
        if self._is_tuned():
            return self.best_params_["metric"], {}
        return self._metric_choices()[0].effective()

    def _keep_rows(self, rows: GivenRows, workers: Workers) -> None:
        offered = [column.name for column in self._columns]
        self._columns = self._fit.schema.predictors
        places = {name: place for place, name in enumerate(offered)}
        self._kept = rows.kept
        self._size = int(self._fit.sample.size)
        self._group_sizes = [
            fit.sample.group_sizes() if fit.groups else np.empty(0) for fit in self._fits
        ]
        self._weightless = rows.x[~rows.kept][:, [places[own.name] for own in self._columns]]
        self._extremes = column_extremes(self._fit.sample.x)
        knn = self._fit.knn("a search")
        index = knn.index
        if knn.sample.copies.max() > 1:  # kneighbors lists a row once, whatever its weight
            once = Sample.of_rows(knn.sample.x, knn.sample.ids)
            index = Index.build(once, knn.settings.metric, workers, knn.transform)
        self._keep_index(index)
        self.n_samples_fit_ = len(rows.x)

    def _keep_search_results(self) -> None:
        selection = self._fit.selection
        self._has_chosen = self._is_tuned()
        if selection is None:
            for name in SEARCH_RESULTS:  # of an earlier fit
                if hasattr(self, name):
                    delattr(self, name)
            return
        self.cv_results_ = cv_results(self._fit, self._parameters_for)
        self.best_index_ = selection.ks.index(selection.best)
        self.best_params_ = self.cv_results_["params"][self.best_index_]
        self.best_score_ = float(self.cv_results_["mean_test_score"][self.best_index_])
        self.support_ = np.isin(self._headers, self._fit.spec.names)
        if self._keyed:
            self.support_ = np.ones(self.n_features_in_, dtype=bool)

    def _rule(self) -> Rule:
        """As in scikit-learn, a k that is set after a plain fit takes effect."""
        return self._fit.spec.rule if self._has_chosen else self._plain_rule()

    def _usual_k(self) -> int:
        return self._rule().k

    def _current_policy(self) -> Policy:
        return self._fit.spec.policy

    def _decision(self, output: int) -> Decision | None:
        return self._current_policy().decision_for_part(
            self._fits[output].sample, self._group_sizes[output]
        )

    def _positions(self, neighbors: Array) -> Array:
        return np.flatnonzero(self._kept)[neighbors] if len(self._weightless) else neighbors

    def _queries(self, X: Any) -> tuple[Index, Array, Array]:
        index, x, ids = super()._queries(X)
        if X is not None or not len(self._weightless):
            return index, x, ids
        all_x = np.empty((len(self._kept), x.shape[1]))
        all_x[self._kept] = x
        all_x[~self._kept] = self._weightless
        all_ids = np.full(len(self._kept), -1)
        all_ids[self._kept] = ids
        return index, all_x, all_ids

    def _predicted(self, X: Any, *, with_posteriors: bool = False) -> list[Prediction]:
        """One for each column of y."""
        check_is_fitted(self, "_fits")
        k = self._rule().k
        require_enough_rows(k, self._size, left_out=X is None)
        if X is None:
            self._check_enough_stored(self._index, k)
            return [self._predicted_unseen(own, with_posteriors) for own in range(len(self._fits))]
        remarks: list[str] = []
        x, measure = self._new_points(X, remarks.append)
        index = self._fit.knn("a search").index
        if measure:
            index = index.measured_by(measure)
            self._check_enough_stored(index, k)
        elif self._size >= advice.FEWEST_TRAINING_ROWS:
            remarks += advice.on_new_rows(self._fit, x, self._extremes)
        advice.warn_of(remarks)
        return self._predicted_at(index, x, range(len(self._fits)), with_posteriors)

    def _predicted_at(
        self, index: Index, x: Array, outputs: Iterable[int], with_posteriors: bool
    ) -> list[Prediction]:
        rule = self._rule()
        predictions = []
        with self._working() as workers:
            found = index.around(x, rule.k, rule.radius, workers)
            for output in outputs:
                fit = self._fits[output]
                decision = self._decision(output)
                poll = fit.knn("a search").among(found, x, rule)
                groups = range(fit.sample.groups if with_posteriors else 0)
                predictions.append(predict(poll, np.arange(len(x)), decision, groups))
        return predictions

    def _predicted_unseen(self, output: int, with_posteriors: bool) -> Prediction:
        """Each row of the fit, by a model that has not seen its outcome."""
        whole = self._fits[output]
        policy = self._current_policy()
        groups = range(whole.sample.groups if with_posteriors else 0)
        result = Prediction.blank(len(self._kept), policy.decision(whole.sample), groups)
        with self._working() as workers:
            fit = self._fit_for_own_rows(whole)
            scoring = Scoring.CROSS_VALIDATED if fit.folds else Scoring.LEAVE_ONE_OUT
            places, _, prediction = Model(fit, workers).predict_sample(scoring, policy, groups)
        # A row whose copies fell in several folds gets the answer of the first.
        rows, entries = np.unique(np.flatnonzero(self._kept)[places], return_index=True)
        result.fill(rows, prediction, entries)
        if len(self._weightless):
            index = whole.knn("a search").index
            [others] = self._predicted_at(index, self._weightless, [output], with_posteriors)
            result.fill(np.flatnonzero(~self._kept), others, np.arange(len(self._weightless)))
        if advice.splits_copies(fit):
            advice.warn_of([advice.COPIES_STAY])
        return result

    def _fit_for_own_rows(self, fit: Fit) -> Fit:
        """With folds that cover every row, or with none where leave-one-out is honest."""
        rule = self._rule()
        fit = fit._replace(spec=fit.spec._replace(k=rule.k, vote=rule.vote, weigh=rule.weigh))
        sample = fit.sample
        has_splits = self.cv is not None and not isinstance(self.cv, Integral)
        if not (fit.spec.learns_from_outcome or sample.clusters is not None or has_splits):
            return fit._replace(folds=(), outer_folds=())
        folds = fit.folds or tuple(FoldPlan.of(fit.spec, sample).folds(sample))
        tested = np.zeros(len(sample.y), dtype=bool)
        for fold in folds:
            tested[fold.places] = True
        if not tested.all():
            raise ValueError(
                "X=None needs a cv that tests every row, which TimeSeriesSplit and ShuffleSplit "
                "do not; best_score_ has the score on the rows that were tested"
            )
        # On large data, the fit has recorded answers for only some of the rows.
        recorded = sum(len(own.fold.places) for own in fit.outer_folds)
        is_whole = recorded == sum(len(fold.places) for fold in folds)
        return fit._replace(folds=folds, outer_folds=fit.outer_folds if is_whole else ())
