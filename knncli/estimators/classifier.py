"""The stand-in for scikit-learn's KNeighborsClassifier."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from knncli.compute.arrays import Array
from knncli.errors import KnnError
from knncli.estimators.parameters import USUAL_K, require_choice
from knncli.estimators.shared import NeighborEstimator
from knncli.learning.decision import UNCLASSIFIED, Decision
from knncli.model.inputs.categories import Categories
from knncli.model.inputs.schema import ModelColumn
from knncli.model.spec import Policy, Spec

CRITERIA = ("error", "f1", "auc", "brier", "cost")


class KNNClassifier(ClassifierMixin, NeighborEstimator):
    """scikit-learn's KNeighborsClassifier, except that all rows at the kth distance vote.

    `auto`, or lists of values, make it search for a model. `priors`, `ties`, `costs`, `cutoff` and
    `positive` turn votes into a class, and can be set after the fit. `knncli help python` has more.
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
        priors: Any = "proportional",
        ties: str = "first",
        costs: Any = None,
        cutoff: float | None = None,
        positive: Any = None,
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
        self.priors = priors
        self.ties = ties
        self.costs = costs
        self.cutoff = cutoff
        self.positive = positive

    def _priors(self) -> str | tuple[float, ...]:
        if isinstance(self.priors, str) or self.priors is None:
            require_choice("priors", self.priors, ("proportional", "equal"))
            return str(self.priors)
        if not isinstance(self.priors, Mapping):
            return tuple(map(float, self.priors))
        classes = self.classes_.tolist()
        if set(self.priors) != set(classes):
            raise ValueError(f"priors must have a share for each of {classes}, and no others")
        return tuple(float(self.priors[label]) for label in classes)

    def _policy(self, seed: int) -> Policy:
        require_choice("ties", self.ties, ("first", "nearest", "random"))
        policy = Policy(self._priors(), self.ties, seed, cutoff=self.cutoff)
        if self.costs is not None:
            costs = np.atleast_2d(np.asarray(self.costs, dtype=float))
            policy = policy._replace(costs=tuple(map(tuple, costs.tolist())))
        if self.positive is not None:
            classes = self.classes_.tolist()
            require_choice("positive", self.positive, tuple(classes))
            policy = policy._replace(positive=classes.index(self.positive))
        try:
            policy.check(len(self.classes_))
        except KnnError as error:
            raise ValueError(error.message) from error
        return policy

    def _current_policy(self) -> Policy:
        return self._policy(self._fit.spec.policy.seed)

    def _decision(self) -> Decision:
        check_is_fitted(self)
        decision = self._current_policy().decision(self._fit.sample)
        assert decision
        return decision

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Whole weights repeat rows, and others weigh them. A group stays in one fold."""
        spec = self._with_parameters(Spec("knn", "", ()))
        spec, rows = self._given_rows(spec, X, y, sample_weight, groups)
        check_classification_targets(rows.y)
        self.classes_, codes = np.unique(rows.y[rows.kept], return_inverse=True)
        labels = [str(label) for label in self.classes_]
        classes = Categories(list(range(len(labels))), labels, "long")
        spec = spec._replace(policy=self._policy(self._seed()))
        spec = spec._replace(tuning=self._tuning(spec, CRITERIA))
        self._train(spec, ModelColumn(spec.outcome, classes), rows, codes)
        return self

    def predict_proba(self, X: Any) -> Array:
        """A row whose neighbours are all in groups of prior 0 gets the priors."""
        decision = self._decision()
        posteriors = self._predicted(X, with_posteriors=True).posteriors
        posteriors[np.isnan(posteriors[:, 0])] = decision.priors
        return posteriors

    def predict(self, X: Any) -> Array:
        """Always a class: where the tie rule leaves none, the first of the best."""
        decision = self._decision()
        classes = self._predicted(X).values
        undecided = classes == UNCLASSIFIED
        if undecided.any():
            best = decision.best_groups(self.predict_proba(X)[undecided].T)
            classes[undecided] = best.argmax(axis=0)
        return self.classes_[classes]
