"""How much each column bears on the outcome. Every function takes standardised columns."""

from collections.abc import Callable

import numpy as np

from knncli.compute.arrays import Array
from knncli.learning.sample import Sample
from knncli.stats import moments

FEWEST_BINS = 3
MOST_BINS = 10
# Beside correlations, whose diagonal is 1. It keeps collinear columns from cancelling each other.
RIDGE_PENALTY = 0.1


def _bins(values: Array, sample: Sample) -> Array:
    """Number the values from 0: each on its own if they are few, or else by quantile."""
    count = int(np.clip(sample.size**0.5 / 3, FEWEST_BINS, MOST_BINS))
    distinct = np.unique(values)
    if len(distinct) <= count:
        return distinct.searchsorted(values)
    _, codes = np.unique(values, return_inverse=True)
    middles = moments.middle_ranks(np.bincount(codes, sample.weights))
    # Rounding first keeps the order of summation from moving a value that lies on a border.
    return np.floor((middles * count).round(9)).astype(np.intp)[codes]


def _share_between(x: Array, weights: Array, group: Array) -> Array:
    """For standardised columns: the sum of squares between groups, over the total."""
    groups = int(group.max()) + 1
    means = moments.group_means(x, weights, group, groups)
    return np.bincount(group, weights, groups) @ means**2 / (weights @ x**2)


def _standardized_outcome(sample: Sample) -> Array:
    """A column for the quantity, or for each group's indicator."""
    columns = sample.y[:, None]
    if sample.groups:
        columns = (columns == np.unique(sample.y)).astype(float)
    center, scale = moments.mean_and_sd(columns, sample.weights)
    return (columns - center) / np.where(scale > 0, scale, 1)


def correlation_ratios(sample: Sample) -> Array:
    """Eta: of each column across the groups, or of a quantity across the column's bins."""
    if sample.groups:
        return np.sqrt(_share_between(sample.x, sample.weights, sample.y))
    outcome = _standardized_outcome(sample)
    if not outcome.any():
        return np.zeros(sample.x.shape[1])
    shares = [
        _share_between(outcome, sample.weights, _bins(column, sample)) for column in sample.x.T
    ]
    return np.sqrt(np.concatenate(shares))


def root_information(sample: Sample) -> Array:
    """The root of the mutual information of binned values, less what chance alone would give."""
    outcome = sample.y if sample.groups else _bins(sample.y, sample)
    width = int(outcome.max()) + 1
    information = []
    for column in sample.x.T:
        bins = _bins(column, sample)
        joint = np.bincount(bins * width + outcome, sample.weights, (bins.max() + 1) * width)
        joint = joint.reshape(-1, width) / joint.sum()
        by_bin = joint.sum(axis=1)
        by_outcome = joint.sum(axis=0)
        filled = joint > 0
        found = joint[filled] @ np.log(joint[filled] / np.outer(by_bin, by_outcome)[filled])
        freedom = (np.count_nonzero(by_bin) - 1) * (np.count_nonzero(by_outcome) - 1)
        information.append(found - freedom / (2 * sample.size))  # Miller and Madow's correction
    return np.sqrt(np.maximum(information, 0))


def ridge_sizes(sample: Sample) -> Array:
    """The size of each column's coefficients, in a ridge regression of the outcome on them all."""
    weighted = sample.x.T * (sample.weights / max(sample.weights.sum() - 1, 1))
    correlations = weighted @ sample.x
    correlations[np.diag_indices_from(correlations)] += RIDGE_PENALTY
    coefficients = np.linalg.solve(correlations, weighted @ _standardized_outcome(sample))
    return np.linalg.norm(coefficients, axis=1)


RELEVANCES: dict[str, Callable[[Sample], Array]] = {
    "eta": correlation_ratios,
    "mi": root_information,
    "ridge": ridge_sizes,
}
