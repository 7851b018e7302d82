"""The additive model against scikit-learn, at the penalties that it ended with."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge

from knncli.learning import additive
from knncli.learning.additive import AdditiveFit, Design

ROWS = 150


def solved(seed, logistic):
    """The fit, its result, and columns on which its penalties are all 1."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(ROWS, 6))
    y = x @ [1, -0.5, 0.3, 0, 0, 0.4] + random.normal(size=ROWS)
    if logistic:
        y = (y > 0.3).astype(float)
    kinds = np.array([additive.LINE, additive.RAMPS, additive.LEVELS])
    design = Design(np.column_stack([x, np.ones(ROWS)]), np.array([0, 1, 1, 2, 2, 2]), kinds, [])
    weights = random.integers(1, 4, ROWS).astype(float)
    fit = AdditiveFit(design, y[:, None], weights, logistic=logistic)
    result = fit.run(np.ones(ROWS))
    return fit, result, x * np.sqrt(fit.variances[design.blocks] / fit.noise)


def their_scores(fit, x, weights):
    y = fit.y[:, 0]
    if fit.logistic:
        return LogisticRegression(tol=1e-10, max_iter=1000).fit(x, y, weights).decision_function(x)
    return Ridge(alpha=1).fit(x, y, weights).predict(x)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("logistic", "tolerance"), [(False, 1e-6), (True, 1e-3)])
def test_the_scores_are_those_of_ridge(logistic, tolerance, seed):
    fit, result, x = solved(seed, logistic)
    scores = (fit.design.columns @ result.coefficients)[:, 0]
    np.testing.assert_allclose(scores, their_scores(fit, x, fit.weights), atol=tolerance)


@pytest.mark.parametrize(("logistic", "tolerance"), [(False, 1e-4), (True, 0.05)])
def test_leaving_one_copy_out_moves_a_score_as_a_refit_does(logistic, tolerance):
    """For a logit it is one of Newton's steps, so it is close and not exact."""
    fit, result, x = solved(3, logistic)
    whole = their_scores(fit, x, fit.weights)
    for row in range(12):
        refitted = their_scores(fit, x, fit.weights - (np.arange(ROWS) == row))
        moved = result.left_out_scores[row, 0] - fit.scores[row, 0]
        assert moved == pytest.approx(refitted[row] - whole[row], rel=tolerance, abs=1e-7)
