"""What a model predicts across the plane of two predictors, or of two principal components."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array, evenly
from knncli.data.formats import general
from knncli.errors import KnnError, ReturnCode
from knncli.learning.decision import Decision, predict
from knncli.learning.sample import Answers, Sample
from knncli.learning.step import Step
from knncli.learning.term_functions import GEO
from knncli.learning.transform import Rotating, Transform, Weighing
from knncli.model.evaluation.neighbors import condensing_roles
from knncli.model.fit import Fit
from knncli.model.model import Model
from knncli.model.spec import TITLES
from knncli.neighbors.condense import PROTOTYPE, ROLES
from knncli.neighbors.knn import Knn
from knncli.neighbors.votes import Rule
from knncli.stats.summary import Summary

ROWS_FOR_SPREAD = 10_000
PIXELS = 320
FEWEST_PIXELS = 60
MARGIN = 0.04
MOST_POINTS = 3000
# Pairs of a pixel and a training row that a map may cost, where no tree can spare most of them.
PAIR_BUDGET = 4e9
MOST_COLUMNS_FOR_A_TREE = 4


class Plane(NamedTuple):
    """Two `columns` of a space, whose other columns are held at their `typical` values.

    `rows` has the training rows in that space, and `held` says in words what is held where.
    `onward` leads from a space of components to the model's coordinates.
    """

    names: list[str]
    columns: list[int]
    rows: Array
    typical: Array
    held: list[str]
    onward: Transform | None = None

    def lift(self, points: Array) -> Array:
        """Give points of the plane the typical values of all other columns."""
        lifted = np.tile(self.typical, (len(points), 1))
        lifted[:, self.columns] = points
        return lifted

    def adapt(self, knn: Knn) -> Knn:
        """Make an estimator take rows of this space."""
        return knn if self.onward is None else knn.with_transform(self.onward)


def numeric_predictors(fit: Fit) -> list[str]:
    """Name the predictors that can be a map's axes."""
    if fit.spec.geometry.has_text:
        raise KnnError(
            "a map holds other predictors at a typical value, and text() has none",
            ReturnCode.WRONG_ESTIMATES,
        )
    names = [column.name for column in fit.schema.predictors if column.is_quantity]
    if len(names) < 2:
        raise KnnError("a map needs two numeric predictors", ReturnCode.WRONG_ESTIMATES)
    return names


def choose_plane(fit: Fit, names: list[str]) -> Plane:
    """Take the plane of the named predictors or, with no names, the one that matters most."""
    if names:
        return _of_predictors(fit, names)
    rotating = fit.estimator.transform.step(Rotating)
    # A baseline needs the predictors, which a point among the components does not give.
    if rotating and rotating.axes.shape[1] >= 2 and not fit.spec.geometry.adjusts:
        return _of_components(fit, rotating)
    names = _by_relevance(fit)[:2]
    if any(term.name == GEO and term.arguments == tuple(names) for term in fit.spec.terms):
        names.reverse()  # longitude runs across
    return _of_predictors(fit, names)


def _split_after(transform: Transform, step: Step) -> tuple[Transform, Transform]:
    cut = transform.steps.index(step) + 1
    before = transform._replace(steps=transform.steps[:cut])
    return before, Transform(len(before.sources()), transform.steps[cut:])


def _by_relevance(fit: Fit) -> list[str]:
    """Order the numeric predictors by their weights, if relevance() gave them any."""
    names = numeric_predictors(fit)
    transform = fit.estimator.transform
    weighing = transform.step(Weighing)
    x = fit.sample.x[evenly(len(fit.sample.x), ROWS_FOR_SPREAD)]
    spreads = np.zeros(transform.predictors)
    if fit.spec.geometry.learns_scales:
        np.add.at(spreads, transform.sources(), transform.apply(x).var(axis=0))
    elif weighing:
        weighted, _ = _split_after(transform, weighing)
        # A predictor's first column has its values. A later one only marks its gaps.
        sources, first_columns = np.unique(weighted.sources(), return_index=True)
        spreads[sources] = weighted.apply(x)[:, first_columns].std(axis=0)
    return sorted(names, key=lambda name: -spreads[fit.spec.names.index(name)])


def _of_components(fit: Fit, rotating: Rotating) -> Plane:
    to_components, onward = _split_after(fit.estimator.transform, rotating)
    rows = to_components.apply(fit.sample.x)
    count = rows.shape[1]
    return Plane(
        names=["Principal component 1", "Principal component 2"],
        columns=[0, 1],
        rows=rows,
        typical=np.zeros(count),  # the mean of every component
        held=[f"component {number} = 0" for number in range(3, count + 1)],
        onward=onward,
    )


def _of_predictors(fit: Fit, names: list[str]) -> Plane:
    """Hold each other number at its median, and each category at its commonest level."""
    typical = []
    held = []
    for predictor, column in zip(fit.schema.predictors, fit.sample.x.T, strict=True):
        summary = Summary(column, fit.sample.weights)
        if predictor.categories and summary.count:
            commonest = int(np.bincount(summary.values.astype(int), summary.weights).argmax())
            typical.append(float(commonest))
            text = predictor.categories.labels()[commonest]
        else:
            typical.append(summary.percentile(50))
            text = general(typical[-1], 7)
        if predictor.name not in names:
            held.append(f"{predictor.name} = {text}")
    columns = [fit.spec.names.index(name) for name in names]
    return Plane(names, columns, fit.sample.x, np.array(typical), held)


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
    return Knn.train(prototypes, knn.settings._replace(adjusts=False), model.workers, knn.transform)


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
