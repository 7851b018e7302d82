"""estat classification, lroc and roctab: how well a score tells two outcomes apart."""

import numpy as np

from knncli import limits
from knncli.data import formats
from knncli.data.matrix import Matrix
from knncli.errors import KnnError, ReturnCode
from knncli.learning.roc import Ratings
from knncli.model.linear.regression import Regression
from knncli.model.linear.regression_predict import logit_ratings
from knncli.report.data.tabulate import TwoWay
from knncli.report.linear.roc import CutoffTable, area_table, cutpoint_table, logit_area
from knncli.report.result import Named, Note, Result, Several
from knncli.stata.commands import Stores, command
from knncli.stata.commands.knn.scored_rows import given_rows, named_scope
from knncli.stata.commands.linear.regress_logit import read_level
from knncli.stata.language import varlist
from knncli.stata.language.expressions.qualifiers import selected, weighted
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

AFTER_LOGIT = "if in fweight follows"
CUTTING = "ALL CUToff(#)"
NO_GRAPH = "the graph is not drawn; knnplot roc draws a fit's curve"


def _rated(workspace: Workspace, call: Call) -> tuple[Regression, Ratings]:
    """Score the rows of `if`, `in` or `all`, or else the estimation sample, with the last logit."""
    fitted = workspace.current_of(Regression, "logit or logistic")
    if fitted.family != "logit":
        raise KnnError("the last estimates are not from logit or logistic", ReturnCode.NO_ESTIMATES)
    model = fitted.model
    data = workspace.data
    hint = workspace.console.hint
    if "all" in call.options:
        scope = selected(workspace, call)
    else:
        scope = named_scope(workspace, model, call)
    rows = given_rows(scope, call)
    weighting = model.fit.weighting
    if weighting and not call.weight:
        if weighting.kind != "fweight":
            raise KnnError("not allowed after a fit with pweights", ReturnCode.NOT_ALLOWED)
        places = model.sample_places(data)[scope.rows]
        rows = weighting.weigh(data, scope.positions, model.fit.sample, places, hint)
    return fitted, logit_ratings(fitted, data, rows, hint)


def _require_both(ratings: Ratings) -> None:
    if not ratings.cases.any() or not ratings.controls.any():
        raise KnnError("outcome does not vary in these observations", ReturnCode.NO_OBSERVATIONS)


# After discrim, `estat class` is short for `estat classtable`.
@command("estat CLASSIfication", "", AFTER_LOGIT, CUTTING, stores=Stores.R)
@command("estat CLASsification after logit", "", AFTER_LOGIT, CUTTING, stores=Stores.R)
@command("lstat", "", AFTER_LOGIT, CUTTING, stores=Stores.R)
def classification(workspace: Workspace, call: Call) -> Result:
    cutoff = formats.real(call.options.text("cutoff", ".5"))
    if not 0 <= cutoff <= 1:
        raise KnnError("cutoff() takes a probability, from 0 to 1", span=call.options["cutoff"])
    fitted, ratings = _rated(workspace, call)
    groups = fitted.model.fit.require_groups("estat classification")
    condition = f'== "{groups.values[1]}"' if groups.is_text else "!= 0"
    return CutoffTable(fitted.outcome, f"{fitted.outcome} {condition}", ratings, cutoff)


@command("lroc", "", AFTER_LOGIT, "ALL NOGraph", stores=Stores.ALL_OF_R)
def lroc(workspace: Workspace, call: Call) -> Result:
    fitted, ratings = _rated(workspace, call)
    _require_both(ratings)
    if "nograph" not in call.options:
        workspace.console.hint(NO_GRAPH)
    return logit_area(fitted.outcome, ratings)


@command(
    "roctab",
    "refvar classvar",
    "if in fweight",
    "Detail TABle HANley Level(#) Graph SUMmary",
    stores=Stores.R,
)
def roctab(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    options = call.options
    names = varlist.varlist(data, call.main) if call.main else []
    if len(names) != 2:
        raise call.misused()
    ratings = _ratings(workspace, call, names)
    parts: list[Result] = []
    if "table" in options or "detail" in options:
        advice = "round the score, or leave out detail and table"
        limits.check(len(ratings.levels), limits.TABLE_ROWS, "values to tabulate", advice)
        labels = data.shown(names[1], ratings.levels, labeled=True)
        if "table" in options:
            outcomes = data.shown(names[0], np.array([0.0, 1.0]), labeled=True)
            counts = Matrix(np.array([ratings.controls, ratings.cases]), outcomes, labels)
            parts.append(Named("table", TwoWay(names, counts, ["frequency"], key=False, chi2=None)))
        if "detail" in options:
            parts.append(cutpoint_table(ratings, labels))
    if "graph" in options:
        workspace.console.hint(NO_GRAPH)
    area = area_table(ratings, read_level(options), hanley="hanley" in options)
    if "graph" in options and "summary" not in options and not parts:
        return Note(**area.values())
    return Several(*parts, area)


def _ratings(workspace: Workspace, call: Call, names: list[str]) -> Ratings:
    variables = workspace.data.variables
    for name in names:
        if variables[name].is_text:
            raise KnnError(f"{name} is text; roctab needs numbers", ReturnCode.TYPE_MISMATCH)
    scope, weights = weighted(selected(workspace, call), call)
    truth, scores = (variables[name].values[scope.rows] for name in names)
    known = ~np.isnan(truth) & ~np.isnan(scores)
    if not known.any():
        raise KnnError("no observations", ReturnCode.NO_OBSERVATIONS)
    if not np.isin(truth[known], (0, 1)).all():
        raise KnnError(f"true status variable {names[0]} must be 0 or 1")
    ratings = Ratings.of(truth[known] == 1, scores[known], weights[known])
    _require_both(ratings)
    return ratings
