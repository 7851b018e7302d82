"""How variables go together: correlations, covariances and Pearson's chi-squared test."""

import numpy as np

from knncli.compute.arrays import PIECE, Array, power_of_two, ratio, slices
from knncli.stats.scatter import Spread, cross_products
from knncli.stats.summary import Summary

# A spread below this share of the sum of squares is only the rounding error of a constant.
CONSTANT = 1e-13


def association(columns: list[Array], weights: Array, *, covariance: bool = False) -> Array:
    """The correlation or covariance matrix of complete columns, which have at least one row."""
    summaries = [Summary(column, weights) for column in columns]
    gaps = np.array([summary.gaps for summary in summaries]).T
    spread = Spread(cross_products(gaps, weights), freedom=weights.sum() - 1)
    scales = np.array([summary.scale for summary in summaries])
    with np.errstate(over="ignore", invalid="ignore"):
        return spread.covariance / scales / scales[:, None] if covariance else spread.correlation


def _scaled_gaps(column: Array) -> Array:
    """The gaps from the mean, with missing values left in place."""
    summary = Summary(column)
    return (column - summary.mean) * power_of_two(summary.max - summary.min)


def pairwise_correlations(
    columns: list[Array], weights: Array, *, analytic: bool = False
) -> tuple[Array, Array]:
    """Each pair's correlation in the rows where both are known, and the number of those rows.

    That number is their total weight, unless the weights are `analytic`.
    """
    gaps = [_scaled_gaps(column) for column in columns]
    # Entry (i, j) of each is a total for column i, over the rows where column j is known too.
    counts, pairs, sums, squares, products = np.zeros((5, len(columns), len(columns)))
    for part in slices(len(weights), PIECE // 4 // len(columns) + 256):
        rows = np.array([column[part] for column in gaps])
        known = ~np.isnan(rows)
        rows[~known] = 0
        present = (known * weights[part]).T
        counts += known @ present
        if analytic:
            pairs += known @ known.T.astype(float)
        sums += rows @ present
        squares += np.square(rows) @ present
        products += (rows * weights[part]) @ rows.T
    spreads = squares - ratio(sums**2, counts)
    spreads[spreads < CONSTANT * squares] = 0
    joint_spreads = products - ratio(sums * sums.T, counts)
    correlations = ratio(joint_spreads, np.sqrt(spreads * spreads.T))
    return correlations.clip(-1, 1), pairs if analytic else counts


def pearson_chi2(counts: Array) -> tuple[float, int, float]:
    """The statistic of a two-way table, its degrees of freedom and its p-value."""
    from scipy.special import chdtrc

    rows, columns = counts.shape
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    statistic = float(((counts - expected) ** 2 / expected).sum())
    freedom = (rows - 1) * (columns - 1)
    return statistic, freedom, float(chdtrc(freedom, statistic))
