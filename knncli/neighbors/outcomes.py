"""The ways of combining neighbours' outcomes: a likelihood for each group, a mean or a median.

To add one, write its class and give it a name in AVERAGES. `statistic()` then takes that name.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import PIECE, Array, expand, gather, run_starts, slices
from knncli.compute.distinct_rows import Distinct
from knncli.learning.adjusting import Adjusting
from knncli.learning.adjusting_fit import as_chances
from knncli.learning.sample import Estimate, Sample
from knncli.neighbors.index import Index
from knncli.neighbors.search.problem import Block
from knncli.neighbors.votes import Votes

Counter = Callable[[Votes], Iterator[Estimate]]
LARGEST_EXPONENT = 600


class Members(NamedTuple):
    """Distinct outcomes and their weights. Point i has those in starts[i]:starts[i + 1]."""

    starts: Array
    outcomes: Array
    weights: Array


def members_of(index: Index, sample: Sample) -> Members:
    """Merge the rows of each point that have the same outcome."""
    rows = index.distinct
    if len(rows.order) == len(rows.points):
        return Members(rows.starts, sample.y.take(rows.order), index.weights)
    if sample.groups:
        levels = np.arange(sample.groups)
        ranks = sample.y
    else:
        levels, ranks = np.unique(sample.y, return_inverse=True)
    # One number stands for each pairing of a point and an outcome.
    row_pairings = rows.point_of_rows() * len(levels) + ranks
    if len(rows.points) * len(levels) <= 4 * len(rows.order):  # counting is quicker than sorting
        totals = np.bincount(row_pairings, sample.weights)
        pairings = np.flatnonzero(totals)
        weights = totals[pairings]
    else:
        pairings, member_of_row = np.unique(row_pairings, return_inverse=True)
        weights = np.bincount(member_of_row, sample.weights)
    starts = run_starts(pairings // len(levels))
    return Members(starts, levels[pairings % len(levels)], weights)


class Combiner:
    """A way to turn the neighbours' votes into an estimate for each query row."""

    def __init__(self, index: Index, sample: Sample, members: Members) -> None:
        self.index = index
        self.sample = sample
        self.members = members

    def line_costs(self, block: Block) -> Array:
        """How many numbers each line's estimate takes, so that work can be cut to size."""
        lines, width = block.neighbors.shape
        starts = self.members.starts
        if starts[-1] == len(starts) - 1:  # each point has one member
            return np.full(lines, width + self.sample.groups)
        sizes = starts[block.neighbors + 1] - starts[block.neighbors]
        return sizes.sum(axis=1) + self.sample.groups

    def counter(self, block: Block, queries: Distinct) -> Counter:
        """What turns the block's votes, under any rule, into estimates."""
        raise NotImplementedError

    def _closest(
        self, votes: Votes, lines: Array, twins: Array | None, tied: Array, columns: Array
    ) -> Array:
        """Narrow the tied groups of some rows, the `columns`, to those with the closest voter."""
        needed, place = np.unique(lines[columns], return_inverse=True)
        block = votes.block.lines(needed)
        member, entry = expand(self.members.starts, block.neighbors.ravel())
        distances = np.where(votes.inside[needed], block.distances, np.inf).ravel()[entry]
        nearest = np.full((self.sample.groups, len(needed)), np.inf)
        line = entry // block.neighbors.shape[1]
        np.minimum.at(nearest, (self.members.outcomes[member], line), distances)
        nearest = nearest[:, place]
        if twins is not None and votes.own_distance is not None:
            own = np.where(twins[:, columns] > 0, votes.own_distance[lines[columns]], np.inf)
            nearest = np.minimum(nearest, own)
        nearest[~tied] = np.inf
        return nearest <= self.index.measure.reach(nearest.min(axis=0))


class Voters:
    """The members behind a table of points, column by column, so that a smaller k is a prefix."""

    def __init__(self, members: Members, points: Array) -> None:
        self.lines = len(points)
        # For each voter: its member, its entry in the flattened table, and its line.
        self.member, self.entry = expand(members.starts, points.ravel("F"))
        self.line = np.tile(np.arange(self.lines), points.shape[1])
        self.one_each = len(self.entry) == points.size
        if not self.one_each:
            self.line = self.line[self.entry]
        self.weights = members.weights.take(self.member)

    def weighted(self, votes: Array) -> Array:
        """The vote of each member of the first columns, as many as `votes` has."""
        flat = votes.ravel("F")
        if not self.one_each:
            flat = flat[self.entry[: self.entry.searchsorted(len(flat))]]
        return self.weights[: len(flat)] * flat


class Likelihoods(Combiner):
    """k_j and n_j for each group j, where k_j sums the votes of its members."""

    def __init__(self, index: Index, sample: Sample, members: Members) -> None:
        super().__init__(index, sample, members)
        self.groups = sample.groups
        sizes = sample.group_sizes()
        self.sizes = np.where(sizes > 0, sizes, 1)

    def _tallier(self, points: Array) -> Callable[[Array], Array]:
        """From votes for these points to their sums, groups by lines."""
        voters = Voters(self.members, points)
        slots = self.members.outcomes.take(voters.member) * voters.lines + voters.line

        def tally(votes: Array) -> Array:
            weights = voters.weighted(votes)
            sums = np.bincount(slots[: len(weights)], weights, self.groups * voters.lines)
            return sums.reshape(self.groups, -1)

        return tally

    def counter(self, block: Block, queries: Distinct) -> Counter:
        rows, lines = queries.rows_of(block.queries)
        return partial(self._estimates, self._tallier(block.neighbors), rows, lines)

    def _estimates(
        self, tallier: Callable[[Array], Array], all_rows: Array, all_lines: Array, votes: Votes
    ) -> Iterator[Estimate]:
        tally = tallier(votes.votes)
        if votes.own_vote is not None:
            own = votes.block.queries[:, None]
            at_own_point = self._tallier(own)(np.ones(own.shape))
        for part in slices(len(all_rows), PIECE // self.groups):
            rows = all_rows[part]
            lines = all_lines[part]
            counts = tally.take(lines, axis=1)
            twins = None
            if votes.own_vote is not None:
                # A left-out row's twins are the other rows at its point, counted by group.
                twins = at_own_point.take(lines, axis=1)
                twins[self.sample.y[rows], np.arange(len(rows))] -= self.index.own_weights(rows)
                counts += twins * votes.own_vote[lines]
            yield Estimate(rows, counts, self.sizes, partial(self._closest, votes, lines, twins))


class Averages(Combiner):
    """A fitted value for each row."""

    def counter(self, block: Block, queries: Distinct) -> Counter:
        rows, lines = queries.rows_of(block.queries)
        return partial(self._estimates, rows, lines)

    def _estimates(self, rows: Array, lines: Array, votes: Votes) -> Iterator[Estimate]:
        raise NotImplementedError


class Means(Averages):
    """The mean of the neighbours' outcomes, weighted by their votes."""

    def __init__(self, index: Index, sample: Sample, members: Members) -> None:
        super().__init__(index, sample, members)
        starts, outcomes, weights = self.members
        self.sums = np.add.reduceat(outcomes * weights, starts[:-1])

    def line_costs(self, block: Block) -> Array:
        return np.full(len(block.queries), block.neighbors.shape[1])

    def _estimates(self, rows: Array, lines: Array, votes: Votes) -> Iterator[Estimate]:
        block = votes.block
        weights = self.index.weights
        total = np.einsum("ij,ij->i", votes.votes, gather(self.sums, block.neighbors))[lines]
        weight = np.einsum("ij,ij->i", votes.votes, gather(weights, block.neighbors))[lines]
        if votes.own_vote is not None:
            own_vote = votes.own_vote[lines]
            point = block.queries[lines]
            own_weight = self.index.own_weights(rows)
            total += own_vote * (self.sums[point] - own_weight * self.sample.y[rows])
            weight += own_vote * (weights[point] - own_weight)
        yield Estimate(rows, total / np.where(weight > 0, weight, np.nan))


class Medians(Averages):
    """The value with half the vote on each side, or the midpoint of two such values."""

    def __init__(self, index: Index, sample: Sample, members: Members) -> None:
        super().__init__(index, sample, members)
        self.levels, self.ranks = np.unique(self.members.outcomes, return_inverse=True)

    def _estimates(self, rows: Array, lines: Array, votes: Votes) -> Iterator[Estimate]:
        points = votes.block.neighbors
        cast = votes.votes
        own_vote = np.zeros(len(rows))
        own_value = np.full(len(rows), np.inf)
        if votes.own_vote is not None:
            # Rows at one point share a line, so the whole point votes, and each row is taken off.
            points = np.column_stack([points, votes.block.queries])
            cast = np.column_stack([cast, votes.own_vote])
            own_vote = votes.own_vote[lines] * self.index.own_weights(rows)
            own_value = self.sample.y[rows]
        values, running, ends = self._in_order(points, cast)
        before = np.append(0, ends[:-1])[lines]
        total = ends[lines] - before - own_vote
        rounding = np.minimum(1e-9 * total, 0.25)

        def value_at(share: Array) -> Array:
            # From the left-out row's value upwards, the running vote includes one copy too many.
            target = before + share
            below = values.take(running.searchsorted(target), mode="clip")
            above = values.take(running.searchsorted(target + own_vote), mode="clip")
            return np.where(below < own_value, below, above)

        middle = value_at(total / 2 - rounding) / 2 + value_at(total / 2 + rounding) / 2
        has_voters = cast.max(axis=1)[lines] > 0
        yield Estimate(rows, np.where(has_voters, middle, np.nan))

    def _in_order(self, points: Array, votes: Array) -> tuple[Array, Array, Array]:
        """Sort the voters by line, and then by outcome.

        Returns their outcomes, the running total of all votes, and that total at each line's end.
        """
        voters = Voters(self.members, points)
        order = np.argsort(voters.line * len(self.levels) + self.ranks[voters.member])
        values = self.members.outcomes[voters.member[order]]
        running = np.cumsum(voters.weighted(votes)[order])
        last_voters = np.cumsum(np.bincount(voters.line)) - 1
        return values, running, running[last_voters]


class Adjustment(NamedTuple):
    """The `baselines` of the training rows, and their points' weighted sums of `residuals`.

    Both have a column for the quantity, or for each group. The baseline of the row that is answered
    keeps a vote of its own: `reserve`, beside exp(-d) for each neighbour.
    """

    baselines: Array
    residuals: Array
    reserve: float
    floor: float  # the least chance of a group

    @staticmethod
    def of(index: Index, sample: Sample, baselines: Array, step: Adjusting) -> "Adjustment":
        residuals = -baselines
        if sample.groups:
            residuals[np.arange(len(sample.y)), sample.y] += 1
        else:
            residuals[:, 0] += sample.y
        points = index.distinct
        weighted = (residuals * sample.weights[:, None])[points.order]
        sums = np.add.reduceat(weighted, points.starts[:-1])
        return Adjustment(baselines, sums, float(step.reserve), float(step.floor))

    def own_votes(self, nearest: Array) -> Array:
        """In the unit of kernel votes, where the nearest neighbour, at this distance, has 1."""
        return self.reserve * np.exp(np.minimum(nearest, LARGEST_EXPONENT))


class Adjusted(Averages):
    """A row's baseline, plus the mean amount by which its neighbours exceed their own baselines."""

    def __init__(
        self,
        index: Index,
        sample: Sample,
        members: Members,
        adjustment: Adjustment,
        baselines: Array,
    ) -> None:
        super().__init__(index, sample, members)
        self.adjustment = adjustment
        self.baselines = baselines
        sizes = self.sample.group_sizes() if self.sample.groups else np.ones(1)
        self.sizes = np.where(sizes > 0, sizes, 1)

    def line_costs(self, block: Block) -> Array:
        return np.full(len(block.queries), block.neighbors.shape[1] * self.baselines.shape[1])

    def _estimates(self, rows: Array, lines: Array, votes: Votes) -> Iterator[Estimate]:
        block = votes.block
        sums = np.einsum("ij,ijk->ik", votes.votes, self.adjustment.residuals[block.neighbors])
        totals = np.einsum("ij,ij->i", votes.votes, gather(self.index.weights, block.neighbors))
        totals += self.adjustment.own_votes(self.index.measure.report(block.distances[:, 0]))
        answers = (
            self.baselines[rows] + (sums / np.where(totals > 0, totals, np.inf)[:, None])[lines]
        )
        if self.sample.groups:
            chances = as_chances(answers, self.adjustment.floor)
            yield Estimate(rows, chances.T, self.sizes, partial(self._closest, votes, lines, None))
        else:
            yield Estimate(rows, answers[:, 0])


# The ways to combine a quantity, by the name that statistic() takes.
AVERAGES: dict[str, type[Combiner]] = {"mean": Means, "median": Medians}
