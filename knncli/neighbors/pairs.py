"""Neighbours as rows of the index: every pair with all ties, or a table of the nearest."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array, ComputeError, batches, run_starts
from knncli.neighbors.index import Neighborhoods
from knncli.neighbors.measures import Measure
from knncli.neighbors.search.problem import Block
from knncli.neighbors.votes import Ballot, Rule, Votes

MOST_LISTED = 1_000_000


class Pairs(NamedTuple):
    """One entry for each query row and neighbour: nearest first, and equals in training order."""

    rows: Array
    neighbors: Array
    distances: Array
    weights: Array

    @staticmethod
    def join(pieces: "list[Pairs]") -> "Pairs":
        return Pairs(*map(np.concatenate, zip(*pieces, strict=True)))

    def take(self, chosen: Array) -> "Pairs":
        return Pairs(*(field[chosen] for field in self))


def _tie_ranks(measure: Measure, distances: Array) -> Array:
    """Numbers that are equal for tied distances, and rise along each line."""
    ranks = np.zeros(distances.shape, dtype=np.int64)
    farther = distances[:, 1:] > measure.reach(distances[:, :-1])
    ranks[:, 1:] = farther.cumsum(axis=1)
    return ranks


def all_pairs(
    found: Neighborhoods, rule: Rule, wanted: Array | None = None, *, leave_out: bool = False
) -> Pairs:
    """Every neighbour of the query rows flagged in `wanted`, or else of all.

    With `leave_out`, the queries are the index's own rows, and none is its own neighbour.
    """
    if wanted is None:
        wanted = np.ones(len(found.queries.order), dtype=bool)
    rows_at_point = np.diff(found.index.distinct.starts)
    wanted_at_query = found.queries.totals(wanted.astype(np.int64))
    pieces = []
    ranks = []
    listed = 0
    for block in found.blocks():
        block = block.lines(wanted_at_query[block.queries] > 0)
        if not len(block.queries):
            continue
        votes = Ballot(block, found.index, leave_out=leave_out).count_points(rule)
        line_lengths = (rows_at_point[votes.block.neighbors] * votes.inside).sum(axis=1)
        listed += wanted_at_query[block.queries] @ line_lengths
        if listed > MOST_LISTED:
            raise ComputeError(
                f"more than {MOST_LISTED:,} neighbors to list; narrow it with if or in"
            )
        piece, piece_ranks = _as_rows(found, rule, votes, wanted)
        pieces.append(piece)
        ranks.append(piece_ranks)
    entries = Pairs.join(pieces)
    entries = entries.take(np.lexsort((entries.neighbors, np.concatenate(ranks), entries.rows)))
    return entries.take(entries.neighbors != entries.rows) if leave_out else entries


def _as_rows(found: Neighborhoods, rule: Rule, votes: Votes, wanted: Array) -> tuple[Pairs, Array]:
    """A block's points spelled out as rows, on both sides; and the tie rank of each entry."""
    block = votes.block
    distances = found.index.measure.report(block.distances)
    weights = votes.votes
    if rule.vote == "inverse":  # votes are relative to the nearest; show 1/d itself
        weights = weights / np.where(distances[:, :1] > 0, distances[:, :1], 1)
    rows, lines = found.queries.rows_of(block.queries)
    lines = lines[wanted[rows]]
    rows = rows[wanted[rows]]
    which, column = np.nonzero(votes.inside[lines])
    neighbors, entry = found.index.distinct.rows_of(block.neighbors[lines[which], column])
    cell = (lines[which][entry], column[entry])
    entries = Pairs(
        rows[which][entry],
        neighbors,
        distances[cell],
        weights[cell] * found.index.rows.weights[neighbors],
    )
    return entries, _tie_ranks(found.index.measure, block.distances)[cell]


def nearest_others(found: Neighborhoods, rule: Rule, k: int) -> tuple[Array, Array]:
    """Like `nearest_rows`, for the index's own rows. None is its own neighbour."""
    neighbors, distances = nearest_rows(found, rule._replace(k=rule.k + 1), k + 1)
    others = neighbors != np.arange(len(neighbors))[:, None]
    others[others.all(axis=1), -1] = False  # its duplicates crowded the row itself out
    return neighbors[others].reshape(-1, k), distances[others].reshape(-1, k)


def nearest_rows(found: Neighborhoods, rule: Rule, k: int) -> tuple[Array, Array]:
    """For each query row, the k nearest training rows and their distances, equals in row order.

    Each copy of a row fills a place. Places that stay empty, as under a radius, hold -1 and NaN.
    """
    measure = found.index.measure
    row_copies = found.index.rows.copies
    starts = found.index.distinct.starts
    rows_by_point = found.index.distinct.point_of_rows().argsort(kind="stable")
    neighbors = np.full((len(found.queries.points), k), -1)
    distances = np.full(neighbors.shape, np.nan)

    def fill(block: Block, taken: Array) -> None:
        """`taken` says how many rows to take from each of the block's points."""
        width = block.neighbors.shape[1]
        counts = taken.ravel()
        entry = np.repeat(np.arange(len(counts)), counts)
        place_in_point = np.arange(len(entry)) - (counts.cumsum() - counts)[entry]
        rows = rows_by_point[starts[block.neighbors.ravel()[entry]] + place_in_point]
        ranks = entry // width * width + _tie_ranks(measure, block.distances).ravel()[entry]
        order = np.argsort(ranks * len(rows_by_point) + rows)
        copies = np.minimum(row_copies[rows[order]], k).astype(np.intp)
        order = np.repeat(order, copies)
        line = entry[order] // width
        firsts = run_starts(line)
        slot = np.arange(len(line)) - np.repeat(firsts[:-1], np.diff(firsts))
        fits = slot < k
        cell = (block.queries[line[fits]], slot[fits])
        neighbors[cell] = rows[order[fits]]
        distances[cell] = measure.report(block.distances.ravel()[entry[order[fits]]])

    def fill_block(block: Block) -> None:
        votes = Ballot(block, found.index, leave_out=False).count(rule)
        points = votes.block.neighbors
        # No more than a point's first k rows can matter.
        taken = np.minimum(starts[points + 1] - starts[points], k) * votes.inside
        for part in batches(taken.sum(axis=1)):
            fill(votes.block.lines(part), taken[part])

    found.workers.run(fill_block, found.blocks())
    query_of_row = found.queries.point_of_rows()
    return neighbors[query_of_row], distances[query_of_row]
