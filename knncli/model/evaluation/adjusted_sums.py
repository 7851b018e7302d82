"""An adjusted answer, taken apart into a term for each neighbour and one for the baseline."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.learning.adjusting_fit import as_chances
from knncli.learning.decision import UNCLASSIFIED, Prediction
from knncli.neighbors.knn import Knn
from knncli.neighbors.pairs import Pairs


class AdjustedSums(NamedTuple):
    """`outcomes`, `adjustments` and `weights` are the neighbours'; the rest are the rows'.

    With groups, each row's sum is for one of them, in `groups`, and an outcome is 1 for a member
    and 0 for any other. `shares` has the sums for all groups, and `chances` has them once bounded.
    """

    outcomes: Array
    adjustments: Array
    weights: Array
    baselines: Array
    baseline_weights: Array
    groups: Array | None
    shares: Array
    chances: Array | None

    @property
    def adjusted(self) -> Array:
        return self.outcomes + self.adjustments


def leading_groups(prediction: Prediction) -> Array:
    """Each row's class or, if it has none, its likeliest group. It needs all the posteriors."""
    likeliest = prediction.posteriors.argmax(axis=1)
    return np.where(prediction.values == UNCLASSIFIED, likeliest, prediction.values)


def adjusted_sums(knn: Knn, x: Array, found: Pairs, groups: Array | None) -> AdjustedSums:
    """`found` has all the neighbours of the rows `x`, in their order."""
    adjustment = knn.adjustment
    assert adjustment
    _, firsts, row = np.unique(found.rows, return_index=True, return_inverse=True)
    own_votes = adjustment.own_votes(np.minimum.reduceat(found.distances, firsts))
    totals = np.bincount(row, found.weights) + own_votes
    weights = found.weights / totals[row]
    baseline_weights = own_votes / totals

    baselines = knn.baselines(x)
    y = knn.sample.y[found.neighbors]
    shares = baselines.copy()
    for column in range(baselines.shape[1]):
        outcomes = y if groups is None else y == column
        residuals = outcomes - adjustment.baselines[found.neighbors, column]
        shares[:, column] += np.bincount(row, weights * residuals)

    columns = np.zeros(len(x), dtype=np.intp) if groups is None else groups
    own_baselines = baselines[np.arange(len(x)), columns]
    return AdjustedSums(
        outcomes=y if groups is None else (y == groups[row]).astype(float),
        adjustments=own_baselines[row] - adjustment.baselines[found.neighbors, columns[row]],
        weights=weights,
        baselines=own_baselines,
        baseline_weights=baseline_weights,
        groups=groups,
        shares=shares,
        chances=None if groups is None else as_chances(shares, adjustment.floor),
    )
