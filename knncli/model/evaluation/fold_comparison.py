"""Comparing models by fitting each one again on the same folds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array, ComputeError
from knncli.data.dataset import Dataset
from knncli.errors import KnnError, ReturnCode, counted
from knncli.learning import scores
from knncli.learning.decision import UNCLASSIFIED, Prediction
from knncli.learning.folds import Fold
from knncli.learning.sample import Sample
from knncli.model.evaluation import paired_gaps
from knncli.model.evaluation.assessment import Assessment
from knncli.model.evaluation.common_rule import in_order_of
from knncli.model.evaluation.paired_gaps import Gap, Sampling, Score
from knncli.model.evaluation.refitting import Refitter
from knncli.model.evaluation.shared_folds import FoldRequest, check_groups
from knncli.model.geometry import Notify
from knncli.model.model import Model
from knncli.model.notes import COPIES_STAY
from knncli.model.scored_by import Coverage, Scoring
from knncli.model.spec import Policy
from knncli.model.weights import WeightedRows
from knncli.stats.mean_intervals import FEW_CLUSTERS


class FoldComparison(NamedTuple):
    """`chosen_again` names the models whose choices were repeated in each fold.

    `flattered` names those that keep predictors which were selected with all the rows in view.
    """

    assessments: dict[str, Assessment]
    gaps: list[Gap]
    level: float
    request: FoldRequest
    fold_count: int
    sampling: Sampling
    chosen_again: list[str]
    flattered: list[str]


def compare_by_folds(
    models: Mapping[str, Model],
    rule: Policy,
    data: Dataset,
    rows: WeightedRows,
    request: FoldRequest,
    level: float,
    notify: Notify,
) -> FoldComparison:
    """Groups are numbered as in the first model, in the `rule` and in the results."""
    first = next(iter(models.values())).fit
    rows = request.placed_rows(data, rows, notify)
    refitters = {name: Refitter.of(model, data, rows) for name, model in models.items()}
    sample = _with_all_predictors(list(refitters.values()))
    clusters = request.clusters(data, rows)
    if clusters is None and isinstance(request.folds, int):  # a model may know of copied rows
        known = (one.sample.clusters for one in refitters.values())
        copies = next((own for own in known if own is not None), None)
        clusters = None if copies is None else np.unique(copies, return_inverse=True)[1]
    folds = request.divide(data, rows, sample, clusters)
    check_groups(sample, folds, first.labels)
    predictions = {
        name: _cross_validated(name, refitter, folds, rule, first.labels)
        for name, refitter in refitters.items()
    }

    answered = _answered_by_all(predictions, notify)
    places = np.concatenate([fold.places for fold in folds])[answered]
    weights = np.concatenate([fold.weights for fold in folds])[answered]
    if clusters is not None:
        clusters = np.unique(clusters[places], return_inverse=True)[1]
    sampling = Sampling(weights, sample.surveyed, clusters)
    if sampling.units < 2:
        raise KnnError(
            "too few observations have neighbors in the other folds; widen radius()",
            ReturnCode.NO_OBSERVATIONS,
        )
    _advise(models, sample, sampling, request, notify)

    size = len(weights) if sample.surveyed else weights.sum()
    coverage = Coverage({Scoring.CROSS_VALIDATED: float(size)})
    # Proportional priors are then those of the rows that are compared.
    policy = rule._replace(priors=tuple(rule.shares(sample))) if sample.groups else rule
    assessments = {}
    by_measure: dict[str, dict[str, Score]] = {}
    for name, prediction in predictions.items():
        scored = Assessment(
            first, coverage, policy, sample.y[places], weights, prediction.rows(answered)
        )
        for measure, score in _scores(scored, rule).items():
            by_measure.setdefault(measure, {})[name] = score
        assessments[name] = _with_positive_posterior(scored)
    gaps = []
    for measure, of_models in by_measure.items():
        gaps += paired_gaps.gaps_to_best(measure, of_models, sampling, level)
    return FoldComparison(
        assessments,
        gaps,
        level,
        request,
        len(folds),
        sampling,
        chosen_again=[name for name, one in refitters.items() if one.spec.tuning],
        flattered=[name for name, one in refitters.items() if one.keeps_selection],
    )


def _with_all_predictors(refitters: Sequence[Refitter]) -> Sample:
    """Folds are dealt by the rows' values, so the columns are in an order that is no model's."""
    columns: dict[str, Array] = {}
    for refitter in refitters:
        columns = dict(zip(refitter.spec.names, refitter.sample.x.T, strict=True)) | columns
    sample = refitters[0].sample
    if not columns:
        return sample
    return sample._replace(x=np.column_stack([columns[name] for name in sorted(columns)]))


def _cross_validated(
    name: str, refitter: Refitter, folds: Sequence[Fold], rule: Policy, labels: list[str]
) -> Prediction:
    """Fold after fold, with groups numbered as in `labels`."""
    own_labels = refitter.model.fit.labels
    policy = in_order_of(own_labels, rule, labels)
    posteriors = [own_labels.index(label) for label in labels]
    parts = []
    for number, fold in enumerate(folds, start=1):
        context = f"{name} cannot be fitted without the rows of fold {number}"
        try:
            parts.append(refitter.predicted(fold, policy, posteriors))
        except KnnError as error:
            raise KnnError(f"{context}: {error.message}", error.code) from error
        except ComputeError as error:
            raise KnnError(f"{context}: {error}", ReturnCode.CANNOT_COMPUTE) from error
    prediction = Prediction.join(parts)
    if not labels:
        return prediction
    renumbered = np.array([labels.index(label) for label in own_labels])[prediction.values]
    is_unclassified = prediction.values == UNCLASSIFIED
    return prediction._replace(values=np.where(is_unclassified, UNCLASSIFIED, renumbered))


def _answered_by_all(predictions: Mapping[str, Prediction], notify: Notify) -> Array:
    """Only a regression within a radius gives no answer: an unclassified row counts as wrong."""
    unanswered = np.logical_or.reduce([np.isnan(one.values) for one in predictions.values()])
    if unanswered.any():
        count = counted(unanswered.sum(), "row")
        notify(f"{count} left out for every model, having no neighbors within a radius")
    return ~unanswered


def _scores(assessment: Assessment, rule: Policy) -> dict[str, Score]:
    truth = assessment.truth
    weights = assessment.weights
    prediction = assessment.prediction
    if not assessment.fit.groups:
        residuals = truth - prediction.values
        return {
            "rmse": paired_gaps.root_of(paired_gaps.mean_loss(residuals**2, weights)),
            "mae": paired_gaps.mean_loss(np.abs(residuals), weights),
        }
    losses = {"error_rate": (prediction.values != truth).astype(float)}
    if rule.costs is not None:
        losses["expected_cost"] = scores.cost_losses(truth, prediction.values, np.array(rule.costs))
    losses["brier"] = scores.brier_losses(truth, prediction.posteriors.T)
    found = {}
    for measure, of_rows in losses.items():
        if rule.priors == "proportional":
            found[measure] = paired_gaps.mean_loss(of_rows, weights)
        else:
            priors = assessment.priors
            found[measure] = paired_gaps.loss_under_priors(of_rows, weights, truth, priors)
    if assessment.fit.sample.groups == 2:
        positive = int(rule.positive)
        posteriors = prediction.posteriors[:, positive]
        found["auc"] = paired_gaps.area_under_roc(truth == positive, posteriors, weights)
    return found


def _with_positive_posterior(assessment: Assessment) -> Assessment:
    """That is the one posterior that an assessment holds."""
    if not assessment.fit.groups:
        return assessment
    prediction = assessment.prediction
    posteriors = prediction.posteriors[:, [int(assessment.policy.positive)]]
    return assessment._replace(prediction=prediction._replace(posteriors=posteriors))


def _advise(
    models: Mapping[str, Model],
    sample: Sample,
    sampling: Sampling,
    request: FoldRequest,
    notify: Notify,
) -> None:
    if request.cluster:
        if sampling.units < FEW_CLUSTERS:
            notify(f"with only {counted(sampling.units, 'cluster')}, the intervals are rough")
        return
    if isinstance(request.folds, str):
        return
    if sample.copies.max() > 1 and any(model.fit.spec.is_knn for model in models.values()):
        notify(COPIES_STAY)
    for name, model in models.items():
        selection = model.fit.selection
        if selection and selection.deciding == "folds" and selection.splitter:
            notify(
                f"{name} kept rows with the same {selection.splitter} together, and these folds "
                f"do not; if such rows are alike, add cluster({selection.splitter})"
            )
