"""knnregress: predict a quantity from its neighbours."""

import math

from knncli.data.formats import general
from knncli.errors import KnnError, ReturnCode
from knncli.model.discrim_estimates import stored_results
from knncli.model.evaluation.assessment import regression_measures
from knncli.model.model import Model
from knncli.model.notes import on_copies
from knncli.model.scored_by import Scoring
from knncli.model.spec import TITLES
from knncli.neighbors.outcomes import AVERAGES
from knncli.report.knn.auto_summary import choice_summary
from knncli.report.knn.metrics import MeasureTable
from knncli.report.knn.selection import SET_NAMES
from knncli.report.result import Deferred, Note, Result, Several
from knncli.stata.commands import Stores, command
from knncli.stata.commands.knn.model_options import estimate
from knncli.stata.commands.knn.scored_rows import WEIGHTED
from knncli.stata.commands.knn.selection_options import SEARCHING
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

# Three letters of each name are enough.
STATISTICS = "|".join(name[:3].upper() + name[3:] for name in AVERAGES)


@command(
    "knnregress",
    "depvar varlist",
    WEIGHTED,
    f"DETail {SEARCHING} STATistic({STATISTICS}) SELect(MSE|MAE|MAPE)",
    stores=Stores.E,
)
def knnregress(workspace: Workspace, call: Call) -> Result:
    if call.main or call.options.keys() - {"detail"} or call.restricted or call.weight:
        outcome = call.words(2, math.inf)[0]
        estimate(workspace, call, "regress", outcome, call.main.cut(outcome.end))
    model = workspace.current_model()
    spec = model.fit.spec
    if not spec.is_regression:
        raise KnnError(
            "the last fit is from discrim; type discrim to see it again", ReturnCode.NO_ESTIMATES
        )
    if model.fit.usual_scoring == Scoring.LEAVE_ONE_OUT:
        model.check_left_out()  # whether the table is read must not decide success
    on_copies(model.fit, [model.fit.usual_scoring], workspace.console.hint)
    detail = "detail" in call.options
    if not workspace.console.is_read:
        model.check_distances(list(model.fit.held_out))
        return Deferred(lambda: _report(model, detail=detail))
    return _report(model, detail=detail)


def _report(model: Model, *, detail: bool) -> Result:
    spec = model.fit.spec
    measures = regression_measures(model)
    rule = f"k = {spec.k}" if spec.radius is None else f"radius {general(spec.radius)}"
    parts: list[Result] = [Note("", TITLES["regress"])]
    parts.append(choice_summary(model, spec.policy, detail=detail))
    statistic = "Adjusted mean" if spec.geometry.adjusts else spec.statistic.capitalize()
    parts.append(
        MeasureTable(
            f"{statistic} of {spec.outcome} among neighbors, {rule}",
            {SET_NAMES[name]: values for name, values in measures.items()},
        )
    )
    parts.append(Note(**(stored_results(model) | _by_set(measures))))
    return Several(*parts)


def _by_set(measures: dict[str, dict[str, float]]) -> dict[str, dict[str, object]]:
    """The measures as JSON has them, each set saying how it was scored."""
    ways = {
        "loo": Scoring.LEAVE_ONE_OUT,
        "training": Scoring.LEAVE_ONE_OUT,
        "folds": Scoring.CROSS_VALIDATED,
    }
    by_set: dict[str, dict[str, object]] = {}
    for name, values in measures.items():
        key = "cv" if name == "folds" else name
        by_set[key] = {**values, "scored_by": str(ways.get(name, Scoring.HELD_OUT))}
    return by_set
