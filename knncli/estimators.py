"""scikit-learn estimators, on the same model as the commands. Only this file needs scikit-learn."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from knncli.engine.arrays import Array
from knncli.engine.decide import UNCLASSIFIED, Prediction, predict
from knncli.engine.failures import EngineError
from knncli.engine.guest import GuestWorkers, threads_allowed_by_host
from knncli.engine.identity import fresh_ids
from knncli.engine.knn import Poll
from knncli.engine.nearest import nearest_rows
from knncli.engine.sample import Sample
from knncli.engine.votes import Rule
from knncli.engine.workers import Workers, allowed_cpus
from knncli.errors import KnnError
from knncli.model.categories import Categories
from knncli.model.fit import Fit, train_estimator
from knncli.model.frame_inputs import frame_matrix, learn_frame
from knncli.model.schema import Column, Schema
from knncli.model.spec import Policy, Spec, Term

VOTES = {None: "uniform", "uniform": "uniform", "distance": "inverse", "dudani": "dudani"}
# Where scikit-learn has another name for a measure of ours.
MEASURE_NAMES = {
    "sqeuclidean": "l2squared",
    "infinity": "linfinity",
    "russellrao": "russell",
    "rogerstanimoto": "rogers",
    "sokalsneath": "antidice",
}
MOST_CELLS_MADE_DENSE = 500_000_000


def _require_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    if not any(value == choice for choice in choices):
        raise ValueError(f"{name} must be one of {choices}, not {value!r}")


def _is_frame(X: Any) -> bool:
    return isinstance(X, pd.DataFrame)


def _is_numeric(frame: Any) -> bool:
    return all(dtype.kind in "biuf" for dtype in frame.dtypes)


class _Neighbors(BaseEstimator):
    """What the classifier and the regressor share."""

    n_neighbors: int
    weights: str | None
    p: float
    metric: str
    metric_params: dict[str, Any] | None
    n_jobs: int | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @contextmanager
    def _working(self) -> Iterator[Workers]:
        """Threads for one call. Failures become the ValueError that scikit-learn expects."""
        threads = self.n_jobs or threads_allowed_by_host()
        if threads < 0:
            threads = max(allowed_cpus() + 1 + threads, 1)
        try:
            with GuestWorkers(threads).visit() as workers:
                yield workers
        except KnnError as error:
            raise ValueError(error.message) from error
        except EngineError as error:
            raise ValueError(str(error)) from error

    def _measure(self) -> str:
        parameters = dict(self.metric_params or {})
        power = parameters.pop("p", self.p)
        if parameters:
            raise ValueError(f"metric_params takes only 'p', not {list(parameters)}")
        if not isinstance(self.metric, str):
            raise ValueError("metric must be the name of a measure, such as 'manhattan'")
        if self.metric != "minkowski":
            return MEASURE_NAMES.get(self.metric, self.metric)
        return "linfinity" if power == np.inf else f"l({power})"

    def _rule(self, n_neighbors: int | None = None) -> Rule:
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        if not isinstance(k, Integral) or k < 1:
            raise ValueError(f"n_neighbors must be a whole number of at least 1, not {k!r}")
        _require_choice("weights", self.weights, tuple(VOTES))
        return Rule(int(k), vote=VOTES[self.weights])

    def _dense(self, x: Any) -> Array:
        if not sparse.issparse(x):
            return x
        if x.shape[0] * x.shape[1] > MOST_CELLS_MADE_DENSE:
            raise ValueError(
                f"a sparse matrix is made dense, up to {MOST_CELLS_MADE_DENSE:,} cells; reduce "
                "its columns first, as TruncatedSVD does"
            )
        return x.toarray(order="C")

    def _training_rows(self, X: Any, y: Any, *, y_numeric: bool) -> tuple[Array, Array]:
        learned = None
        rows = X
        if _is_frame(X) and not _is_numeric(X):
            frame = X.set_axis(list(map(str, X.columns)), axis="columns")
            with self._working() as workers:
                learned = learn_frame(frame, self._measure())
                rows = frame_matrix(learned, frame, workers)
        # A copy, so that the fit does not change when the caller's array does.
        x, y = validate_data(
            self,
            rows,
            y,
            accept_sparse="csr",
            dtype=float,
            order="C",
            copy=True,
            y_numeric=y_numeric,
        )
        if learned:
            validate_data(self, X, skip_check_array=True)  # records the headers
        headers = getattr(self, "feature_names_in_", range(x.shape[1]))
        self._predictors = learned or tuple(Column(str(own), header=str(own)) for own in headers)
        self._takes_text = learned is not None
        return self._dense(x), y

    def _new_rows(self, X: Any) -> Array:
        check_is_fitted(self)
        frame = self._frame_to_match(X)
        if frame is None:
            return self._dense(
                validate_data(self, X, reset=False, accept_sparse="csr", dtype=float, order="C")
            )
        with self._working() as workers:
            x = frame_matrix(self._predictors, frame, workers)
        return check_array(x, order="C")

    def _frame_to_match(self, X: Any) -> Any:
        """X as a frame to read through the schema, or None if it is numbers in the right order."""
        headers = [column.name for column in self._predictors]
        is_plain = not self._takes_text and (not _is_frame(X) or _is_numeric(X))
        has_headers = _is_frame(X) and any(isinstance(header, str) for header in X.columns)
        if has_headers and hasattr(self, "feature_names_in_"):
            if is_plain and list(X.columns) == headers:
                return None
            return X.set_axis(list(map(str, X.columns)), axis="columns")
        if is_plain:
            return None
        validate_data(self, X, reset=False, skip_check_array=True)  # counts the columns
        return pd.DataFrame(self._dense(X)).set_axis(headers, axis="columns")

    def _train(self, spec: Spec, x: Array, y: Array, groups: Categories | None) -> None:
        names = [column.name for column in self._predictors]
        rule = self._rule()
        spec = spec._replace(
            terms=tuple(Term(name) for name in names),
            k=rule.k,
            vote=rule.vote,
            measure=self._measure(),
            one_minus=True,  # scikit-learn's distance for a similarity s is 1 - s
        )
        schema = Schema(self._predictors, Column(spec.outcome, groups))
        group_count = len(groups.values) if groups else 0
        sample = Sample(x, y, np.ones(len(y)), fresh_ids(len(y)), group_count)
        with self._working() as workers:
            spec.policy.check(group_count)
            self._fit = Fit(spec, schema, train_estimator(spec, sample, workers))
        self.n_samples_fit_ = len(y)

    def _poll(self, x: Array, rule: Rule, workers: Workers) -> Poll:
        if rule.k > self.n_samples_fit_:
            raise ValueError(
                f"Expected n_neighbors <= n_samples_fit, but n_neighbors = {rule.k} and "
                f"n_samples_fit = {self.n_samples_fit_}"
            )
        return self._fit.knn("a search").at(x, rule, workers)

    def _predicted(self, X: Any, *, with_posteriors: bool = False) -> Prediction:
        x = self._new_rows(X)
        groups = range(self._fit.sample.groups) if with_posteriors else ()
        with self._working() as workers:
            poll = self._poll(x, self._rule(), workers)
            return predict(poll, np.arange(len(x)), self._fit.decision, groups)

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """The distances to each row's nearest training rows, and their positions.

        Equally near rows come in training order. With no X, each training row's nearest others.
        """
        check_is_fitted(self)
        k = self._rule(n_neighbors).k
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


class KNNClassifier(ClassifierMixin, _Neighbors):
    """scikit-learn's KNeighborsClassifier, except that all rows at the kth distance vote.

    `priors` is "proportional" (a majority vote), "equal", or a share for each of `classes_`.
    `ties` is "first", "nearest" or "random". `algorithm` and `leaf_size` have no effect.
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: str | None = "uniform",
        algorithm: str = "auto",
        leaf_size: int = 30,
        p: float = 2,
        metric: str = "minkowski",
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        priors: Any = "proportional",
        ties: str = "first",
        random_state: Any = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.p = p
        self.metric = metric
        self.metric_params = metric_params
        self.n_jobs = n_jobs
        self.priors = priors
        self.ties = ties
        self.random_state = random_state

    def _policy(self) -> Policy:
        _require_choice("ties", self.ties, ("first", "nearest", "random"))
        seed = 0
        if self.ties == "random":
            seed = int(check_random_state(self.random_state).randint(2**31))
        if not isinstance(self.priors, str):
            return Policy(tuple(map(float, self.priors)), self.ties, seed)
        _require_choice("priors", self.priors, ("proportional", "equal"))
        return Policy(self.priors, self.ties, seed)

    def fit(self, X: Any, y: Any) -> Self:
        x, y = self._training_rows(X, y, y_numeric=False)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        count = len(self.classes_)
        groups = Categories(list(range(count)), [str(label) for label in self.classes_], "long")
        self._train(Spec("knn", "y", (), policy=self._policy()), x, codes, groups)
        return self

    def predict_proba(self, X: Any) -> Array:
        """A row whose neighbours are all in groups of prior 0 gets the priors."""
        posteriors = self._predicted(X, with_posteriors=True).posteriors
        decision = self._fit.decision
        assert decision
        posteriors[np.isnan(posteriors[:, 0])] = decision.priors
        return posteriors

    def predict(self, X: Any) -> Array:
        """Always a class: where the tie rule leaves none, the first of the likeliest."""
        classes = self._predicted(X).values
        undecided = classes == UNCLASSIFIED
        if undecided.any():
            classes[undecided] = self.predict_proba(X)[undecided].round(12).argmax(axis=1)
        return self.classes_[classes]


class KNNRegressor(RegressorMixin, _Neighbors):
    """scikit-learn's KNeighborsRegressor, except that all rows at the kth distance count.

    `statistic` is "mean" or "median". `algorithm` and `leaf_size` have no effect.
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: str | None = "uniform",
        algorithm: str = "auto",
        leaf_size: int = 30,
        p: float = 2,
        metric: str = "minkowski",
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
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
        self.statistic = statistic

    def fit(self, X: Any, y: Any) -> Self:
        _require_choice("statistic", self.statistic, ("mean", "median"))
        x, y = self._training_rows(X, y, y_numeric=True)
        self._train(Spec("regress", "y", (), statistic=self.statistic), x, y.astype(float), None)
        return self

    def predict(self, X: Any) -> Array:
        return self._predicted(X).values
