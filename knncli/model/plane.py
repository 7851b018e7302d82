"""What a model predicts across the plane of two predictors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knncli.data.formats import general
from knncli.engine.arrays import Array
from knncli.engine.condense import PROTOTYPE
from knncli.engine.decide import Decision, predict
from knncli.engine.knn import Knn
from knncli.engine.sample import Answers
from knncli.engine.statistics import Summary
from knncli.engine.votes import Rule
from knncli.errors import KnnError, ReturnCode
from knncli.model.fit import Fit
from knncli.model.model import Model
from knncli.model.neighbors import condensing_roles
from knncli.model.spec import TITLES

PIXELS = 320
FEWEST_PIXELS = 60
MARGIN = 0.04
# Pairs of a pixel and a training row that a map may cost, where no tree can spare most of them.
PAIR_BUDGET = 4e9
MOST_COLUMNS_FOR_A_TREE = 4


class Survey(NamedTuple):
    """Each panel has a group number (-1 for none) or a fitted value at every point of the grid.

    `held` says, in words, where the other predictors were held.
    """

    outcome: str
    labels: list[str]
    names: list[str]
    across: Array
    up: Array
    panels: dict[str, Array]
    points: Array
    outcomes: Array
    roles: Array | None
    held: list[str]


def numeric_predictors(fit: Fit) -> list[str]:
    """Those that can be a map's axes."""
    names = [column.name for column in fit.schema.predictors if column.categories is None]
    if len(names) < 2:
        raise KnnError("a map needs two numeric predictors", ReturnCode.WRONG_ESTIMATES)
    return names


def _typical(fit: Fit) -> tuple[Array, list[str]]:
    """The median of each number and the commonest of each category, as values and in words."""
    values = []
    texts = []
    for predictor, column in zip(fit.schema.predictors, fit.sample.x.T, strict=True):
        summary = Summary(column, fit.sample.weights)
        if predictor.categories and summary.count:
            commonest = int(np.bincount(summary.values.astype(int), summary.weights).argmax())
            values.append(float(commonest))
            texts.append(f"{predictor.name} = {predictor.categories.labels()[commonest]}")
        else:
            values.append(summary.percentile(50))
            texts.append(f"{predictor.name} = {general(values[-1], 7)}")
    return np.array(values), texts


def _ticks(column: Array, count: int) -> Array:
    summary = Summary(column)
    if not summary.count:
        return np.linspace(0, 1, count)
    margin = MARGIN * (summary.max - summary.min) or 0.5
    return np.linspace(summary.min - margin, summary.max + margin, count)


def _pixels(fit: Fit, panels: int) -> int:
    """Along each side."""
    pixels = PIXELS if panels < 3 else PIXELS * 2 // 3
    rows, columns = fit.sample.x.shape
    if columns > MOST_COLUMNS_FOR_A_TREE:
        return int(np.clip((PAIR_BUDGET / rows) ** 0.5, FEWEST_PIXELS, pixels))
    return pixels


def _answers(model: Model, grid: Array, ks: Sequence[int]) -> dict[str, Answers]:
    """For each panel, by its title."""
    fit = model.fit
    spec = fit.spec
    if ks:
        if ks[-1] > fit.sample.size:
            raise KnnError(f"k({ks[-1]}) is more than the observations in the estimation sample")
        deepest = fit.knn("k()").at(grid, Rule(ks[-1], vote=spec.vote), model.workers)
        return {f"k = {k}": deepest._replace(rule=Rule(k, vote=spec.vote)) for k in ks}
    if isinstance(fit.estimator, Knn):
        title = f"k = {spec.k}" if spec.radius is None else f"radius {general(spec.radius)}"
        return {title: fit.estimator.at(grid, spec.rule, model.workers)}
    return {TITLES[spec.method]: fit.estimator.at(grid)}


def _on_prototypes(model: Model, roles: Array) -> Knn:
    knn = model.fit.knn("condensed")
    prototypes = knn.sample.rows(roles == PROTOTYPE)
    if not len(prototypes.y):
        raise KnnError(
            "every row is an outlier, so there are no prototypes to map", ReturnCode.NO_OBSERVATIONS
        )
    return Knn.train(prototypes, knn.settings, model.workers, knn.transform)


def survey(
    model: Model,
    names: list[str],
    decision: Decision | None,
    *,
    ks: Sequence[int] = (),
    condensed: bool = False,
) -> Survey:
    """A panel for each of `ks`, or one for the prototypes, or else one for the model itself."""
    fit = model.fit
    axes = [fit.spec.names.index(name) for name in names]
    typical, held = _typical(fit)
    pixels = _pixels(fit, len(ks))
    across = _ticks(fit.sample.x[:, axes[0]], pixels)
    up = _ticks(fit.sample.x[:, axes[1]], pixels)
    grid = np.tile(typical, (pixels**2, 1))
    grid[:, axes[0]] = np.tile(across, pixels)
    grid[:, axes[1]] = np.repeat(up, pixels)
    roles = None
    answers: dict[str, Answers]
    if condensed:
        roles = condensing_roles(model)
        nearest = _on_prototypes(model, roles)
        title = f"1-NN on {len(nearest.sample.y):,} prototypes"
        answers = {title: nearest.at(grid, Rule(1), model.workers)}
        decision = Decision(nearest.sample.group_sizes())
    else:
        answers = _answers(model, grid, ks)
    panels = {
        title: predict(answer, np.arange(len(grid)), decision).values.reshape(pixels, pixels)
        for title, answer in answers.items()
    }
    return Survey(
        outcome=fit.spec.outcome,
        labels=fit.labels,
        names=names,
        across=across,
        up=up,
        panels=panels,
        points=fit.sample.x[:, axes],
        outcomes=fit.sample.y,
        roles=roles,
        held=[text for place, text in enumerate(held) if place not in axes],
    )
