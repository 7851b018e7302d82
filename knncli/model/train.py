"""From a specification and a dataset to a fit: its rows, and their sets for validation."""

from collections.abc import Mapping
from contextlib import closing
from functools import reduce

import numpy as np

from knncli.compute.arrays import Array
from knncli.compute.workers import Workers
from knncli.data.dataset import Dataset, factorize
from knncli.data.formats import exact
from knncli.errors import KnnError, ReturnCode, counted
from knncli.learning.sample import Sample
from knncli.model.fit import Fit
from knncli.model.geometry import Notify, SpecError, say_nothing
from knncli.model.inputs.categories import Categories, is_blank
from knncli.model.inputs.schema import Schema, quantity_names, with_texts
from knncli.model.latest_rows import latest_answers, read_times
from knncli.model.missing_shares import with_missing_shares
from knncli.model.model import Model
from knncli.model.notes import advise
from knncli.model.selection.choose_k import TuningRows
from knncli.model.selection.leaks import likely_units, recoding_predictors
from knncli.model.spec import Spec, Tuning
from knncli.model.train_on_sample import fit_sample
from knncli.model.weights import WeightedRows, Weighting

SETS = ("training", "validation", "test")
TRAINING, VALIDATION, TEST = range(3)
SET_PREFIXES = {"train": TRAINING, "valid": VALIDATION, "test": TEST}
MOST_CULPRITS_NAMED = 8


def _set_named(label: str) -> int | None:
    for prefix, role in SET_PREFIXES.items():
        if label.lower().startswith(prefix):
            return role
    return None


def validation_sets(data: Dataset, name: str, rows: Array) -> tuple[Array, list[tuple[str, str]]]:
    """Each row's set, as a place in SETS, and which value became which set."""
    values = Categories.of(data, name, rows)
    labels = values.labels()
    if not values.is_text and not 2 <= len(labels) <= 3:
        raise SpecError(
            f"{name} must have two or three values (training, validation, test), not "
            f"{len(labels):,}",
            part="validation",
        )
    named = [_set_named(label) for label in labels]
    if None not in named:
        # encode numbers "test" before "train", so labels that name the sets outrank their codes.
        roles = [role for role in named if role is not None]
    elif values.is_text:
        raise SpecError(
            f'{name} has the value "{labels[named.index(None)]}"; '
            "text must start with train, valid or test",
            part="validation",
        )
    else:
        roles = list(range(len(labels)))
    if TRAINING not in roles or VALIDATION not in roles:
        raise SpecError(
            f"{name} needs training and validation rows, as test rows are never used to choose k; "
            "to score a test set alone, fit with if and then use estat classtable if",
            part="validation",
        )
    meanings = [(label, SETS[role]) for role, label in sorted(zip(roles, labels, strict=True))]
    return np.array(roles)[values.codes(data, name, rows).astype(np.intp)], meanings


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
    schema = with_missing_shares(Schema.learn(spec, data, training, notify), data, rows)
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
    tuning = spec.tuning
    if tuning and tuning.cluster:
        sample = sample._replace(clusters=_clusters(data, tuning.cluster, training))
    if tuning and tuning.time:
        sample = sample._replace(times=read_times(data, tuning.time, training))
    if tuning and groups:
        _check_group_sizes(spec.outcome, groups, sample, tuning.least_group)
    fold_values = None
    if spec.tuning and isinstance(spec.tuning.folds, str):
        fold_values = data.variables[spec.tuning.folds].values[training]
    fitted, searches = fit_sample(
        spec, schema, TuningRows(sample, (), held_out), workers, fold_values
    )
    selection = fitted.selection and fitted.selection._replace(meanings=meanings)
    fitted = fitted._replace(weighting=weighting, selection=selection, prepared=prepared or {})
    if spec.tuning and spec.tuning.forward:
        fitted = fitted._replace(before_selection=(spec, schema))
    if tuning and tuning.automatic:
        fitted = _with_checks_of_auto(fitted, tuning, data, training, workers)
    advise(fitted, notify)
    return Model(fitted, workers, searches)


def _clusters(data: Dataset, name: str, rows: Array) -> Array:
    return factorize(data.variables[name].values[rows])[0].astype(np.intp)


def _check_group_sizes(outcome: str, groups: Categories, sample: Sample, least: int) -> None:
    sizes = np.bincount(sample.y, sample.copies, sample.groups)
    small = np.flatnonzero(sizes < least).tolist()
    if not small:
        return
    values = [groups.values[group] for group in small]
    tests = [
        f'{outcome} != "{own}"' if groups.is_text else f"{outcome} != {exact(own)}"
        for own in values
    ]
    way_out = f"leave such rows out with if {' & '.join(tests)}"
    if len(small) > MOST_CULPRITS_NAMED:
        way_out = f"if {outcome} is a quantity, use knnregress; or join the small groups"
    raise SpecError(
        f"{outcome} has {counted(len(small), 'group')} of fewer than {least} observations, too few "
        f"to validate; {way_out}, or keep them with priors(proportional)",
        ReturnCode.CANNOT_COMPUTE,
        "outcome",
    )


def _with_checks_of_auto(
    fit: Fit, tuning: Tuning, data: Dataset, rows: Array, workers: Workers
) -> Fit:
    """Score the latest rows, and record what bears on the honesty of the error."""
    latest = None
    if tuning.latest_by:
        latest = latest_answers(fit, read_times(data, tuning.latest_by, rows), workers)
    found = {
        "recodes outcome": recoding_predictors(fit.spec, fit.sample),
        "may be unit": [] if tuning.splitter else likely_units(fit.spec, fit.sample),
        "cluster": [tuning.cluster] if tuning.cluster else [],
        "time": [tuning.time] if tuning.time else [],
        "latest by": [tuning.latest_by] if tuning.latest_by and latest else [],
    }
    named = {kind: names for kind, names in found.items() if names}
    return fit._replace(latest=latest, prepared={**fit.prepared, **named})


def complete_rows(spec: Spec, data: Dataset, rows: WeightedRows, notify: Notify) -> WeightedRows:
    if not len(rows.positions):
        cause = "if, in and the weights leave none" if len(data) else "the data have no rows"
        raise KnnError(f"no observations; {cause}", ReturnCode.NO_OBSERVATIONS)
    needed = [spec.outcome]
    if spec.tuning and spec.tuning.splitter:
        needed.append(spec.tuning.splitter)
    if spec.tuning and spec.tuning.time:
        needed.append(spec.tuning.time)
    if not spec.geometry.imputes:
        needed += spec.names
    chosen = rows.index_in(data)
    dropped = np.zeros(len(rows.positions), dtype=bool)
    culprits = []
    quantities = quantity_names(spec.geometry)
    if spec.tuning and spec.tuning.time:
        quantities.add(spec.tuning.time)
    if spec.is_regression:
        quantities.add(spec.outcome)
    for name in needed:
        blank = is_blank(data.variables[name], chosen, as_number=name in quantities)
        if blank.any():
            dropped |= blank
            culprits.append(name)
    if spec.geometry.imputes:  # a row with no predictors at all says nothing about any place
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
    sample = with_texts(sample, schema.predictors)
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
