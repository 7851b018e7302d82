"""What a model predicts across a plane."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knncli.data.formats import general
from knncli.engine.arrays import Array
from knncli.engine.condense import PROTOTYPE, ROLES
from knncli.engine.decide import Decision, predict
from knncli.engine.knn import Knn
from knncli.engine.sample import Answers, Sample
from knncli.engine.statistics import Summary
from knncli.engine.votes import Rule
from knncli.errors import KnnError, ReturnCode
from knncli.model.fit import Fit
from knncli.model.model import Model
from knncli.model.neighbors import condensing_roles
from knncli.model.plane_axes import Plane, choose_plane
from knncli.model.spec import TITLES

PIXELS = 320
FEWEST_PIXELS = 60
MARGIN = 0.04
MOST_POINTS = 3000
# Pairs of a pixel and a training row that a map may cost, where no tree can spare most of them.
PAIR_BUDGET = 4e9
MOST_COLUMNS_FOR_A_TREE = 4


class Survey(NamedTuple):
    """Each panel has a group number (-1 for none) or a fitted value at every point of the grid.

    `points`, `outcomes` and `roles` are those of the rows to draw, out of `observations` in all.
    `held` says, in words, where the other columns were held. If any were, the map is a slice, and
    `displaced` marks, for each panel, the rows whose own class is not that of their region.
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
    displaced: dict[str, Array]
    observations: int


def _shown_rows(sample: Sample, points: Array, roles: Array | None) -> Array:
    """Take a fixed random sample, in which a small group or role still gets a share of the ink."""
    placed = np.flatnonzero(~np.isnan(points).any(axis=1))
    order = np.random.default_rng(0).permutation(placed)
    if len(order) <= MOST_POINTS or not sample.groups:
        return order[:MOST_POINTS]
    kinds = sample.y[order].astype(np.intp)
    if roles is not None:
        kinds = kinds * len(ROLES) + roles[order]
    sizes = np.bincount(kinds)
    present = np.flatnonzero(sizes)
    least_quota = MOST_POINTS // (10 * len(present)) + 1  # a tenth of an equal share
    quotas = np.maximum(sizes * MOST_POINTS // len(order), least_quota)
    chosen = [np.flatnonzero(kinds == kind)[: quotas[kind]] for kind in present]
    return order[np.sort(np.concatenate(chosen))]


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


def _answers(model: Model, plane: Plane, x: Array, ks: Sequence[int]) -> dict[str, Answers]:
    """Answer for rows of the plane's space, under the title of each panel."""
    fit = model.fit
    spec = fit.spec
    if ks:
        if ks[-1] > fit.sample.size:
            raise KnnError(f"k({ks[-1]}) is more than the observations in the estimation sample")
        deepest = plane.adapt(fit.knn("k()")).at(x, Rule(ks[-1], vote=spec.vote), model.workers)
        return {f"k = {k}": deepest._replace(rule=Rule(k, vote=spec.vote)) for k in ks}
    if isinstance(fit.estimator, Knn):
        title = f"k = {spec.k}" if spec.radius is None else f"radius {general(spec.radius)}"
        return {title: plane.adapt(fit.estimator).at(x, spec.rule, model.workers)}
    return {TITLES[spec.method]: fit.estimator.at(x)}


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
    """Make a panel for each of `ks`, or one for the prototypes, or else one for the model."""
    fit = model.fit
    plane = choose_plane(fit, names)
    points = plane.rows[:, plane.columns]
    roles = condensing_roles(model) if condensed else None
    shown = _shown_rows(fit.sample, points, roles)
    pixels = _pixels(fit, len(ks))
    across = _ticks(points[:, 0], pixels)
    up = _ticks(points[:, 1], pixels)
    grid = np.column_stack([np.tile(across, pixels), np.repeat(up, pixels)])

    # In a slice, each drawn row is also classified twice: where it is drawn, and where it is.
    checked = shown if plane.held and fit.groups else shown[:0]
    x = np.vstack([plane.lift(grid), plane.lift(points[checked]), plane.rows[checked]])
    checked_ids = fit.sample.ids[checked]
    ids = np.concatenate([np.arange(len(grid)), checked_ids, checked_ids])
    answers: dict[str, Answers]
    if roles is None:
        answers = _answers(model, plane, x, ks)
    else:
        nearest = plane.adapt(_on_prototypes(model, roles))
        title = f"1-NN on {len(nearest.sample.y):,} prototypes"
        answers = {title: nearest.at(x, Rule(1), model.workers)}
        decision = Decision(nearest.sample.group_sizes())

    panels = {}
    displaced = {}
    for title, answer in answers.items():
        values = predict(answer, ids, decision).values
        panels[title] = values[: len(grid)].reshape(pixels, pixels)
        if len(checked):
            of_region, own = np.split(values[len(grid) :], 2)
            displaced[title] = of_region != own
    return Survey(
        outcome=fit.spec.outcome,
        labels=fit.labels,
        names=plane.names,
        across=across,
        up=up,
        panels=panels,
        points=points[shown],
        outcomes=fit.sample.y[shown],
        roles=None if roles is None else roles[shown],
        held=plane.held,
        displaced=displaced,
        observations=len(points),
    )
