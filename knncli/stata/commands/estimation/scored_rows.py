"""Which rows a command scores, with what weights, and how."""

from typing import NamedTuple

from knncli.engine.arrays import Array
from knncli.errors import KnnError, ReturnCode, Span
from knncli.model.assessment import Assessment, assess
from knncli.model.model import Model
from knncli.stata.commands.estimation.policy_options import decision_for
from knncli.stata.language.evaluate import Scope
from knncli.stata.language.qualifiers import selected, weighted
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


class NamedRows(NamedTuple):
    scope: Scope
    weights: Array
    are_the_sample: bool


def named_scope(workspace: Workspace, model: Model, call: Call) -> tuple[Scope, bool]:
    """The rows of `if` and `in`; or else the estimation sample or, if that is gone, all rows.

    Also says whether they are just the estimation sample.
    """
    scope = selected(workspace, call)
    inside = model.in_sample(workspace.data)
    are_the_sample = not call.restricted and bool(inside.any())
    if are_the_sample and not inside.all():
        scope = scope.where(inside)
    return scope, are_the_sample


def named_rows(workspace: Workspace, model: Model, call: Call) -> NamedRows:
    """Those of `named_scope`, with the command's weights or else the fit's."""
    scope, are_the_sample = named_scope(workspace, model, call)
    fitted_weight = model.fit.spec.weight
    if call.weight or not fitted_weight:
        return NamedRows(*weighted(scope, call.weight), are_the_sample)
    try:
        return NamedRows(*weighted(scope, Span.of(fitted_weight)), are_the_sample)
    except KnnError as error:
        if error.code != ReturnCode.NOT_FOUND:
            raise
    places = model.sample_places(workspace.data)[scope.rows]
    if (places >= 0).all():
        return NamedRows(scope, model.fit.sample.weights[places], are_the_sample)
    workspace.console.hint(
        f"these data lack the fit's weight, {fitted_weight}, so each row counts once"
    )
    return NamedRows(*weighted(scope, None), are_the_sample)


def _leaves_one_out(workspace: Workspace, model: Model, call: Call) -> bool:
    """If asked to; and by default on the fit's own rows, where the fit itself reported it."""
    asked = call.options.one_of("class", "looclass")
    if asked:
        return asked == "looclass"
    spec = model.fit.spec
    by_default = (spec.vote != "uniform" or spec.is_regression) and not call.restricted
    return by_default and bool(model.in_sample(workspace.data).any())


def assessed(workspace: Workspace, call: Call, *, with_posteriors: bool = False) -> Assessment:
    """The current model, on the rows that the command names."""
    model = workspace.current_model()
    leave_out = _leaves_one_out(workspace, model, call)
    decision = decision_for(workspace, model.fit, call.options)
    scope, weights, are_the_sample = named_rows(workspace, model, call)
    kind = ""
    if leave_out:
        kind = "Leave-one-out"
    elif are_the_sample:
        kind = "Resubstitution"
    return assess(
        model,
        workspace.data,
        scope.rows,
        weights,
        decision,
        kind=kind,
        with_posteriors=with_posteriors,
        notify=workspace.console.hint,
    )
