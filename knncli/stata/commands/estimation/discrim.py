"""discrim: fit a classifier, or show the last one again."""

import math
from typing import NamedTuple

from knncli.engine.knn import Knn
from knncli.engine.sample import Answers, Sample
from knncli.errors import KnnError, ReturnCode, suggestion
from knncli.model.assessment import Assessment
from knncli.model.model import Model
from knncli.model.spec import TITLES
from knncli.report.assessment_tables import class_table, error_table
from knncli.report.result import Note, Result, Several
from knncli.report.tuning_table import IterationLog, TuningTable
from knncli.stata.commands import command
from knncli.stata.commands.estimation.model_options import SEARCHING, estimate
from knncli.stata.commands.estimation.policy_options import DECIDING, decision_for
from knncli.stata.language import words
from knncli.stata.language.syntax import Call, Options
from knncli.stata.runtime.stored_results import stored_results
from knncli.stata.runtime.workspace import Workspace

QUALIFIERS = "if in fweight replay"
SHARED = f"Group(varname)! {DECIDING} NOTable"
METHODS = ["knn", "lda", "qda", "logistic"]
REPLAY_OPTIONS = {"priors", "ties", "notable", "lootable"}


@command("discrim knn", "varlist", QUALIFIERS, f"{SHARED} LOOtable {SEARCHING} SELect(Error|F1)")
def discrim_knn(workspace: Workspace, call: Call) -> Result:
    return _fit_or_replay(workspace, call, "knn")


@command("discrim lda", "varlist", QUALIFIERS, f"{SHARED} LOOtable")
def discrim_lda(workspace: Workspace, call: Call) -> Result:
    return _fit_or_replay(workspace, call, "lda")


@command("discrim qda", "varlist", QUALIFIERS, f"{SHARED} LOOtable")
def discrim_qda(workspace: Workspace, call: Call) -> Result:
    return _fit_or_replay(workspace, call, "qda")


@command("discrim LOGistic", "varlist", QUALIFIERS, f"{SHARED} NOLOG")
def discrim_logistic(workspace: Workspace, call: Call) -> Result:
    return _fit_or_replay(workspace, call, "logistic")


@command("discrim", takes="raw", options=f"{DECIDING} NOTable LOOtable")
def replay(workspace: Workspace, call: Call) -> Result:
    method, options = words.partition(call.main, ",")
    if method:
        word, _ = words.first_word(method)
        advice = suggestion(word.text, METHODS, f"; use one of {', '.join(METHODS)}")
        raise KnnError(f"discrim has no method {word.text}{advice}", span=word)
    return _replayed(workspace, Options(options or method, call.syntax.options))


def _fit_or_replay(workspace: Workspace, call: Call, method: str) -> Result:
    if not call.main and call.options.keys() <= REPLAY_OPTIONS:
        if workspace.model is None or workspace.model.fit.spec.method != method:
            raise call.misused()
        return _replayed(workspace, call.options)
    call.words(1, math.inf)
    model = estimate(workspace, call, method, call.options["group"], call.main)
    workspace.model = model
    report = _report(workspace, model, call.options)
    estimator = model.fit.estimator
    if isinstance(estimator, Knn) or "nolog" in call.options:
        return report
    return Several([("", IterationLog(estimator.iterations)), ("", report)])


def _replayed(workspace: Workspace, options: Options) -> Result:
    model = workspace.current_model()
    if model.fit.groups is None:
        raise KnnError(
            "the last fit is from knnregress; type knnregress to see it again",
            ReturnCode.NO_ESTIMATES,
        )
    if model.fit.selection and ("priors" in options or "ties" in options):
        workspace.console.hint(
            "k was scored under the fit's own priors and ties; fit again to choose it under these"
        )
    return _report(workspace, model, options)


class _Scored(NamedTuple):
    """Rows that get a table. `key` names its values in JSON."""

    key: str
    kind: str
    answers: Answers
    rows: Sample


def _tables_wanted(model: Model, options: Options) -> list[_Scored]:
    fit = model.fit
    usual_tables = "notable" not in options
    # Under weighted votes a row at distance 0 from itself decides its own class.
    decides_itself = fit.spec.vote != "uniform"
    wanted = []
    if usual_tables and not decides_itself:
        wanted.append(
            _Scored("resubstitution", "Resubstitution", model.resubstituted(), fit.sample)
        )
    if "lootable" in options or (usual_tables and decides_itself):
        wanted.append(_Scored("loo", "Leave-one-out", model.left_out(), fit.sample))
    if usual_tables:
        for name, rows in fit.held_out.items():
            wanted.append(_Scored(name, f"{name} set", model.at(rows.ids, rows.x), rows))
    return wanted


def _report(workspace: Workspace, model: Model, options: Options) -> Result:
    fit = model.fit
    decision = decision_for(workspace, fit, options)
    wanted = _tables_wanted(model, options)
    parts: list[tuple[str, Result]] = [("", Note(**stored_results(model)))]
    if wanted or fit.selection:
        parts.append(("", Note("", TITLES[fit.spec.method])))
    if fit.selection:
        parts.append(("", TuningTable(fit.selection)))
    if not workspace.console.is_read:
        return Several(parts)
    any_unclassified = False
    for scored in wanted:
        assessment = Assessment.of_sample(fit, scored.kind, scored.answers, scored.rows, decision)
        table = class_table(assessment, "summary")
        table.blank_line = fit.selection is not None or scored is not wanted[0]
        parts += [(scored.key, table), (scored.key, error_table(assessment, table.counts))]
        any_unclassified |= bool(table.counts[:, -1].any())
    if any_unclassified:
        cause = "tie between groups"
        if fit.spec.radius is not None:
            cause += " or have no neighbors"
        workspace.console.hint(
            f"unclassified observations {cause}; ties(first), ties(random) or ties(nearest) "
            "settles a tie"
        )
    return Several(parts)
