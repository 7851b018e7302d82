"""From an estimator's parameters, under scikit-learn's names, to a specification."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from knncli.estimators.metrics import MetricChoice
from knncli.learning.adjusting import LEARNED, Adjusting
from knncli.learning.relevance import RELEVANCES
from knncli.model.selection import auto
from knncli.model.spec import Space, Spec, Tuning
from knncli.neighbors.measures import Measure
from knncli.neighbors.votes import Rule

VOTES = {None: "uniform", "uniform": "uniform", "distance": "inverse", "dudani": "dudani"}
PREDICTING_VOTES = {**VOTES, "kernel": "kernel"}
L2_SPELLINGS = ("l2", "l(2)", "l(2.0)", "euclidean")
METRICS_FOR_GAPS = ("nan_euclidean", "nan_manhattan")
USUAL_K = 5


def require_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    if not any(value == choice for choice in choices):
        raise ValueError(f"{name} must be one of {choices}, not {value!r}")


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | range | np.ndarray)


def whole_k(k: Any) -> int:
    if not isinstance(k, Integral) or int(k) < 1:
        raise ValueError(f"n_neighbors must be a whole number of at least 1, not {k!r}")
    return int(k)


def vote_named(weights: Any, votes: Mapping[str | None, str] = VOTES) -> str:
    require_choice("weights", weights, tuple(votes))
    return votes[weights]


def takes_gaps(metric: Any) -> bool:
    """Whether the metric, or each one in a list, can measure rows with missing values."""
    metrics = metric if _is_list(metric) else [metric]
    return all(name in METRICS_FOR_GAPS for name in metrics)


class Parameters:
    """Those that the classifier and the regressor share. Four may list what to try."""

    n_neighbors: Any
    weights: Any
    metric: Any
    relevance: Any
    algorithm: str
    p: float
    metric_params: dict[str, Any] | None
    n_jobs: int | None
    auto: bool
    adjust: bool
    ranks: bool | None
    forward: bool
    select: str | None
    cv: Any
    random_state: Any

    def _listed(self, name: str) -> list[Any]:
        value = getattr(self, name)
        if not _is_list(value):
            return [value]
        if not len(value):
            raise ValueError(f"{name} is an empty list")
        return list(value)

    def _ks(self) -> tuple[int, ...]:
        return tuple(sorted(set(map(whole_k, self._listed("n_neighbors")))))

    def _votes(self) -> tuple[str, ...]:
        if callable(self.weights):
            return ("uniform",)
        votes = [vote_named(weights, PREDICTING_VOTES) for weights in self._listed("weights")]
        return tuple(dict.fromkeys(votes))

    def _measures(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(choice.name() for choice in self._metric_choices()))

    def _metric_choices(self) -> list[MetricChoice]:
        return [MetricChoice(one, self.p, self.metric_params) for one in self._listed("metric")]

    def _given_measure(self) -> Measure | None:
        given = [choice.given_measure() for choice in self._metric_choices()]
        if any(given) and self._changes_the_space():
            raise ValueError(
                f"metric={self.metric!r} takes the rows as they are, so it cannot be in a list, "
                "or go with auto, forward, relevance, adjust or ranks"
            )
        return given[0]

    def _changes_the_space(self) -> bool:
        """Whether anything is done to the columns, or several measures are tried."""
        reshapes_columns = self._relevances() != ("none",) or self.adjust or bool(self.ranks)
        return self.auto or self.forward or reshapes_columns or len(self._listed("metric")) > 1

    def _relevances(self) -> tuple[str, ...]:
        for relevance in self._listed("relevance"):
            require_choice("relevance", relevance, (None, "none", *RELEVANCES, LEARNED))
        return tuple(dict.fromkeys(kind or "none" for kind in self._listed("relevance")))

    def _seed(self) -> int:
        """Without a `random_state`, folds are dealt the same way every time."""
        if self.random_state is None:
            return 0
        return int(check_random_state(self.random_state).randint(2**31))

    def _is_tuned(self) -> bool:
        lists = (self.n_neighbors, self.weights, self.metric, self.relevance)
        return self.auto or self.forward or any(map(_is_list, lists))

    def _is_scored(self) -> bool:
        return self._is_tuned() or self.cv is not None

    def _plain_rule(self) -> Rule:
        weigh = self.weights if callable(self.weights) else None
        return Rule(self._ks()[-1], vote=self._votes()[0], weigh=weigh)

    def _check_metric_fits_search(self) -> None:
        measures = self._measures()
        weighs_columns = self._relevances() != ("none",)
        reshapes_columns = weighs_columns or self.adjust or self.ranks
        if "haversine" in measures and (self.auto or self.forward or reshapes_columns):
            raise ValueError(
                "haversine needs latitude and longitude as they are, so it cannot go with "
                "auto, forward, relevance, adjust or ranks"
            )
        if weighs_columns and not self.auto and any(map(takes_gaps, measures)):
            raise ValueError("relevance needs complete rows; use auto=True, which imputes them")
        if self.adjust and not self.auto and any(map(takes_gaps, measures)):
            raise ValueError("adjust needs complete rows; use auto=True, which imputes them")

    def _with_parameters(self, spec: Spec) -> Spec:
        """Where a parameter lists several values, the specification takes one of them."""
        require_choice("adjust", self.adjust, (False, True))
        require_choice("ranks", self.ranks, (None, False, True))
        for choice in self._metric_choices():
            choice.check(self.algorithm)
        self._check_metric_fits_search()
        if callable(self.weights) and (self.auto or self.adjust):
            raise ValueError("a function as weights cannot go with auto or adjust")
        rule = self._plain_rule()
        # scikit-learn's distance for a similarity s is 1 - s.
        spec = spec._replace(k=rule.k, vote=rule.vote, weigh=rule.weigh, one_minus=True)
        spec = spec._replace(given_measure=self._given_measure())
        if self.adjust:
            spec = spec._replace(transforms={Adjusting.name: True})
        spec = spec.in_space(Space(self._measures()[0], self._relevances()[0], bool(self.ranks)))
        if self._leaves_the_model_to_auto(spec):
            return auto.adjusted(spec)
        if self.adjust and spec.geometry.learns_scales and self._votes() != ("kernel",):
            raise ValueError('adjust=True with relevance="learned" needs weights="kernel"')
        return spec

    def _leaves_the_model_to_auto(self, spec: Spec) -> bool:
        """As the option `auto`, it fits adjusted neighbours unless a parameter rules them out."""
        measures = self._measures()
        return (
            self.auto
            and not self.forward
            and len(measures) == 1
            and measures[0] in L2_SPELLINGS
            and auto.can_adjust(spec._replace(measure="l2"))
            and (self._left_to_auto("weights", "uniform") or self._votes() == ("kernel",))
            and (self._left_to_auto("relevance", None) or self._relevances() == (LEARNED,))
        )

    def _left_to_auto(self, name: str, default: Any) -> bool:
        value = getattr(self, name)
        return self.auto and not _is_list(value) and value == default

    def _spaces(self, spec: Spec) -> tuple[Space, ...]:
        measures = self._measures()
        relevances = () if self._left_to_auto("relevance", None) else self._relevances()
        if not self.auto:
            ranked = bool(self.ranks)
            return tuple(Space(name, kind, ranked) for name in measures for kind in relevances)
        if self._left_to_auto("metric", "minkowski") and measures == ("l(2)",):
            measures = ()
        spaces = auto.spaces(spec, measures, relevances)
        if self.ranks is None or self.ranks:
            return spaces
        return tuple(dict.fromkeys(space._replace(ranked=False) for space in spaces))

    def _tuning(self, spec: Spec, criteria: tuple[str, ...]) -> Tuning | None:
        if not self._is_scored():
            return None
        require_choice("select", self.select, (None, *criteria))
        tuning = Tuning(
            ks=() if self._left_to_auto("n_neighbors", USUAL_K) else self._ks(),
            criterion=self.select or spec.usual_criterion(automatic=self.auto),
            seed=self._seed(),
            forward=self.forward,
            automatic=self.auto,
        )
        if self._leaves_the_model_to_auto(spec):
            return tuning
        votes = auto.VOTES if self._left_to_auto("weights", "uniform") else self._votes()
        return tuning._replace(votes=votes, spaces=self._spaces(spec))

    def _parameters_for(self, spec: Spec) -> dict[str, Any]:
        """The values to set on this estimator, so that it fits just that candidate."""
        relevance = spec.space.relevance
        chosen: dict[str, Any] = {
            "n_neighbors": spec.k,
            "weights": "distance" if spec.vote == "inverse" else spec.vote,
            "metric": spec.measure,
            "relevance": None if relevance == "none" and not self.auto else relevance,
        }
        if spec.weigh:
            chosen["weights"] = self.weights
        if spec.given_measure:
            chosen["metric"] = self._listed("metric")[0]
        if spec.geometry.adjusts:
            chosen["adjust"] = True
        if spec.space.ranked or (self.auto and not self._leaves_the_model_to_auto(spec)):
            chosen["ranks"] = spec.space.ranked
        # auto would take a bare default as left open, and try more than the user's list.
        for name, default in (("n_neighbors", USUAL_K), ("weights", "uniform")):
            if self.auto and _is_list(getattr(self, name)) and chosen[name] == default:
                chosen[name] = [default]
        return chosen
