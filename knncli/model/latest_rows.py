"""Scoring the latest rows by a model of the earlier ones, as random folds flatter a forecast."""

import numpy as np

from knncli.compute.arrays import Array
from knncli.compute.workers import Workers
from knncli.data import date_columns
from knncli.data.dataset import Dataset
from knncli.data.text.date_matching import in_unit
from knncli.errors import KnnError, ReturnCode
from knncli.learning.folds import Fold, blocks_of_time
from knncli.learning.recorded_answers import Recorded
from knncli.model.fit import Fit
from knncli.model.selection.fold_plan import USUAL_FOLDS, FoldPlan
from knncli.neighbors.knn import Knn


def read_times(data: Dataset, name: str, rows: Array) -> Array:
    """Numbers as they are, and dates in milliseconds."""
    variable = data.variables[name]
    if variable.is_text or date_columns.unit_of(variable):
        try:
            variable = in_unit(data, name, "c", rows).variables[name]
        except KnnError as error:
            raise KnnError(
                f"{name} is text, but not dates such as 2024-03-31; make a number of it with "
                "date(), and give that to time()",
                ReturnCode.TYPE_MISMATCH,
            ) from error
    return variable.values[rows]


def latest_answers(fit: Fit, times: Array, workers: Workers) -> Recorded | None:
    """For the last fifth of the rows that have a time. None if too few come before them."""
    dated = np.flatnonzero(~np.isnan(times))
    if not len(dated):
        return None
    spec = fit.spec
    sample = fit.sample
    blocks = blocks_of_time(times[dated], sample.copies[dated], USUAL_FOLDS)
    is_late = blocks == blocks.max()
    places = dated[is_late]
    fold = Fold(places, sample.weights[places], trained_on=dated[~is_late])
    fold = FoldPlan.of(spec, sample).part_to_score(fold, sample)
    if fold.training_size(sample) <= spec.k:
        return None
    training = fold.training(sample)
    poll = Knn.train(training, spec.settings(), workers).at(
        sample.x[fold.places], spec.rule, workers
    )
    return Recorded.of(fold, poll, training, spec.policy.decision(training))
