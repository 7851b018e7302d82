"""A fitted model. It never changes, holds no threads or caches, and can be pickled."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.compute.distinct_rows import row_hashes
from knncli.compute.workers import Workers
from knncli.errors import KnnError, ReturnCode
from knncli.learning.decision import Decision
from knncli.learning.folds import Fold
from knncli.learning.recorded_answers import Recorded
from knncli.learning.sample import Sample
from knncli.learning.transform import Transform, learn
from knncli.model.inputs.categories import Categories
from knncli.model.inputs.schema import Schema
from knncli.model.scored_by import Scoring
from knncli.model.selection.choose_k import KSelection
from knncli.model.selection.choose_model import ModelSelection
from knncli.model.spec import Spec
from knncli.model.weights import Weighting
from knncli.neighbors.knn import Knn

if TYPE_CHECKING:
    from knncli.linear.discriminant import Parametric


def train_estimator(
    spec: Spec, sample: Sample, workers: Workers, transform: Transform | None = None
) -> "Knn | Parametric":
    """The transform is learned from the sample, unless one is given."""
    settings = spec.settings()
    if spec.is_knn:
        return Knn.train(sample, settings, workers, transform)
    from knncli.linear.discriminant import METHODS

    if transform is None:
        transform, _ = learn(settings.metric.recipe, sample)
    return METHODS[spec.method](sample, transform)


class Fit(NamedTuple):
    """`spec` has the k that was chosen, and `selection` the scores that chose it.

    `held_out` has the validation and test sets. A model file keeps not those rows, but the
    `measures` of a regression on them. After a `search`, `outer_folds` has answers for rows that
    took no part in it, and `prepared` says what `auto` did to which predictors.
    `before_selection` has all the predictors that forward selection was offered; it is not saved.
    """

    spec: Spec
    schema: Schema
    estimator: "Knn | Parametric"
    weighting: Weighting | None = None
    selection: KSelection | None = None
    folds: tuple[Fold, ...] = ()
    held_out: Mapping[str, Sample] = {}
    measures: Mapping[str, Mapping[str, float]] = {}
    search: ModelSelection | None = None
    outer_folds: tuple[Recorded, ...] = ()
    prepared: Mapping[str, list[str]] = {}
    latest: Recorded | None = None  # for the latest rows, by a model of the earlier ones
    before_selection: tuple[Spec, Schema] | None = None

    @property
    def sample(self) -> Sample:
        return self.estimator.sample

    @property
    def groups(self) -> Categories | None:
        """None in regression."""
        return self.schema.outcome.categories

    @property
    def labels(self) -> list[str]:
        return self.groups.labels() if self.groups else []

    @property
    def decision(self) -> Decision | None:
        return self.spec.policy.decision(self.sample)

    @property
    def usual_scoring(self) -> Scoring:
        """For its own rows. Under weighted votes a row, at distance 0, decides its own class."""
        if self.search or self.spec.learns_from_outcome or (self.sample.has_units and self.folds):
            return Scoring.CROSS_VALIDATED
        if self.spec.vote != "uniform" or self.spec.is_regression:
            return Scoring.LEAVE_ONE_OUT
        return Scoring.RESUBSTITUTION

    @property
    def tuning_scorings(self) -> list[Scoring]:
        """How its own rows were scored while k was chosen."""
        if self.selection is None:
            return []
        return [Scoring.CROSS_VALIDATED if self.selection.folds else Scoring.LEAVE_ONE_OUT]

    @property
    def cluster_name(self) -> str:
        """The variable whose rows its folds kept together, if there is one."""
        if self.selection is None or self.sample.clusters is None:
            return ""
        return self.selection.splitter

    def twins(self) -> Array:
        """A number for each training row, shared with those that it cannot be told from."""
        if isinstance(self.estimator, Knn):
            return self.estimator.index.distinct.point_of_rows()
        return np.unique(row_hashes(self.estimator.x), return_inverse=True)[1]

    def knn(self, purpose: str) -> Knn:
        if not isinstance(self.estimator, Knn):
            raise KnnError(
                f"{purpose} needs a nearest-neighbor fit, from discrim knn or knnregress",
                ReturnCode.WRONG_ESTIMATES,
            )
        return self.estimator

    def require_groups(self, purpose: str) -> Categories:
        if self.groups is None:
            raise KnnError(
                f"{purpose} needs groups, so it cannot follow a regression",
                ReturnCode.WRONG_ESTIMATES,
            )
        return self.groups

    def usable(self, x: Array) -> Array:
        """Which rows of predictors can be scored."""
        return self.spec.geometry.usable(x)
