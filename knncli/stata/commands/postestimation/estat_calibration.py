"""estat calibration and its picture: predicted against observed outcomes."""

from typing import TYPE_CHECKING

from knncli.model.evaluation.calibration import DECILES, calibration
from knncli.model.fit import Fit
from knncli.report.knn.calibration import CalibrationTable
from knncli.report.result import Result
from knncli.stata.commands import Stores, command
from knncli.stata.commands.knn.decision_options import policy_for
from knncli.stata.commands.knn.scored_rows import SCORING, WEIGHTED, assessed
from knncli.stata.commands.postestimation.knnplot import saved
from knncli.stata.commands.postestimation.pictures import SAVING
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OPTIONS = f"{SCORING} BINs(#) PRIors(priors) POSitive(group)"
MOST_BINS = 1_000


def _table(workspace: Workspace, call: Call) -> CalibrationTable:
    fit = workspace.scoring_model().fit
    count = call.options.integer("bins", DECILES, 2, MOST_BINS)
    policy = policy_for(workspace, fit, call.options)
    # Equal priors give the chances in a world of equal groups, which these rows are not from.
    replace_priors = (
        policy.priors == "equal"
        and "priors" not in call.options
        and fit.groups is not None
        and len(set(fit.sample.group_sizes())) > 1
    )
    if replace_priors:
        policy = policy._replace(priors="proportional")
    assessment = assessed(workspace, call, with_posteriors=True, policy=policy)
    return CalibrationTable(calibration(assessment, count), priors_replaced=replace_priors)


@command("estat CALibration", "", WEIGHTED, OPTIONS, stores=Stores.R)
def estat_calibration(workspace: Workspace, call: Call) -> Result:
    return _table(workspace, call)


@command("knnplot CALibration", "", WEIGHTED, f"{SAVING} {OPTIONS}")
def plot_calibration(workspace: Workspace, call: Call) -> Result:
    def draw(fit: Fit) -> "Figure":
        from knncli.report.pictures import importance_calibration

        outcome = workspace.data.title(fit.spec.outcome)
        return importance_calibration.calibration_curves(_table(workspace, call), outcome)

    return saved(workspace, call, draw)
