"""Setting a model's predictions beside the truth."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset
from knncli.errors import KnnError, ReturnCode, counted
from knncli.learning import scores
from knncli.learning.decision import UNCLASSIFIED, Prediction, predict
from knncli.learning.roc import Roc, roc
from knncli.learning.sample import with_mean_one
from knncli.model.fit import Fit
from knncli.model.geometry import Notify, say_nothing
from knncli.model.model import Model
from knncli.model.notes import on_rows_that_chose
from knncli.model.scored_by import Coverage, Scoring
from knncli.model.spec import Policy
from knncli.model.weights import WeightedRows
from knncli.neighbors.knn import Knn


class Assessment(NamedTuple):
    """An entry for each scored row. `places` has its place in the sample if it was left out."""

    fit: Fit
    coverage: Coverage
    policy: Policy
    truth: Array
    weights: Array
    prediction: Prediction
    places: Array | None = None

    def _by_cell(self, values: Array) -> Array:
        return scores.confusion(self.truth, self.prediction.values, values, self.fit.sample.groups)

    def counts(self) -> Array:
        """True groups by classified groups, with a last column for the unclassified."""
        return self._by_cell(self.weights)

    def unclassified(self) -> float:
        """How many observations got no class. Under survey weights, each row is one."""
        is_unclassified = self.prediction.values == UNCLASSIFIED
        if self.coverage.total == len(self.weights):  # no row stands for several observations
            return float(np.count_nonzero(is_unclassified))
        return round(float(self.weights[is_unclassified].sum()), 6)

    def winning_sums(self) -> Array:
        return self._by_cell(self.weights * np.nan_to_num(self.prediction.winning))

    @property
    def priors(self) -> Array:
        return self.policy.shares(self.fit.sample)

    def expected_cost(self, counts: Array) -> float | None:
        if self.policy.costs is None:
            return None
        return scores.expected_cost(counts, np.array(self.policy.costs), self.priors)

    def twins(self) -> Array | None:
        """Number the rows so that left-out ones with equal predictors share a number."""
        if self.places is None:
            return None
        alone = -1 - np.arange(len(self.places))
        return np.where(self.places >= 0, self.fit.twins()[self.places], alone)

    def roc(self) -> Roc:
        return roc(
            self.truth == self.policy.positive,
            self.prediction.posteriors[:, -1],
            self.weights,
            self.twins(),
        )

    def regression_measures(self) -> dict[str, float]:
        return scores.regression_measures(self.truth, self.prediction.values, self.weights)


def assess_sample(model: Model, scoring: Scoring, policy: Policy) -> Assessment:
    """The estimation sample, as it was fitted."""
    sample = model.fit.sample
    places, shares, prediction = model.predict_sample(scoring, policy)
    size = float((sample.copies[places] * shares).sum().round(6))
    coverage = Coverage({scoring: size}, is_whole_sample=size == sample.size)
    if model.fit.outer_folds and scoring == Scoring.CROSS_VALIDATED:
        coverage = coverage._replace(apart_from_search=True)
    weights = sample.weights[places] * shares
    if sample.surveyed and size < sample.size:
        weights = with_mean_one(weights)
    return Assessment(model.fit, coverage, policy, sample.y[places], weights, prediction)


def assess_set(model: Model, name: str, policy: Policy) -> Assessment:
    """The fit's validation or test set."""
    fit = model.fit
    rows = fit.held_out[name]
    prediction = predict(model.at(rows.ids, rows.x), rows.ids, policy.decision(fit.sample))
    coverage = Coverage({Scoring.HELD_OUT: rows.size}, name=name)
    return Assessment(fit, coverage, policy, rows.y, rows.weights, prediction)


def regression_measures(model: Model) -> dict[str, dict[str, float]]:
    """By leave-one-out, by any folds, and on each held-out set. A model file has them ready."""
    fit = model.fit
    if fit.groups or fit.measures:
        return {name: dict(measures) for name, measures in fit.measures.items()}
    if not model.remembered_measures:
        policy = fit.spec.policy
        assessments = {}
        if fit.usual_scoring == Scoring.LEAVE_ONE_OUT:
            own_name = "training" if fit.held_out else "loo"
            assessments[own_name] = assess_sample(model, Scoring.LEAVE_ONE_OUT, policy)
        if fit.folds or fit.outer_folds:
            assessments["folds"] = assess_sample(model, Scoring.CROSS_VALIDATED, policy)
        for name in fit.held_out:
            assessments[name] = assess_set(model, name, policy)
        for name, assessment in assessments.items():
            model.remembered_measures[name] = assessment.regression_measures()
    return model.remembered_measures


class _Entries(NamedTuple):
    """Predictions for some of the wanted rows, each standing for a share of its row's weight."""

    rows: Array
    shares: Array
    prediction: Prediction


def assess(
    model: Model,
    data: Dataset,
    rows: WeightedRows,
    policy: Policy,
    scoring: Scoring,
    *,
    training_rows_only: bool = False,
    with_posteriors: bool = False,
    pass_over_decided: bool = False,
    notify: Notify = say_nothing,
) -> Assessment:
    """Rows that trained the model are scored by `scoring`, and the others as held-out rows."""
    fit = model.fit
    index = rows.index_in(data)
    truth = fit.schema.truth(data, index, notify)
    places = model.sample_places(data)[index]
    trained = places >= 0
    posteriors = [int(policy.positive)] if with_posteriors and fit.groups else []
    as_they_stand = np.arange(len(places))
    parts = []
    if scoring != Scoring.RESUBSTITUTION:
        as_they_stand = as_they_stand[:0] if training_rows_only else np.flatnonzero(~trained)
        if trained.any() or training_rows_only:
            found = model.predict_left_out(data, index, places, scoring, policy, posteriors)
            parts.append(_Entries(*found))
    decided = np.zeros(len(places), dtype=bool)
    if pass_over_decided and not isinstance(fit.estimator, Knn):
        decided = fit.estimator.decided(model.matrix(data, index))
        as_they_stand = as_they_stand[~decided[as_they_stand]]
    if len(as_they_stand):
        chosen = index if len(as_they_stand) == len(places) else rows.positions[as_they_stand]
        prediction, covered = model.predict(
            data, chosen, policy, posteriors=posteriors, notify=notify
        )
        shares = np.ones(np.count_nonzero(covered))
        parts.append(_Entries(as_they_stand[covered], shares, prediction.rows(covered)))
    entries = _scorable(fit, _joined(parts, posteriors, fit), truth)

    scored = np.zeros(len(places), dtype=bool)
    scored[entries.rows] = True
    reasons = {"being decided by a perfect predictor": decided}
    if training_rows_only:
        reasons[f"as {scoring} results exist only for the estimation sample"] = ~trained
    if scoring == Scoring.CROSS_VALIDATED and fit.sample.times is not None:
        reasons["being too early for any fold"] = trained
    if scoring == Scoring.CROSS_VALIDATED and fit.outer_folds:
        reasons["having taken part in choosing the model"] = trained
    explain_gaps(scored, truth, fit, reasons, notify)
    copies = np.ones(len(places)) if rows.surveyed else rows.weights
    copies = copies[entries.rows] * entries.shares
    counts = {
        scoring: float(copies[trained[entries.rows]].sum().round(6)),
        Scoring.HELD_OUT: float(copies[~trained[entries.rows]].sum()),
    }
    coverage = Coverage(
        {way: count for way, count in counts.items() if count},
        passed_over=int(np.count_nonzero(~scored)),
        apart_from_search=scoring == Scoring.CROSS_VALIDATED and bool(fit.outer_folds),
    )
    _on_equal_rows(model, data, rows.positions[scored], notify)
    on_rows_that_chose(fit, data.ids[index], coverage.counts, notify)
    weights = rows.weights[entries.rows] * entries.shares
    if rows.surveyed:
        weights = with_mean_one(weights) * (coverage.total / len(weights))
    return Assessment(
        fit,
        coverage,
        policy,
        truth[entries.rows].astype(fit.sample.y.dtype),
        weights,
        entries.prediction,
        places=None if scoring == Scoring.RESUBSTITUTION else places[entries.rows],
    )


def _on_equal_rows(model: Model, data: Dataset, positions: Array, notify: Notify) -> None:
    """In another file, nothing but its values could tell that a row trained the model."""
    if model.in_sample(data).any():
        return
    count = np.count_nonzero(model.equal_to_training_rows(data)[positions])
    if count:
        notify(
            f"held out, though equal to a training row: {counted(count, 'observation')}; if these "
            "trained the model they flatter its score, so score new rows, or the training file"
        )


def _joined(parts: list[_Entries], posteriors: list[int], fit: Fit) -> _Entries:
    if not parts:
        nothing = Prediction.blank(0, fit.decision, posteriors)
        return _Entries(np.empty(0, dtype=np.intp), np.empty(0), nothing)
    if len(parts) == 1:
        return parts[0]
    rows, shares, predictions = zip(*parts, strict=True)
    return _Entries(np.concatenate(rows), np.concatenate(shares), Prediction.join(predictions))


def _scorable(fit: Fit, entries: _Entries, truth: Array) -> _Entries:
    """Those whose outcome is known, and is a group that the model has."""
    known = truth[entries.rows] < (fit.sample.groups or np.inf)
    if known.all():
        return entries
    return _Entries(entries.rows[known], entries.shares[known], entries.prediction.rows(known))


def explain_gaps(
    scored: Array, truth: Array, fit: Fit, reasons: dict[str, Array], notify: Notify
) -> None:
    """Say why rows were passed over, or fail if all were. `reasons` are the first to try."""
    unexplained = ~scored
    if fit.groups:
        reasons["being in groups that the model was not fitted on"] = truth == fit.sample.groups
    reasons["for missing values"] = unexplained.copy()
    remarks = []
    for reason, applies in reasons.items():
        count = np.count_nonzero(applies & unexplained)
        unexplained &= ~applies
        if count:
            remarks.append(f"{counted(count, 'observation')} left out, {reason}")
    if not scored.any():
        raise KnnError("; ".join(["no observations", *remarks]), ReturnCode.NO_OBSERVATIONS)
    for remark in remarks:
        notify(remark)
