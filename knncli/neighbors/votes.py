"""Who is a neighbour, and what their vote weighs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array, ComputeError, gather, running_totals
from knncli.neighbors.index import Index
from knncli.neighbors.measures import Measure
from knncli.neighbors.search.problem import Block


class Rule(NamedTuple):
    """Which rows vote, and how.

    They are the k nearest or, if there is a radius, all within it. The radius is in the measure's
    reported units. A function to `weigh` a table of distances takes the place of the vote.
    """

    k: int = 1
    radius: float | None = None
    vote: str = "uniform"
    weigh: Callable[[Array], Array] | None = None


class Votes(NamedTuple):
    """For each entry of a block: whether it is a neighbour, and the vote of each of its rows.

    When a row is left out, its own point is taken out of both arrays. What remains of that point
    votes with `own_vote`, from `own_distance`, which is infinite where nothing does remain.
    """

    block: Block
    inside: Array
    votes: Array
    own_vote: Array | None = None
    own_distance: Array | None = None


class Ballot:
    """A block, ready to be counted under any rule that its search covers."""

    def __init__(self, block: Block, index: Index, *, leave_out: bool) -> None:
        self.block = block
        self.measure = index.measure
        self.copies = gather(index.copies, block.neighbors)
        self.own = None
        if leave_out:
            self.own = block.neighbors == block.queries[:, None]
            self.copies -= self.own  # one copy fewer, at the query's own point
        self.running = running_totals(self.copies)

    def count(self, rule: Rule) -> Votes:
        """The votes, with a left-out row's own point set apart."""
        votes = self.count_points(rule)
        if self.own is None:
            return votes
        width = votes.inside.shape[1]
        return _set_apart(votes, own=self.own[:, :width] & votes.inside)

    def count_points(self, rule: Rule) -> Votes:
        """The votes, with a left-out row's own point among the others if it has other rows."""
        # The edge is the distance at which the neighbourhood ends, ties aside.
        if rule.radius is None:
            edge = self.block.kth_distance(self.running, rule.k)
        else:
            edge = np.full(len(self.copies), self.measure.unreport(rule.radius))
        edge = np.minimum(edge, self.measure.horizon)
        limits = self.measure.reach(edge)
        block = self.block.within(limits)
        width = block.distances.shape[1]
        inside = block.distances <= limits[:, None]
        if self.own is not None:
            inside &= self.copies[:, :width] > 0
        if rule.weigh:
            # Places that are not inside must not spoil a function that looks along a line.
            distances = self.measure.report(np.minimum(block.distances, limits[:, None]))
            return Votes(block, inside, _weights_by(rule.weigh, distances, inside))
        if rule.vote == "uniform":
            return Votes(block, inside, inside)
        weights = vote_weights(self.measure, block.distances, inside, rule.vote, edge)
        return Votes(block, inside, weights)


def vote_weights(
    measure: Measure, distances: Array, inside: Array, vote: str, edge: Array
) -> Array:
    """Weights come from ratios of distances, which cannot overflow as powers can."""
    distances = measure.for_votes(distances)
    first = distances[np.arange(len(inside)), inside.argmax(axis=1)][:, None]
    with np.errstate(all="ignore"):
        if vote == "inverse":
            weights = _inverse_weights(measure, distances, first)
        elif vote == "kernel":
            weights = np.exp(_reported(measure, first) - _reported(measure, distances))
        else:
            weights = _dudani_weights(measure, distances, first, measure.for_votes(edge)[:, None])
    return np.where(inside, weights, 0)


def _weights_by(weigh: Callable[[Array], Array], distances: Array, inside: Array) -> Array:
    """If some weights are infinite, as 1 / 0 is, only those rows vote."""
    weights = np.asarray(weigh(distances), dtype=float)
    if weights.shape != distances.shape or not (weights[inside] >= 0).all():
        raise ComputeError(
            "the function for weights must give a number of at least 0 for each distance"
        )
    weights = np.where(inside, weights, 0)
    if not weights.any(axis=1).all():
        raise ComputeError("the function for weights gives 0 to all the neighbors of some row")
    is_infinite = np.isinf(weights)
    return np.where(is_infinite.any(axis=1, keepdims=True), is_infinite, weights)


def _reported(measure: Measure, for_votes: Array) -> Array:
    return measure.factor * for_votes**measure.exponent


def _inverse_weights(measure: Measure, distances: Array, first: Array) -> Array:
    """Weights in inverse proportion to dissimilarity. If any rows are at 0, only they vote."""
    return np.where(first == 0, distances == 0, (first / distances) ** measure.exponent)


def _dudani_weights(measure: Measure, distances: Array, first: Array, last: Array) -> Array:
    """Weights that fall from 1 at the first neighbour to 0 at the last, or 1 if those two tie."""
    closeness = 1 - (distances / last) ** measure.exponent
    weights = closeness / (1 - (first / last) ** measure.exponent)
    weights[measure.reach(distances) >= last] = 0
    return np.where(measure.reach(first) >= last, 1, weights)


def _set_apart(votes: Votes, own: Array) -> Votes:
    """Take the entries marked as a query's own point out of the lines."""
    if not own.any():
        return votes
    others = ~own
    return Votes(
        votes.block,
        inside=votes.inside & others,
        votes=votes.votes * others,
        own_vote=(votes.votes * own).sum(axis=1),
        own_distance=np.where(own, votes.block.distances, np.inf).min(axis=1),
    )
