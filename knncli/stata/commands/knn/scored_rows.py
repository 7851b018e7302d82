"""Which rows a command scores, with what weights, and how."""

from knncli.model.evaluation.assessment import Assessment, assess
from knncli.model.model import Model
from knncli.model.notes import on_copies
from knncli.model.scored_by import Scoring
from knncli.model.spec import Policy
from knncli.model.weights import WeightedRows
from knncli.stata.commands.knn.decision_options import policy_for
from knncli.stata.language.expressions.evaluate import Scope
from knncli.stata.language.expressions.qualifiers import selected, weighted
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

WEIGHTED = "if in fweight pweight aweight"
SCORING = "CLass LOOclass CVclass"
# By how the options for them start.
LEFT_OUT = {"loo": Scoring.LEAVE_ONE_OUT, "cv": Scoring.CROSS_VALIDATED}
SCORINGS = {
    "class": Scoring.RESUBSTITUTION,
    "looclass": Scoring.LEAVE_ONE_OUT,
    "cvclass": Scoring.CROSS_VALIDATED,
}


def named_scope(workspace: Workspace, model: Model, call: Call) -> Scope:
    """The rows of `if` and `in`; or else the estimation sample or, if that is gone, all rows."""
    scope = selected(workspace, call)
    if call.restricted:
        return scope
    inside = model.in_sample(workspace.data)
    return scope.where(inside) if inside.any() and not inside.all() else scope


def given_rows(scope: Scope, call: Call) -> WeightedRows:
    """With the command's own weights, if it has any."""
    scope, weights = weighted(scope, call)
    return WeightedRows(scope.positions, weights, call.weight_kind)


def named_rows(workspace: Workspace, model: Model, call: Call) -> WeightedRows:
    """Those of `named_scope`, with the command's weights or else the fit's."""
    scope = named_scope(workspace, model, call)
    fit = model.fit
    if call.weight or fit.weighting is None:
        return given_rows(scope, call)
    data = workspace.data
    places = model.sample_places(data)[scope.rows]
    return fit.weighting.weigh(data, scope.positions, fit.sample, places, workspace.console.hint)


def assessed(
    workspace: Workspace, call: Call, *, with_posteriors: bool = False, policy: Policy | None = None
) -> Assessment:
    """The current model, on the rows that the command names. `policy` outranks its options."""
    model = workspace.scoring_model()
    data = workspace.data
    asked = call.options.one_of(*SCORINGS)
    scoring = SCORINGS[asked] if asked else model.fit.usual_scoring
    policy = policy or policy_for(workspace, model.fit, call.options)
    assessment = assess(
        model,
        data,
        named_rows(workspace, model, call),
        policy,
        scoring,
        training_rows_only=asked in ("looclass", "cvclass"),
        with_posteriors=with_posteriors,
        pass_over_decided=True,
        notify=workspace.console.hint,
    )
    on_copies(model.fit, assessment.coverage.counts, workspace.console.hint)
    if call.restricted or model.sample_rows(data) is None:
        return assessment
    coverage = assessment.coverage._replace(is_whole_sample=True)
    if not model.is_training_data(data):  # in another file, one may have expected all its rows
        others = len(data) - len(model.fit.sample.ids)
        coverage = coverage._replace(passed_over=coverage.passed_over + others)
        if others:
            workspace.console.hint(
                "this file holds the estimation sample and other rows; "
                "to score those, add: if !e(sample)"
            )
    return assessment._replace(coverage=coverage)
