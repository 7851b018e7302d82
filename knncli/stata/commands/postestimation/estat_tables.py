"""estat classtable, errorrate and metrics: how well the model does on some rows."""

from knncli.report.knn.assessment import (
    class_table,
    error_table,
    metrics_table,
    posterior_error_table,
)
from knncli.report.result import Result
from knncli.stata.commands import Stores, command
from knncli.stata.commands.knn.decision_options import DECIDING
from knncli.stata.commands.knn.scored_rows import SCORING, WEIGHTED, assessed
from knncli.stata.language import words
from knncli.stata.language.syntax import Call, Options
from knncli.stata.runtime.workspace import Workspace

SHARED = f"{SCORING} {DECIDING}"


@command(
    "estat CLASStable",
    "",
    WEIGHTED,
    f"{SHARED} NOPRIors TITle(text) PROBabilities NOPERcents NOTotals NOROWTotals NOCOLTotals",
    stores=Stores.R,
)
def classtable(workspace: Workspace, call: Call) -> Result:
    options = call.options
    workspace.current_model().fit.require_groups("estat classtable")
    assessment = assessed(workspace, call)
    table = class_table(assessment)
    table.title = options.text("title", table.title)
    if "probabilities" in options:
        table.winning = assessment.winning_sums()
    table.show_priors = "nopriors" not in options
    table.show_percents = options.keys().isdisjoint({"nopercents", "probabilities"})
    table.row_totals = options.keys().isdisjoint({"nototals", "norowtotals", "probabilities"})
    table.column_totals = options.keys().isdisjoint({"nototals", "nocoltotals"})
    return table


def _posterior_kinds(options: Options) -> list[str]:
    """Which estimates pp() asks for: both, if it names none."""
    asked = {
        words.keyword(word, ["Stratified", "UNStratified"], "pp()")
        for word in words.words(options["pp"])
    }
    kinds = {"stratified": "strat", "unstratified": "unstrat"}
    return [kind for name, kind in kinds.items() if name in asked or not asked]


@command(
    "estat ERRorrate",
    "",
    WEIGHTED,
    f"{SHARED} COUnt PP[(stratified unstratified)] NOPRIors TITle(text) NOTotal",
    stores=Stores.R,
)
def errorrate(workspace: Workspace, call: Call) -> Result:
    options = call.options
    workspace.current_model().fit.require_groups("estat errorrate")
    if options.one_of("count", "pp") == "pp":
        kinds = _posterior_kinds(options)
        table = posterior_error_table(assessed(workspace, call), kinds)
    else:
        assessment = assessed(workspace, call)
        table = error_table(assessment, assessment.counts())
    table.title = options.text("title", table.title)
    table.show_priors = "nopriors" not in options
    table.show_total = "nototal" not in options
    return table


@command("estat METrics", "", WEIGHTED, SHARED, stores=Stores.R)
def metrics(workspace: Workspace, call: Call) -> Result:
    return metrics_table(assessed(workspace, call, with_posteriors=True))
