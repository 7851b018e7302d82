"""How good predictions are. An unclassified row always counts as wrong."""

from typing import Any, NamedTuple

import numpy as np

from knncli.compute.arrays import Array, ratio
from knncli.learning.decision import UNCLASSIFIED


def confusion(truth: Array, classes: Array, weights: Array, groups: int) -> Array:
    """True groups by classified groups, with a last column for the unclassified."""
    cells = truth * (groups + 1)
    cells += classes
    cells -= UNCLASSIFIED
    table = np.bincount(cells, weights, groups * (groups + 1)).reshape(groups, groups + 1)
    return np.roll(table, -1, axis=1)


def with_total(rates: Array, priors: Array) -> Array:
    """Append the prior-weighted total, over the groups whose rates are defined."""
    total = ratio(np.nan_to_num(rates) @ priors, ~np.isnan(rates) @ priors)
    return np.concatenate([rates, total[..., None]], axis=-1)


def posterior_error_rates(
    winning: Array, sizes: Array, priors: Array, *, stratified: bool
) -> Array:
    """From the sums of winning posteriors, true groups by classified groups."""
    present = np.where(sizes > 0, priors, 0)
    present = present / (present.sum() or 1)
    if stratified:
        shares = np.nan_to_num(ratio(present, sizes))
    else:
        shares = np.full(len(sizes), 1 / sizes.sum())
    rates = 1 - ratio(shares @ winning[:, : len(sizes)], present)
    return with_total(np.where(np.abs(rates) < 1e-13, 0, rates), priors)  # or 0 prints as -2.22e-16


def brier_losses(truth: Array, posteriors: Array) -> Array:
    """Half the squared distance from certainty of the truth; 1, the worst, with no posteriors.

    For two groups, that is the squared error of either posterior. `posteriors` is groups by rows.
    """
    of_truth = posteriors[truth, np.arange(len(truth))]
    losses = (np.square(posteriors).sum(axis=0) + 1) / 2 - of_truth
    return np.where(np.isnan(losses), 1, losses)


def with_unclassified(costs: Array) -> Array:
    """Add a last column: an unclassified row costs as much as the worst mistake for its group."""
    return np.column_stack([costs, costs.max(axis=1)])


def cost_losses(truth: Array, classes: Array, costs: Array) -> Array:
    return with_unclassified(costs)[truth, classes]


def expected_cost(counts: Array, costs: Array, priors: Array) -> float:
    """From a confusion table: the mean cost in each true group, weighted by the priors."""
    totals = (counts * with_unclassified(costs)).sum(axis=1)
    return float(with_total(ratio(totals, counts.sum(axis=1)), priors)[-1])


class Hits(NamedTuple):
    """For each group, the weight of its rows, of rows put in it, and of both.

    Groups lie along the last axis, so the fields may hold many tables at once.
    """

    true: Array
    predicted: Array
    correct: Array

    @staticmethod
    def sums(truth: Array, classes: Array, weights: Array, groups: int) -> Array:
        """The three fields as one array, which adds up over pieces of the data."""
        true = np.bincount(truth, weights, groups)
        predicted = np.bincount(classes + 1, weights, groups + 1)[1:]
        return np.array([true, predicted, np.bincount(truth, weights * (truth == classes), groups)])

    @staticmethod
    def of(counts: Array) -> "Hits":
        """From a confusion table."""
        return Hits(counts.sum(axis=1), counts.sum(axis=0)[: len(counts)], np.diag(counts))

    def recall(self) -> Array:
        return ratio(self.correct, self.true)

    def precision(self) -> Array:
        return ratio(self.correct, self.predicted)

    def f1(self) -> Array:
        return ratio(2 * self.correct, self.true + self.predicted)

    def error_rates(self, priors: Array) -> Array:
        return with_total(ratio(self.true - self.correct, self.true), priors)

    def macro(self, rates: Array) -> Any:
        """The mean over groups that occur or are predicted, where an undefined rate is 0."""
        counted = (self.true + self.predicted > 0).sum(axis=-1)
        return ratio(np.nan_to_num(rates).sum(axis=-1), counted)[()]

    def accuracy(self) -> float:
        return float(self.correct.sum() / self.true.sum())

    def balanced_accuracy(self) -> float:
        return float(np.nanmean(self.recall()))


class ErrorSums(NamedTuple):
    """Weighted sums over the rows that have a fitted value, and the weight of those that do not.

    `of_zeros` is the weight of rows whose outcome is 0, which have no relative error.
    """

    rows: Array
    absolute: Array
    squared: Array
    relative: Array
    of_zeros: Array
    unfitted: Array

    @staticmethod
    def sums(truth: Array, fitted: Array, weights: Array) -> Array:
        """The fields as one array, which adds up over pieces of the data."""
        known = ~np.isnan(fitted)
        gaps = np.abs(truth - fitted)[known]
        sizes = np.abs(truth[known])
        used = weights[known]
        with np.errstate(over="ignore"):
            relative = used @ (gaps / np.where(sizes > 0, sizes, 1))
            squared = used @ gaps**2
        of_zeros = used[sizes == 0].sum()
        return np.array(
            [used.sum(), used @ gaps, squared, relative, of_zeros, weights[~known].sum()]
        )

    def measures(self) -> dict[str, Array]:
        mse = ratio(self.squared, self.rows)
        mape = np.where(self.of_zeros > 0, np.nan, ratio(100 * self.relative, self.rows))
        return {"mae": ratio(self.absolute, self.rows), "mse": mse, "rmse": mse**0.5, "mape": mape}


def regression_measures(truth: Array, fitted: Array, weights: Array) -> dict[str, float]:
    errors = ErrorSums(*ErrorSums.sums(truth, fitted, weights))
    known = ~np.isnan(fitted)
    offsets = truth[known] - truth[known][:1]  # exactly 0 where the outcome is constant
    weights = weights[known]
    with np.errstate(over="ignore", invalid="ignore"):
        spread = weights @ (offsets - ratio(weights @ offsets, errors.rows)) ** 2
        r2 = 1 - ratio(errors.squared, spread)
    measures = {"N": errors.rows, **errors.measures(), "r2": r2, "N_unfitted": errors.unfitted}
    return {name: float(value) for name, value in measures.items()}
