"""What a model is to be, as plain data."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.errors import ReturnCode
from knncli.learning.decision import Decision
from knncli.learning.sample import Sample
from knncli.learning.transform import Ranking, Weighing
from knncli.model.geometry import Geometry, SpecError, Term
from knncli.neighbors.knn import Settings
from knncli.neighbors.measures import Measure
from knncli.neighbors.votes import Rule

TITLES = {
    "knn": "Kth-nearest-neighbor discriminant analysis",
    "lda": "Linear discriminant analysis",
    "qda": "Quadratic discriminant analysis",
    "logistic": "Logistic discriminant analysis",
    "regress": "Kth-nearest-neighbor regression",
}
PRIOR_SLACK = 0.01


def measure_title(name: str) -> str:
    """As Stata writes it."""
    return name.capitalize() if name.startswith("l") else name


class Policy(NamedTuple):
    """How evidence becomes a class. It can be changed after the fit, with no new search.

    `priors` is "equal", "proportional" or a share for each group. `seed` fixes random ties. The
    rest are as in `Decision`, but until the groups are known, `positive` may be a group's name.
    """

    priors: str | tuple[float, ...] = "equal"
    ties: str = "missing"
    seed: int = 0
    costs: tuple[tuple[float, ...], ...] | None = None
    cutoff: float | None = None
    positive: int | str = 1
    threshold: float = 0.0

    def shares(self, sample: Sample) -> Array:
        """The priors of a model trained on this sample."""
        return self._shares(sample.group_sizes())

    def _shares(self, sizes: Array) -> Array:
        if self.priors == "proportional":
            shares = sizes
        elif self.priors == "equal":
            shares = np.ones(len(sizes))
        else:
            shares = np.array(self.priors, dtype=float)
        return shares / shares.sum()

    def decision(self, sample: Sample) -> Decision | None:
        """For a model trained on this sample; None in regression."""
        return self.decision_for_part(sample, sample.group_sizes()) if sample.groups else None

    def decision_for_part(self, sample: Sample, sizes: Array) -> Decision | None:
        """For a model of part of the sample, whose group `sizes` set any proportional priors."""
        if not sample.groups:
            return None
        return Decision(
            self._shares(sizes),
            self.ties,
            self.seed,
            costs=None if self.costs is None else np.array(self.costs, dtype=float),
            cutoff=self.cutoff,
            positive=int(self.positive),
            threshold=self.threshold,
        )

    def check(self, groups: int) -> None:
        self._check_priors(groups)
        if self.costs is not None:
            if [len(row) for row in self.costs] != [groups] * groups:
                raise SpecError(
                    f"costs() needs {groups} rows, for the true groups, of {groups} values each",
                    ReturnCode.CONFORMABILITY,
                    "costs",
                )
            if not np.isfinite(self.costs).all():
                raise SpecError("costs may not be missing", part="costs")
        if self.cutoff is not None and groups != 2:
            raise SpecError(
                f"cutoff() needs two groups, not {groups}; use costs() or threshold()",
                part="cutoff",
            )
        for name, value in (("cutoff", self.cutoff or 0), ("threshold", self.threshold)):
            if not 0 <= value <= 1:
                raise SpecError(f"{name}() takes a probability, from 0 to 1", part=name)

    def _check_priors(self, groups: int) -> None:
        if isinstance(self.priors, str):
            return
        if len(self.priors) != groups:
            raise SpecError(
                f"priors() needs one value for each of the {groups} groups, not {len(self.priors)}",
                part="priors",
            )
        if not all(share >= 0 for share in self.priors):
            raise SpecError("priors may not be negative or missing", part="priors")
        total = sum(self.priors)
        if abs(total - 1) > PRIOR_SLACK + 1e-12:
            raise SpecError(f"priors must sum to 1, not {total:g}", part="priors")


class Space(NamedTuple):
    """What decides who is near: the measure, the kind of relevance weights, and ranking."""

    measure: str
    relevance: str = "none"
    ranked: bool = False


class Tuning(NamedTuple):
    """What to try, and how to score it: by leave-one-out, unless folds or sets are needed.

    `folds` is a number of random folds, dealt by `seed`, or the variable that holds each row's.
    `validation` is a variable that divides the rows into training, validation and test sets.
    With no `votes` or `spaces`, the specification's own are used. An `automatic` search works on a
    sample of large data, and picks its own values of k if there are none.

    Rows with the same `cluster` stay in one fold, and folds by `time` only look forward. The rows
    that are latest by the date `latest_by` are scored too. A group needs `least_group` rows.
    """

    ks: tuple[int, ...]
    criterion: str
    folds: int | str | None = None
    validation: str | None = None
    seed: int = 0
    votes: tuple[str, ...] = ()
    spaces: tuple[Space, ...] = ()
    forward: bool = False
    automatic: bool = False
    cluster: str | None = None
    time: str | None = None
    latest_by: str | None = None
    least_group: int = 0

    @property
    def is_search(self) -> bool:
        """Whether more than k is chosen."""
        return len(self.votes) > 1 or len(self.spaces) > 1 or self.forward or self.automatic

    @property
    def splitter(self) -> str | None:
        """The variable that divides the rows, if one does."""
        return self.folds if isinstance(self.folds, str) else self.validation

    @property
    def needs_folds(self) -> bool:
        return bool(self.folds or self.cluster or self.time or self.automatic)

    @property
    def divider(self) -> str:
        """The variable that the folds or sets go by in any way, if there is one."""
        return self.splitter or self.cluster or self.time or ""


class Spec(NamedTuple):
    """`method` is a key of TITLES or else ols. Five of the fields make its `Geometry`.

    `cmdline` is what the user typed, and `refit` a command for the model that a search chose; both
    are only shown.
    """

    method: str
    outcome: str
    terms: tuple[Term, ...]
    k: int = 1
    radius: float | None = None
    vote: str = "uniform"
    measure: str = "l2"
    one_minus: bool = False
    statistic: str = "mean"
    transforms: Mapping[str, Any] = {}
    policy: Policy = Policy()
    tuning: Tuning | None = None
    cmdline: str = ""
    refit: str = ""
    given_measure: Measure | None = None
    weigh: Callable[[Array], Array] | None = None

    @property
    def is_knn(self) -> bool:
        return self.method in ("knn", "regress")

    @property
    def is_regression(self) -> bool:
        return self.method in ("regress", "ols")

    @property
    def geometry(self) -> Geometry:
        return Geometry(
            self.terms, self.measure, self.one_minus, self.transforms, self.given_measure
        )

    def with_geometry(self, geometry: Geometry) -> "Spec":
        return self._replace(**geometry._asdict())

    @property
    def names(self) -> list[str]:
        return self.geometry.names

    @property
    def command(self) -> str:
        return "knnregress" if self.is_regression else f"discrim {self.method}"

    @property
    def learns_from_outcome(self) -> bool:
        """If so, leaving a row out of the search does not leave it out of the model."""
        return bool(self.geometry.steps_that_learn_from_outcome)

    @property
    def space(self) -> Space:
        relevance = self.transforms.get(Weighing.name, "none")
        return Space(self.measure, relevance, ranked=Ranking.name in self.transforms)

    def in_space(self, space: Space) -> "Spec":
        transforms = {
            name: setting
            for name, setting in self.transforms.items()
            if name not in (Weighing.name, Ranking.name)
        }
        if space.ranked:
            transforms[Ranking.name] = True
        if space.relevance != "none":
            transforms[Weighing.name] = space.relevance
        return self._replace(measure=space.measure, transforms=transforms)

    @property
    def rule(self) -> Rule:
        return Rule(self.k, self.radius, self.vote, self.weigh)

    def usual_criterion(self, *, automatic: bool) -> str:
        """What a search goes by, if the user does not say."""
        if self.is_regression:
            return "mse"
        if automatic:  # it is far less noisy than a count of errors
            return "brier"
        return "error" if self.policy.costs is None else "cost"

    def settings(self) -> Settings:
        # A full set of indicators has a singular covariance.
        metric = self.geometry.metric(omit_first=not self.is_knn)
        return Settings(metric, self.statistic, self.geometry.adjusts)

    def check(self) -> None:
        """Refuse parts that cannot go together, whatever the data."""
        for space in self.tuning.spaces if self.tuning else ():
            self.in_space(space)._replace(tuning=None).check()
        tuning = self.tuning
        if self.radius is not None and tuning and (len(tuning.spaces) > 1 or tuning.forward):
            raise SpecError(
                "a radius means something else under each measure, weighting or set of predictors, "
                "so they cannot be compared by it; use k()",
                ReturnCode.OPTIONS_CONFLICT,
                "radius",
            )
        votes = tuning.votes if tuning else ()
        if self.radius is not None and "dudani" in (self.vote, *votes):
            raise SpecError(
                "vote(dudani) needs the kth distance, so it cannot go with radius()",
                ReturnCode.OPTIONS_CONFLICT,
                "vote",
            )
        self._check_adjusting(votes)
        self._check_roles()
        self.geometry.check()

    def _check_adjusting(self, votes: tuple[str, ...]) -> None:
        geometry = self.geometry
        conflict = ReturnCode.OPTIONS_CONFLICT
        if geometry.adjusts and self.statistic != "mean":
            raise SpecError("adjust takes the mean of the neighbors", conflict, "statistic")
        if geometry.adjusts and self.radius is not None:
            raise SpecError("adjust needs k(), not radius()", conflict, "radius")
        if geometry.adjusts and geometry.learns_scales and {self.vote, *votes} != {"kernel"}:
            raise SpecError(
                "with adjust, relevance(learned) learns its scales for vote(kernel); add that",
                conflict,
                "vote",
            )

    def _check_roles(self) -> None:
        roles = {self.outcome: "outcome" if self.is_regression else "group"}
        if self.tuning and self.tuning.splitter:
            roles.setdefault(self.tuning.splitter, "splitting")
        if self.tuning and self.tuning.cluster == self.outcome:
            raise SpecError("the outcome cannot be the cluster too", part="cluster")
        for name, role in roles.items():
            if name in self.names:
                raise SpecError(
                    f"{name} is the {role} variable, so it cannot be a predictor too", part="terms"
                )
