"""knnplot: pictures of the current fit."""

from typing import TYPE_CHECKING

from knncli.data.io import files
from knncli.errors import KnnError, ReturnCode
from knncli.model.assessment import assess, reports_leave_one_out
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.commands.estimation.model_options import DECIDING, decision_for, read_k
from knncli.stata.language import words
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SAVING = "SAVing(filename)! REPLACE TITle(text)"
SCORED = f"{SAVING} CLass LOOclass {DECIDING}"
FORMATS = (".png", ".svg", ".pdf")
MOST_PANELS = 12


@command("knnplot map", "[xvar yvar]", options=f"{SAVING} K(numlist) CONDensed {DECIDING}")
@command("knnplot k", options=SAVING)
@command("knnplot CONFusion", "", "if in fweight", SCORED)
@command("knnplot roc", "", "if in fweight", SCORED)
def knnplot(workspace: Workspace, call: Call) -> Result:
    name, replacing = words.partition(call.options["saving"], ",")
    if replacing is not None:
        words.keyword(replacing, ["replace"], "saving() option")
    path, replace = workspace.target(name, ".png"), bool(replacing) or "replace" in call.options
    if path.suffix.lower() not in FORMATS:
        raise KnnError("the file name must end in .png, .svg or .pdf", ReturnCode.SYNTAX, name)
    workspace.current_model()
    files.refuse_overwrite(path, replace)
    from knncli.report.pictures import style

    with style.applied(), files.writing(path, replace) as draft:
        figure = _figure(workspace, call)
        if "title" in call.options:
            figure.suptitle(call.options.text("title"))
        style.save(figure, draft, workspace.console.hint)
    return Note(f"file {path.name} saved", file=str(path))


def _figure(workspace: Workspace, call: Call) -> "Figure":
    from knncli.model.plane import survey
    from knncli.report.pictures import charts
    from knncli.report.pictures import map_picture as maps

    fit, options, kind = (
        workspace.current_model(),
        call.options,
        call.syntax.name.split()[1].lower(),
    )
    if kind == "k":
        if not fit.selection or len(fit.selection.ks) < 2:
            raise KnnError(
                "there is no curve to draw; fit with a list of k, such as k(1/25)",
                ReturnCode.WRONG_ESTIMATES,
            )
        return charts.k_curve(fit.selection, fit.spec.outcome)
    decision = decision_for(workspace, fit, options)
    if kind == "map":
        ks = read_k(options["k"]) if options.one_of("k", "condensed") == "k" else []
        if len(ks) > MOST_PANELS:
            raise KnnError(
                f"a map has at most {MOST_PANELS} panels; pick a few, as in k(1 5 25)",
                ReturnCode.SYNTAX,
                options["k"],
            )
        return maps.draw(survey(fit, call.main, decision, ks, "condensed" in options))
    groups = fit.require_groups(f"knnplot {kind}")
    if kind == "roc" and len(groups.values) != 2:
        raise KnnError(
            f"an ROC curve needs two groups, and {fit.spec.outcome} has {len(groups.values)}",
            ReturnCode.WRONG_ESTIMATES,
        )
    assessment = assess(
        workspace, fit, call, decision, reports_leave_one_out(workspace, fit, call), posteriors=True
    )
    if kind == "confusion":
        return charts.confusion(assessment.table("table"))
    return charts.roc_curve(*assessment.roc(), assessment.kind, fit.spec.outcome, fit.labels)
