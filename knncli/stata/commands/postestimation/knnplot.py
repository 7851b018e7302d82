"""knnplot: pictures of the current model."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from knncli.data.dataset import Dataset, Variable
from knncli.data.lookup import find_variable
from knncli.errors import KnnError, ReturnCode, Span
from knncli.model.evaluation import comparison
from knncli.model.evaluation.assessment import Assessment
from knncli.model.evaluation.decision_map import numeric_predictors, survey
from knncli.model.fit import Fit
from knncli.report.knn.assessment import class_table
from knncli.report.result import Result
from knncli.stata.commands import command
from knncli.stata.commands.knn.decision_options import DECIDING, policy_for
from knncli.stata.commands.knn.scored_rows import SCORING, SCORINGS, WEIGHTED, assessed
from knncli.stata.commands.knn.selection_options import read_k
from knncli.stata.commands.postestimation.estimates import stored_models
from knncli.stata.commands.postestimation.estimates_compare import compared_rows
from knncli.stata.commands.postestimation.pictures import SAVING, shown_or_saved
from knncli.stata.language import words
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SCORED = f"{SAVING} {SCORING} {DECIDING}"
MOST_PANELS = 12


def saved(
    workspace: Workspace, call: Call, draw: "Callable[[Fit], Figure]", fit: Fit | None = None
) -> Result:
    """Draw a picture of this fit, or else of the current one."""
    return shown_or_saved(workspace, call, lambda: draw(fit or workspace.scoring_model().fit))


def titles_of(workspace: Workspace, fit: Fit) -> dict[str, str]:
    """What a picture calls the model's variables."""
    return workspace.data.titles([fit.spec.outcome, *fit.spec.names])


def _outcome(workspace: Workspace, fit: Fit) -> str:
    return workspace.data.title(fit.spec.outcome)


def _axes(fit: Fit, span: Span) -> list[str]:
    if not span:
        return []
    names = numeric_predictors(fit)
    # The data may be gone, so abbreviations are looked up among the model's own names.
    known = Dataset({name: Variable(np.empty(0), "double") for name in names})
    chosen = []
    for word in words.words(span):
        found = find_variable(known, word.text) or find_variable(known, word.text.lower())
        if len(found) != 1:
            raise KnnError(
                f"{word.text} is not one of the model's numeric predictors: {' '.join(names)}",
                ReturnCode.NOT_FOUND,
                word,
            )
        chosen += found
    if len(chosen) != 2 or chosen[0] == chosen[1]:
        raise KnnError("name two different predictors, or none", span=span)
    return chosen


@command("knnplot map", "[xvar yvar]", options=f"{SAVING} K(numlist) CONDensed {DECIDING}")
def plot_map(workspace: Workspace, call: Call) -> Result:
    options = call.options
    ks = read_k(options["k"]) if options.one_of("k", "condensed") == "k" else ()
    if len(ks) > MOST_PANELS:
        raise KnnError(
            f"a map has at most {MOST_PANELS} panels; pick a few, as in k(1 5 25)",
            span=options["k"],
        )

    def draw(fit: Fit) -> "Figure":
        from knncli.report.pictures import decision_map

        surveyed = survey(
            workspace.current_model(),
            _axes(fit, call.main),
            policy_for(workspace, fit, options).decision(fit.sample),
            ks=ks,
            condensed="condensed" in options,
        )
        titles = titles_of(workspace, fit)
        names = [titles.get(name, name) for name in surveyed.names]
        return decision_map.draw(surveyed._replace(outcome=titles[fit.spec.outcome], names=names))

    return saved(workspace, call, draw)


@command("knnplot k", options=SAVING)
def plot_k(workspace: Workspace, call: Call) -> Result:
    def draw(fit: Fit) -> "Figure":
        from knncli.report.pictures import scores

        if not fit.selection or len(fit.selection.ks) < 2:
            raise KnnError(
                "there is no curve to draw; fit with a list of k, such as k(1/25)",
                ReturnCode.WRONG_ESTIMATES,
            )
        return scores.k_curve(fit.selection, _outcome(workspace, fit), searched=bool(fit.search))

    return saved(workspace, call, draw)


@command("knnplot CONFusion", "", WEIGHTED, SCORED)
def plot_confusion(workspace: Workspace, call: Call) -> Result:
    def draw(fit: Fit) -> "Figure":
        from knncli.report.pictures import scores

        fit.require_groups("knnplot confusion")
        return scores.confusion(class_table(assessed(workspace, call)), _outcome(workspace, fit))

    return saved(workspace, call, draw)


def _check_two_groups(fit: Fit) -> None:
    count = len(fit.require_groups("knnplot roc").values)
    if count != 2:
        raise KnnError(
            f"an ROC curve needs two groups, and {fit.spec.outcome} has {count}",
            ReturnCode.WRONG_ESTIMATES,
        )


def _compared(workspace: Workspace, call: Call) -> dict[str, Assessment]:
    """Score the named models as estimates compare does, with the first one's positive group."""
    scoring = call.options.one_of(*SCORINGS)
    if scoring:
        raise KnnError(
            f"option {scoring} not allowed with names; stored models are scored as in "
            "estimates compare",
            span=call.options.written[scoring],
        )
    models = stored_models(workspace, call.main)
    rows = compared_rows(workspace, models, call)
    first = next(iter(models.values())).fit
    _check_two_groups(first)
    positive = first.labels[int(policy_for(workspace, first, call.options).positive)]
    policies = {}
    for name, model in models.items():
        policy = policy_for(workspace, model.fit, call.options)
        policies[name] = policy._replace(positive=model.fit.labels.index(positive))
    found = comparison.compare(models, policies, workspace.data, rows, workspace.console.hint)
    scored = {name: assessment for name, assessment in found.items() if assessment}
    if not scored:
        raise KnnError("no model can be scored on these rows", ReturnCode.NO_OBSERVATIONS)
    return scored


@command("knnplot roc", "[names]", WEIGHTED, SCORED)
def plot_roc(workspace: Workspace, call: Call) -> Result:
    def draw(fit: Fit) -> "Figure":
        from knncli.report.pictures import scores

        if call.main:
            return scores.draw(_compared(workspace, call), _outcome(workspace, fit))
        _check_two_groups(fit)
        assessment = assessed(workspace, call, with_posteriors=True)
        return scores.draw({"Model": assessment}, _outcome(workspace, fit))

    # With names, the current estimates may be of any kind.
    named = stored_models(workspace, call.main).values() if call.main else ()
    return saved(workspace, call, draw, next((model.fit for model in named), None))


@command("knnplot FITted", "", WEIGHTED, f"{SAVING} {SCORING}")
def plot_fitted(workspace: Workspace, call: Call) -> Result:
    def draw(fit: Fit) -> "Figure":
        from knncli.report.pictures import fitted

        if fit.groups:
            raise KnnError(
                "knnplot fitted needs a fit of a quantity; for groups, use knnplot confusion",
                ReturnCode.WRONG_ESTIMATES,
            )
        return fitted.draw(assessed(workspace, call), _outcome(workspace, fit))

    return saved(workspace, call, draw)
