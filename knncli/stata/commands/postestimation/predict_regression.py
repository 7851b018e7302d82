"""predict after regress, logit, logistic and mlogit."""

from knncli.compute.arrays import Array
from knncli.data import missing
from knncli.data.dataset import Variable
from knncli.errors import KnnError
from knncli.model.linear.regression import Regression
from knncli.model.linear.regression_predict import Predictions
from knncli.report.result import Result, generated
from knncli.stata.commands import command
from knncli.stata.commands.postestimation.predict import group_number
from knncli.stata.language import varlist
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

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


class _Job:
    """The rows that the command names, and the variables that it makes for them."""

    def __init__(self, workspace: Workspace, call: Call) -> None:
        self.workspace = workspace
        self.fitted = workspace.current_of(Regression, "regress, logit or mlogit")
        storage, self.names = varlist.typed(call.main)
        if storage == "str" or not self.names:
            raise call.misused()
        self.storage = storage or workspace.default_type
        self.scope = selected(workspace, call)
        hint = workspace.console.hint
        self.predictions = Predictions(self.fitted, workspace.data, self.scope.rows, hint)

    def save(self, columns: list[tuple[str, Array]], notes: list[str], advice: str = "") -> Result:
        """Make a variable of each label and its values."""
        data = self.workspace.data
        names = varlist.new_names(data, self.names, len(columns), advice)
        made = {}
        for name, (label, values) in zip(names, columns, strict=True):
            spread = self.scope.spread(missing.cleaned(values))
            made[name] = Variable.of(spread, self.storage)._replace(label=label, is_prediction=True)
        self.workspace.data = data.with_variables(made)
        return generated(made, *notes)


@command(
    "predict after regress",
    "[type] newvar",
    "if in",
    "XB Residuals SCore STDP STDF STDR Hat Leverage RSTAndard RSTUdent Cooksd",
)
def after_regress(workspace: Workspace, call: Call) -> Result:
    asked = [name for name in REGRESSION_LABELS if name in call.options]
    statistic = call.options.one_of(*asked) or "xb"
    notes = [] if asked else ["(option xb assumed; fitted values)"]
    job = _Job(workspace, call)
    values = job.predictions.of_regression(statistic)
    return job.save([(REGRESSION_LABELS[statistic], values)], notes)


@command("predict after logit", "[type] newvar", "if in", "Pr XB STDP SCore RULEs ASIF")
def after_logit(workspace: Workspace, call: Call) -> Result:
    options = call.options
    asked = [name for name in LOGIT_LABELS if name in options]
    statistic = options.one_of(*asked) or "pr"
    treatment = options.one_of("rules", "asif")
    if treatment == "rules" and statistic != "pr":
        raise KnnError("option rules goes only with pr", span=options.written["rules"])
    job = _Job(workspace, call)
    label = LOGIT_LABELS[statistic].format(job.fitted.outcome)
    notes = [] if asked else [f"(option pr assumed; {label})"]
    return job.save([(label, job.predictions.of_logit(statistic, treatment))], notes)


@command(
    "predict after mlogit",
    "[type] newvar | newvarlist | stub*",
    "if in",
    "Pr XB STDP Outcome(outcome) EQuation(outcome)",
)
def after_mlogit(workspace: Workspace, call: Call) -> Result:
    options = call.options
    asked = [name for name in LOGIT_LABELS if name in options]
    statistic = options.one_of(*asked) or "pr"
    job = _Job(workspace, call)
    groups = job.fitted.model.fit.require_groups("mlogit")
    wanted = list(range(len(groups.values)))
    if options.one_of("outcome", "equation"):
        named = options.get("outcome") or options["equation"]
        equations = job.fitted.equation_names
        if named.text in equations and not named.text.isdigit():
            wanted = [equations.index(named.text)]
        else:
            wanted = [group_number(groups, named)]
    elif (
        not job.names.text.endswith("*") and len(varlist.new_names(workspace.data, job.names)) == 1
    ):
        wanted = [0]
    labels = groups.labels()
    columns = []
    for place in wanted:
        label = LOGIT_LABELS[statistic].format(f"{job.fitted.outcome}=={labels[place]}")
        columns.append((label, job.predictions.of_equation(statistic, place)))
    meaning = "predicted probability" if len(wanted) == 1 else "predicted probabilities"
    notes = [] if asked else [f"(option pr assumed; {meaning})"]
    return job.save(columns, notes, "; write stub* for all outcomes, or pick one with outcome()")
