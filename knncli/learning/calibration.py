"""Predictions beside outcomes, in bins of about equal weight."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array, ratio, run_starts
from knncli.stats.moments import middle_ranks

# Predictions that differ by less than this share of their size are tied.
TIE = 1e-12


class Bins(NamedTuple):
    """An entry for each bin, from the highest predictions down. The last two fields are means."""

    weights: Array
    lowest: Array
    highest: Array
    predicted: Array
    observed: Array

    def overall(self, means: Array) -> float:
        return float(np.average(means, weights=self.weights))

    def depth(self) -> Array:
        """Give the share of all rows that lie in each bin or above it."""
        return self.weights.cumsum() / self.weights.sum()

    def captured(self) -> Array:
        """Give the share of all positive rows that lie in each bin or above it."""
        positives = self.weights * self.observed
        return ratio(positives.cumsum(), positives.sum())

    def lift(self) -> Array:
        return ratio(self.observed, self.overall(self.observed))

    def cumulative_lift(self) -> Array:
        return self.captured() / self.depth()


def pooled(predicted: Array, weights: Array, twins: Array) -> Array:
    """Give rows with the same number in `twins` the mean of their predictions.

    Leaving a row out moves its prediction away from its own outcome. So rows with equal
    predictors would otherwise be sorted into bins by their outcomes, the wrong way round.
    """
    _, sets = np.unique(twins, return_inverse=True)
    return (np.bincount(sets, weights * predicted) / np.bincount(sets, weights))[sets]


def binned(predicted: Array, observed: Array, weights: Array, count: int) -> Bins:
    """Make at most `count` bins. Tied rows all go to the bin in which their middle falls."""
    order = np.argsort(-predicted)
    predicted = predicted[order]
    observed = observed[order]
    weights = weights[order]
    falls = -np.diff(predicted) > TIE * np.abs(predicted[1:])
    tie_starts = np.append(0, np.flatnonzero(falls) + 1)
    tie_weights = np.add.reduceat(weights, tie_starts)
    bin_of_tie = np.floor(middle_ranks(tie_weights) * count + TIE).clip(max=count - 1)
    starts = tie_starts[run_starts(bin_of_tie)[:-1]]
    totals = np.add.reduceat(weights, starts)
    return Bins(
        weights=totals,
        lowest=np.minimum.reduceat(predicted, starts),
        highest=predicted[starts],
        predicted=np.add.reduceat(weights * predicted, starts) / totals,
        observed=np.add.reduceat(weights * observed, starts) / totals,
    )
