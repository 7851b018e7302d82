"""Dividing the training rows, or any part of them, into folds."""

from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.compute import row_ids
from knncli.compute.arrays import Array
from knncli.data.dataset import factorize
from knncli.errors import counted
from knncli.learning.folds import Fold, given_folds, random_folds, thinned
from knncli.learning.sample import Sample
from knncli.model.geometry import SpecError
from knncli.model.spec import Spec

USUAL_FOLDS = 5


class FoldPlan(NamedTuple):
    """Folds are random, unless `clusters` numbers the rows `ids` by the user's fold variable."""

    column_order: Array
    seed: int
    fold_count: int = USUAL_FOLDS
    ids: Array | None = None
    clusters: Array | None = None
    given: tuple[Fold, ...] = ()  # of the whole sample, in place of any that would be dealt

    @staticmethod
    def of(spec: Spec, sample: Sample, fold_values: Array | None = None) -> "FoldPlan":
        """`fold_values` has the fold variable's value in each row, if there is one."""
        tuning = spec.tuning
        dealer = FoldPlan(np.argsort(spec.names), tuning.seed if tuning else spec.policy.seed)
        folds = tuning.folds if tuning else None
        if fold_values is not None:
            clusters, distinct = factorize(fold_values)
            limits.check(len(distinct), limits.FOLDS, "folds")
            if len(distinct) < 2:
                raise SpecError(
                    f"{folds} must have at least two values to make folds", part="folds"
                )
            return dealer._replace(fold_count=len(distinct), ids=sample.ids, clusters=clusters)
        if sample.clusters is not None:
            dealer = dealer._replace(ids=sample.ids, clusters=sample.clusters)
        if not isinstance(folds, int):
            return dealer
        if folds > sample.size:
            raise SpecError(
                f"folds({folds}) is more than the {counted(sample.size, 'observation')}",
                part="folds",
            )
        return dealer._replace(fold_count=folds)

    def folds(self, part: Sample, count: int | None = None) -> list[Fold]:
        """As many as were asked for, or `count`; but no more than there are rows or clusters."""
        if self.given:
            return list(self.given)
        count = count or self.fold_count
        if self.ids is None or self.clusters is None:
            folds = random_folds(part, int(min(count, part.size)), self.seed, self.column_order)
        else:
            clusters = self.clusters[row_ids.places(self.ids, part.ids)]
            folds = given_folds(part, np.unique(clusters, return_inverse=True)[1] % count)
        if len(folds) < 2:
            raise SpecError(
                "there are too few rows or folds to choose a model on some and score it on others",
                part="folds",
            )
        return folds

    def at_most(self, part: Sample, rows: int) -> Array:
        """The places of a random sample, in which small groups keep as many rows as they can."""
        return thinned(part, rows, self.seed, self.column_order)
