"""Neighbours as rows of the index: every pair with all ties, or a table of the nearest."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array, ComputeError, batches, gather, run_starts
from knncli.neighbors.index import Neighborhoods
from knncli.neighbors.measures import Measure
from knncli.neighbors.search.problem import Block
from knncli.neighbors.votes import Ballot, Rule, Votes

MOST_LISTED = 1_000_000


class TooManyPairsError(ComputeError):
    """It is raised as soon as the count is past its limit, before the pairs are made."""


class Pairs(NamedTuple):
    """One entry for each query row and neighbour: nearest first, and equals in training order."""

    rows: Array
    neighbors: Array
    distances: Array
    weights: Array

    @staticmethod
    def join(pieces: "list[Pairs]") -> "Pairs":
        return Pairs(*map(np.concatenate, zip(*pieces, strict=True)))

    @staticmethod
    def in_order(pieces: "list[Pairs]") -> "Pairs":
        """Join pieces that are each in order, and have no row in common."""
        if len(pieces) == 1:
            return pieces[0]
        rows = np.empty(0, dtype=np.intp)
        joined = Pairs.join([Pairs(rows, rows, np.empty(0), np.empty(0)), *pieces])
        return joined.take(joined.rows.argsort(kind="stable"))

    def take(self, chosen: Array) -> "Pairs":
        return Pairs(*(field[chosen] for field in self))


def _ties(measure: Measure, distances: Array) -> Array:
    """Whether each distance but the first ties with the one before it."""
    return distances[:, 1:] <= measure.reach(distances[:, :-1])


def _tie_ranks(measure: Measure, distances: Array) -> Array:
    """Numbers that are equal for tied distances, and rise along each line."""
    ranks = np.zeros(distances.shape, dtype=np.int64)
    ranks[:, 1:] = (~_ties(measure, distances)).cumsum(axis=1)
    return ranks


def all_pairs(
    found: Neighborhoods, rule: Rule, wanted: Array | None = None, most: int = MOST_LISTED
) -> Pairs:
    """Every neighbour of the query rows flagged in `wanted`, or else of all."""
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
        votes = Ballot(block, found.index, leave_out=False).count(rule)
        line_lengths = (rows_at_point[votes.block.neighbors] * votes.inside).sum(axis=1)
        listed += wanted_at_query[block.queries] @ line_lengths
        if listed > most:
            raise TooManyPairsError(
                f"more than {most:,} neighbors to list; narrow it with if or in"
            )
        piece, piece_ranks = _as_rows(found, rule, votes, wanted)
        pieces.append(piece)
        ranks.append(piece_ranks)
    entries = Pairs.join(pieces)
    return entries.take(np.lexsort((entries.neighbors, np.concatenate(ranks), entries.rows)))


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


def nearest_rows(found: Neighborhoods, rule: Rule, k: int) -> tuple[Array, Array]:
    """For each query row, the k nearest training rows and their distances, equals in row order.

    Each copy of a row fills a place. Places that stay empty, as under a radius, hold -1 and NaN.
    """
    measure = found.index.measure
    row_copies = found.index.rows.copies
    starts = found.index.distinct.starts
    rows_by_point = found.index.distinct.point_of_rows().argsort(kind="stable")
    first_rows = rows_by_point[starts[:-1]]
    rows_at_point = np.diff(starts)
    has_copies = found.index.copies > 1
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
        block, inside, *_ = Ballot(block, found.index, leave_out=False).count(rule)
        # Most lines have no ties and no copies, so their points are their answer as they stand.
        is_doubtful = gather(has_copies, block.neighbors)
        is_doubtful[:, 1:] |= _ties(measure, block.distances)
        doubtful = np.flatnonzero((is_doubtful & inside).any(axis=1))
        places = (block.queries, slice(min(k, inside.shape[1])))
        rows = gather(first_rows, block.neighbors[:, :k])
        neighbors[places] = np.where(inside[:, :k], rows, -1)
        distances[places] = np.where(inside[:, :k], measure.report(block.distances[:, :k]), np.nan)
        block = block.lines(doubtful)
        # No more than a point's first k rows can matter.
        taken = np.minimum(rows_at_point[block.neighbors], k) * inside[doubtful]
        for part in batches(taken.sum(axis=1)):
            fill(block.lines(part), taken[part])

    found.workers.run(fill_block, found.blocks())
    query_of_row = found.queries.point_of_rows()
    return neighbors.take(query_of_row, axis=0), distances.take(query_of_row, axis=0)
