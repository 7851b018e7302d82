"""estat neighbors and condense: the rows behind a prediction, and those that could be spared."""

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.dataset import Variable
from knncli.errors import KnnError, ReturnCode, counted
from knncli.model.evaluation.adjusted_sums import adjusted_sums, leading_groups
from knncli.model.evaluation.neighbors import (
    condensing_roles,
    observation_numbers,
    vote_totals,
    voting_neighbors,
)
from knncli.model.model import Model
from knncli.neighbors.condense import ROLES
from knncli.report.data.listing import cells_of
from knncli.report.knn.adjusted_neighbors import AdjustedListing
from knncli.report.knn.condensing import RoleTable
from knncli.report.knn.neighbors import Detail, NeighborListing, VoteCount, predictor_details
from knncli.report.result import Result
from knncli.stata.commands import Stores, command
from knncli.stata.commands.knn.decision_options import DECIDING, policy_for
from knncli.stata.commands.knn.scored_rows import named_scope
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import new_name, variable_name
from knncli.stata.runtime.workspace import Workspace

LABEL_NAME = "knn_role"


@command("estat NEIGHbors", "", "if in", f"Id(varname) TOP(#) {DECIDING}", stores=Stores.R)
def neighbors(workspace: Workspace, call: Call) -> Result:
    model = workspace.current_model()
    fit = model.fit
    data = workspace.data
    options = call.options
    hint = workspace.console.hint
    knn = fit.knn("estat neighbors")
    policy = policy_for(workspace, fit, options)
    id_name = variable_name(data, options["id"]) if "id" in options else None
    top = options.integer("top", len(fit.sample.y), 1)
    scope = named_scope(workspace, model, call)
    prediction, covered = model.predict(
        data, scope.rows, policy, posteriors=range(fit.sample.groups), notify=hint
    )
    found = voting_neighbors(model, data, scope.rows)
    rows = scope.positions[covered]
    if not covered.all():
        hint(f"{counted(np.count_nonzero(~covered), 'observation')} not shown: predictors missing")
    if model.in_sample(data)[rows].any():
        hint("a row that trained the model is one of its own neighbors, and votes for itself")
    outcomes = fit.sample.y[found.neighbors]
    predicted = prediction.values[covered]
    count = None
    if fit.groups:
        labels = np.array([*fit.labels, "unclassified"], dtype=object)
        outcomes = labels[outcomes]
        predicted = labels[predicted]
        votes = vote_totals(fit.sample, found, np.flatnonzero(covered))
        posteriors = prediction.posteriors[covered]
        count = VoteCount(fit.labels, fit.sample, policy, votes, posteriors)
    x = model.matrix(data, rows)
    listing = NeighborListing(
        variable=fit.spec.outcome,
        rows=rows + 1,
        predicted=predicted,
        observations=scope.positions[found.rows] + 1,
        neighbors=observation_numbers(model, data, hint)[found.neighbors],
        distances=found.distances,
        outcomes=outcomes,
        weights=found.weights,
        predictors=predictor_details(fit, data, rows, x, found.neighbors),
        identifier=_ids(workspace, model, id_name, rows, found.neighbors) if id_name else None,
        count=count,
        top=top,
    )
    if not knn.adjustment:
        return listing
    groups = None
    if fit.groups:
        groups = leading_groups(prediction.rows(covered))
        if "positive" in options:
            groups[:] = int(policy.positive)
    return AdjustedListing(listing, adjusted_sums(knn, x, found, groups))


def _ids(workspace: Workspace, model: Model, name: str, rows: Array, places: Array) -> Detail:
    """A model keeps no identifiers, so neighbours have theirs only if they are in memory."""
    data = workspace.data
    own = np.array(cells_of(data, name, rows), dtype=object)
    training_rows = model.sample_rows(data)
    if training_rows is None:
        return Detail(name, own, np.full(len(places), "", dtype=object))
    return Detail(name, own, np.array(cells_of(data, name, training_rows[places]), dtype=object))


@command("estat CONDense", options="GENerate(newvar) NOOUTliers", stores=Stores.R)
def condense(workspace: Workspace, call: Call) -> Result:
    model = workspace.current_model()
    data = workspace.data
    options = call.options
    name = None
    if "generate" in options:
        name = new_name(data, options.text("generate"), options["generate"])
        if not model.in_sample(data).any():
            raise KnnError(
                "generate() needs the estimation sample in memory", ReturnCode.CANNOT_COMPUTE
            )
    roles = condensing_roles(model, find_outliers="nooutliers" not in options)
    if model.fit.spec.geometry.adjusts:
        workspace.console.hint(
            "the roles are for plain votes in the model's space; adjusted answers need all the rows"
        )
    if name:
        places = model.sample_places(data)
        codes = np.where(places >= 0, roles[places] + 1.0, np.nan)
        variable = Variable(codes, "byte", "role in condensing", LABEL_NAME)
        labels = {float(code): role for code, role in enumerate(ROLES, start=1)}
        data = data.with_variables({name: variable})
        workspace.data = data.with_value_labels({LABEL_NAME: labels})
    fit = model.fit
    return RoleTable(fit.spec.outcome, fit.labels, fit.sample.y, roles, fit.sample.weights)
