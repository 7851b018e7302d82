"""From a specification and a dataset to a fit."""

from collections.abc import Mapping
from contextlib import closing
from functools import reduce

import numpy as np

from knncli.data.dataset import Dataset
from knncli.engine.sample import Sample
from knncli.engine.workers import Workers
from knncli.errors import KnnError, ReturnCode, counted
from knncli.model.advice import advise
from knncli.model.categories import is_blank
from knncli.model.fit import Fit
from knncli.model.model import Model
from knncli.model.sample_fitting import fit_sample
from knncli.model.schema import Schema, quantity_names
from knncli.model.sets import SETS, validation_sets
from knncli.model.spec import Notify, Spec, say_nothing
from knncli.model.tuning import Trial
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
    prepared: Mapping[str, list[str]] | None = None,
) -> Model:
    """Like `fit`, but the searches that chose k are kept for the predictions that follow.

    `weighting` says where the rows' weights came from, so that other rows can be given theirs.
    `prepared` says what `auto` did to the predictors.
    """
    spec.check()
    if rows is None:
        rows = WeightedRows.all_of(data)
    sets = {"training": complete_rows(spec, data, rows, notify)}
    meanings: list[tuple[str, str]] = []
    if spec.tuning and spec.tuning.validation:
        sets, meanings = _divided(data, spec.tuning.validation, sets["training"])
    training = sets["training"].positions
    schema = Schema.learn(spec, data, training, notify)
    held_out = {
        name: read_sample(schema, data, members, name, workers, notify)
        for name, members in sets.items()
    }
    sample = held_out.pop("training")
    groups = schema.outcome.categories
    if groups and isinstance(spec.policy.positive, str):
        positive = groups.place_named(spec.policy.positive)
        spec = spec._replace(policy=spec.policy._replace(positive=positive))
    if weighting and sample.surveyed:
        weighting = weighting._replace(scale=sets["training"].weights[0] / sample.weights[0])
    fold_values = None
    if spec.tuning and isinstance(spec.tuning.folds, str):
        fold_values = data.variables[spec.tuning.folds].values[training]
    fitted, searches = fit_sample(spec, schema, Trial(sample, (), held_out), workers, fold_values)
    selection = fitted.selection and fitted.selection._replace(meanings=meanings)
    fitted = fitted._replace(weighting=weighting, selection=selection, prepared=prepared or {})
    advise(fitted, notify)
    return Model(fitted, workers, searches)


def complete_rows(spec: Spec, data: Dataset, rows: WeightedRows, notify: Notify) -> WeightedRows:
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


def read_sample(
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
