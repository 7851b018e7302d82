"""predict after discrim and knnregress."""

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.dataset import Variable
from knncli.errors import KnnError, ReturnCode, Span, counted
from knncli.learning.decision import Prediction
from knncli.model.evaluation.neighbors import nearest_neighbors, observation_numbers
from knncli.model.fit import Fit
from knncli.model.inputs.categories import Categories
from knncli.model.notes import on_missing_results
from knncli.model.scored_by import Scoring
from knncli.stata.commands.knn.decision_options import (
    DECIDING_NAMES,
    policy_for,
    underlining,
)
from knncli.stata.commands.knn.scored_rows import LEFT_OUT
from knncli.stata.commands.predict.request import Predicted, PredictRequest
from knncli.stata.language import words
from knncli.stata.language.syntax import Options

CLASSES = ("classification", "looclass", "cvclass")
POSTERIORS = ("pr", "loopr", "cvpr")
QUANTITIES = ("fitted", "residuals")
NEIGHBORS = ("neighbors", "distances")
UNCERTAINTIES = ("interval", "set")
SCORES = {
    "mahalanobis": "Mahalanobis squared distance",
    "loomahal": "LOO Mahalanobis squared distance",
    "clscore": "classification score",
    "dscore": "discriminant score",
}
ASSUMED = {
    "classification": "group classification",
    "pr": "group posterior probabilities",
    "fitted": "fitted values",
}


def after_discrim(request: PredictRequest) -> Predicted:
    fit = request.workspace.current_model().fit
    options = request.options
    _check_options(fit, options)
    notes = []
    statistic = options.one_of(
        *CLASSES, *POSTERIORS, *QUANTITIES, *NEIGHBORS, *SCORES, *UNCERTAINTIES
    )
    if statistic in UNCERTAINTIES:
        return _Statistic(request, statistic).uncertainty()
    if statistic is None:
        statistic = _usual_statistic(fit, request)
        if options.one_of("loo", "cv") is None:
            notes.append(f"(option {statistic} assumed; {ASSUMED[statistic]})")
    variables = _Statistic(request, statistic).variables()
    return Predicted(variables, notes, exact=statistic in (*CLASSES, "neighbors"))


def _check_options(fit: Fit, options: Options) -> None:
    foreign: tuple[str, ...]
    if fit.groups:
        foreign = (*QUANTITIES, "interval", "loo", "cv")
        offered = "classification, pr, set, looclass, loopr, cvclass or cvpr"
    else:
        foreign = (*CLASSES, *POSTERIORS, "set", "bygroup", "group")
        offered = "fitted, residuals, interval, loo or cv"
    for name in foreign:
        if name in options:
            if name in UNCERTAINTIES:
                offered = "set, with one new name" if fit.groups else "interval, with two new names"
            raise KnnError(
                f"option {name} not allowed after {fit.spec.command}; use {offered}",
                span=options.written[name],
            )
    needed = "set" if fit.groups else "interval"
    for name in ("level", "bygroup"):
        if name in options and needed not in options:
            raise KnnError(f"option {name} goes only with {needed}", span=options.written[name])


def _usual_statistic(fit: Fit, request: PredictRequest) -> str:
    if fit.groups is None:
        return "fitted"
    return "pr" if _is_for_each_group(request) else "classification"


def _is_for_each_group(request: PredictRequest) -> bool:
    return "group" in request.options or request.has_stub or len(request.new_names()) > 1


def group_number(groups: Categories, span: Span) -> int:
    with underlining({"positive": span}):
        return groups.place_named(words.unquoted(span), is_label=span.text.startswith('"'))


class _Statistic:
    """One statistic, for the rows that the command names."""

    def __init__(self, request: PredictRequest, statistic: str) -> None:
        self.request = request
        self.model = request.workspace.current_model()
        self.fit = self.model.fit
        self.data = request.data
        self.options = request.options
        self.rows = request.scope.rows
        self.statistic = statistic
        self.scoring = Scoring.RESUBSTITUTION
        self.label_prefix = ""
        way = self.options.one_of("loo", "cv") or statistic
        for prefix, scoring in LEFT_OUT.items():
            if way.startswith(prefix):
                self.scoring = scoring
                self.label_prefix = f"{prefix.upper()} "

    def variables(self) -> dict[str, Variable]:
        if self.statistic in NEIGHBORS:
            return self._neighbors()
        if self.statistic == "dscore":
            return self._canonical_scores()
        if self.statistic in SCORES:
            return self._group_scores()
        if self.fit.groups is None:
            return self._quantity()
        if self.statistic in POSTERIORS:
            return self._posteriors(self.fit.groups)
        return self._classes(self.fit.groups)

    def uncertainty(self) -> Predicted:
        from knncli.stata.commands.predict.uncertainty import interval, plausible_groups

        if self.fit.groups is None:
            return interval(self.request)
        indicated = {}
        if _is_for_each_group(self.request):
            names, wanted = self._names_for_groups(self.fit.groups)
            indicated = dict(zip(names, wanted, strict=True))
        return plausible_groups(self.request, indicated)

    def _predicted(self, posteriors: list[int]) -> Prediction:
        policy = policy_for(self.request.workspace, self.fit, self.options)
        prediction, covered = self.model.predict(
            self.data,
            self.rows,
            policy,
            posteriors=posteriors,
            scoring=self.scoring,
            update="noupdate" not in self.options,
            notify=self.request.notify,
        )
        # Rows outside the sample are expected to have no left-out result.
        expected = slice(None) if self.scoring == Scoring.RESUBSTITUTION else covered
        on_missing_results(
            self.fit,
            policy,
            prediction.rows(expected),
            covered[expected],
            self.request.notify,
            of_classes=self.statistic in CLASSES,
        )
        self._warn_if_flattered()
        return prediction

    def _warn_if_flattered(self) -> None:
        """As in Stata, predict resubstitutes, even where the fit's own tables do not."""
        fair = self.fit.usual_scoring
        is_flattered = self.scoring == Scoring.RESUBSTITUTION and fair != Scoring.RESUBSTITUTION
        # Looking for training rows in another file would slow down every scoring job.
        if not is_flattered or not self.model.is_training_data(self.data):
            return
        trained = np.count_nonzero(self.model.in_sample(self.data)[self.rows])
        if not trained:
            return
        option = "cv" if fair == Scoring.CROSS_VALIDATED else "loo"
        if self.statistic in CLASSES:
            option += "class"
        elif self.statistic in POSTERIORS:
            option += "pr"
        self.request.notify(
            f"the answers are too good for {counted(trained, 'row')} that trained the model, as "
            f"each is its own neighbor; to judge the model on them, use the option {option}"
        )

    def _quantity(self) -> dict[str, Variable]:
        [name] = self.request.new_names(1)
        values = self._predicted([]).values
        label = "fitted values"
        if self.statistic == "residuals":
            values = self.fit.schema.truth(self.data, self.rows) - values
            label = "residuals"
        return {name: Variable(values, "double", self.label_prefix + label)}

    def _names_for_groups(self, groups: Categories) -> tuple[list[str], list[int]]:
        if "group" in self.options:
            wanted = [group_number(groups, self.options["group"])]
            advice = ""
        else:
            wanted = list(range(len(groups.values)))
            advice = ", one for each group; or write stub*, or pick one with group()"
        return self.request.new_names(len(wanted), advice), wanted

    def _canonical_scores(self) -> dict[str, Variable]:
        from knncli.model.linear.discriminant import LinearDiscriminant

        self.options.one_of("dscore", "group", *DECIDING_NAMES)
        fitted = LinearDiscriminant(self.model, "predict, dscore")
        most = len(fitted.functions)
        names = self.request.new_names(most if self.request.has_stub else None)
        if len(names) > most:
            raise KnnError(
                f"the fit has only {counted(most, 'discriminant function')}; name fewer variables",
                ReturnCode.TOO_MANY_VARIABLES,
                self.request.names,
            )
        x = fitted.coordinates(self.data, self.rows, self.request.notify)
        scores = fitted.canonical.scores(x)
        return {
            name: Variable(scores[:, place].copy(), "double", f"{SCORES['dscore']} {place + 1}")
            for place, name in enumerate(names)
        }

    def _group_scores(self) -> dict[str, Variable]:
        from knncli.model.linear.discriminant import Discriminant

        fitted = Discriminant(self.model, f"predict, {self.statistic}")
        names, wanted = self._names_for_groups(self.fit.require_groups("predict"))
        policy = policy_for(self.request.workspace, self.fit, self.options)
        if self.statistic == "loomahal":
            scores = fitted.left_out_distances(self.data, self.rows)
        else:
            x = fitted.coordinates(self.data, self.rows, self.request.notify)
            if self.statistic == "clscore":
                scores = fitted.class_scores(x, policy)
            else:
                scores = fitted.estimator.squared_distances(x)
        made = {}
        for name, group in zip(names, wanted, strict=True):
            label = f"group {fitted.labels[group]} {SCORES[self.statistic]}"
            made[name] = Variable(scores[group], "double", label)
        return made

    def _posteriors(self, groups: Categories) -> dict[str, Variable]:
        names, wanted = self._names_for_groups(groups)
        columns = self._predicted(wanted).posteriors.T
        labels = groups.labels()
        made = {}
        for name, group, values in zip(names, wanted, columns, strict=True):
            label = f"group {labels[group]} {self.label_prefix}posterior probability"
            made[name] = Variable(values, "double", label)
        return made

    def _classes(self, groups: Categories) -> dict[str, Variable]:
        self.options.one_of(self.statistic, "group")
        [name] = self.request.new_names(1)
        variable = self._class_variable(groups, self._predicted([]).values, name)
        return {name: variable._replace(label=f"{self.label_prefix}classification")}

    def _class_variable(self, groups: Categories, classes: Array, label_name: str) -> Variable:
        """Stored as the groups are, and with the group variable's value label if that will do."""
        data = self.data
        outcome = self.fit.schema.outcome.find(data)
        groups, labels = groups.as_coded_in(data, outcome)
        variable = groups.variable(classes)
        if not labels:
            return variable
        variable = variable.with_values(variable.values)  # widens the type, if new codes need it
        if outcome and labels == data.labels_of(outcome):
            return variable._replace(value_label=data.variables[outcome].value_label)
        while label_name in data.value_labels:
            label_name += "_"
        self.request.workspace.data = data.with_value_labels({label_name: labels})
        return variable._replace(value_label=label_name)

    def _neighbor_names(self) -> list[str]:
        spec = self.fit.spec
        if spec.radius is None:
            advice = ", one for each neighbor; or write stub*"
            return self.request.new_names(spec.k, advice)
        if self.request.has_stub:
            raise KnnError(
                "under radius() the number of neighbors varies; "
                "name as many variables as you want, as in n1-n5",
                span=self.request.names,
            )
        return self.request.new_names()

    def _neighbors(self) -> dict[str, Variable]:
        self.options.one_of(self.statistic, "loo", "cv", "group", *DECIDING_NAMES)
        self.fit.knn(f"predict, {self.statistic}")
        names = self._neighbor_names()
        notify = self.request.notify
        places, table = nearest_neighbors(self.model, self.data, self.rows, len(names), notify)
        storage = "double"
        label = "distance to"
        if self.statistic == "neighbors":
            numbers = observation_numbers(self.model, self.data, notify)
            table = np.where(places >= 0, numbers[places], np.nan)
            storage = "long"
            label = "observation number of"
        return {
            name: Variable(table[:, place].copy(), storage, f"{label} neighbor {place + 1}")
            for place, name in enumerate(names)
        }
