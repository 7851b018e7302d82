"""Learning how far each axis should stretch, by Adam's steps on the leave-one-out error.

The answer for a row is b + sum of w (y - b) over its neighbours, where b is the baseline, shrunk
towards the mean, and w = exp(-d) / (sum of exp(-d) + reserve). Each step holds the neighbours of a
few rows fixed, and follows the gradient in the axes' scales, the reserve and the shrinkage.
"""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array

NEIGHBORS = 30
STEPS = 80
BATCH = 128
PENALTY = 15  # pulls each scale back to where it started, as so many rows would
RATE = 0.12
RESERVE_RATE = 0.24
TRUST_RATE = 0.03
MOST_TRUST = 1.1
LEAST_RESERVE = 1e-3
FIRST_STRETCH = 4
MOMENTUM = 0.8
MEMORY = 0.95
SMALLEST_DISTANCE = 0.01  # nearer than this, the slope in the squared distance would be unbounded
ROWS_PER_BUNDLE = 16


class Rows(NamedTuple):
    """Distinct rows, with their coordinates as neighbours and as rows that are left out.

    `targets` and the baselines are measured from the mean. Leaving a row out takes away its
    `own_weights`, or its whole cluster if there are `clusters`.
    """

    points: Array
    left_out_points: Array
    targets: Array
    baselines: Array
    left_out_baselines: Array
    weights: Array
    own_weights: Array
    clusters: Array | None


class Scales(NamedTuple):
    """`trust` multiplies the baseline's distance from the mean."""

    axes: Array
    reserve: float
    trust: float


class LeftOut(NamedTuple):
    """Some rows, and the errors of their leave-one-out answers."""

    rows: Array
    errors: Array


def learn_scales(rows: Rows, groups: Array, *, adjusts: bool) -> tuple[Scales, LeftOut]:
    """Axes with the same number in `groups` share a scale. Without `adjusts`, no baseline.

    The errors are those of the later steps, in which the scales have settled.
    """
    count = groups.max() + 1
    # The logarithms of each group's scale, of the scale of all, and of the reserve; then the trust.
    state = np.append(np.zeros(count), [np.log(FIRST_STRETCH), -1, 1])
    rates = np.append(np.full(count + 1, RATE), [RESERVE_RATE, TRUST_RATE])
    if not adjusts:
        state[-2:] = (-np.inf, 0)
        rates[-2:] = 0

    def scales_at(state: Array) -> Scales:
        axes = np.exp(state[groups] + state[-3])
        return Scales(axes, float(np.exp(state[-2]) + LEAST_RESERVE), float(state[-1]))

    random = np.random.default_rng(0)
    ends = rows.weights.cumsum() / rows.weights.sum()
    squares = rows.points**2
    batch = int(min(BATCH, round(rows.weights.sum())))
    usual_error = 0.0
    mean_slope = np.zeros(len(state))
    mean_square = np.zeros(len(state))
    later_states = []
    later_queries = []
    later_errors = []
    for step in range(1, STEPS + 1):
        queries = ends.searchsorted((np.arange(batch) + random.random(batch)) / batch)
        queries = queries.clip(max=len(ends) - 1)
        errors, by_axis, by_reserve, by_trust = _slopes(rows, squares, queries, scales_at(state))
        error = (errors**2).sum()
        usual_error = error if step == 1 else MOMENTUM * usual_error + (1 - MOMENTUM) * error
        slope = np.append(np.bincount(groups, by_axis), [by_axis.sum(), by_reserve, by_trust])
        slope /= usual_error + 1e-12
        slope[:count] += PENALTY * state[:count] / rows.weights.sum()
        mean_slope += (1 - MOMENTUM) * (slope - mean_slope)
        mean_square += (1 - MEMORY) * (slope**2 - mean_square)
        size = np.sqrt(mean_square / (1 - MEMORY**step)) + 1e-8
        state = state - rates * mean_slope / (1 - MOMENTUM**step) / size
        state[-1] = np.clip(state[-1], 0, MOST_TRUST)
        if step > STEPS // 2:
            later_states.append(state)
            later_queries.append(queries)
            later_errors.append(errors)
    left_out = LeftOut(np.concatenate(later_queries), np.vstack(later_errors))
    return scales_at(np.mean(later_states, axis=0)), left_out


def _nearest(keys: Array, count: int) -> Array:
    """The columns of the smallest keys in each line.

    They all lie in the bundles of columns that have the smallest minima, so only those are sorted.
    """
    lines, width = keys.shape
    bundles = width // ROWS_PER_BUNDLE
    if bundles < 2 * count:
        return keys.argpartition(count - 1, axis=1)[:, :count]
    bundled = bundles * ROWS_PER_BUNDLE
    minima = keys[:, :bundled].reshape(lines, ROWS_PER_BUNDLE, bundles).min(axis=1)
    best = minima.argpartition(count - 1, axis=1)[:, :count]
    inside = (best[:, :, None] + np.arange(0, bundled, bundles)).reshape(lines, -1)
    rest = np.broadcast_to(np.arange(bundled, width), (lines, width - bundled))
    columns = np.hstack([inside, rest])
    chosen = np.take_along_axis(keys, columns, axis=1).argpartition(count - 1, axis=1)[:, :count]
    return np.take_along_axis(columns, chosen, axis=1)


def _slopes(
    rows: Rows, squares: Array, queries: Array, scales: Scales
) -> tuple[Array, Array, float, float]:
    """The errors, and half the slope of their squares in the log scales, log reserve and trust."""
    stretch = (scales.axes**2).astype(np.float32)
    places = rows.left_out_points[queries]
    keys = (places * (-2 * stretch)) @ rows.points.T
    keys += squares @ stretch
    if rows.clusters is not None:
        keys[rows.clusters[queries, None] == rows.clusters] = np.inf
    near = _nearest(keys, min(NEIGHBORS + 1, len(rows.points)))
    weights = rows.weights[near] - (near == queries[:, None]) * rows.own_weights[queries, None]
    if rows.clusters is not None:
        weights[rows.clusters[near] == rows.clusters[queries, None]] = 0
    gaps = rows.points[near]
    gaps -= places[:, None]
    gaps *= gaps
    distances = np.sqrt(gaps @ stretch)
    votes = weights * np.exp(-distances)
    totals = votes.sum(axis=1, keepdims=True) + scales.reserve
    shares = votes / totals

    baselines = rows.baselines[near]
    residuals = rows.targets[near] - scales.trust * baselines
    corrections = np.einsum("qk,qkm->qm", shares, residuals)
    own_baselines = rows.left_out_baselines[queries]
    errors = scales.trust * own_baselines + corrections - rows.targets[queries]
    pulls = np.einsum("qkm,qm->qk", residuals - corrections[:, None], errors)
    by_distance = -pulls * shares / np.maximum(distances, SMALLEST_DISTANCE)
    by_axis = by_distance.astype(np.float32).ravel() @ gaps.reshape(-1, len(stretch)) * stretch
    by_reserve = -(errors * corrections / totals).sum() * (scales.reserve - LEAST_RESERVE)
    by_trust = (errors * (own_baselines - np.einsum("qk,qkm->qm", shares, baselines))).sum()
    return errors, by_axis, float(by_reserve), float(by_trust)
