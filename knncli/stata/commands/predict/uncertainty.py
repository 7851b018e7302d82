"""predict with interval, after knnregress, and with set, after discrim knn."""

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.dataset import Variable
from knncli.errors import KnnError, ReturnCode, counted
from knncli.learning.decision import Prediction
from knncli.model.evaluation.conformal import Intervals, Scored, Sets
from knncli.model.evaluation.error_estimate import error_estimates, is_worse_ahead
from knncli.model.model import Model
from knncli.model.notes import on_missing_results
from knncli.model.spec import Policy
from knncli.stata.commands.knn.decision_options import DECIDING_NAMES, policy_for
from knncli.stata.commands.linear.regress_logit import read_level
from knncli.stata.commands.predict.request import Predicted, PredictRequest

EMPTY_SET = "(none)"
# A group is named in a note if its own coverage is more than so many points below the level.
NOTABLE_SHORTFALL = 10
MOST_LATER_SHARE = 0.1  # a few rows of a random test set may follow the last training row


def interval(request: PredictRequest) -> Predicted:
    options = request.options
    options.one_of("interval", "loo", "cv", "noupdate")
    model = request.workspace.current_model()
    policy = policy_for(request.workspace, model.fit, options)
    level = read_level(options)
    lower, upper = request.new_names(2, ", for the lower and the upper bound")
    intervals = Intervals.of(model)
    intervals.scored.check_enough(level)
    prediction, answered, x = _predicted(request, policy)
    half_widths = np.full(len(answered), np.nan)
    half_widths[answered] = intervals.half_widths(x, level)
    bound = f"bound of {level:g}% prediction interval"
    variables = {
        lower: Variable(prediction.values - half_widths, "double", f"lower {bound}"),
        upper: Variable(prediction.values + half_widths, "double", f"upper {bound}"),
    }
    return Predicted(variables, [_basis(f"{level:g}% intervals", intervals.scored)])


def plausible_groups(request: PredictRequest, indicated: dict[str, int]) -> Predicted:
    """A 0/1 variable for each `indicated` group, by name; if there are none, one of text."""
    options = request.options
    for name in ("noupdate", *DECIDING_NAMES):
        if name != "priors":  # the others choose one class, and leave the posteriors as they are
            options.one_of("set", name)
    model = request.workspace.current_model()
    model.fit.knn("predict, set")
    policy = policy_for(request.workspace, model.fit, options)
    level = read_level(options)
    labels = model.fit.labels
    by_group = "bygroup" in options
    sets = Sets.of(model, policy)
    limits = sets.limits(level, labels, by_group=by_group)
    prediction, answered, x = _predicted(request, policy)
    members = sets.members(x, prediction.posteriors[answered], limits)

    variables = {}
    for name, group in indicated.items():
        values = np.full(len(answered), np.nan)
        values[answered] = members[:, group]
        label = f"group {labels[group]} is in the {level:g}% prediction set"
        variables[name] = Variable(values, "byte", label)
    if not indicated:
        [name] = request.new_names(1)
        texts = np.full(len(answered), "", dtype=object)
        texts[answered] = _as_text(members, labels)
        variables[name] = Variable(texts, "str", f"{level:g}% prediction set")

    title = f"{level:g}% sets within each group" if by_group else f"{level:g}% sets"
    notes = [_basis(title, sets.scored)]
    empty = int(np.count_nonzero(~members.any(axis=1)))
    if empty:
        notes.append(
            f"({counted(empty, 'empty set')}: no group is plausible enough; "
            "a higher level() gives fewer)"
        )
    coverage = sets.group_coverage(limits)
    worst = int(np.nanargmin(coverage))
    if coverage[worst] < level - NOTABLE_SHORTFALL:
        request.notify(
            f"the level holds over all groups together, but only {coverage[worst]:.0f}% of the "
            f"training rows of group {labels[worst]} are covered; bygroup holds it for each group"
        )
    return Predicted(variables, notes, exact=True)


def _predicted(request: PredictRequest, policy: Policy) -> tuple[Prediction, Array, Array]:
    """The prediction, which of the rows have one, and the predictors of those."""
    model = request.workspace.current_model()
    fit = model.fit
    rows = request.scope.rows
    prediction, covered = model.predict(
        request.data, rows, policy, posteriors=range(fit.sample.groups), notify=request.notify
    )
    on_missing_results(fit, policy, prediction, covered, request.notify, of_classes=False)
    answered = ~np.isnan(prediction.winning if fit.groups else prediction.values)
    trained = int(np.count_nonzero(model.in_sample(request.data)[rows]))
    if trained:
        request.notify(
            f"the level is for new rows, not for the {counted(trained, 'row')} here that trained "
            "the model"
        )
    x = model.matrix(request.data, rows)[answered]
    _refuse_forecasts(model, policy, x)
    return prediction, answered, x


def _refuse_forecasts(model: Model, policy: Policy, x: Array) -> None:
    """Random folds calibrate a level for rows among the training dates, not for later ones."""
    fit = model.fit
    for name in fit.prepared.get("latest by", ()):
        if name not in fit.spec.names:
            continue
        column = fit.spec.names.index(name)
        later = np.count_nonzero(x[:, column] > np.nanmax(fit.sample.x[:, column]))
        if later > MOST_LATER_SHARE * len(x) and is_worse_ahead(error_estimates(model, policy)):
            raise KnnError(
                f"the level would not hold for the {counted(later, 'row')} after the last {name} "
                f"in training, as the model does worse on later rows; fit again with time({name})",
                ReturnCode.CANNOT_COMPUTE,
            )


def _basis(title: str, scored: Scored) -> str:
    return f"({title}, calibrated on {counted(scored.rows.size, f'{scored.scoring} prediction')})"


def _as_text(members: Array, labels: list[str]) -> Array:
    """Each row's groups, with commas between. A label that could be misread is put in quotes."""
    shown = [f'"{label}"' if "," in label or label == EMPTY_SET else label for label in labels]
    distinct, place_of_row = np.unique(members, axis=0, return_inverse=True)
    texts = [", ".join(shown[group] for group in np.flatnonzero(row)) for row in distinct]
    return np.array([text or EMPTY_SET for text in texts], dtype=object)[place_of_row.ravel()]
