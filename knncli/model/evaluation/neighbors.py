"""The training rows behind a prediction, and those that could be spared."""

import numpy as np

from knncli.compute import row_ids
from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset
from knncli.errors import KnnError, ReturnCode
from knncli.learning.decision import predict
from knncli.learning.sample import Sample
from knncli.model.geometry import Notify, say_nothing
from knncli.model.model import Model
from knncli.model.search_cache import SearchCache
from knncli.neighbors.pairs import Pairs, all_pairs, nearest_rows


def voting_neighbors(model: Model, data: Dataset, rows: Array | slice) -> Pairs:
    """Every neighbour of the rows. Rows count within `rows`, and neighbours within the sample."""
    model.fit.knn("listing neighbors")
    pieces = []
    for searched, found, places in model.searches_covering(
        data.ids[rows], model.matrix(data, rows)
    ):
        row_of = np.full(len(searched.ids), -1)
        row_of[places] = found
        piece = all_pairs(searched.poll.neighborhoods, searched.poll.rule, row_of >= 0)
        pieces.append(piece._replace(rows=row_of[piece.rows]))
    if not pieces:
        raise KnnError("no observations with complete predictors", ReturnCode.NO_OBSERVATIONS)
    return Pairs.in_order(pieces)


def vote_totals(sample: Sample, found: Pairs, rows: Array) -> Array:
    """Add up the votes, as rows by groups. `rows` rise, and include all that have neighbours."""
    cells = rows.searchsorted(found.rows) * sample.groups + sample.y[found.neighbors]
    return np.bincount(cells, found.weights, len(rows) * sample.groups).reshape(len(rows), -1)


def nearest_neighbors(
    model: Model, data: Dataset, rows: Array | slice, count: int, notify: Notify = say_nothing
) -> tuple[Array, Array]:
    """For each row, the places in the sample of its nearest, or -1; and their distances."""
    x = model.matrix(data, rows, notify)
    neighbors = np.full((len(x), count), -1)
    distances = np.full((len(x), count), np.nan)
    for searched, found, places in model.searches_covering(data.ids[rows], x):
        poll = searched.poll
        their_neighbors, their_distances = nearest_rows(poll.neighborhoods, poll.rule, count)
        neighbors[found] = their_neighbors[places]
        distances[found] = their_distances[places]
    return neighbors, distances


def observation_numbers(model: Model, data: Dataset, notify: Notify) -> Array:
    """Of the training rows: in these data if all are there, or else in the training file."""
    rows = model.sample_rows(data)
    if rows is None:
        notify("neighbors are numbered by their rows in the training file, as it was loaded")
        rows = row_ids.place_in_file(model.fit.sample.ids)
    return rows + 1


def condensing_roles(model: Model, *, find_outliers: bool = True) -> Array:
    """Each training row's role under Hart's rule."""
    from knncli.neighbors import condense

    fit = model.fit
    fit.require_groups("condensing")
    knn = fit.knn("condensing")
    decision = fit.decision
    outliers = np.zeros(len(fit.sample.y), dtype=bool)
    if find_outliers and decision:
        searches = model.searches
        if knn.adjustment:  # its baselines have seen each row's group, so leave none out
            searches = SearchCache.of(knn.unadjusted(), model.workers)
        left_out = predict(searches.left_out(fit.spec.rule), fit.sample.ids, decision)
        outliers = condense.outliers(knn, left_out.values, decision.priors)
    return condense.roles(knn, outliers, model.workers)
