"""A fitted model. It never changes, holds no threads or caches, and can be pickled."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from knncli.engine.arrays import Array
from knncli.engine.decide import Decision
from knncli.engine.knn import Knn
from knncli.engine.sample import Sample
from knncli.engine.transform import Transform, learn
from knncli.engine.workers import Workers
from knncli.errors import KnnError, ReturnCode
from knncli.model.categories import Categories
from knncli.model.schema import Schema
from knncli.model.spec import Spec
from knncli.model.tuning import Selection

if TYPE_CHECKING:
    from knncli.engine.parametric import Parametric


def train_estimator(
    spec: Spec, sample: Sample, workers: Workers, transform: Transform | None = None
) -> "Knn | Parametric":
    """The transform is learned from the sample, unless one is given."""
    settings = spec.settings()
    if spec.is_knn:
        return Knn.train(sample, settings, workers, transform)
    from knncli.engine.parametric import METHODS

    if transform is None:
        transform, _ = learn(settings.recipe, sample)
    return METHODS[spec.method](sample, transform)


class Fit(NamedTuple):
    """`spec` has the k that was chosen, and `selection` the scores that chose it.

    `held_out` has the validation and test sets. A model file keeps not those rows, but the
    `measures` of a regression on them.
    """

    spec: Spec
    schema: Schema
    estimator: "Knn | Parametric"
    selection: Selection | None = None
    held_out: Mapping[str, Sample] = {}
    measures: Mapping[str, Mapping[str, float]] = {}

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

    def knn(self, purpose: str) -> Knn:
        if not isinstance(self.estimator, Knn):
            raise KnnError(
                f"{purpose} needs a nearest-neighbor fit, not {self.spec.command}",
                ReturnCode.WRONG_ESTIMATES,
            )
        return self.estimator

    def require_groups(self, purpose: str) -> Categories:
        if self.groups is None:
            raise KnnError(
                f"{purpose} needs groups, so it cannot follow knnregress",
                ReturnCode.WRONG_ESTIMATES,
            )
        return self.groups

    def usable(self, x: Array) -> Array:
        """Which rows of predictors can be scored."""
        absent = np.isnan(x)
        if self.spec.imputes or not absent.any():
            return np.ones(len(x), dtype=bool)
        return absent.sum(axis=1) == 0
