"""estat classtable, errorrate and metrics: how well the fit does on some rows."""

from knncli.engine.scores import posterior_error_rates
from knncli.model.assessment import Assessment, assess, reports_leave_one_out
from knncli.report.metrics import MeasureTable
from knncli.report.result import Result
from knncli.stata.commands import command
from knncli.stata.commands.estimation.model_options import DECIDING, decision_for
from knncli.stata.language import words
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

QUALIFIERS = "if in fweight"
SHARED = f"CLass LOOclass {DECIDING}"


def _assessed(workspace: Workspace, call: Call, posteriors: bool = False) -> Assessment:
    fit = workspace.current_model()
    if not posteriors:
        fit.require_groups(call.syntax.name.lower())
    leave_out = reports_leave_one_out(workspace, fit, call)
    return assess(
        workspace, fit, call, decision_for(workspace, fit, call.options), leave_out, posteriors
    )


@command(
    "estat CLASStable",
    "",
    QUALIFIERS,
    f"{SHARED} NOPRIors TITle(text) PROBabilities NOPERcents NOTotals NOROWTotals NOCOLTotals",
    returns=True,
)
def classtable(workspace: Workspace, call: Call) -> Result:
    options, assessment = call.options, _assessed(workspace, call)
    table = assessment.table("table")
    table.title = options.text("title", table.title)
    table.caption = "LOO " * (assessment.kind == "Leave-one-out") + table.caption
    table.winning = assessment.winning_sums() if "probabilities" in options else None
    table.show_priors = "nopriors" not in options
    table.show_percents = options.keys().isdisjoint({"nopercents", "probabilities"})
    table.row_totals = options.keys().isdisjoint({"nototals", "norowtotals", "probabilities"})
    table.column_totals = options.keys().isdisjoint({"nototals", "nocoltotals"})
    return table


@command(
    "estat ERRorrate",
    "",
    QUALIFIERS,
    f"{SHARED} COUnt PP[(stratified unstratified)] NOPRIors TITle(text) NOTotal",
    returns=True,
)
def errorrate(workspace: Workspace, call: Call) -> Result:
    options, kinds = call.options, []
    if options.one_of("count", "pp") == "pp":
        asked = [
            words.keyword(word, ["Stratified", "UNStratified"], "pp()")
            for word in words.words(options["pp"])
        ]
        kinds = [kind for kind in ("strat", "unstrat") if not asked or f"{kind}ified" in asked]
    assessment = _assessed(workspace, call)
    counts = assessment.counts()
    table = assessment.error_rates(counts)
    if kinds:
        winning, sizes = assessment.winning_sums(), counts.sum(axis=1)
        table.rates = {
            kind: posterior_error_rates(winning, sizes, assessment.priors, kind == "strat")
            for kind in kinds
        }
        table.title = (
            "Error rate estimated from "
            f"{'leave-one-out ' * (assessment.kind == 'Leave-one-out')}posterior probabilities"
        )
        table.rate_among_classified = posterior_error_rates(
            winning, counts[:, :-1].sum(axis=1), assessment.priors, kinds[0] == "strat"
        )[-1]
    table.title = options.text("title", table.title)
    table.show_priors, table.show_total = "nopriors" not in options, "nototal" not in options
    return table


@command("estat METrics", "", QUALIFIERS, SHARED, returns=True)
def metrics(workspace: Workspace, call: Call) -> Result:
    assessment = _assessed(workspace, call, posteriors=True)
    if assessment.fit.groups:
        return assessment.class_metrics()
    return MeasureTable(
        assessment.title("metrics"), {assessment.fit.spec.outcome: assessment.regression_measures()}
    )
