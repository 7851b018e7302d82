"""predict: save a fit's answers as new variables."""

import numpy as np

from knncli.data.dataset import Variable
from knncli.engine.arrays import Array
from knncli.engine.knn import Poll
from knncli.engine.nearest import nearest_rows
from knncli.errors import KnnError, ReturnCode, Span, suggestion
from knncli.model.categories import Categories
from knncli.model.fit import Fit
from knncli.report.result import Result, generated
from knncli.stata.commands import command
from knncli.stata.commands.estimation.model_options import DECIDING, decision_for
from knncli.stata.language import varlist, words
from knncli.stata.language.evaluate import Scope
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

FOR_GROUPS = ("classification", "pr", "looclass", "loopr", "group")
FOR_QUANTITIES = ("fitted", "loo", "residuals")
OPTIONS = (
    f"Classification PR LOOClass LOOPr Group(group) {DECIDING} NOUPdate Fitted LOO Residuals "
    "NEIGHbors DISTances"
)


@command("predict", "[type] newvar | newvarlist | stub*", "if in", OPTIONS)
def predict(workspace: Workspace, call: Call) -> Result:
    fit, options = workspace.current_model(), call.options
    for name in FOR_QUANTITIES if fit.groups else FOR_GROUPS:
        if name in options:
            offered = (
                "classification, pr, looclass or loopr"
                if fit.groups
                else "fitted, loo or residuals"
            )
            raise KnnError(
                f"option {name} not allowed after {fit.spec.command}; use {offered}",
                ReturnCode.SYNTAX,
                options.written[name],
            )
    kind, names = varlist.typed(call.main)
    if kind == "str" or not names:
        raise call.misused()
    statistic = options.one_of(
        "classification", "pr", "looclass", "loopr", "fitted", "residuals", "neighbors", "distances"
    )
    scope = selected(workspace, call)
    data, notes = workspace.data, []
    if statistic in ("neighbors", "distances"):
        options.one_of(statistic, "loo", "group", "priors", "ties")
        made = _neighbors(workspace, fit, scope, names, statistic)
    elif fit.groups is None:
        made = _fitted(workspace, fit, scope, names, call)
        notes = ["(option fitted assumed; fitted values)"] * (
            not statistic and "loo" not in options
        )
    else:
        if statistic is None:
            several = (
                "group" in options
                or names.text.endswith("*")
                or len(varlist.new_names(data, names)) > 1
            )
            statistic = "pr" if several else "classification"
            notes = [
                f"(option {statistic} assumed; group "
                f"{'posterior probabilities' if several else 'classification'})"
            ]
        made = _classified(workspace, fit, fit.groups, scope, names, call, statistic)
    exact = statistic in ("classification", "looclass", "neighbors")
    for name, variable in made.items():
        made[name] = variable._replace(values=scope.spread(variable.values))
        if not variable.is_text and (kind or not exact):
            stored = Variable.of(made[name].values, kind or workspace.default_type)
            made[name] = variable._replace(values=stored.values, type=stored.type)
    workspace.data = workspace.data.with_variables(made)
    return generated(made, *notes)


def _group_number(groups: Categories, span: Span) -> int:
    text, labels = words.unquoted(span), groups.labels()
    if text in labels and (groups.is_text or not words.SIGNED_NUMBER.fullmatch(span.text)):
        return labels.index(text)
    if text.startswith("#"):
        return words.integer(span.cut(span.start + 1), 1, len(labels)) - 1
    if words.SIGNED_NUMBER.fullmatch(text) and float(text) in groups.values:
        return groups.values.index(float(text))
    raise KnnError(
        "the model has no group "
        f"{text}{suggestion(text, labels, '; its groups are ' + ', '.join(labels[:10]))}",
        ReturnCode.NOT_FOUND,
        span,
    )


def _classified(
    workspace: Workspace,
    fit: Fit,
    groups: Categories,
    scope: Scope,
    span: Span,
    call: Call,
    statistic: str,
) -> dict[str, Variable]:
    options, data, wanted = call.options, workspace.data, []
    leave_out = statistic.startswith("loo")
    if statistic.endswith("pr"):
        wanted = (
            [_group_number(groups, options["group"])]
            if "group" in options
            else list(range(len(groups.values)))
        )
        names = varlist.new_names(
            data,
            span,
            len(wanted),
            ", one for each group; or write stub*, or pick one with group()" * (len(wanted) > 1),
        )
    else:
        options.one_of(statistic, "group")
        names = varlist.new_names(data, span, 1)
    decision = decision_for(workspace, fit, options)
    prediction, _ = fit.predict(
        data,
        scope.rows,
        decision,
        workspace.console.hint,
        wanted,
        leave_out,
        "noupdate" not in options,
    )
    prefix = "LOO " * leave_out
    if not wanted:
        variable = _classes(workspace, fit, groups, prediction.values, names[0])
        return {names[0]: variable._replace(label=f"{prefix}classification")}
    labels = groups.labels()
    return {
        name: Variable(posteriors, "double", f"group {labels[group]} {prefix}posterior probability")
        for name, group, posteriors in zip(names, wanted, prediction.posteriors.T, strict=True)
    }


def _classes(
    workspace: Workspace, fit: Fit, groups: Categories, classes: Array, name: str
) -> Variable:
    """Stored as the groups are, and with the group variable's value label if that will do."""
    data = workspace.data
    outcome = fit.outcome_in(data)
    groups, labels = groups.as_coded_in(data, outcome)
    variable = groups.variable(classes)
    if not labels:
        return variable
    variable = variable.with_values(variable.values)
    if outcome and labels == data.labels_of(outcome):
        return variable._replace(value_label=data.variables[outcome].value_label)
    while name in data.value_labels:
        name += "_"
    workspace.data = data.with_value_labels({name: labels})
    return variable._replace(value_label=name)


def _fitted(
    workspace: Workspace, fit: Fit, scope: Scope, span: Span, call: Call
) -> dict[str, Variable]:
    options, data = call.options, workspace.data
    [name], decision = varlist.new_names(data, span, 1), decision_for(workspace, fit, options)
    prediction, _ = fit.predict(
        data,
        scope.rows,
        decision,
        workspace.console.hint,
        [],
        "loo" in options,
        "noupdate" not in options,
    )
    values: Array = (
        fit.truth(data, scope.rows) - prediction.values
        if "residuals" in options
        else prediction.values
    )
    return {
        name: Variable(
            values,
            "double",
            "LOO " * ("loo" in options)
            + ("residuals" if "residuals" in options else "fitted values"),
        )
    }


def _neighbors(
    workspace: Workspace, fit: Fit, scope: Scope, span: Span, statistic: str
) -> dict[str, Variable]:
    data, spec = workspace.data, fit.knn(f"predict, {statistic}").rule
    if spec.radius is not None and span.text.endswith("*"):
        raise KnnError(
            "under radius() the number of neighbors varies; "
            "name as many variables as you want, as in n1-n5",
            ReturnCode.SYNTAX,
            span,
        )
    count = spec.k if spec.radius is None else len(varlist.new_names(data, span))
    names = varlist.new_names(data, span, count, ", one for each neighbor; or write stub*")
    result = np.full((count, scope.size), np.nan)
    numbers = np.append(
        fit.row_numbers(data, workspace.console.hint if statistic == "neighbors" else None), np.nan
    )
    x = fit.matrix(data, scope.rows, workspace.console.hint)
    for searched, rows, places in fit.sources(data.ids[scope.rows], x):
        assert isinstance(searched.answers, Poll)
        neighbors, distances = nearest_rows(searched.answers, count)
        result[:, rows] = (numbers[neighbors] if statistic == "neighbors" else distances)[places].T
    kind, label = (
        ("long", "observation number of") if statistic == "neighbors" else ("double", "distance to")
    )
    return {
        name: Variable(values, kind, f"{label} neighbor {n}")
        for n, (name, values) in enumerate(zip(names, result, strict=True), 1)
    }
