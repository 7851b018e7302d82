"""What a user should know about the rows that were just predicted."""

import numpy as np

from knncli.engine.arrays import Array
from knncli.engine.decide import UNCLASSIFIED, Prediction
from knncli.errors import counted
from knncli.model.fit import Fit
from knncli.model.spec import Notify, Policy


def on_imputed_rows(fit: Fit, x: Array, usable: Array, notify: Notify) -> None:
    if fit.spec.imputes:
        imputed = np.count_nonzero(np.isnan(x).any(axis=1) & usable)
        if imputed:
            notify(f"missing predictors were imputed in {counted(imputed, 'observation')}")


def on_far_rows(fit: Fit, x: Array, extremes: tuple[Array, Array], notify: Notify) -> None:
    """Far means beyond the training range of a numeric predictor by more than that whole range."""
    low, high = extremes
    with np.errstate(over="ignore"):
        width = high - low
        is_numeric = [column.categories is None for column in fit.schema.predictors]
        margin = np.where(is_numeric & (width > 0), width, np.inf)
        beyond = (x < low - margin) | (x > high + margin)
    if beyond.any():
        names = [fit.spec.names[column] for column in np.flatnonzero(beyond.any(axis=0))[:8]]
        notify(
            f"{counted(np.count_nonzero(beyond.any(axis=1)), 'observation')} far outside the "
            f"training data, in: {' '.join(names)}; check the units, and any codes for missing"
        )


def on_missing_results(
    fit: Fit,
    policy: Policy,
    prediction: Prediction,
    covered: Array,
    notify: Notify,
    *,
    of_classes: bool,
) -> None:
    """Each cause of a missing prediction, with its remedy."""
    spec = fit.spec
    if spec.imputes:
        incomplete = "every predictor is missing"
    else:
        incomplete = "a predictor is missing; fitting with impute(mean) scores such rows"
    if spec.radius is not None:
        no_evidence = "no training row is within the radius; widen radius(), or use k()"
    else:
        no_evidence = "no group with a positive prior has any chance; change priors()"
    has_evidence = ~np.isnan(prediction.winning if fit.groups else prediction.values)
    causes = {incomplete: ~covered, no_evidence: covered & ~has_evidence}
    if of_classes:
        rules = "ties(first) or ties(random)"
        undecided = has_evidence & (prediction.values == UNCLASSIFIED)
        cause = f"groups tie; {rules} settles a tie"
        if policy.threshold:
            cause = f"the posterior is below threshold({policy.threshold:g}), or groups tie"
        causes[cause] = undecided
    for cause, rows in causes.items():
        if rows.any():
            notify(f"no prediction for {counted(np.count_nonzero(rows), 'observation')}: {cause}")
