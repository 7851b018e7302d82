"""Scoring several fits on the same rows, none of which a fit has seen when it predicts them."""

import numpy as np

from knncli.engine.decide import Prediction
from knncli.errors import KnnError, ReturnCode, counted
from knncli.model.assessment import Assessment, named_rows
from knncli.model.fit import Fit
from knncli.report.metrics import MeasureTable
from knncli.report.result import Result
from knncli.stata.commands.estimation.model_options import decision_for
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


def compare_fits(workspace: Workspace, fits: dict[str, Fit], call: Call) -> Result:
    data, hint, first = workspace.data, workspace.console.hint, next(iter(fits.values()))
    for name, fit in fits.items():
        if (fit.spec.outcome, set(fit.labels)) != (first.spec.outcome, set(first.labels)):
            raise KnnError(
                f"{name} has another outcome or other groups than {next(iter(fits))}, so they "
                "cannot be compared",
                ReturnCode.AMBIGUOUS_DATA,
            )
    if not call.weight and len({fit.spec.weight for fit in fits.values()}) > 1:
        raise KnnError(
            "the models were fitted with different weights; say which to use, as in [fweight=n]",
            ReturnCode.AMBIGUOUS_DATA,
        )
    scope, weights, _ = named_rows(workspace, first, call)
    inside = np.array([fit.in_sample(data)[scope.rows] for fit in fits.values()])
    truths = [fit.truth(data, scope.rows) for fit in fits.values()]
    used = np.logical_and.reduce(
        [fit.usable(fit.matrix(data, scope.rows)) for fit in fits.values()]
    )
    used &= truths[0] < (first.sample.groups or np.inf)
    if not call.restricted and inside.any():
        used &= inside.all(axis=0)
    for fit, own in zip(fits.values(), inside, strict=True):
        if fit.groups is None and fit.spec.radius is not None and used.any():
            fitted = fit.predict(data, scope.positions[used], None, hint, [], bool(own[used].all()))
            used[used] = ~np.isnan(fitted[0].values)
    if not used.any():
        raise KnnError(
            "no observations that all the models can score; name held-out rows with if",
            ReturnCode.NO_OBSERVATIONS,
        )
    if left_out := np.count_nonzero(~used):
        hint(f"{counted(left_out, 'observation')} left out, which not every model can score alike")
    rows, columns, kinds = scope.positions[used], {}, {}
    decisions = {name: decision_for(workspace, fit, call.options) for name, fit in fits.items()}
    for (name, fit), own, truth in zip(fits.items(), inside[:, used], truths, strict=True):
        if own.any() != own.all():
            raise KnnError(
                f"of these rows, {np.count_nonzero(own):,} trained {name} and "
                f"{np.count_nonzero(~own):,} did not; "
                "leave-one-out and held-out errors cannot be mixed, so pick one kind with if",
                ReturnCode.AMBIGUOUS_DATA,
            )
        if own.all() and fit.spec.method == "logistic":
            hint(f"{name} has no leave-one-out results; to compare it, name held-out rows with if")
            columns[name], kinds[name] = {"N": weights[used].sum()}, "none"
            continue
        prediction: Prediction = fit.predict(
            data, rows, decisions[name], hint, [1] * (fit.sample.groups == 2), bool(own.all())
        )[0]
        assessment = Assessment(
            fit,
            "",
            decisions[name],
            truth[used].astype(fit.sample.y.dtype),
            weights[used],
            prediction,
        )
        columns[name] = (
            assessment.class_metrics().overall() if fit.groups else assessment.regression_measures()
        )
        kinds[name] = "leave-one-out" if own.all() else "held-out"
    if len({tuple(decision.priors.round(3)) for decision in decisions.values() if decision}) > 1:
        hint(
            "the models' priors differ, and each error rate is under its own; "
            "priors() sets one for all"
        )
    return MeasureTable(f"Comparison of models for {first.spec.outcome}", columns, kinds)
