"""Scoring several models on the same rows, none of which a model has seen when it predicts them."""

from collections.abc import Mapping

import numpy as np

from knncli.compute import row_ids
from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset
from knncli.errors import KnnError, ReturnCode, counted
from knncli.model.evaluation.assessment import Assessment, assess
from knncli.model.evaluation.refitting import made_a_choice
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


def _with_own_results(
    model: Model, data: Dataset, positions: Array, used: Array, own: Array
) -> Array:
    """Those of the `used` rows that the model, as it stands, has a fair answer for."""
    used = used.copy()
    if model.fit.outer_folds:  # its other rows took part in choosing it
        scored = np.concatenate([recorded.fold.places for recorded in model.fit.outer_folds])
        used &= ~own | np.isin(model.sample_places(data)[positions], scored)
    spec = model.fit.spec
    if spec.is_regression and spec.radius is not None and used.any():
        left_out = own[used].all()
        scoring = _fair_scoring(model) if left_out else Scoring.RESUBSTITUTION
        fitted, _ = model.predict(data, positions[used], spec.policy, scoring=scoring)
        used[used] = ~np.isnan(fitted.values)
    return used


def shared_rows(
    models: Mapping[str, Model],
    data: Dataset,
    rows: WeightedRows,
    *,
    named: bool,
    refitted: bool,
    notify: Notify,
) -> WeightedRows:
    """The rows that all can score. Unless the user `named` them, all must have trained on them.

    Models that are to be `refitted` need no results of their own for these rows.
    """
    positions = rows.positions
    used = np.logical_and.reduce([_scorable(model, data, positions) for model in models.values()])
    trained = np.array([model.sample_places(data)[positions] >= 0 for model in models.values()])
    if not named and trained.any():
        used &= trained.all(axis=0)
    if not refitted:
        for model, own in zip(models.values(), trained, strict=True):
            used = _with_own_results(model, data, positions, used, own)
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
                f"{name} has no leave-one-out results; to compare it, name held-out rows with if, "
                "or use estimates compare, folds(5)"
            )
            assessments[name] = None
            continue
        _on_rows_that_chose_k(name, model, own, data.ids[rows.positions], notify)
        assessments[name] = assess(
            model,
            data,
            rows,
            policies[name],
            _fair_scoring(model),
            with_posteriors=True,
            notify=notify,
        )
    return assessments


def _on_rows_that_chose_k(name: str, model: Model, own: Array, ids: Array, notify: Notify) -> None:
    """A wider search has answers from rows that took no part in it. A choice of k has none."""
    fit = model.fit
    if fit.search or not made_a_choice(fit):
        return
    assert fit.selection
    validation = fit.held_out.get("validation")
    if validation:
        chose = bool((row_ids.places(validation.ids, ids) >= 0).any())
    else:
        chose = bool(own.any()) and fit.selection.deciding != "validation"
    if chose:
        notify(
            f"these rows chose the k of {name}, which flatters it; "
            "estimates compare, folds(5) repeats the choice in each fold"
        )
