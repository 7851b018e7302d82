"""Setting a fit's predictions beside the truth, on the rows that a command names."""

from typing import NamedTuple

import numpy as np

from knncli.engine import scores
from knncli.engine.arrays import Array
from knncli.engine.decide import Decision, Prediction, predict
from knncli.engine.sample import Answers, Sample
from knncli.errors import KnnError, ReturnCode, Span, counted
from knncli.model.fit import Fit
from knncli.report.classification import ClassTable, ErrorRates
from knncli.report.metrics import ClassMetrics
from knncli.stata.language.evaluate import Scope
from knncli.stata.language.qualifiers import selected, weighted
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


class Assessment(NamedTuple):
    """`kind` is Resubstitution, Leave-one-out, the name of a held-out set, or "" for any other
    rows.
    """

    fit: Fit
    kind: str
    decision: Decision | None
    truth: Array
    weights: Array
    prediction: Prediction

    def _by_cell(self, values: Array) -> Array:
        return scores.confusion(self.truth, self.prediction.values, values, self.fit.sample.groups)

    def counts(self) -> Array:
        return self._by_cell(self.weights)

    def winning_sums(self) -> Array:
        return self._by_cell(self.weights * np.nan_to_num(self.prediction.winning))

    @property
    def priors(self) -> Array:
        return self.decision.priors if self.decision else np.empty(0)

    def title(self, noun: str) -> str:
        return f"{self.kind} {noun}".strip().capitalize()

    def table(self, noun: str) -> ClassTable:
        return ClassTable(
            self.title(f"classification {noun}"),
            self.fit.spec.outcome,
            self.fit.labels,
            self.counts(),
            self.priors,
        )

    def error_rates(self, counts: Array | None = None) -> ErrorRates:
        counts = self.counts() if counts is None else counts
        rates = {"count": scores.Hits.of(counts).error_rates(self.priors)}
        classified = scores.Hits.of(counts[:, :-1]).error_rates(self.priors)[-1]
        title = (
            "Error rate estimated by "
            + "leave-one-out " * (self.kind == "Leave-one-out")
            + "error count"
        )
        return ErrorRates(
            title,
            self.fit.spec.outcome,
            self.fit.labels,
            rates,
            self.priors,
            counts[:, -1].sum(),
            classified,
        )

    def roc(self) -> tuple[Array, Array]:
        """With the second group as the positive one."""
        return scores.roc(self.truth == 1, self.prediction.posteriors[:, -1], self.weights)

    def class_metrics(self) -> ClassMetrics:
        counts = self.counts()
        area = scores.area_under(*self.roc()) if len(counts) == 2 else None
        hits = scores.Hits.of(counts)
        return ClassMetrics(
            self.title("metrics"),
            self.fit.spec.outcome,
            self.fit.labels,
            hits,
            hits.error_rates(self.priors)[-1],
            area,
        )

    def regression_measures(self) -> dict[str, float]:
        return scores.regression_measures(self.truth, self.prediction.values, self.weights)


def assess_sample(
    fit: Fit, kind: str, answers: Answers, sample: Sample, decision: Decision | None
) -> Assessment:
    return Assessment(
        fit, kind, decision, sample.y, sample.weights, predict(answers, sample.ids, decision, [])
    )


def named_rows(
    workspace: Workspace, fit: Fit, call: Call, weigh: bool = True
) -> tuple[Scope, Array, bool]:
    """Those of `if` and `in`; or else the estimation sample or, if that is gone, all rows.

    Also returns their weights, and whether they are just the estimation sample.
    """
    scope, places = selected(workspace, call), fit.sample_places(workspace.data)
    inside = places >= 0
    own = not call.restricted and bool(inside.any())
    if own and not inside.all():
        scope = scope.where(inside)
    if call.weight or not fit.spec.weight or not weigh:
        return *weighted(scope, call.weight), own
    try:
        return *weighted(scope, Span.of(fit.spec.weight)), own
    except KnnError as error:
        if error.code != 111:
            raise
        if inside[scope.rows].all():
            return scope, fit.sample.weights[places[scope.rows]], own
        workspace.console.hint(
            f"these data lack the fit's weight, {fit.spec.weight}, so each row counts once"
        )
        return *weighted(scope, None), own


def reports_leave_one_out(workspace: Workspace, fit: Fit, call: Call) -> bool:
    """If asked to; and by default on the fit's own rows, where the fit itself reported it."""
    if asked := call.options.one_of("class", "looclass"):
        return asked == "looclass"
    by_default = (fit.spec.vote != "uniform" or not fit.groups) and not call.restricted
    return by_default and bool(fit.in_sample(workspace.data).any())


def assess(
    workspace: Workspace,
    fit: Fit,
    call: Call,
    decision: Decision | None,
    leave_out: bool,
    posteriors: bool = False,
) -> Assessment:
    data, hint = workspace.data, workspace.console.hint
    scope, weights, own = named_rows(workspace, fit, call)
    truth = fit.truth(data, scope.rows)
    prediction, used = fit.predict(
        data, scope.rows, decision, hint, [1] * (posteriors and fit.sample.groups == 2), leave_out
    )
    used &= ~np.isnan(truth)
    if left_out := np.count_nonzero(~used):
        hint(
            f"{counted(left_out, 'observation')} left out, for missing values"
            + " or being outside the estimation sample" * leave_out
        )
    if fit.groups:
        if strangers := np.count_nonzero(used & (truth == fit.sample.groups)):
            hint(
                f"{counted(strangers, 'observation')} left out, being in groups that the "
                "model was not fitted on"
            )
        used &= truth < fit.sample.groups
    if not used.any():
        raise KnnError(
            "no observations"
            + "; leave-one-out results exist only for the estimation sample" * leave_out,
            ReturnCode.NO_OBSERVATIONS,
        )
    if not used.all():
        truth, weights, prediction = (
            truth[used],
            weights[used],
            Prediction(*(field[used] for field in prediction)),
        )
    kind = "Leave-one-out" if leave_out else "Resubstitution" if own else ""
    return Assessment(
        fit, kind, decision, truth.astype(np.intp) if fit.groups else truth, weights, prediction
    )
