"""Scoring several models on the same rows, none of which a model has seen when it predicts them."""

from collections.abc import Mapping

import numpy as np

from knncli.data.dataset import Dataset
from knncli.engine.arrays import Array
from knncli.engine.decide import Decision
from knncli.errors import KnnError, ReturnCode, counted
from knncli.model.assessment import Assessment, assess
from knncli.model.fitting import WeightedRows
from knncli.model.model import Model
from knncli.model.spec import Notify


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
    trained = np.array([model.in_sample(data)[positions] for model in models.values()])
    if not named and trained.any():
        used &= trained.all(axis=0)
    for model, own in zip(models.values(), trained, strict=True):
        spec = model.fit.spec
        if spec.is_regression and spec.radius is not None and used.any():
            fitted, _ = model.predict(data, positions[used], None, leave_out=bool(own[used].all()))
            used[used] = ~np.isnan(fitted.values)
    if not used.any():
        raise KnnError(
            "no observations that all the models can score; name held-out rows with if",
            ReturnCode.NO_OBSERVATIONS,
        )
    if not used.all():
        left_out = counted(np.count_nonzero(~used), "observation")
        notify(f"{left_out} left out, which not every model can score alike")
    return rows.where(used)


def compare(
    models: Mapping[str, Model],
    decisions: Mapping[str, Decision | None],
    data: Dataset,
    rows: WeightedRows,
    notify: Notify,
) -> dict[str, Assessment | None]:
    """None stands for a model that cannot be scored fairly on these rows."""
    assessments: dict[str, Assessment | None] = {}
    for name, model in models.items():
        own = model.in_sample(data)[rows.positions]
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
            rows.positions,
            rows.weights,
            decisions[name],
            kind="Leave-one-out" if own.all() else "Held-out",
            with_posteriors=True,
            notify=notify,
        )
    priors = {tuple(decision.priors.round(3)) for decision in decisions.values() if decision}
    if len(priors) > 1:
        notify(
            "the models' priors differ, and each error rate is under its own; "
            "priors() sets one for all"
        )
    return assessments
