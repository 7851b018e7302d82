"""predict after regress, logit, logistic and mlogit."""

from knncli.compute.arrays import Array
from knncli.data.dataset import Variable
from knncli.errors import KnnError
from knncli.model.linear.regression import Regression
from knncli.model.linear.regression_predict import Predictions
from knncli.stata.commands.predict.after_discrim import group_number
from knncli.stata.commands.predict.request import Predicted, PredictRequest

REGRESSION_LABELS = {
    "xb": "Fitted values",
    "residuals": "Residuals",
    "score": "Residuals",
    "stdp": "S.E. of the prediction",
    "stdf": "S.E. of the forecast",
    "stdr": "S.E. of the residual",
    "hat": "Leverage",
    "leverage": "Leverage",
    "rstandard": "Standardized residuals",
    "rstudent": "Studentized residuals",
    "cooksd": "Cook's D",
}
LOGIT_LABELS = {
    "pr": "Pr({})",
    "xb": "Linear prediction, {}",
    "stdp": "S.E. of the prediction, {}",
    "score": "Equation-level score, {}",
}


def _predictions(request: PredictRequest) -> tuple[Regression, Predictions]:
    fitted = request.workspace.current_of(Regression, "regress, logit or mlogit")
    return fitted, Predictions(fitted, request.data, request.scope.rows, request.notify)


def _named(
    request: PredictRequest, columns: list[tuple[str, Array]], advice: str = ""
) -> dict[str, Variable]:
    """Make a variable of each label and its values."""
    names = request.new_names(len(columns), advice)
    return {
        name: Variable(values, "double", label)
        for name, (label, values) in zip(names, columns, strict=True)
    }


def after_regress(request: PredictRequest) -> Predicted:
    asked = [name for name in REGRESSION_LABELS if name in request.options]
    statistic = request.options.one_of(*asked) or "xb"
    _, predictions = _predictions(request)
    column = (REGRESSION_LABELS[statistic], predictions.of_regression(statistic))
    notes = [] if asked else ["(option xb assumed; fitted values)"]
    return Predicted(_named(request, [column]), notes)


def after_logit(request: PredictRequest) -> Predicted:
    options = request.options
    asked = [name for name in LOGIT_LABELS if name in options]
    statistic = options.one_of(*asked) or "pr"
    treatment = options.one_of("rules", "asif")
    if treatment == "rules" and statistic != "pr":
        raise KnnError("option rules goes only with pr", span=options.written["rules"])
    fitted, predictions = _predictions(request)
    label = LOGIT_LABELS[statistic].format(fitted.outcome)
    notes = [] if asked else [f"(option pr assumed; {label})"]
    return Predicted(_named(request, [(label, predictions.of_logit(statistic, treatment))]), notes)


def after_mlogit(request: PredictRequest) -> Predicted:
    options = request.options
    asked = [name for name in LOGIT_LABELS if name in options]
    statistic = options.one_of(*asked) or "pr"
    fitted, predictions = _predictions(request)
    groups = fitted.model.fit.require_groups("mlogit")
    wanted = list(range(len(groups.values)))
    if options.one_of("outcome", "equation"):
        named = options.get("outcome") or options["equation"]
        equations = fitted.equation_names
        if named.text in equations and not named.text.isdigit():
            wanted = [equations.index(named.text)]
        else:
            wanted = [group_number(groups, named)]
    elif not request.has_stub and len(request.new_names()) == 1:
        wanted = [0]
    labels = groups.labels()
    columns = []
    for place in wanted:
        label = LOGIT_LABELS[statistic].format(f"{fitted.outcome}=={labels[place]}")
        columns.append((label, predictions.of_equation(statistic, place)))
    meaning = "predicted probability" if len(wanted) == 1 else "predicted probabilities"
    notes = [] if asked else [f"(option pr assumed; {meaning})"]
    advice = "; write stub* for all outcomes, or pick one with outcome()"
    return Predicted(_named(request, columns, advice), notes)
