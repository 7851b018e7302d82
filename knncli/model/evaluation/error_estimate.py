"""How wrong a model is on rows that it has not seen, and how sure that figure is."""

from typing import NamedTuple

import numpy as np

from knncli.learning.decision import Prediction, predict
from knncli.learning.sample import Sample
from knncli.model.model import Model
from knncli.model.scored_by import Scoring
from knncli.model.spec import Policy
from knncli.stats import moments
from knncli.stats.mean_intervals import MeanLoss


class ErrorEstimate(NamedTuple):
    """The error rate under the priors, or the RMSE, of `size` observations, with a 95% interval.

    `without_predictors` is that of always naming the likeliest group, or the mean.
    """

    error: float
    low: float
    high: float
    without_predictors: float
    size: float


def error_estimates(model: Model, policy: Policy) -> dict[str, ErrorEstimate]:
    """On the test set, or else the validation set, or else by folds; then on any latest rows."""
    fit = model.fit
    sample = fit.sample
    decision = policy.decision(sample)
    if fit.held_out:
        name = list(fit.held_out)[-1]
        rows = fit.held_out[name]
        prediction = predict(model.at(rows.ids, rows.x), rows.ids, decision)
    else:
        name = "folds"
        places, shares, prediction = model.predict_sample(Scoring.CROSS_VALIDATED, policy)
        places = np.arange(len(sample.y))[places]
        rows = sample.rows(places)._replace(weights=sample.weights[places] * shares)
    estimates = {name: _estimate(rows, prediction, sample, policy)}
    if fit.latest:
        rows = fit.latest.fold.held_out(sample)
        decision = policy.decision_for_part(sample, fit.latest.sizes)
        prediction = predict(fit.latest, rows.ids, decision)
        estimates["latest"] = _estimate(rows, prediction, sample, policy)
    return estimates


def is_worse_ahead(estimates: dict[str, ErrorEstimate]) -> bool:
    """Whether the latest rows are clearly harder than random folds make them seem."""
    if not {"folds", "latest"} <= estimates.keys():
        return False
    return estimates["latest"].low > estimates["folds"].high


def _estimate(
    rows: Sample, prediction: Prediction, sample: Sample, policy: Policy
) -> ErrorEstimate:
    if sample.groups:
        priors = policy.shares(sample)
        wrong = (prediction.values != rows.y).astype(float)
        loss = MeanLoss.of(wrong, rows.weights, rows.copies, rows.y, priors, rows.clusters)
        return ErrorEstimate(loss.mean, *loss.interval_of_rate(), 1 - priors.max(), rows.size)
    # In units of the spread, fourth powers cannot overflow.
    [mean], [spread] = moments.mean_and_sd(sample.y[:, None], sample.weights)
    unit = spread or 1
    squares = ((prediction.values - rows.y) / unit) ** 2
    one_stratum = np.zeros(len(squares), dtype=np.intp)
    loss = MeanLoss.of(squares, rows.weights, rows.copies, one_stratum, np.ones(1), rows.clusters)
    plain = np.average(((rows.y - mean) / unit) ** 2, weights=rows.weights)
    roots = unit * np.array([loss.mean**0.5, *loss.interval_of_root(), plain**0.5])
    error, low, high, without_predictors = roots.tolist()
    return ErrorEstimate(error, low, high, without_predictors, rows.size)
