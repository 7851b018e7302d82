"""Whether a model's predictions come true as often, or are as large, as it says."""

from typing import NamedTuple

import numpy as np

from knncli.errors import KnnError, ReturnCode
from knncli.learning.calibration import Bins, binned, pooled
from knncli.model.evaluation.assessment import Assessment
from knncli.model.scored_by import Coverage

DECILES = 10


class Calibration(NamedTuple):
    """`event` is the positive group's label, and `prior` its prior. Regression has neither.

    `unanswered` is the weight of rows that have no prediction, and so are in no bin.
    """

    outcome: str
    coverage: Coverage
    bins: Bins
    unanswered: float
    event: str | None = None
    groups: int = 0
    prior: float = np.nan
    ks: float = np.nan
    brier: float = np.nan


def calibration(assessment: Assessment, count: int = DECILES) -> Calibration:
    """Bin the fitted values, or the positive group's posteriors, which the assessment must have."""
    fit = assessment.fit
    positive = int(assessment.policy.positive)
    prediction = assessment.prediction
    predicted = prediction.posteriors[:, -1] if fit.groups else prediction.values
    known = ~np.isnan(predicted)
    if not known.any():
        raise KnnError("no row has a neighbor; widen the radius", ReturnCode.NO_OBSERVATIONS)
    unanswered = float(assessment.weights[~known].sum())
    assessment = assessment._replace(
        truth=assessment.truth[known],
        weights=assessment.weights[known],
        prediction=prediction.rows(known),
        places=None if assessment.places is None else assessment.places[known],
    )
    predicted = predicted[known]
    weights = assessment.weights
    observed = assessment.truth
    if fit.groups:
        observed = np.where(assessment.truth == positive, 1.0, 0.0)
    twins = assessment.twins()
    ranked = predicted if twins is None else pooled(predicted, weights, twins)
    bins = binned(ranked, observed, weights, count)
    result = Calibration(fit.spec.outcome, assessment.coverage, bins, unanswered)
    if fit.groups is None:
        return result
    return result._replace(
        event=fit.labels[positive],
        groups=fit.sample.groups,
        prior=float(assessment.priors[positive]),
        ks=assessment.roc().widest_gap(),
        brier=float(np.average((predicted - observed) ** 2, weights=weights)),
    )
