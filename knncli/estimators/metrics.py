"""From scikit-learn's `metric`, `p` and `metric_params` to a measure."""

import warnings
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import DistanceMetric, pairwise_distances

from knncli.compute.arrays import Array
from knncli.neighbors.given_measures import ByFunction, Precomputed
from knncli.neighbors.measures import Measure

# Where scikit-learn has another name for a measure of ours.
MEASURE_NAMES = {
    "sqeuclidean": "l2squared",
    "infinity": "linfinity",
    "russellrao": "russell",
    "rogerstanimoto": "rogers",
    "sokalmichener": "rogers",
    "sokalsneath": "antidice",
}
MINKOWSKI_NAMES = ("minkowski", "p")
NAMED_POWERS = {1: "manhattan", 2: "euclidean", np.inf: "chebyshev"}
# We have no search for these, so scikit-learn computes them for every pair.
LEFT_TO_SCIKIT_LEARN = ("mahalanobis", "seuclidean", "jensenshannon")
PRECOMPUTED = "precomputed"
TREES = ("kd_tree", "ball_tree")
ALGORITHMS = ("auto", "brute", *TREES)


def _by_object(metric: Any, queries: Array, points: Array) -> Array:
    return metric.pairwise(queries, points)


def _by_function(function: Any, parameters: dict[str, Any], queries: Array, points: Array) -> Array:
    """Unlike `pairwise_distances`, it does not take a table against itself to be symmetric."""
    return np.array(
        [[function(query, point, **parameters) for point in points] for query in queries]
    )


class MetricChoice(NamedTuple):
    """The three parameters, under their own names."""

    metric: Any
    p: Any
    metric_params: dict[str, Any] | None

    @property
    def _power(self) -> Any:
        return (self.metric_params or {}).get("p", self.p)

    @property
    def _others(self) -> dict[str, Any]:
        given = (self.metric_params or {}).items()
        return {name: value for name, value in given if name != "p" and value is not None}

    @property
    def _is_minkowski(self) -> bool:
        return self.metric in MINKOWSKI_NAMES

    def check(self, algorithm: Any) -> None:
        """As scikit-learn does, so that a script that runs here runs there too."""
        if algorithm not in ALGORITHMS:
            raise ValueError(f"algorithm must be one of {ALGORITHMS}, not {algorithm!r}")
        if "p" in (self.metric_params or {}) and self.p is not None:
            warnings.warn("metric_params has p, so the parameter p is ignored", SyntaxWarning, 4)
        if not self._is_minkowski:
            return
        if not isinstance(self._power, Real) or not float(self._power) > 0:
            raise ValueError(f"p must be a number above 0, not {self._power!r}")
        if float(self._power) < 1 and algorithm in TREES:
            raise ValueError(
                f'algorithm="{algorithm}" does not support 0 < p < 1 for the Minkowski metric. '
                'To resolve this problem either set p >= 1 or algorithm="brute".'
            )

    def given_measure(self) -> Measure | None:
        """None if one of our names stands for it."""
        if isinstance(self.metric, DistanceMetric):
            return ByFunction(partial(_by_object, self.metric))
        parameters = dict(self.metric_params or {})
        if callable(self.metric):
            return ByFunction(partial(_by_function, self.metric, parameters))
        if self.metric == "pyfunc" and "func" in parameters:
            return ByFunction(partial(_by_function, parameters.pop("func"), parameters))
        if self.metric == PRECOMPUTED:
            return Precomputed()
        if self.metric == "braycurtis":  # on negative values, `pairwise_distances` differs
            return ByFunction(partial(_by_object, DistanceMetric.get_metric(self.metric)))
        if self._is_minkowski and (self._others or self._power < 1):
            parameters = {"metric": "minkowski", "p": self._power, **self._others}
            return ByFunction(partial(pairwise_distances, **parameters))
        if self.metric == "mahalanobis" and "V" in parameters:
            parameters = {"VI": np.linalg.inv(parameters["V"])}
        if self.metric in LEFT_TO_SCIKIT_LEARN or self._others:
            return ByFunction(partial(pairwise_distances, metric=self.metric, **parameters))
        return None

    def name(self) -> str:
        """Ours. A given measure goes by that of L2, which rules nothing out."""
        if self.given_measure():
            return "l2"
        if not isinstance(self.metric, str):
            raise ValueError(f"metric must be a name or a function, not {self.metric!r}")
        if not self._is_minkowski:
            return MEASURE_NAMES.get(self.metric, self.metric)
        return "linfinity" if self._power == np.inf else f"l({self._power})"

    def effective(self) -> tuple[Any, dict[str, Any]]:
        """The metric and its parameters, as scikit-learn reports them after a fit."""
        if not self._is_minkowski:
            return self.metric, dict(self.metric_params or {})
        if self._power in NAMED_POWERS and not self._others:
            return NAMED_POWERS[self._power], {}
        return "minkowski", {"p": self._power, "w": self._others.get("w")}
