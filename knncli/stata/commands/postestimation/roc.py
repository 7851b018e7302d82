"""estat classification, lroc and lsens: how well a logit tells two outcomes apart."""

from typing import TYPE_CHECKING

import numpy as np

from knncli.compute.arrays import Array
from knncli.data import formats
from knncli.data.dataset import Variable
from knncli.errors import KnnError, ReturnCode
from knncli.learning.roc import Ratings
from knncli.model.estimates import DISCRIM
from knncli.model.linear.regression import Regression
from knncli.model.linear.regression_predict import logit_ratings
from knncli.report.linear.roc import CutoffTable, logit_area
from knncli.report.result import Note, Result, Several
from knncli.stata.commands import Stores, command
from knncli.stata.commands.knn.scored_rows import given_rows, named_scope
from knncli.stata.commands.postestimation.pictures import SAVING, if_wanted
from knncli.stata.language import varlist
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

if TYPE_CHECKING:
    from matplotlib.figure import Figure

AFTER_LOGIT = "if in fweight follows"
CUTTING = "ALL CUToff(#)"
PICTURE = f"{SAVING} NAME(name)~"
RATE_LABELS = {"genprob": "Probability cutoff", "gensens": "Sensitivity", "genspec": "Specificity"}


def _rated(workspace: Workspace, call: Call) -> tuple[Regression, Ratings, Array]:
    """Score the rows of `if`, `in` or `all`, or else the estimation sample, with the last logit.

    The last result is the rows that were scored.
    """
    if workspace.current_estimates().family == DISCRIM:
        raise KnnError(
            "the last estimates are not from logit or logistic; after discrim, use knnplot roc",
            ReturnCode.NO_ESTIMATES,
        )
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
    return fitted, *logit_ratings(fitted, data, rows, hint)


def require_both(ratings: Ratings) -> None:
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
    if workspace.estimates and workspace.estimates.family == DISCRIM:
        raise KnnError(
            "estat classification is for a logit; after this fit, use estat classtable",
            ReturnCode.WRONG_ESTIMATES,
        )
    fitted, ratings, _ = _rated(workspace, call)
    groups = fitted.model.fit.require_groups("estat classification")
    condition = f'== "{groups.values[1]}"' if groups.is_text else "!= 0"
    return CutoffTable(fitted.outcome, f"{fitted.outcome} {condition}", ratings, cutoff)


@command("lroc", "", AFTER_LOGIT, f"ALL NOGraph {PICTURE}", stores=Stores.ALL_OF_R)
def lroc(workspace: Workspace, call: Call) -> Result:
    fitted, ratings, _ = _rated(workspace, call)
    require_both(ratings)

    def draw() -> "Figure":
        from knncli.report.pictures.roc_curves import roc_curves

        title = f"ROC curve for {workspace.data.title(fitted.outcome)}"
        return roc_curves({"Logistic model": ratings.roc()}, title)

    picture = if_wanted(workspace, call, draw, by_default="nograph" not in call.options)
    return Several(logit_area(fitted.outcome, ratings), picture)


@command(
    "lsens",
    "",
    AFTER_LOGIT,
    f"GENProb(newvar) GENSEns(newvar) GENSPec(newvar) ALL NOGraph {PICTURE}",
    stores=Stores.ALL_OF_R,
)
def lsens(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    options = call.options
    fitted, ratings, rows = _rated(workspace, call)
    require_both(ratings)
    sensitivity, specificity = ratings.by_cutpoint()[:-1, :2].T / 100
    by_level = {"genprob": ratings.levels, "gensens": sensitivity, "genspec": specificity}
    variables: dict[str, Variable] = {}
    for option, label in RATE_LABELS.items():
        if option not in options:
            continue
        name = options.text(option)
        if name in variables:
            raise KnnError(f"{name} is named twice", span=options[option])
        if "replace" not in options or name not in data.variables:
            varlist.new_name(data, name, options[option])
        values = np.full(len(data), np.nan)
        values[rows] = by_level[option][ratings.places]
        variable = Variable.of(values, workspace.default_type)
        variables[name] = variable._replace(label=label, is_prediction=True)

    def draw() -> "Figure":
        from knncli.report.pictures.roc_curves import rates_by_cutoff

        return rates_by_cutoff(ratings, f"Logistic model for {data.title(fitted.outcome)}")

    picture = if_wanted(workspace, call, draw, by_default="nograph" not in options)
    if variables:
        workspace.data = data.with_variables(variables)
    return Several(Note(N=ratings.size), picture)
