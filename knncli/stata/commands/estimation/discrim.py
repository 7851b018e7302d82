"""discrim: fit a classifier, or show the last one again."""

from knncli.errors import KnnError, ReturnCode, suggestion
from knncli.model.assessment import assess_sample
from knncli.model.estimation import estimate
from knncli.model.fit import Fit
from knncli.model.spec import TITLES
from knncli.report.result import Note, Result, Several
from knncli.stata.commands import command
from knncli.stata.commands.estimation.model_options import DECIDING, SEARCHING, decision_for
from knncli.stata.language import words
from knncli.stata.language.syntax import Call, Options
from knncli.stata.runtime.stored_results import stored_results
from knncli.stata.runtime.workspace import Workspace

QUALIFIERS = "if in fweight replay"
SHARED = f"Group(varname)! {DECIDING} NOTable"
METHODS = ["knn", "lda", "qda", "logistic"]


@command("discrim knn", "varlist", QUALIFIERS, f"{SHARED} LOOtable {SEARCHING} SELect(Error|F1)")
@command("discrim lda", "varlist", QUALIFIERS, f"{SHARED} LOOtable")
@command("discrim qda", "varlist", QUALIFIERS, f"{SHARED} LOOtable")
@command("discrim LOGistic", "varlist", QUALIFIERS, f"{SHARED} NOLOG")
def fit_classifier(workspace: Workspace, call: Call) -> Result:
    method = call.syntax.name.split()[1].lower()
    if not call.main and call.options.keys() <= {"priors", "ties", "notable", "lootable"}:
        if workspace.model is None or workspace.model.spec.method != method:
            raise call.misused()
        return _replayed(workspace, call.options)
    call.words(1, float("inf"))
    workspace.model = fit = estimate(workspace, call, method, call.options["group"], call.main)
    iterations = [] if "nolog" in call.options else getattr(fit.estimator, "iterations", [])
    log = [
        f"Iteration {number}:   log likelihood = {value:.8g}"
        for number, value in enumerate(iterations)
    ]
    return Several(
        [("", Note(*[""] * bool(log), *log)), ("", _report(workspace, fit, call.options))]
    )


@command("discrim", takes="raw", options=f"{DECIDING} NOTable LOOtable")
def replay(workspace: Workspace, call: Call) -> Result:
    method, options = words.partition(call.main, ",")
    if method:
        word = words.first_word(method)[0]
        advice = suggestion(word.text, METHODS, f"; use one of {', '.join(METHODS)}")
        raise KnnError(f"discrim has no method {word.text}{advice}", ReturnCode.SYNTAX, word)
    return _replayed(workspace, Options(options or method, call.syntax.options))


def _replayed(workspace: Workspace, options: Options) -> Result:
    fit = workspace.current_model()
    if fit.groups is None:
        raise KnnError(
            "the last fit is from knnregress; type knnregress to see it again",
            ReturnCode.NO_ESTIMATES,
        )
    if fit.selection and options.keys() & {"priors", "ties"}:
        workspace.console.hint(
            "k was scored under the fit's own priors and ties; fit again to choose it under these"
        )
    return _report(workspace, fit, options)


def _report(workspace: Workspace, fit: Fit, options: Options) -> Result:
    # Under weighted votes a row at distance 0 from itself decides its own class.
    weighted, tables = fit.spec.vote != "uniform", "notable" not in options
    decision, shown = decision_for(workspace, fit, options), []
    if tables and not weighted:
        shown.append(("resubstitution", "Resubstitution", fit.own_answers(), fit.sample))
    if "lootable" in options or (tables and weighted):
        shown.append(("loo", "Leave-one-out", fit.own_answers(leave_out=True), fit.sample))
    for name, rows in fit.held_out.items() if tables else ():
        shown.append((name, f"{name} set", fit.answers_for(rows.ids, rows.x), rows))
    parts: list[tuple[str, Result]] = [
        (
            "",
            Note(
                *["", TITLES[fit.spec.method]] * bool(shown or fit.selection), **stored_results(fit)
            ),
        )
    ]
    if fit.selection:
        parts.append(("", fit.selection))
    unclassified = False
    for name, kind, answers, rows in shown if workspace.console.is_read else ():
        assessment = assess_sample(fit, kind, answers, rows, decision)
        table = assessment.table("summary")
        table.blank_line = len(parts) > 1
        parts += [(name, table), (name, assessment.error_rates(table.counts))]
        unclassified |= bool(table.counts[:, -1].any())
    if unclassified:
        cause = "tie between groups" + " or have no neighbors" * (fit.spec.radius is not None)
        workspace.console.hint(
            f"unclassified observations {cause}; ties(first), ties(random) or ties(nearest) "
            "settles a tie"
        )
    return Several(parts)
