"""Finding the neighbours of rows that may be in the index themselves. None is its own neighbour."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from knncli.compute import row_ids
from knncli.compute.arrays import Array, even_slices
from knncli.compute.workers import Workers
from knncli.neighbors.index import Index, Neighborhoods
from knncli.neighbors.pairs import Pairs, all_pairs, nearest_rows
from knncli.neighbors.votes import Rule

NO_NEIGHBOR = -1
ROWS_AT_ONCE = 150_000  # a search holds several copies of its queries


class Nearest(NamedTuple):
    """For each row, its k nearest and their distances, with NO_NEIGHBOR and NaN in empty places.

    Equally near rows come in the index's order. `was_tied` marks the rows for which that order
    decided who was left out.
    """

    neighbors: Array
    distances: Array
    was_tied: Array

    @staticmethod
    def blank(rows: int, k: int) -> "Nearest":
        shape = (rows, k)
        return Nearest(np.full(shape, NO_NEIGHBOR), np.full(shape, np.nan), np.zeros(rows, bool))

    def put(self, rows: Array | slice, found: "Nearest") -> None:
        for whole, part in zip(self, found, strict=True):
            whole[rows] = part


class _Search(NamedTuple):
    """Some of the rows. If they are in the index, `own` says where, and `rule` has a place more."""

    rows: Array
    found: Neighborhoods
    rule: Rule
    own: Array | None


def _searches(
    index: Index, x: Array, ids: Array, rule: Rule, workers: Workers
) -> Iterator[_Search]:
    deeper = rule._replace(k=rule.k + 1)
    if index.has_just(x, ids):
        rows = np.arange(len(x))
        yield _Search(rows, index.around_own_rows(rule.k, rule.radius, workers), deeper, rows)
        return
    own = row_ids.places(index.rows.ids, ids)
    members = np.flatnonzero(own >= 0)
    if len(members):
        found = index.around(x[members], deeper.k, rule.radius, workers)
        yield _Search(members, found, deeper, own[members])
    others = np.flatnonzero(own < 0)
    if len(others):
        found = index.around(x[others] if len(members) else x, rule.k, rule.radius, workers)
        yield _Search(others, found, rule, None)


def nearest(index: Index, x: Array, ids: Array, k: int, workers: Workers) -> Nearest:
    """The k nearest of each row of x. Its id says whether it is one of the index's rows."""
    # Each batch prepares the index for its search anew, so none is smaller than the index.
    batches = list(even_slices(len(x), max(ROWS_AT_ONCE, len(index.rows.x))))
    if len(batches) == 1:
        return _nearest(index, x, ids, k, workers)
    whole = Nearest.blank(len(x), k)
    with workers.as_one_job(searches=len(batches)):
        for batch in batches:
            whole.put(batch, _nearest(index, x[batch], ids[batch], k, workers))
    return whole


def _nearest(index: Index, x: Array, ids: Array, k: int, workers: Workers) -> Nearest:
    parts = []
    for search in _searches(index, x, ids, Rule(k), workers):
        # The place after the last is filled only by a tie.
        neighbors, distances = nearest_rows(search.found, search.rule, search.rule.k + 1)
        if search.own is not None:
            others = neighbors != search.own[:, None]
            others[others.all(axis=1), -1] = False  # its duplicates crowded the row itself out
            neighbors = neighbors[others].reshape(-1, k + 1)
            distances = distances[others].reshape(-1, k + 1)
        was_tied = neighbors[:, k] != NO_NEIGHBOR
        parts.append((search.rows, Nearest(neighbors[:, :k], distances[:, :k], was_tied)))
    if len(parts) == 1:
        return parts[0][1]
    whole = Nearest.blank(len(x), k)
    for rows, part in parts:
        whole.put(rows, part)
    return whole


def pairs(index: Index, x: Array, ids: Array, rule: Rule, workers: Workers, most: int) -> Pairs:
    """Each row of x with each of its neighbours, ties included, nearest first.

    It raises TooManyPairsError past about `most` of them.
    """
    parts = []
    for search in _searches(index, x, ids, rule, workers):
        with_themselves = 0 if search.own is None else len(search.own)
        found = all_pairs(search.found, search.rule, most=most + with_themselves)
        if search.own is not None:
            found = found.take(found.neighbors != search.own[found.rows])
        parts.append(found._replace(rows=search.rows[found.rows]))
        most -= len(found.rows)
    return Pairs.in_order(parts)
