"""From a specification and a dataset to a fit."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import reduce

import numpy as np

from knncli import limits
from knncli.data.dataset import Dataset
from knncli.engine.arrays import Array
from knncli.engine.failures import SingularError
from knncli.engine.folds import Fold
from knncli.engine.sample import Sample
from knncli.engine.transform import STEPS
from knncli.engine.workers import Workers
from knncli.errors import KnnError, ReturnCode, counted
from knncli.model.advice import advise
from knncli.model.categories import is_blank
from knncli.model.fit import Fit, train_estimator
from knncli.model.model import Model
from knncli.model.schema import Schema, quantity_names
from knncli.model.searches import Searches
from knncli.model.sets import SETS, validation_sets
from knncli.model.spec import Notify, Spec, SpecError, Tuning, say_nothing
from knncli.model.tuning import choose_k, dealt_folds, folds_by_value
from knncli.model.weighting import WeightedRows, Weighting

MOST_CULPRITS_NAMED = 8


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
    weighting: Weighting | None = None,
) -> Model:
    """Like `fit`, but the searches that chose k are kept for the predictions that follow.

    `weighting` says where the rows' weights came from, so that other rows can be given theirs.
    """
    spec.check()
    if rows is None:
        rows = WeightedRows.all_of(data)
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
    if weighting and sample.surveyed:
        weighting = weighting._replace(scale=sets["training"].weights[0] / sample.weights[0])
    with _naming_singular_columns(spec, schema):
        estimator = train_estimator(spec, sample, workers)
        fitted = Fit(spec, schema, estimator, weighting, held_out=held_out)
        searches = None
        if spec.tuning:
            searches = Searches(fitted.knn("choosing k"), workers)
            folds = _folds(spec, spec.tuning, data, training, sample)
            selection = choose_k(spec, spec.tuning, searches, held_out, folds)
            fitted = fitted._replace(
                spec=spec._replace(k=selection.best),
                selection=selection._replace(meanings=meanings),
                folds=tuple(folds),
            )
    advise(fitted, notify)
    return Model(fitted, workers, searches)


def _folds(spec: Spec, tuning: Tuning, data: Dataset, rows: Array, sample: Sample) -> list[Fold]:
    if isinstance(tuning.folds, str):
        return folds_by_value(tuning.folds, data.variables[tuning.folds].values[rows], sample)
    return dealt_folds(spec, tuning.folds, tuning.seed, sample) if tuning.folds else []


def _complete_rows(spec: Spec, data: Dataset, rows: WeightedRows, notify: Notify) -> WeightedRows:
    if not len(rows.positions):
        cause = "if, in and the weights leave none" if len(data) else "the data have no rows"
        raise KnnError(f"no observations; {cause}", ReturnCode.NO_OBSERVATIONS)
    needed = [spec.outcome]
    if spec.tuning and spec.tuning.splitter:
        needed.append(spec.tuning.splitter)
    if not spec.imputes:
        needed += spec.names
    chosen = rows.index_in(data)
    dropped = np.zeros(len(rows.positions), dtype=bool)
    culprits = []
    quantities = quantity_names(spec)
    for name in needed:
        blank = is_blank(data.variables[name], chosen, as_number=name in quantities)
        if blank.any():
            dropped |= blank
            culprits.append(name)
    if spec.imputes:  # a row with no predictors at all says nothing about any place
        blanks = (is_blank(data.variables[name], chosen) for name in spec.names)
        empty = reduce(np.logical_and, blanks)
        if empty.any():
            dropped |= empty
            culprits += spec.names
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
    chosen = rows.index_in(data)
    x = schema.matrix(data, chosen, workers, notify)
    y = schema.truth(data, chosen, notify)
    sample = Sample(x, y, rows.weights, data.ids[chosen], surveyed=rows.surveyed).rescaled()
    groups = schema.outcome.categories
    if groups is None:
        return sample
    sample = sample._replace(y=y.astype(np.intp), groups=len(groups.values))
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
    return sample.rows(sample.y < sample.groups).rescaled()


def _check_sizes(spec: Spec, schema: Schema, sample: Sample) -> None:
    spec.policy.check(sample.groups)
    total = sample.size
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
        if term.indicators and not spec.is_knn:
            cause = f"a level of {term.name} is constant or collinear there; join it with another"
        elif term.indicators:
            cause = (
                f"the indicators of i.{term.name} sum to 1; "
                "make them with xi, which omits one, or add pca()"
            )
        else:
            constant = "constant within groups" if groups else "constant"
            cause = f"{term.name} is {constant} or collinear with earlier predictors; drop it"
        raise KnnError(f"{matrix} is singular: {cause}", ReturnCode.SINGULAR) from error
