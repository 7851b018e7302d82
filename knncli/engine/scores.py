"""How good predictions are. An unclassified row always counts as wrong."""

from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import Array
from knncli.engine.decide import UNCLASSIFIED


def ratio(top: Array | float, bottom: Array | float) -> Array:
    """Missing where the bottom is 0."""
    return np.asarray(top / np.where(np.equal(bottom, 0), np.nan, bottom))


def confusion(truth: Array, classes: Array, weights: Array, groups: int) -> Array:
    """True groups by classified groups, with a last column for the unclassified."""
    cells = truth * (groups + 1)
    cells += classes
    cells -= UNCLASSIFIED
    table = np.bincount(cells, weights, groups * (groups + 1)).reshape(groups, groups + 1)
    return np.roll(table, -1, axis=1)


def with_total(rates: Array, priors: Array) -> Array:
    """Append the prior-weighted total, over the groups whose rates are defined."""
    known = ~np.isnan(rates)
    return np.append(rates, ratio(rates[known] @ priors[known], priors[known].sum()))


def posterior_error_rates(winning: Array, sizes: Array, priors: Array, stratified: bool) -> Array:
    """From the sums of winning posteriors, true groups by classified groups."""
    present = np.where(sizes > 0, priors, 0)
    present = present / (present.sum() or 1)
    shares = present / np.maximum(sizes, 1) if stratified else np.full(len(sizes), 1 / sizes.sum())
    rates = 1 - ratio(shares @ winning[:, : len(sizes)], present)
    return with_total(np.where(np.abs(rates) < 1e-13, 0, rates), priors)  # or 0 prints as -2.22e-16


class Hits(NamedTuple):
    """For each group, the weight of its rows, of rows put in it, and of both."""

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

    def macro(self, rates: Array) -> float:
        """The mean over groups that occur or are predicted, where an undefined rate is 0."""
        return float(np.nan_to_num(rates)[self.true + self.predicted > 0].mean())

    def accuracy(self) -> float:
        return float(self.correct.sum() / self.true.sum())

    def balanced_accuracy(self) -> float:
        return float(np.nanmean(self.recall()))


def roc(positive: Array, posterior: Array, weights: Array) -> tuple[Array, Array]:
    """False and true positive rates, from the strictest threshold down."""
    # Rounding joins posteriors that differ in their last bits. A row with none ranks as badly as it
    # can.
    score = np.where(np.isnan(posterior), np.where(positive, -1, 2), posterior.round(12))
    _, rank = np.unique(-score, return_inverse=True)
    false, true = (
        np.append(0, np.bincount(rank, weights * side).cumsum()) for side in (~positive, positive)
    )
    return ratio(false, false[-1]), ratio(true, true[-1])


def area_under(false: Array, true: Array) -> float:
    return float(np.trapezoid(true, false))


class Errors(NamedTuple):
    """Weighted sums over the rows that have a fitted value, and the weight of those that do not."""

    rows: float
    absolute: float
    squared: float
    relative: float
    unfitted: float

    @staticmethod
    def sums(truth: Array, fitted: Array, weights: Array) -> Array:
        """The fields as one array, which adds up over pieces of the data."""
        known = ~np.isnan(fitted)
        gaps, used = np.abs(truth - fitted)[known], weights[known]
        with np.errstate(over="ignore"):
            relative = used @ ratio(gaps, np.abs(truth[known]))
            return np.array(
                [used.sum(), used @ gaps, used @ gaps**2, relative, weights[~known].sum()]
            )

    def measures(self) -> dict[str, float]:
        mae, mse, mape = ratio(
            np.array([self.absolute, self.squared, 100 * self.relative]), self.rows
        ).tolist()
        return {"mae": mae, "mse": mse, "rmse": mse**0.5, "mape": mape}


def regression_measures(truth: Array, fitted: Array, weights: Array) -> dict[str, float]:
    errors = Errors(*Errors.sums(truth, fitted, weights))
    known = ~np.isnan(fitted)
    truth, weights = truth[known] - truth[known][:1], weights[known]
    with np.errstate(over="ignore", invalid="ignore"):
        spread = weights @ (truth - ratio(weights @ truth, errors.rows)) ** 2
        r2 = float(1 - ratio(errors.squared, spread))
    return {"N": errors.rows, **errors.measures(), "r2": r2, "N_unfitted": errors.unfitted}
