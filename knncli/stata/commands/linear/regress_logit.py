"""regress, logit, logistic and mlogit: fit the model, or show the last one again."""

import re

from knncli.data import formats
from knncli.data.dataset import Dataset
from knncli.data.quantities import require_quantity
from knncli.errors import KnnError, ReturnCode, Span, Unsupported
from knncli.model.linear.regression import Regression
from knncli.model.linear.regression_fit import RegressionRequest, fit_regression
from knncli.report.linear.coefficients import Display, RegressionReport
from knncli.report.result import Result
from knncli.stata.commands import Stores, command
from knncli.stata.commands.knn.model_options import read_weighting, weight_variables
from knncli.stata.commands.knn.scored_rows import given_rows
from knncli.stata.language import stata_names, varlist, words
from knncli.stata.language.effects import read_effects
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call, Options
from knncli.stata.runtime.unsupported import skip_or_raise
from knncli.stata.runtime.workspace import Workspace

VARIABLES = "depvar [indepvars]"
TAKES = "if in fweight pweight repeat replay"
SHARED = "NOCONStant vce(vcetype) Robust CLuster(varname) Level(#) NOHEader NOTABle BASElevels"
FITTING_OPTIONS = ("noconstant", "vce", "robust", "cluster", "asis", "baseoutcome")
LEVELS = (10, 99.99)
_BASE = re.compile(r"i?b(n|[0-9]+)\.")
_BASE_OF = re.compile(r"\([^()]*\)|[^\s#()]+")
# Single levels, ib(last).x, omitted terms and time-series operators.
_OTHER_FORMS = re.compile(r"(?<![\w.])(?:i?[0-9]+[bon]*|i?b?\([^)]*\)|o|[LFDSlfds][0-9]*)\.")
_PLAIN_WEIGHT = re.compile(r"\[\s*w[a-z]*\s*=")


@command("REGress", VARIABLES, f"{TAKES} aweight", f"{SHARED} Beta", stores=Stores.E)
def regress(workspace: Workspace, call: Call) -> Result | None:
    if _PLAIN_WEIGHT.search(call.line):  # Stata's usual kind here
        call.weight_kind = "aweight"
    display = Display(betas="beta" in call.options)
    return _fit_or_replay(workspace, call, "regress", display)


@command("logit", VARIABLES, TAKES, f"{SHARED} OR NOLOg ASIS", stores=Stores.E)
def logit(workspace: Workspace, call: Call) -> Result | None:
    display = Display(ratios="or" in call.options, iterations="nolog" not in call.options)
    return _fit_or_replay(workspace, call, "logit", display)


@command("logistic", VARIABLES, TAKES, f"{SHARED} COEF OR LOg NOLOg ASIS", stores=Stores.E)
def logistic(workspace: Workspace, call: Call) -> Result | None:
    display = Display(
        ratios=call.options.one_of("coef", "or") != "coef",
        iterations=call.options.one_of("log", "nolog") == "log",
    )
    return _fit_or_replay(workspace, call, "logit", display)


@command("MLOGit", VARIABLES, TAKES, f"{SHARED} Baseoutcome(outcome) RRr NOLOg", stores=Stores.E)
def mlogit(workspace: Workspace, call: Call) -> Result | None:
    display = Display(ratios="rrr" in call.options, iterations="nolog" not in call.options)
    return _fit_or_replay(workspace, call, "mlogit", display)


def read_level(options: Options) -> float:
    level = formats.real(options.text("level", "95"))
    if not LEVELS[0] <= level <= LEVELS[1]:
        raise KnnError("level() must be between 10 and 99.99", span=options["level"])
    return level


def _fit_or_replay(
    workspace: Workspace, call: Call, family: str, display: Display
) -> Result | None:
    options = call.options
    display = display._replace(
        level=read_level(options),
        header="noheader" not in options,
        table="notable" not in options,
        bases="baselevels" in options,
    )
    if not call.main:
        return RegressionReport(_last(workspace, call, family), display._replace(iterations=False))
    try:
        request = _request(workspace.data, call, family)
    except Unsupported as error:
        skip_or_raise(workspace, Span.of(call.line), error, f"as {error.message}")
        return None
    rows = given_rows(selected(workspace, call), call)
    weighting = read_weighting(workspace, call)
    hint = workspace.console.hint
    fitted = fit_regression(request, workspace.data, rows, weighting, workspace.workers, hint)
    workspace.estimates = fitted
    return RegressionReport(fitted, display._replace(fitting=True))


def _last(workspace: Workspace, call: Call, family: str) -> Regression:
    if call.restricted or call.weight or not call.options.keys().isdisjoint(FITTING_OPTIONS):
        raise call.misused()
    fitted = workspace.current_of(Regression, family)
    if fitted.family != family:
        raise KnnError(f"the last estimates are not from {family}", ReturnCode.NO_ESTIMATES)
    return fitted


def _request(data: Dataset, call: Call, family: str) -> RegressionRequest:
    options = call.options
    if _OTHER_FORMS.search(words.masked(call.main)):
        raise stata_names.lacking("operators other than i., ib#., ibn. and c.", call.main)
    errors, cluster = _errors(data, call, family)
    first = call.words(1, float("inf"))[0]
    outcome, *others = varlist.varlist(data, first)
    if family == "regress":
        require_quantity(outcome, data.variables[outcome], first, "; for groups, use logit")
    rest = call.main.cut(first.end)
    reserved = {outcome, *weight_variables(data, call)}
    predictors = read_effects(data, others, rest, reserved)
    return RegressionRequest(
        family,
        call.syntax.name.lower(),
        call.line,
        outcome,
        predictors.terms,
        predictors.effects,
        _bases(data, rest),
        constant="noconstant" not in options,
        errors=errors,
        cluster=cluster,
        base_outcome=options.text("baseoutcome"),
        as_is="asis" in options,
    )


def _bases(data: Dataset, span: Span) -> dict[str, str]:
    """Find the base levels that are named, as in ib2.x."""
    bases: dict[str, str] = {}
    for prefix in _BASE.finditer(span.line, span.start, span.end):
        if span.line[prefix.start() - 1] in " \t(#":
            after = _BASE_OF.match(span.line, prefix.end(), span.end)
            named = span.cut(prefix.end(), after.end() if after else prefix.end())
            bases |= dict.fromkeys(varlist.varlist(data, named), prefix[1])
    return bases


def _errors(data: Dataset, call: Call, family: str) -> tuple[str, str]:
    """Give the kind of standard error, and the variable that holds any clusters."""
    options = call.options
    options.one_of("vce", "robust")
    if options.one_of("vce", "cluster") == "cluster":
        return "cluster", varlist.variable_name(data, options["cluster"])
    kind = "robust" if "robust" in options else "plain"
    if "vce" in options:
        word, rest = words.first_word(options["vce"])
        if words.is_among(word.text, "BOOTstrap JACKknife JKNIFE opg"):
            raise stata_names.lacking(f"vce({word.text})", word)
        own = ["ols", "hc2", "hc3"] if family == "regress" else ["oim"]
        kind = words.keyword(word, ["Robust", "CLuster", *own], "vce()")
        if kind == "cluster" and rest:
            return kind, varlist.variable_name(data, rest)
        if kind == "cluster" or rest:
            raise KnnError("write vce(robust) or vce(cluster varname)", span=options["vce"])
    if kind in ("plain", "ols", "oim"):
        kind = "robust" if call.weight_kind == "pweight" else "plain"
    return kind, ""
