"""The slopes that scales are learned by, against finite differences of a plain error."""

import numpy as np
import pytest

from knncli.learning.scales import LEAST_RESERVE, Rows, Scales, _slopes

ROWS = 20  # so few that all are neighbours, whatever the scales
AXES = 3


def scales_at(state):
    return Scales(np.exp(state[:AXES]), np.exp(state[-2]) + LEAST_RESERVE, state[-1])


def half_squared_error(rows, state):
    axes, reserve, trust = scales_at(state)
    total = 0
    for row in range(ROWS):
        weights = rows.weights.copy()
        weights[row] -= rows.own_weights[row]
        if rows.clusters is not None:
            weights[rows.clusters == rows.clusters[row]] = 0
        distances = np.linalg.norm((rows.points - rows.left_out_points[row]) * axes, axis=1)
        votes = weights * np.exp(-distances)
        correction = votes @ (rows.targets - trust * rows.baselines) / (votes.sum() + reserve)
        errors = trust * rows.left_out_baselines[row] + correction - rows.targets[row]
        total += errors @ errors / 2
    return total


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("clusters", [None, np.arange(ROWS) % 6])
def test_the_slopes_are_finite_differences(clusters, seed):
    random = np.random.default_rng(seed)
    points = random.normal(size=(ROWS, AXES)).astype(np.float32)
    targets, baselines, left_out = random.normal(size=(3, ROWS, seed + 1))
    weights = random.integers(1, 4, ROWS).astype(float)
    rows = Rows(points, points, targets, baselines, left_out, weights, np.ones(ROWS), clusters)
    state = random.normal(0, 0.4, AXES + 2)
    errors, by_axis, *others = _slopes(rows, points**2, np.arange(ROWS), scales_at(state))
    expected = [
        (half_squared_error(rows, state + step) - half_squared_error(rows, state - step)) / 2e-5
        for step in 1e-5 * np.eye(len(state))
    ]
    assert (errors**2).sum() / 2 == pytest.approx(half_squared_error(rows, state), rel=1e-5)
    np.testing.assert_allclose([*by_axis, *others], expected, rtol=1e-3, atol=1e-4)
