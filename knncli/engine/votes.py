"""Who is a neighbour, and what their vote weighs."""

from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import Array, gather, running_totals
from knncli.engine.neighborhoods import Index
from knncli.engine.search.problem import Block


class Rule(NamedTuple):
    """The k nearest rows vote or, if a radius is given in the measure's reported units, all within
    it.
    """

    k: int = 1
    radius: float | None = None
    vote: str = "uniform"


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

    def __init__(self, block: Block, index: Index, leave_out: bool) -> None:
        self.block = block
        self.measure = index.measure
        self.copies = gather(index.copies, block.neighbors)
        self.own = None
        if leave_out:
            self.own = block.neighbors == block.queries[:, None]
            self.copies -= self.own
        self.running = running_totals(self.copies)

    def count(self, rule: Rule) -> Votes:
        if rule.radius is None:
            edge = self.block.kth_distance(self.running, rule.k)
        else:
            edge = np.full(len(self.copies), self.measure.unreport(rule.radius))
        limits = self.measure.reach(edge)
        block = self.block.within(limits)
        width = block.distances.shape[1]
        inside = block.distances <= limits[:, None]
        if self.own is not None:
            inside &= self.copies[:, :width] > 0
        votes = (
            inside if rule.vote == "uniform" else self._weigh(block.distances, inside, rule, edge)
        )
        if self.own is None or not (own := self.own[:, :width] & inside).any():
            return Votes(block, inside, votes)
        own_distance = np.where(own, block.distances, np.inf).min(axis=1)
        return Votes(block, inside & ~own, votes * ~own, (votes * own).sum(axis=1), own_distance)

    def _weigh(self, distances: Array, inside: Array, rule: Rule, edge: Array) -> Array:
        """Weights come from ratios of distances, which cannot overflow as powers can."""
        measure = self.measure
        distances = np.where(distances > measure.absolute_tie, distances, 0)
        first = distances[np.arange(len(inside)), inside.argmax(axis=1)][:, None]
        with np.errstate(all="ignore"):
            if rule.vote == "inverse":
                weights = np.where(
                    first == 0, distances == 0, (first / distances) ** measure.exponent
                )
            else:
                last = edge[:, None]
                closeness = 1 - (distances / last) ** measure.exponent
                weights = closeness / (1 - (first / last) ** measure.exponent)
                weights[measure.reach(distances) >= last] = 0
                weights = np.where(measure.reach(first) >= last, 1, weights)
        return np.where(inside, weights, 0)
