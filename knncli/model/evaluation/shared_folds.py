"""Dividing the rows of a comparison into folds, which every model then shares."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset, factorize
from knncli.errors import counted
from knncli.learning.folds import Fold, cluster_folds, given_folds, random_folds
from knncli.learning.sample import Sample
from knncli.model.geometry import Notify, SpecError
from knncli.model.inputs.categories import is_blank
from knncli.model.weights import WeightedRows


class FoldRequest(NamedTuple):
    """`folds` is a number of random folds, or the variable that holds each row's."""

    folds: int | str
    cluster: str | None
    seed: int

    def placed_rows(self, data: Dataset, rows: WeightedRows, notify: Notify) -> WeightedRows:
        """Those whose fold and cluster are known."""
        for part, name in (("folds", self.folds), ("cluster", self.cluster)):
            if not isinstance(name, str):
                continue
            blank = is_blank(data.variables[name], rows.positions)
            if blank.all():
                raise SpecError(f"{name} is missing in all the rows to compare", part=part)
            if blank.any():
                notify(f"{counted(blank.sum(), 'observation')} left out, as {name} is missing")
                rows = rows.where(~blank)
        return rows

    def clusters(self, data: Dataset, rows: WeightedRows) -> Array | None:
        """Each row's cluster, numbered from 0."""
        if self.cluster is None:
            return None
        return factorize(data.variables[self.cluster].values[rows.positions])[0]

    def divide(
        self, data: Dataset, rows: WeightedRows, sample: Sample, clusters: Array | None
    ) -> list[Fold]:
        if isinstance(self.folds, str):
            numbers, values = factorize(data.variables[self.folds].values[rows.positions])
            self._check_given(numbers, len(values), clusters)
            return given_folds(sample, numbers)
        if clusters is None:
            self._check_enough(sample.size, "observation")
            return random_folds(sample, self.folds, self.seed, np.arange(sample.x.shape[1]))
        self._check_enough(clusters.max() + 1, "cluster")
        return cluster_folds(sample, clusters, self.folds, self.seed)

    def _check_enough(self, count: float, noun: str) -> None:
        if count < int(self.folds):
            advice = f"; use folds({count:.0f})" if count > 1 else ""
            raise SpecError(
                f"folds({self.folds}) is more than the {counted(count, noun)}{advice}", part="folds"
            )

    def _check_given(self, numbers: Array, count: int, clusters: Array | None) -> None:
        limits.check(count, limits.FOLDS, "folds", f"use folds(5) cluster({self.folds})")
        if count < 2:
            raise SpecError(
                f"{self.folds} must have at least two values to make folds", part="folds"
            )
        if clusters is None:
            return
        fold_of_cluster = np.empty(clusters.max() + 1, dtype=np.intp)
        fold_of_cluster[clusters] = numbers
        if (fold_of_cluster[clusters] != numbers).any():
            raise SpecError(
                f"{self.folds} puts rows with the same {self.cluster} in different folds; "
                "folds(5) keeps each cluster whole",
                part="folds",
            )


def check_groups(sample: Sample, folds: Sequence[Fold], labels: Sequence[str]) -> None:
    """A model cannot learn a group of which it is shown no row."""
    for fold in folds if sample.groups else ():
        absent = np.flatnonzero(fold.training(sample).group_sizes() == 0)
        if len(absent):
            raise SpecError(
                f"group {labels[absent[0]]} has too few rows or clusters: it must be in at least "
                "two folds; fit the models without it, or join it with another group",
                part="folds",
            )
