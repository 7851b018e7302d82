"""How much of an adjusted model's answer comes from the neighbours, and not from the baseline."""

import numpy as np

from knncli.compute import row_ids
from knncli.compute.arrays import Array, gather
from knncli.compute.workers import Workers
from knncli.learning.folds import order_by_value
from knncli.learning.sample import Sample
from knncli.model.fit import Fit
from knncli.neighbors.index import Index
from knncli.neighbors.votes import vote_weights

MOST_ROWS = 1_000
FEWEST_ROWS = 20
MOST_NEIGHBORS = 2_000_000  # of all rows together; large clusters make each row's search deep


def neighbors_share(fit: Fit, workers: Workers) -> float:
    """The neighbours' total weight, as a mean over training rows that are each left out.

    A row takes its whole cluster with it. It is 1 where the baseline has no vote of its own.
    """
    knn = fit.knn("the neighbors' share")
    if knn.adjustment is None or not knn.adjustment.reserve:
        return 1.0
    index = knn.index
    rule = fit.spec.rule
    leaving = _Leaving(index)
    depth = rule.k + leaving.most_copies
    count = int(np.clip(MOST_NEIGHBORS // depth, FEWEST_ROWS, MOST_ROWS))
    chosen, draws = _evenly_by_value(fit.sample, np.argsort(fit.spec.names), count)
    found = index.around(fit.sample.x[chosen], depth, None, workers)
    shares = np.empty(len(chosen))
    for block in found.blocks():
        rows, lines = found.queries.rows_of(block.queries)
        distances = block.distances[lines]
        copies, weights = leaving.remaining(chosen[rows], block.neighbors[lines])
        # If fewer than k rows remain, they all vote.
        running = copies.cumsum(axis=1)
        kth = (running >= np.minimum(rule.k, running[:, -1:])).argmax(axis=1)
        edge = distances[np.arange(len(rows)), kth]
        inside = (distances <= index.measure.reach(edge)[:, None]) & (copies > 0)
        votes = vote_weights(index.measure, distances, inside, rule.vote, edge)
        totals = (votes * weights).sum(axis=1)
        nearest = np.where(inside, distances, np.inf).min(axis=1)
        shares[rows] = totals / (totals + knn.adjustment.own_votes(index.measure.report(nearest)))
    return float(np.average(shares, weights=draws))


def _evenly_by_value(sample: Sample, columns: Array, count: int) -> tuple[Array, Array]:
    """Rows at even steps of weight, in the order of their values, and how often each is met."""
    keys = [sample.weights / sample.copies]
    if sample.clusters is not None:
        keys.append(sample.clusters)
    order, _ = order_by_value(sample, columns, last_key=np.lexsort(keys).argsort())
    ends = sample.weights[order].cumsum() / sample.weights.sum()
    # A step that falls on the edge between two rows must not hang on its rounding.
    places = ends.round(10).searchsorted((np.arange(count) + 0.5) / count)
    return np.unique(order[places], return_counts=True)


class _Leaving:
    """What leaves the index with a row: its cluster, or else one observation."""

    def __init__(self, index: Index) -> None:
        sample = index.rows
        self.index = index
        if sample.clusters is None:
            self.clusters = np.arange(len(sample.x))
            copies = np.ones(len(sample.x))
        else:
            self.clusters = np.unique(sample.clusters, return_inverse=True)[1]
            copies = sample.copies
        self.most_copies = int(np.bincount(self.clusters, copies).max())
        pairings = self._pairings(self.clusters, index.distinct.point_of_rows())
        self.pairings, pairing_of_row = np.unique(pairings, return_inverse=True)
        self.copies = np.bincount(pairing_of_row, copies)
        self.weights = np.bincount(pairing_of_row, copies * sample.weights / sample.copies)

    def _pairings(self, clusters: Array, points: Array) -> Array:
        """One number for each pairing of a cluster and a point."""
        return clusters * len(self.index.copies) + points

    def remaining(self, rows: Array, points: Array) -> tuple[Array, Array]:
        """The copies and the weight at each row's line of points, once that row has left."""
        pairings = self._pairings(self.clusters[rows, None], points)
        places = row_ids.places(self.pairings, pairings.ravel()).reshape(points.shape)
        leaves = places >= 0
        copies = gather(self.index.copies, points) - np.where(leaves, self.copies[places], 0)
        weights = gather(self.index.weights, points) - np.where(leaves, self.weights[places], 0)
        return copies, weights
