"""Fitting a stored model again, fold by fold, with any choice that it made repeated in each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knncli.compute import row_ids
from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset
from knncli.learning.decision import Prediction, predict
from knncli.learning.folds import Fold
from knncli.learning.sample import Answers, Sample
from knncli.model.fit import Fit
from knncli.model.geometry import say_nothing
from knncli.model.inputs.categories import is_blank
from knncli.model.inputs.schema import Schema
from knncli.model.linear.regression import Predictor
from knncli.model.model import Model
from knncli.model.selection.choose_k import TuningRows
from knncli.model.selection.fold_plan import USUAL_FOLDS
from knncli.model.spec import Policy, Spec, Tuning
from knncli.model.train import read_sample
from knncli.model.train_on_sample import fit_sample
from knncli.model.weights import WeightedRows


class Refitter(NamedTuple):
    """A model as it was asked for, before anything was chosen, and the rows to fit it to.

    `keeps_selection` says that forward selection chose its predictors, and cannot be repeated.
    `fold_values` has the variable by which its own choice divides the rows, if there is one.
    """

    model: Model
    spec: Spec
    schema: Schema
    sample: Sample
    keeps_selection: bool
    fold_values: Array | None

    @staticmethod
    def of(model: Model, data: Dataset, rows: WeightedRows) -> "Refitter":
        fit = model.fit
        spec = fit.spec
        schema = fit.schema
        tuning = _tuning_to_repeat(fit)
        keeps_selection = bool(fit.search and fit.search.steps)
        if fit.before_selection and _can_read(model, *fit.before_selection, data, rows):
            spec, schema = fit.before_selection
            keeps_selection = False
        elif tuning:
            tuning = tuning._replace(forward=False)

        fold_values = None
        if tuning and isinstance(tuning.folds, str):
            variable = data.variables.get(tuning.folds)
            if variable is not None and not is_blank(variable, rows.positions).any():
                fold_values = variable.values[rows.positions]
        sample = _sample(model, schema, data, rows)
        spec = spec._replace(tuning=tuning)
        return Refitter(model, spec, schema, sample, keeps_selection, fold_values)

    def predicted(self, fold: Fold, policy: Policy, posteriors: Sequence[int]) -> Prediction:
        """For the fold's rows, by a model that learned everything from the other rows."""
        training = fold.training(self.sample)
        held_out = fold.held_out(self.sample)
        answers = self._answers(training, held_out.x)
        return predict(answers, held_out.ids, policy.decision(training), posteriors)

    def _answers(self, training: Sample, x: Array) -> Answers:
        estimator = self.model.fit.estimator
        if isinstance(estimator, Predictor):
            return estimator.refitted(training).at(x)
        workers = self.model.workers
        spec, fold_values = self._own_folds(training)
        fit, _ = fit_sample(
            spec, self.schema, TuningRows(training), workers, fold_values, score_the_search=False
        )
        kept = [self.spec.names.index(name) for name in fit.spec.names]
        x = x.take(kept, axis=1)
        if fit.spec.is_knn:
            return fit.knn("a search").at(x, fit.spec.rule, workers)
        return Model(fit, workers).at(np.arange(len(x)), x)

    def _own_folds(self, training: Sample) -> tuple[Spec, Array | None]:
        """Where the model's own fold variable cannot divide these rows, random folds do."""
        tuning = self.spec.tuning
        if tuning is None or not isinstance(tuning.folds, str):
            return self.spec, None
        if self.fold_values is not None:
            values = self.fold_values[row_ids.places(self.sample.ids, training.ids)]
            if (values != values[0]).any():
                return self.spec, values
        return self.spec._replace(tuning=tuning._replace(folds=USUAL_FOLDS)), None


def made_a_choice(fit: Fit) -> bool:
    """Whether scores picked its k, or any other option."""
    return bool(fit.search or (fit.selection and len(fit.selection.ks) > 1))


def _tuning_to_repeat(fit: Fit) -> Tuning | None:
    if not made_a_choice(fit):
        return None
    tuning = fit.spec.tuning or _tuning_of_saved(fit)
    if tuning.validation:  # those rows are not among the ones that are compared
        return tuning._replace(validation=None, folds=USUAL_FOLDS)
    return tuning


def _tuning_of_saved(fit: Fit) -> Tuning:
    """A model file has no request, but it lists all that was tried."""
    selection = fit.selection
    assert selection
    rivals = fit.search.rivals if fit.search else []
    was_auto = bool(fit.spec.refit)
    if was_auto and fit.spec.geometry.learns_scales and len(rivals) == 1:
        rivals = []  # only k was chosen
    folds: int | str | None = None
    if selection.deciding == "folds":
        folds = selection.folds if fit.sample.has_units else selection.splitter or selection.folds
    elif selection.deciding == "validation":
        folds = USUAL_FOLDS
    return Tuning(
        ks=tuple(selection.ks),
        criterion=selection.criterion,
        folds=folds,
        seed=fit.spec.policy.seed,
        votes=tuple(dict.fromkeys(rival.vote for rival in rivals)),
        spaces=tuple(dict.fromkeys(rival.space for rival in rivals)),
        automatic=was_auto,
    )


def _can_read(model: Model, spec: Spec, schema: Schema, data: Dataset, rows: WeightedRows) -> bool:
    if not all(column.find(data) for column in schema.predictors):
        return False
    return bool(spec.geometry.usable(schema.matrix(data, rows.positions, model.workers)).all())


def _sample(model: Model, schema: Schema, data: Dataset, rows: WeightedRows) -> Sample:
    """The rows as they are now. The model's own rows keep whatever else it knows of them."""
    read = read_sample(schema, data, rows, "compared", model.workers, say_nothing)
    places = model.sample_places(data)[rows.positions]
    if (places < 0).any():
        return read
    own = model.fit.sample.rows(places)
    return own._replace(
        x=read.x, y=read.y, weights=read.weights, ids=read.ids, surveyed=read.surveyed
    )
