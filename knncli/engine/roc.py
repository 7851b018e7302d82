"""The ROC curve, and the area under it."""

from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import Array

# Posteriors that differ only past this many decimals are equal.
DECIMALS = 12


class Roc(NamedTuple):
    """The positive rows, each placed among the negative ones.

    A share `low` of the negative weight scores above a row, and a share `high` at least as well.
    Its own share of the positive weight is spread evenly over the false positive rates between.
    """

    low: Array
    high: Array
    shares: Array

    def area(self) -> float:
        if not len(self.shares):
            return np.nan
        return float(1 - self.shares @ (self.low + self.high) / 2)

    def widest_gap(self) -> float:
        """Give the Kolmogorov-Smirnov statistic: the most that the two rates ever differ."""
        if not len(self.shares):
            return np.nan
        false, true = self.curve()
        return float(np.abs(true - false).max())

    def curve(self) -> tuple[Array, Array]:
        """False and true positive rates, from the strictest threshold down."""
        ends = np.concatenate([self.low, self.high, [0, 1]]).round(DECIMALS)
        false, places = np.unique(ends, return_inverse=True)
        starts, stops = places[:-2].reshape(2, -1)
        sudden = starts == stops
        jumps = np.bincount(starts[sudden], self.shares[sudden], len(false))
        starts = starts[~sudden]
        stops = stops[~sudden]
        slopes = self.shares[~sudden] / (false[stops] - false[starts])
        turns = np.bincount(starts, slopes, len(false)) - np.bincount(stops, slopes, len(false))
        climbs = np.append(0, turns.cumsum()[:-1] * np.diff(false))
        # At each false positive rate, the curve has a point before its jump and one after.
        true = np.column_stack([climbs, jumps]).ravel().cumsum()
        return false.repeat(2), true.clip(0, 1)


def roc(positive: Array, posterior: Array, weights: Array, twins: Array | None = None) -> Roc:
    """Rows with the same number in `twins` count as tied with each other, whatever their scores.

    That is for rows with equal predictors under leave-one-out or folds. Leaving a row out lowers
    its own group's share, so each positive row would rank below its negative twins.
    """
    if positive.all() or not positive.any():
        return Roc(np.empty(0), np.empty(0), np.empty(0))
    # A row with no posterior ranks as badly as it can.
    worst = np.where(positive, -1, 2)
    score = np.where(np.isnan(posterior), worst, posterior.round(DECIMALS))
    levels, rank = np.unique(-score, return_inverse=True)
    negative = np.where(positive, 0, weights) / weights[~positive].sum()
    passed = np.append(0, np.bincount(rank, negative).cumsum())
    low = passed[rank]
    high = passed[rank + 1]
    if twins is not None:
        # The same count, within each set of twins: keys sort by set, and then by rank.
        first_key = np.unique(twins, return_inverse=True)[1] * len(levels)
        keys, place = np.unique(first_key + rank, return_inverse=True)
        passed = np.append(0, np.bincount(place, negative).cumsum())
        twins_above = passed[place] - passed[keys.searchsorted(first_key)]
        twins_below = passed[keys.searchsorted(first_key + len(levels))] - passed[place + 1]
        low = low - twins_above
        high = high + twins_below
    return Roc(low[positive], high[positive], weights[positive] / weights[positive].sum())
