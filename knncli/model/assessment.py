"""Setting a model's predictions beside the truth."""

from typing import NamedTuple

import numpy as np

from knncli.data.dataset import Dataset
from knncli.engine import scores
from knncli.engine.arrays import Array
from knncli.engine.decide import Decision, Prediction, predict
from knncli.engine.sample import Answers, Sample
from knncli.errors import KnnError, ReturnCode, counted
from knncli.model.fit import Fit
from knncli.model.model import Model
from knncli.model.spec import Notify, say_nothing


class Assessment(NamedTuple):
    """`kind` is Resubstitution, Leave-one-out, a held-out set's name, or "" for other rows."""

    fit: Fit
    kind: str
    decision: Decision | None
    truth: Array
    weights: Array
    prediction: Prediction

    @staticmethod
    def of_sample(
        fit: Fit, kind: str, answers: Answers, sample: Sample, decision: Decision | None
    ) -> "Assessment":
        prediction = predict(answers, sample.ids, decision)
        return Assessment(fit, kind, decision, sample.y, sample.weights, prediction)

    def _by_cell(self, values: Array) -> Array:
        return scores.confusion(self.truth, self.prediction.values, values, self.fit.sample.groups)

    def counts(self) -> Array:
        """True groups by classified groups, with a last column for the unclassified."""
        return self._by_cell(self.weights)

    def winning_sums(self) -> Array:
        return self._by_cell(self.weights * np.nan_to_num(self.prediction.winning))

    @property
    def priors(self) -> Array:
        return self.decision.priors if self.decision else np.empty(0)

    def roc(self) -> tuple[Array, Array]:
        """With the second group as the positive one."""
        return scores.roc(self.truth == 1, self.prediction.posteriors[:, -1], self.weights)

    def regression_measures(self) -> dict[str, float]:
        return scores.regression_measures(self.truth, self.prediction.values, self.weights)


def assess(
    model: Model,
    data: Dataset,
    rows: Array | slice,
    weights: Array,
    decision: Decision | None,
    *,
    kind: str,
    with_posteriors: bool = False,
    notify: Notify = say_nothing,
) -> Assessment:
    """Score those of the rows that can be scored."""
    fit = model.fit
    leave_out = kind == "Leave-one-out"
    truth = fit.schema.truth(data, rows)
    posteriors = [1] if with_posteriors and fit.sample.groups == 2 else []
    prediction, used = model.predict(
        data, rows, decision, posteriors=posteriors, leave_out=leave_out, notify=notify
    )
    used &= ~np.isnan(truth)
    if not used.all():
        reason = "missing values"
        if leave_out:
            reason += " or being outside the estimation sample"
        notify(f"{counted(np.count_nonzero(~used), 'observation')} left out, for {reason}")
    if fit.groups:
        strangers = np.count_nonzero(used & (truth == fit.sample.groups))
        if strangers:
            notify(
                f"{counted(strangers, 'observation')} left out, being in groups that the "
                "model was not fitted on"
            )
        used &= truth < fit.sample.groups
    if not used.any():
        message = "no observations"
        if leave_out:
            message += "; leave-one-out results exist only for the estimation sample"
        raise KnnError(message, ReturnCode.NO_OBSERVATIONS)
    if not used.all():
        truth = truth[used]
        weights = weights[used]
        prediction = prediction.rows(used)
    return Assessment(fit, kind, decision, truth.astype(fit.sample.y.dtype), weights, prediction)
