"""The stand-in for scikit-learn's KNeighborsClassifier."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.multiclass import check_classification_targets

from knncli.compute.arrays import Array
from knncli.errors import KnnError
from knncli.estimators.given_rows import Output
from knncli.estimators.parameters import USUAL_K, require_choice
from knncli.estimators.shared import NeighborEstimator
from knncli.learning.decision import UNCLASSIFIED, Decision
from knncli.model.inputs.categories import Categories
from knncli.model.inputs.schema import ModelColumn
from knncli.model.spec import Policy, Spec

CRITERIA = ("error", "f1", "auc", "brier", "cost")


class KNNClassifier(NeighborEstimator, KNeighborsClassifier):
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
        if self.outputs_2d_:
            of_classes = (self.costs, self.cutoff, self.positive)
            if any(own is not None for own in of_classes) or not isinstance(self.priors, str):
                raise ValueError(
                    "costs, cutoff, positive and shares as priors need one column of y"
                )
            return Policy(self._priors(), self.ties, seed)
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

    def _decisions(self) -> list[Decision]:
        return [own for own in map(self._decision, range(len(self._fits))) if own]

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Whole weights repeat rows, and others weigh them. A group stays in one fold."""
        spec = self._with_parameters(Spec("knn", "", ()))
        spec, rows = self._given_rows(spec, X, y, sample_weight, groups)
        check_classification_targets(rows.y)
        outputs = []
        self._classes = []
        for values in rows.outcome_columns:
            classes, codes = np.unique(values, return_inverse=True)
            categories = Categories(list(range(len(classes))), list(map(str, classes)), "long")
            outputs.append(Output(ModelColumn(spec.outcome, categories), codes))
            self._classes.append(classes)
        self.outputs_2d_ = len(outputs) > 1
        self.classes_: Any = self._classes if self.outputs_2d_ else self._classes[0]
        spec = spec._replace(policy=self._policy(self._seed()))
        spec = spec._replace(tuning=self._tuning(spec, CRITERIA))
        self._train(spec, rows, outputs)
        return self

    def _posteriors(self, X: Any) -> list[Array]:
        tables = [found.posteriors for found in self._predicted(X, with_posteriors=True)]
        for posteriors, decision in zip(tables, self._decisions(), strict=True):
            posteriors[np.isnan(posteriors[:, 0])] = decision.priors
        return tables

    def predict_proba(self, X: Any) -> Any:
        """A row whose neighbours are all in groups of prior 0 gets the priors."""
        tables = self._posteriors(X)
        return tables if self.outputs_2d_ else tables[0]

    def predict(self, X: Any) -> Array:
        """Always a class: where the tie rule leaves none, the first of the best."""
        codes = np.array([found.values for found in self._predicted(X)])
        if (codes == UNCLASSIFIED).any():
            for own, table, rule in zip(codes, self._posteriors(X), self._decisions(), strict=True):
                undecided = own == UNCLASSIFIED
                own[undecided] = rule.best_groups(table[undecided].T).argmax(axis=0)
        columns = [classes[own] for classes, own in zip(self._classes, codes, strict=True)]
        return np.column_stack(columns) if self.outputs_2d_ else columns[0]
