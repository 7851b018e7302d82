"""estat importance and its picture: which predictors the model leans on."""

from typing import TYPE_CHECKING

from knncli.model.evaluation.importance import (
    USUAL_REPEATS,
    Importance,
    Plan,
    importance,
    usual_sample,
)
from knncli.model.fit import Fit
from knncli.model.notes import on_copies
from knncli.report.knn.importance import ImportanceTable
from knncli.report.result import Result
from knncli.stata.commands import Stores, command
from knncli.stata.commands.knn.decision_options import DECIDING, policy_for, underlining
from knncli.stata.commands.knn.scored_rows import WEIGHTED, named_rows
from knncli.stata.commands.postestimation.knnplot import saved, titles_of
from knncli.stata.commands.postestimation.pictures import SAVING
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OPTIONS = f"SCore(Brier|Error|F1|AUC|Cost|MSE|MAE|MAPE) REPS(#) SAMple(#) RSEED(#) {DECIDING}"
MOST_REPEATS = 1_000
FEWEST_SCORED = 10


def _measured(workspace: Workspace, call: Call) -> Importance:
    model = workspace.current_model()
    fit = model.fit
    options = call.options
    hint = workspace.console.hint
    plan = Plan(
        criterion=options.text("score", "brier" if fit.groups else "mse"),
        policy=policy_for(workspace, fit, options),
        repeats=options.integer("reps", USUAL_REPEATS, 2, MOST_REPEATS),
        most=options.integer("sample", usual_sample(fit), FEWEST_SCORED),
        seed=options.integer("rseed", int(workspace.random.peek(1)[0])),
    )
    names_rows = len(workspace.data) > 0 or call.restricted or call.weight
    rows = named_rows(workspace, model, call) if names_rows else None
    with underlining(options):
        measured = importance(model, workspace.data, rows, plan, hint)
    on_copies(fit, measured.coverage.counts, hint)
    return measured


@command("estat IMPortance", "", WEIGHTED, OPTIONS, stores=Stores.R)
def estat_importance(workspace: Workspace, call: Call) -> Result:
    return ImportanceTable(_measured(workspace, call))


@command("knnplot IMPortance", "", WEIGHTED, f"{SAVING} {OPTIONS}")
def plot_importance(workspace: Workspace, call: Call) -> Result:
    def draw(fit: Fit) -> "Figure":
        from knncli.report.pictures import importance_calibration

        measured = _measured(workspace, call)
        return importance_calibration.importance_bars(measured, titles_of(workspace, fit))

    return saved(workspace, call, draw)
