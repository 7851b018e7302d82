"""From a specification and a dataset to a fit."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.data.dataset import Dataset
from knncli.engine.arrays import Array
from knncli.engine.failures import SingularError
from knncli.engine.sample import Sample
from knncli.engine.transform import STEPS
from knncli.engine.workers import Workers
from knncli.errors import KnnError, ReturnCode, counted
from knncli.model.advice import advise
from knncli.model.categories import is_blank
from knncli.model.fit import Fit, train_estimator
from knncli.model.model import Model
from knncli.model.schema import Schema
from knncli.model.searches import Searches
from knncli.model.sets import SETS, validation_sets
from knncli.model.spec import Notify, Spec, SpecError, say_nothing
from knncli.model.tuning import choose_k

MOST_CULPRITS_NAMED = 8


class WeightedRows(NamedTuple):
    """Positions in a dataset, rising, and a positive weight for each."""

    positions: Array
    weights: Array

    def where(self, chosen: Array) -> "WeightedRows":
        return WeightedRows(self.positions[chosen], self.weights[chosen])


def fit(spec: Spec, data: Dataset, rows: WeightedRows | None = None) -> Fit:
    """Fit to the given rows, or to all."""
    with closing(Workers()) as workers:
        return train(spec, data, workers, rows).fit


def train(
    spec: Spec,
    data: Dataset,
    workers: Workers,
    rows: WeightedRows | None = None,
    notify: Notify = say_nothing,
) -> Model:
    """Like `fit`, but the searches that chose k are kept for the predictions that follow."""
    spec.check()
    if rows is None:
        rows = WeightedRows(np.arange(len(data)), np.ones(len(data)))
    sets = {"training": _complete_rows(spec, data, rows, notify)}
    meanings: list[tuple[str, str]] = []
    if spec.tuning and spec.tuning.validation:
        sets, meanings = _divided(data, spec.tuning.validation, sets["training"])
    training = sets["training"].positions
    schema = Schema.learn(spec, data, training, notify)
    held_out = {
        name: _sample(schema, data, members, name, workers, notify)
        for name, members in sets.items()
    }
    sample = held_out.pop("training")
    _check_sizes(spec, schema, sample)
    with _naming_singular_columns(spec, schema):
        fitted = Fit(spec, schema, train_estimator(spec, sample, workers), held_out=held_out)
        searches = None
        if spec.tuning:
            searches = Searches(fitted.knn("choosing k"), workers)
            fold_values = None
            if isinstance(spec.tuning.folds, str):
                fold_values = data.variables[spec.tuning.folds].values[training]
            selection = choose_k(spec, spec.tuning, searches, held_out, fold_values)
            fitted = fitted._replace(
                spec=spec._replace(k=selection.best),
                selection=selection._replace(meanings=meanings),
            )
    advise(fitted, notify)
    return Model(fitted, workers, searches)


def _complete_rows(spec: Spec, data: Dataset, rows: WeightedRows, notify: Notify) -> WeightedRows:
    if not len(rows.positions):
        cause = "if, in and the weights leave none" if len(data) else "the data have no rows"
        raise KnnError(f"no observations; {cause}", ReturnCode.NO_OBSERVATIONS)
    needed = [spec.outcome]
    if spec.tuning and spec.tuning.splitter:
        needed.append(spec.tuning.splitter)
    if not spec.imputes:
        needed += spec.names
    chosen = _as_index(data, rows.positions)
    dropped = np.zeros(len(rows.positions), dtype=bool)
    culprits = []
    for name in needed:
        blank = is_blank(data.variables[name], chosen)
        if blank.any():
            dropped |= blank
            culprits.append(name)
    if not culprits:
        return rows
    named = " ".join(culprits[:MOST_CULPRITS_NAMED])
    if dropped.all():
        raise KnnError(
            f"no observations; every row has a missing value, in: {named}",
            ReturnCode.NO_OBSERVATIONS,
        )
    notify(f"{counted(dropped.sum(), 'observation')} dropped for missing values in: {named}")
    return rows.where(~dropped)


def _as_index(data: Dataset, positions: Array) -> Array | slice:
    """All rows are a slice, which copies nothing."""
    return slice(None) if len(positions) == len(data) else positions


def _divided(
    data: Dataset, name: str, rows: WeightedRows
) -> tuple[dict[str, WeightedRows], list[tuple[str, str]]]:
    roles, meanings = validation_sets(data, name, rows.positions)
    sets = {}
    for role, set_name in enumerate(SETS):
        if (roles == role).any():
            sets[set_name] = rows.where(roles == role)
    return sets, meanings


def _sample(
    schema: Schema,
    data: Dataset,
    rows: WeightedRows,
    set_name: str,
    workers: Workers,
    notify: Notify,
) -> Sample:
    chosen = _as_index(data, rows.positions)
    x = schema.matrix(data, chosen, workers, notify)
    y = schema.truth(data, chosen)
    groups = schema.outcome.categories
    if groups is None:
        return Sample(x, y, rows.weights, data.ids[chosen])
    sample = Sample(x, y.astype(np.intp), rows.weights, data.ids[chosen], len(groups.values))
    strangers = np.count_nonzero(sample.y == sample.groups)
    if not strangers:
        return sample
    if strangers == len(y):
        raise KnnError(
            f"no {set_name} row is in a group that the training rows have",
            ReturnCode.NO_OBSERVATIONS,
        )
    notify(
        f"{counted(strangers, f'{set_name} row')} left out, being in groups that no training "
        "row is in"
    )
    return sample.rows(sample.y < sample.groups)


def _check_sizes(spec: Spec, schema: Schema, sample: Sample) -> None:
    spec.policy.check(sample.groups)
    total = sample.weights.sum()
    deepest = spec.tuning.ks[-1] if spec.tuning else spec.k
    if spec.is_knn and deepest > total:
        raise SpecError(
            f"k({deepest}) is more than the {counted(total, 'observation')} in the "
            "estimation sample",
            part="k",
        )
    mixes_columns = any(step.makes_continuous and step.name in spec.transforms for step in STEPS)
    if mixes_columns or not spec.is_knn:
        columns = 0
        for term, column in zip(spec.terms, schema.predictors, strict=True):
            coded = term.indicators and column.categories
            columns += len(coded.values) if coded else 1
        limits.check(columns, limits.MATRIX_COLUMNS, "columns for a covariance matrix")


@contextmanager
def _naming_singular_columns(spec: Spec, schema: Schema) -> Iterator[None]:
    try:
        yield
    except SingularError as error:
        term = spec.terms[error.column]
        groups = schema.outcome.categories
        matrix = "the covariance matrix"
        if groups and error.group is not None:
            matrix += f" of group {groups.labels()[error.group]}"
        if term.indicators:
            cause = (
                f"the indicators of i.{term.name} sum to 1; "
                "make them with xi, which omits one, or add pca()"
            )
        else:
            constant = "constant within groups" if groups else "constant"
            cause = f"{term.name} is {constant} or collinear with earlier predictors; drop it"
        raise KnnError(f"{matrix} is singular: {cause}", ReturnCode.SINGULAR) from error
