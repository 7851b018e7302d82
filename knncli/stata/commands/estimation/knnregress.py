"""knnregress: predict a quantity from its neighbours."""

from knncli.data.formats import general
from knncli.errors import KnnError, ReturnCode
from knncli.model.estimation import estimate
from knncli.model.spec import TITLES
from knncli.report.metrics import MeasureTable
from knncli.report.result import Note, Result, Several
from knncli.report.tuning_table import SET_NAMES
from knncli.stata.commands import command
from knncli.stata.commands.estimation.model_options import SEARCHING
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.stored_results import stored_results
from knncli.stata.runtime.workspace import Workspace


@command(
    "knnregress",
    "depvar varlist",
    "if in fweight",
    f"{SEARCHING} STATistic(MEAn|MEDian) SELect(MSE|MAE|MAPE)",
)
def knnregress(workspace: Workspace, call: Call) -> Result:
    if call.main or call.options or call.restricted or call.weight:
        outcome = call.words(2, float("inf"))[0]
        workspace.model = estimate(workspace, call, "regress", outcome, call.main.cut(outcome.end))
    fit = workspace.current_model()
    if fit.groups:
        raise KnnError(
            "the last fit is from discrim; type discrim to see it again", ReturnCode.NO_ESTIMATES
        )
    fit.own_answers(leave_out=True)  # refuses too large a k, even if nothing is shown
    if not workspace.console.is_read:
        return Result()
    measures = fit.regression_measures
    spec = fit.spec
    rule = f"k = {spec.k}" if spec.radius is None else f"radius {general(spec.radius)}"
    table = MeasureTable(
        f"{spec.statistic.capitalize()} of {spec.outcome} among neighbors, {rule}",
        {SET_NAMES[name]: values for name, values in measures.items()},
    )
    stored = Note(**{**stored_results(fit), **measures})
    return Several(
        [("", part) for part in (Note("", TITLES["regress"]), fit.selection, table, stored) if part]
    )
