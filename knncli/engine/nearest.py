"""Neighbours as rows of the training data, for people to look at."""

from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import Array, batches, run_starts
from knncli.engine.failures import EngineError
from knncli.engine.knn import Poll
from knncli.engine.search.problem import Block
from knncli.engine.votes import Ballot

MOST_LISTED = 1_000_000


class Neighbors(NamedTuple):
    """One entry for each query row and neighbour: nearest first, and equals in training order."""

    rows: Array
    neighbors: Array
    distances: Array
    weights: Array


def _tie_ranks(poll: Poll, distances: Array) -> Array:
    """Numbers that are equal for tied distances, and rise along each line."""
    ranks = np.zeros(distances.shape, dtype=np.int64)
    ranks[:, 1:] = (distances[:, 1:] > poll.model.measure.reach(distances[:, :-1])).cumsum(axis=1)
    return ranks


def all_neighbors(poll: Poll, wanted: Array) -> Neighbors:
    """Every voting neighbour of the query rows flagged in `wanted`."""
    found, model = poll.neighborhoods, poll.model
    index, pieces, listed = found.index, [], 0
    has_wanted = found.queries.totals(wanted.astype(np.int64))
    for block in found.blocks():
        block = block.lines(has_wanted[block.queries] > 0)
        if not len(block.queries):
            continue
        block, inside, votes, *_ = Ballot(block, index, leave_out=False).count(model.rule)
        listed += has_wanted[block.queries] @ (
            np.diff(index.distinct.starts)[block.neighbors] * inside
        ).sum(axis=1)
        if listed > MOST_LISTED:
            raise EngineError(
                f"more than {MOST_LISTED:,} neighbors to list; narrow it with if or in"
            )
        distances = model.measure.report(block.distances)
        if model.rule.vote == "inverse":  # votes are relative to the nearest; show 1/d itself
            votes = votes / np.where(distances[:, :1] > 0, distances[:, :1], 1)
        rows, lines = found.queries.rows_of(block.queries)
        rows, lines = rows[wanted[rows]], lines[wanted[rows]]
        which, column = np.nonzero(inside[lines])
        neighbors, entry = index.distinct.rows_of(block.neighbors[lines[which], column])
        cell = lines[which][entry], column[entry]
        weights = votes[cell] * index.sample.weights[neighbors]
        ranks = _tie_ranks(poll, block.distances)[cell]
        pieces.append((rows[which][entry], neighbors, distances[cell], weights, ranks))
    rows, neighbors, distances, weights, ranks = map(np.concatenate, zip(*pieces, strict=True))
    order = np.lexsort((neighbors, ranks, rows))
    return Neighbors(rows[order], neighbors[order], distances[order], weights[order])


def nearest_rows(poll: Poll, k: int) -> tuple[Array, Array]:
    """For each query row, the k nearest training rows and their distances, equals in row order.

    A row of weight w fills w places. Places that stay empty, as under a radius, hold -1 and NaN.
    """
    found, model = poll.neighborhoods, poll.model
    starts = found.index.distinct.starts
    order = found.index.distinct.point_of_rows().argsort(kind="stable")
    neighbors = np.full((len(found.queries.points), k), -1)
    distances = np.full(neighbors.shape, np.nan)

    def fill(block: Block) -> None:
        block, inside, *_ = Ballot(block, found.index, leave_out=False).count(model.rule)
        # No more than a point's first k rows can matter.
        taken = np.minimum(starts[block.neighbors + 1] - starts[block.neighbors], k) * inside
        for part in batches(taken.sum(axis=1)):
            piece, counts = block.lines(part), taken[part].ravel()
            entry = np.repeat(np.arange(len(counts)), counts)
            place = np.arange(len(entry)) - (counts.cumsum() - counts)[entry]
            rows = order[starts[piece.neighbors.ravel()[entry]] + place]
            width = piece.neighbors.shape[1]
            ranks = entry // width * width + _tie_ranks(poll, piece.distances).ravel()[entry]
            ordered = np.argsort(ranks * len(order) + rows)
            copies = np.minimum(model.sample.weights[rows[ordered]], k).astype(np.intp)
            ordered = np.repeat(ordered, copies)
            line = entry[ordered] // width
            firsts = run_starts(line)
            slot = np.arange(len(line)) - np.repeat(firsts[:-1], np.diff(firsts))
            ordered, cell = ordered[slot < k], (piece.queries[line[slot < k]], slot[slot < k])
            neighbors[cell] = rows[ordered]
            distances[cell] = model.measure.report(piece.distances.ravel()[entry[ordered]])

    found.workers.run(fill, found.blocks())
    of_row = found.queries.point_of_rows()
    return neighbors[of_row], distances[of_row]
