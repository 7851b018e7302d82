"""Multinomial logit by Newton's method, for `discrim logistic`, `logit` and `mlogit` alike.

A design has a row for each term and a column for each observation. Coefficients have a row for each
group, and those of the first group, the base, stay at 0.
"""

import numpy as np

from knncli.compute.arrays import PIECE, Array, ComputeError, slices

MOST_COEFFICIENTS = 2_000
MOST_ITERATIONS = 100
TOLERANCE = 1e-10
# At a maximum, the gradient is less than this share of the steepest that it could be.
FLAT = 1e-4


def check_size(groups: int, width: int) -> None:
    if (groups - 1) * width > MOST_COEFFICIENTS:
        raise ComputeError(f"the model would have more than {MOST_COEFFICIENTS:,} coefficients")


def log_shares(scores: Array) -> Array:
    """Turn scores, as groups by rows, into the logarithms of probabilities."""
    scores = scores - scores.max(axis=0)
    return scores - np.log(np.exp(scores).sum(axis=0))


def maximize(
    design: Array, y: Array, weights: Array, groups: int, intercept: Array
) -> tuple[Array, list[float]]:
    """Give the best coefficients, and the log likelihood at the start and after each step.

    The steps start from the groups' shares of the weight. `intercept` has the coefficients that
    make the terms add up to 1 in every row, or zeros if the model has no constant.

    The tolerance suits weights that count rows, so survey weights must have a mean of 1.
    """

    def log_likelihood(coefficients: Array) -> float:
        return float(weights @ log_shares(coefficients @ design)[y, np.arange(len(y))])

    steepest = (np.abs(design) @ weights).max()
    sizes = np.bincount(y, weights, groups)
    coefficients = np.outer(np.log(sizes / sizes[0]), intercept)
    iterations = [log_likelihood(coefficients)]
    for _ in range(MOST_ITERATIONS):
        gradient, information = derivatives(design, y, weights, coefficients)
        solved = pseudo_inverse(information) @ gradient
        step = np.vstack([np.zeros(len(design)), solved.reshape(-1, len(design))])
        while (reached := log_likelihood(coefficients + step)) < iterations[-1]:
            step /= 2
        coefficients += step
        iterations.append(reached)
        if not np.isfinite(reached):
            break
        # A small gain alone proves nothing: the steps may be stuck where the slope is steep.
        is_flat = np.abs(gradient).max() < FLAT * steepest
        if is_flat and reached - iterations[-2] < TOLERANCE * (1 - reached):
            return coefficients, iterations
    raise ComputeError(
        "convergence not achieved; use fewer predictors, or combine rare outcomes and levels"
    )


def pseudo_inverse(information: Array) -> Array:
    """Invert the information, which is singular when some groups can be told apart perfectly."""
    rounding = len(information) * np.finfo(float).eps
    try:
        return np.linalg.pinv(information, rtol=rounding, hermitian=True)
    except np.linalg.LinAlgError as error:
        raise ComputeError("convergence not achieved; use fewer predictors or outcomes") from error


def derivatives(
    design: Array, y: Array, weights: Array, coefficients: Array
) -> tuple[Array, Array]:
    """Give the gradient and the information matrix, for every group but the base in turn."""
    groups, width = coefficients.shape
    size = width * (groups - 1)
    gradient = np.zeros((groups - 1, width))
    information = np.zeros((size, size))
    same_group = np.kron(np.eye(groups - 1), np.ones((width, width)))
    for part in slices(len(y), 4 * PIECE // size):
        rows = design[:, part]
        weighted = rows * weights[part]
        shares = np.exp(log_shares(coefficients @ rows))[1:]
        gradient += ((y[part] == np.arange(1, groups)[:, None]) - shares) @ weighted.T
        spread = (shares[:, None] * rows).reshape(size, -1)
        information += same_group * np.tile(spread @ weighted.T, groups - 1)
        information -= (spread * weights[part]) @ spread.T
    return gradient.ravel(), information
