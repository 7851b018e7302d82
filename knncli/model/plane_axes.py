"""The plane that a map shows: that of two predictors, or of the first two principal components."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from knncli.data.formats import general
from knncli.engine.arrays import Array, evenly
from knncli.engine.knn import Knn
from knncli.engine.statistics import Summary
from knncli.engine.transform import Rotating, Step, Transform, Weighing
from knncli.errors import KnnError, ReturnCode
from knncli.model.fit import Fit

ROWS_FOR_SPREAD = 10_000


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
        return knn if self.onward is None else replace(knn, transform=self.onward)


def numeric_predictors(fit: Fit) -> list[str]:
    """Name the predictors that can be a map's axes."""
    names = [column.name for column in fit.schema.predictors if column.categories is None]
    if len(names) < 2:
        raise KnnError("a map needs two numeric predictors", ReturnCode.WRONG_ESTIMATES)
    return names


def choose_plane(fit: Fit, names: list[str]) -> Plane:
    """Take the plane of the named predictors or, with no names, the one that matters most."""
    if names:
        return _of_predictors(fit, names)
    rotating = fit.estimator.transform.step(Rotating)
    if rotating and rotating.axes.shape[1] >= 2:
        return _of_components(fit, rotating)
    return _of_predictors(fit, _by_relevance(fit)[:2])


def _split_after(transform: Transform, step: Step) -> tuple[Transform, Transform]:
    cut = transform.steps.index(step) + 1
    before = transform._replace(steps=transform.steps[:cut])
    return before, Transform(len(before.sources()), transform.steps[cut:])


def _by_relevance(fit: Fit) -> list[str]:
    """Order the numeric predictors by their weights, if relevance() gave them any."""
    names = numeric_predictors(fit)
    weighing = fit.estimator.transform.step(Weighing)
    if weighing is None:
        return names
    weighted, _ = _split_after(fit.estimator.transform, weighing)
    coordinates = weighted.apply(fit.sample.x[evenly(len(fit.sample.x), ROWS_FOR_SPREAD)])
    # A predictor's first column has its values. A later one only marks its gaps.
    sources, first_columns = np.unique(weighted.sources(), return_index=True)
    spreads = np.zeros(weighted.predictors)
    spreads[sources] = coordinates[:, first_columns].std(axis=0)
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
