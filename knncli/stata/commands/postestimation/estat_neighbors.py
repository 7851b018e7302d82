"""estat neighbors: the rows behind a prediction."""

import numpy as np

from knncli.engine.arrays import Array
from knncli.model.model import Model
from knncli.model.neighbors import observation_numbers, vote_totals, voting_neighbors
from knncli.report.listing import cells_of
from knncli.report.neighbor_table import Detail, NeighborListing, VoteCount, predictor_details
from knncli.report.result import Result
from knncli.stata.commands import Stores, command
from knncli.stata.commands.estimation.policy_options import DECIDING, policy_for
from knncli.stata.commands.estimation.scored_rows import named_scope
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import variable_name
from knncli.stata.runtime.workspace import Workspace


@command("estat NEIGHbors", "", "if in", f"Id(varname) TOP(#) {DECIDING}", stores=Stores.R)
def neighbors(workspace: Workspace, call: Call) -> Result:
    model = workspace.current_model()
    fit = model.fit
    data = workspace.data
    options = call.options
    hint = workspace.console.hint
    fit.knn("estat neighbors")
    policy = policy_for(workspace, fit, options)
    id_name = variable_name(data, options["id"]) if "id" in options else None
    top = options.integer("top", len(fit.sample.y), 1)
    scope = named_scope(workspace, model, call)
    prediction, covered = model.predict(
        data, scope.rows, policy, posteriors=range(fit.sample.groups), notify=hint
    )
    found = voting_neighbors(model, data, scope.rows)
    rows = scope.positions[covered]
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
    return NeighborListing(
        variable=fit.spec.outcome,
        rows=rows + 1,
        predicted=predicted,
        observations=scope.positions[found.rows] + 1,
        neighbors=observation_numbers(model, data, hint)[found.neighbors],
        distances=found.distances,
        outcomes=outcomes,
        weights=found.weights,
        predictors=predictor_details(fit, data, rows, model.matrix(data, rows), found.neighbors),
        identifier=_ids(workspace, model, id_name, rows, found.neighbors) if id_name else None,
        count=count,
        top=top,
    )


def _ids(workspace: Workspace, model: Model, name: str, rows: Array, places: Array) -> Detail:
    """A model keeps no identifiers, so neighbours have theirs only if they are in memory."""
    data = workspace.data
    own = np.array(cells_of(data, name, rows), dtype=object)
    training_rows = model.sample_rows(data)
    if training_rows is None:
        return Detail(name, own, np.full(len(places), "", dtype=object))
    return Detail(name, own, np.array(cells_of(data, name, training_rows[places]), dtype=object))
