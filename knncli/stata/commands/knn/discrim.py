"""discrim: fit a classifier, or show the last one again."""

import math
from functools import partial

from knncli.errors import KnnError, ReturnCode, suggestion
from knncli.learning.transform import Imputing
from knncli.model.discrim_estimates import stored_results
from knncli.model.evaluation.assessment import assess_sample, assess_set
from knncli.model.model import Model
from knncli.model.notes import on_copies, on_unclassified
from knncli.model.scored_by import Scoring
from knncli.model.spec import TITLES, Policy
from knncli.neighbors.knn import Knn
from knncli.report.knn.assessment import class_summary, error_table
from knncli.report.knn.auto_summary import choice_summary
from knncli.report.knn.selection import IterationLog
from knncli.report.result import Deferred, Named, Note, Result, Several
from knncli.stata.commands import Stores, command
from knncli.stata.commands.knn.decision_options import DECIDING, DECIDING_NAMES, policy_for
from knncli.stata.commands.knn.model_options import estimate
from knncli.stata.commands.knn.scored_rows import WEIGHTED
from knncli.stata.commands.knn.selection_options import SEARCHING
from knncli.stata.language import words
from knncli.stata.language.syntax import Call, Options
from knncli.stata.runtime.workspace import Workspace

QUALIFIERS = "if in fweight replay"
SHARED = f"Group(varname)! {DECIDING} NOTable"
METHODS = ["knn", "lda", "qda", "logistic"]
# The names of the tables in JSON.
KEYS = {
    Scoring.RESUBSTITUTION: "resubstitution",
    Scoring.LEAVE_ONE_OUT: "loo",
    Scoring.CROSS_VALIDATED: "cv",
}
REPLAY_OPTIONS = {*DECIDING_NAMES, "notable", "lootable", "detail"}


@command(
    "discrim knn",
    "varlist",
    f"{WEIGHTED} replay",
    f"{SHARED} LOOtable DETail {SEARCHING} SELect(Error|F1|AUC|Brier|Cost)",
    stores=Stores.E,
)
def discrim_knn(workspace: Workspace, call: Call) -> Result:
    return _fit_or_replay(workspace, call, "knn")


@command(
    "discrim lda", "varlist", QUALIFIERS, f"{SHARED} LOOtable {Imputing.option}", stores=Stores.E
)
def discrim_lda(workspace: Workspace, call: Call) -> Result:
    return _fit_or_replay(workspace, call, "lda")


@command(
    "discrim qda", "varlist", QUALIFIERS, f"{SHARED} LOOtable {Imputing.option}", stores=Stores.E
)
def discrim_qda(workspace: Workspace, call: Call) -> Result:
    return _fit_or_replay(workspace, call, "qda")


@command(
    "discrim LOGistic", "varlist", QUALIFIERS, f"{SHARED} NOLOG {Imputing.option}", stores=Stores.E
)
def discrim_logistic(workspace: Workspace, call: Call) -> Result:
    return _fit_or_replay(workspace, call, "logistic")


@command("discrim", takes="raw", options=f"{DECIDING} NOTable LOOtable DETail", stores=Stores.E)
def replay(workspace: Workspace, call: Call) -> Result:
    method, options = words.partition(call.main, ",")
    if method:
        word, _ = words.first_word(method)
        advice = suggestion(word.text, METHODS, f"; use one of {', '.join(METHODS)}")
        raise KnnError(f"discrim has no method {word.text}{advice}", span=word)
    return _replayed(workspace, Options(options or method, call.syntax.options))


def _fit_or_replay(workspace: Workspace, call: Call, method: str) -> Result:
    if not call.main and call.options.keys() <= REPLAY_OPTIONS:
        if workspace.estimates is None or workspace.estimates.command != f"discrim {method}":
            raise call.misused()
        return _replayed(workspace, call.options)
    call.words(1, math.inf)
    model = estimate(workspace, call, method, call.options["group"], call.main)
    tables = report(workspace, model, call.options)
    estimator = model.fit.estimator
    if isinstance(estimator, Knn) or "nolog" in call.options:
        return tables
    return Several(IterationLog(estimator.iterations), tables)


def _replayed(workspace: Workspace, options: Options) -> Result:
    model = workspace.current_model()
    if model.fit.groups is None:
        raise KnnError(
            "the last fit is from knnregress; type knnregress to see it again",
            ReturnCode.NO_ESTIMATES,
        )
    if model.fit.selection and not options.keys().isdisjoint(DECIDING_NAMES):
        workspace.console.hint(
            "the model was chosen under the fit's own options; fit again to choose it under these"
        )
    return report(workspace, model, options)


def _sample_scorings(model: Model, options: Options) -> list[Scoring]:
    """The ways in which the estimation sample gets a table."""
    wanted = set()
    if "notable" not in options:
        wanted.add(model.fit.usual_scoring)
        if model.fit.folds:
            wanted.add(Scoring.CROSS_VALIDATED)
    if "lootable" in options:
        wanted.add(Scoring.LEAVE_ONE_OUT)
    if Scoring.LEAVE_ONE_OUT in wanted:
        model.check_left_out()  # whether the table is read must not decide success
    return [scoring for scoring in Scoring if scoring in wanted]


def report(workspace: Workspace, model: Model, options: Options, *, titled: bool = True) -> Result:
    """Give the classification tables that the options ask for, and the values of e()."""
    fit = model.fit
    policy = policy_for(workspace, fit, options)
    scorings = _sample_scorings(model, options)
    sets = [] if "notable" in options else list(fit.held_out)
    parts: list[Result] = [Note(**stored_results(model))]
    if scorings or fit.selection:
        parts.append(Note("", TITLES[fit.spec.method]) if titled else Note(""))
    parts.append(choice_summary(model, policy, detail="detail" in options))
    on_copies(fit, [*scorings, *fit.tuning_scorings], workspace.console.hint)
    tables = partial(_tables, workspace, model, policy, scorings, sets)
    if workspace.console.is_read:
        return Several(*parts, tables())
    if scorings or sets:
        model.check_distances(sets)
    return Several(*parts, Deferred(tables))


def _tables(
    workspace: Workspace, model: Model, policy: Policy, scorings: list[Scoring], sets: list[str]
) -> Result:
    fit = model.fit
    parts: list[Result] = []
    assessments = {KEYS[scoring]: assess_sample(model, scoring, policy) for scoring in scorings}
    assessments |= {name: assess_set(model, name, policy) for name in sets}
    flattering = KEYS[Scoring.RESUBSTITUTION]
    # Only our own options give a fit these, so Stata's output keeps its order.
    has_fairer_score = bool(fit.folds or fit.selection or sets)
    if has_fairer_score and flattering in assessments:
        assessments[flattering] = assessments.pop(flattering)
    for place, (key, assessment) in enumerate(assessments.items()):
        table = class_summary(assessment)
        if has_fairer_score and key == flattering:
            table.warning = "This table flatters the model: each row is one of its own neighbors"
        table.blank_line = fit.selection is not None or place > 0
        parts.append(Named(key, table, error_table(assessment, table.counts)))
    predictions = [assessment.prediction for assessment in assessments.values()]
    on_unclassified(fit, policy, predictions, workspace.console.hint)
    return Several(*parts)
