"""Scoring several models on the same rows, none of which a model has seen when it predicts them."""

from collections.abc import Mapping

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset
from knncli.errors import KnnError, ReturnCode, counted
from knncli.model.evaluation.assessment import Assessment, assess
from knncli.model.geometry import Notify
from knncli.model.model import Model
from knncli.model.scored_by import Scoring
from knncli.model.spec import Policy
from knncli.model.weights import WeightedRows


def check_comparable(models: Mapping[str, Model]) -> None:
    first_name, first = next(iter(models.items()))
    for name, model in models.items():
        same_outcome = model.fit.spec.outcome == first.fit.spec.outcome
        if not same_outcome or set(model.fit.labels) != set(first.fit.labels):
            raise KnnError(
                f"{name} has another outcome or other groups than {first_name}, so they "
                "cannot be compared",
                ReturnCode.AMBIGUOUS_DATA,
            )


def _scorable(model: Model, data: Dataset, rows: Array) -> Array:
    fit = model.fit
    truth = fit.schema.truth(data, rows)
    known = truth < fit.sample.groups if fit.groups else ~np.isnan(truth)
    return known & fit.usable(model.matrix(data, rows))


def shared_rows(
    models: Mapping[str, Model], data: Dataset, rows: WeightedRows, *, named: bool, notify: Notify
) -> WeightedRows:
    """The rows that all can score. Unless the user `named` them, all must have trained on them."""
    positions = rows.positions
    used = np.logical_and.reduce([_scorable(model, data, positions) for model in models.values()])
    trained = np.array([model.sample_places(data)[positions] >= 0 for model in models.values()])
    if not named and trained.any():
        used &= trained.all(axis=0)
    for model, own in zip(models.values(), trained, strict=True):
        if model.fit.outer_folds:  # its other rows took part in choosing it
            scored = np.concatenate([recorded.fold.places for recorded in model.fit.outer_folds])
            used &= ~own | np.isin(model.sample_places(data)[positions], scored)
        spec = model.fit.spec
        if spec.is_regression and spec.radius is not None and used.any():
            left_out = own[used].all()
            scoring = _fair_scoring(model) if left_out else Scoring.RESUBSTITUTION
            fitted, _ = model.predict(data, positions[used], spec.policy, scoring=scoring)
            used[used] = ~np.isnan(fitted.values)
    if not used.any():
        raise KnnError(
            "no observations that all the models can score; name held-out rows with if",
            ReturnCode.NO_OBSERVATIONS,
        )
    if not used.all():
        passed_over = counted(np.count_nonzero(~used), "observation")
        notify(f"{passed_over} left out, which not every model can score alike")
    return rows.where(used)


def _fair_scoring(model: Model) -> Scoring:
    """Leave-one-out, unless the outcomes helped to shape the model."""
    if model.fit.usual_scoring == Scoring.CROSS_VALIDATED:
        return Scoring.CROSS_VALIDATED
    return Scoring.LEAVE_ONE_OUT


def compare(
    models: Mapping[str, Model],
    policies: Mapping[str, Policy],
    data: Dataset,
    rows: WeightedRows,
    notify: Notify,
) -> dict[str, Assessment | None]:
    """None stands for a model that cannot be scored fairly on these rows."""
    assessments: dict[str, Assessment | None] = {}
    for name, model in models.items():
        own = model.sample_places(data)[rows.positions] >= 0
        if own.any() and not own.all():
            raise KnnError(
                f"of these rows, {np.count_nonzero(own):,} trained {name} and "
                f"{np.count_nonzero(~own):,} did not; "
                "leave-one-out and held-out errors cannot be mixed, so pick one kind with if",
                ReturnCode.AMBIGUOUS_DATA,
            )
        if own.all() and model.fit.spec.method == "logistic":
            notify(
                f"{name} has no leave-one-out results; to compare it, name held-out rows with if"
            )
            assessments[name] = None
            continue
        assessments[name] = assess(
            model,
            data,
            rows,
            policies[name],
            _fair_scoring(model),
            with_posteriors=True,
            notify=notify,
        )
    scored = [assessment for assessment in assessments.values() if assessment]
    priors = {tuple(one.priors.round(3)) for one in scored if one.fit.groups}
    if len(priors) > 1:
        notify(
            "the models' priors differ, and each error rate is under its own; "
            "priors() sets one for all"
        )
    return assessments
