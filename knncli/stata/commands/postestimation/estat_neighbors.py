"""estat neighbors: the rows behind a prediction."""

import numpy as np

from knncli.engine.knn import Poll
from knncli.engine.nearest import all_neighbors
from knncli.errors import KnnError, ReturnCode
from knncli.model.assessment import named_rows
from knncli.report.neighbors import NeighborListing
from knncli.report.result import Result
from knncli.stata.commands import command
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command("estat NEIGHbors", takes="if in")
def neighbors(workspace: Workspace, call: Call) -> Result:
    fit, data, hint = workspace.current_model(), workspace.data, workspace.console.hint
    fit.knn("estat neighbors")
    scope, _, _ = named_rows(workspace, fit, call, weigh=False)
    prediction, covered = fit.predict(data, scope.rows, fit.decision, hint)
    pieces = []
    for searched, rows, places in fit.sources(data.ids[scope.rows], fit.matrix(data, scope.rows)):
        assert isinstance(searched.answers, Poll)
        row_of = np.full(len(searched.ids), -1)
        row_of[places] = rows
        found = all_neighbors(searched.answers, row_of >= 0)
        pieces.append(found._replace(rows=row_of[found.rows]))
    if not pieces:
        raise KnnError("no observations with complete predictors", ReturnCode.NO_OBSERVATIONS)
    rows, others, distances, weights = map(np.concatenate, zip(*pieces, strict=True))
    order = rows.argsort(kind="stable")
    outcomes, predicted = fit.sample.y[others[order]], prediction.values[covered]
    if fit.groups:
        labels = np.array([*fit.labels, "unclassified"], dtype=object)
        outcomes, predicted = labels[outcomes], labels[predicted]
    return NeighborListing(
        fit.spec.outcome,
        dict(zip((scope.positions[covered] + 1).tolist(), predicted.tolist(), strict=True)),
        scope.positions[rows[order]] + 1,
        fit.row_numbers(data, hint)[others[order]],
        distances[order],
        outcomes,
        weights[order],
    )
