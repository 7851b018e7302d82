"""Answers that were written down, so that the model that gave them need not be kept."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.learning.decision import Decision
from knncli.learning.folds import Fold
from knncli.learning.sample import Answers, Estimate, Sample


class Recorded(NamedTuple):
    """For the rows of one fold: fitted values, or each group's votes (groups by rows).

    `sizes` are those of the groups in the model that voted. `closest` marks, of the groups that
    tied under the fit's own priors, those with the closest member.
    """

    fold: Fold
    values: Array
    sizes: Array
    closest: Array

    @staticmethod
    def of(fold: Fold, answers: Answers, training: Sample, decision: Decision | None) -> "Recorded":
        count = len(fold.places)
        values = np.empty((training.groups, count) if decision else count)
        closest = np.zeros(values.shape, dtype=bool)

        def write(estimate: Estimate) -> None:
            values[..., estimate.rows] = estimate.values
            if decision and estimate.closest:
                best = decision.best_groups(decision.scores(estimate))
                closest[:, estimate.rows] = estimate.closest(best, np.arange(len(estimate.rows)))

        answers.visit(write)
        return Recorded(fold, values, training.group_sizes() if decision else np.empty(0), closest)

    def visit(self, use: Callable[[Estimate], None]) -> None:
        def narrow(tied: Array, columns: Array) -> Array:
            narrowed = tied & self.closest[:, columns]
            return np.where(narrowed.any(axis=0), narrowed, tied)

        sizes = np.where(self.sizes > 0, self.sizes, 1)
        use(Estimate(np.arange(len(self.fold.places)), self.values, sizes, narrow))
