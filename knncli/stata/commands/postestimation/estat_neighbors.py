"""estat neighbors: the rows behind a prediction."""

import numpy as np

from knncli.model.neighbors import observation_numbers, voting_neighbors
from knncli.report.neighbor_table import NeighborListing
from knncli.report.result import Result
from knncli.stata.commands import command
from knncli.stata.commands.estimation.scored_rows import named_scope
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command("estat NEIGHbors", takes="if in")
def neighbors(workspace: Workspace, call: Call) -> Result:
    model = workspace.current_model()
    fit = model.fit
    data = workspace.data
    hint = workspace.console.hint
    fit.knn("estat neighbors")
    scope = named_scope(workspace, model, call)
    prediction, covered = model.predict(data, scope.rows, fit.spec.policy, notify=hint)
    found = voting_neighbors(model, data, scope.rows)
    outcomes = fit.sample.y[found.neighbors]
    predicted = prediction.values[covered]
    if fit.groups:
        labels = np.array([*fit.labels, "unclassified"], dtype=object)
        outcomes = labels[outcomes]
        predicted = labels[predicted]
    numbers = scope.positions + 1
    return NeighborListing(
        variable=fit.spec.outcome,
        predicted=dict(zip(numbers[covered].tolist(), predicted.tolist(), strict=True)),
        observations=numbers[found.rows],
        neighbors=observation_numbers(model, data, hint)[found.neighbors],
        distances=found.distances,
        outcomes=outcomes,
        weights=found.weights,
    )
