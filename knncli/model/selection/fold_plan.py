"""Dividing the training rows, or any part of them, into folds."""

from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.compute import row_ids
from knncli.compute.arrays import Array
from knncli.data.dataset import factorize
from knncli.errors import counted
from knncli.learning.folds import (
    Fold,
    cluster_folds,
    forward_folds,
    given_folds,
    random_folds,
    thinned,
)
from knncli.learning.sample import Sample
from knncli.model.geometry import SpecError
from knncli.model.spec import Spec

USUAL_FOLDS = 5
MOST_SCORED_ROWS = 10_000  # of one fold, under `auto`


class _Units(NamedTuple):
    """What folds are made of, if not of rows."""

    noun: str
    number: int
    unscored: int


def _units(sample: Sample) -> _Units | None:
    if sample.times is not None:
        return _Units("different time", len(np.unique(sample.times)), unscored=1)
    if sample.clusters is not None:
        return _Units("cluster", len(np.unique(sample.clusters)), unscored=0)
    return None


class FoldPlan(NamedTuple):
    """Folds follow a sample's times or clusters, or else are random.

    With a fold variable, `own_folds` numbers the rows `ids` by that instead.
    """

    column_order: Array
    seed: int
    fold_count: int = USUAL_FOLDS
    ids: Array | None = None
    own_folds: Array | None = None
    given: tuple[Fold, ...] = ()  # of the whole sample, in place of any that would be dealt

    @staticmethod
    def of(spec: Spec, sample: Sample, fold_values: Array | None = None) -> "FoldPlan":
        """`fold_values` has the fold variable's value in each row, if there is one."""
        tuning = spec.tuning
        dealer = FoldPlan(np.argsort(spec.names), tuning.seed if tuning else spec.policy.seed)
        folds = tuning.folds if tuning else None
        if fold_values is not None:
            own_folds, distinct = factorize(fold_values)
            limits.check(len(distinct), limits.FOLDS, "folds")
            if len(distinct) < 2:
                raise SpecError(
                    f"{folds} must have at least two values to make folds", part="folds"
                )
            return dealer._replace(fold_count=len(distinct), ids=sample.ids, own_folds=own_folds)
        if not isinstance(folds, int):
            return dealer
        if folds > sample.size:
            raise SpecError(
                f"folds({folds}) is more than the {counted(sample.size, 'observation')}",
                part="folds",
            )
        units = _units(sample)
        if units and units.number < folds + units.unscored:
            raise SpecError(
                f"folds({folds}) needs at least {folds + units.unscored} {units.noun}s, and "
                f"there are {units.number:,}; ask for fewer folds",
                part="folds",
            )
        return dealer._replace(fold_count=folds)

    def are_alike(self, sample: Sample) -> bool:
        """Whether a few folds can stand for all."""
        return self.own_folds is None and sample.times is None and not self.given

    def folds(self, part: Sample, count: int | None = None) -> list[Fold]:
        """As many as were asked for, or `count`; but no more than there are rows or clusters."""
        if self.given:
            return list(self.given)
        count = count or self.fold_count
        if self.ids is not None and self.own_folds is not None:
            own = self.own_folds[row_ids.places(self.ids, part.ids)]
            folds = given_folds(part, np.unique(own, return_inverse=True)[1] % count)
        elif part.times is not None:
            folds = forward_folds(part, part.times, count)
        elif part.clusters is not None:
            folds = cluster_folds(part, part.clusters, count, self.seed)
        else:
            folds = random_folds(part, int(min(count, part.size)), self.seed, self.column_order)
        if len(folds) < 2:
            units = _units(part)
            lacking = f"{units.noun}s" if units else "rows or folds"
            raise SpecError(
                f"there are too few {lacking} to choose a model on some and score it on others",
                part="folds",
            )
        return folds

    def at_most(self, part: Sample, rows: int) -> Array:
        """The places of a random sample, in which small groups keep as many rows as they can."""
        return thinned(part, rows, self.seed, self.column_order)

    def part_to_score(self, fold: Fold, sample: Sample) -> Fold:
        """The fold or, if it is large, a plain random sample of it."""
        if len(fold.places) <= MOST_SCORED_ROWS:
            return fold
        kept = self.at_most(fold.held_out(sample)._replace(groups=0), MOST_SCORED_ROWS)
        return fold._replace(places=fold.places[kept], weights=fold.weights[kept])
