"""From votes to estimates: a likelihood for each group, a mean or a median."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from knncli.engine.arrays import PIECE, Array, expand, gather, slices
from knncli.engine.neighborhoods import Index
from knncli.engine.sample import Estimate
from knncli.engine.search.distinct import Distinct
from knncli.engine.search.problem import Block
from knncli.engine.votes import Votes


class Outcome:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.members = index.members

    def line_costs(self, block: Block) -> Array:
        """How many numbers each line's estimate takes, so that work can be cut to size."""
        lines, width = block.neighbors.shape
        starts = self.members.starts
        if starts[-1] == len(starts) - 1:
            return np.full(lines, width + self.index.sample.groups)
        sizes = starts[block.neighbors + 1] - starts[block.neighbors]
        return sizes.sum(axis=1) + self.index.sample.groups

    def estimates(self, votes: Votes, queries: Distinct) -> Iterator[Estimate]:
        raise NotImplementedError

    def _members_of(self, points: Array, votes: Array) -> tuple[Array, Array, Array]:
        """For each member of each entry: its line, its place in `members`, and its vote."""
        lines, width = points.shape
        member, entry = expand(self.members.starts, points.ravel("F"))
        line, votes = np.tile(np.arange(lines), width), votes.ravel("F")
        if len(entry) > len(line):
            line, votes = line[entry], votes[entry]
        return line, member, self.members.weights.take(member) * votes


class Likelihoods(Outcome):
    """k_j and n_j for each group j, where k_j sums the votes of its members."""

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self.groups = index.sample.groups
        self.sizes = np.maximum(index.sample.group_sizes(), 1)

    def _tally(self, points: Array, votes: Array) -> Array:
        line, member, weights = self._members_of(points, votes)
        cells = self.members.outcomes.take(member) * len(points) + line
        return np.bincount(cells, weights, self.groups * len(points)).reshape(self.groups, -1)

    def estimates(self, votes: Votes, queries: Distinct) -> Iterator[Estimate]:
        block = votes.block
        tally = self._tally(block.neighbors, votes.votes)
        if votes.own_vote is not None:
            at_home = self._tally(block.queries[:, None], np.ones(len(block.queries)))
        all_rows, all_lines = queries.rows_of(block.queries)
        for part in slices(len(all_rows), PIECE // self.groups):
            rows, lines = all_rows[part], all_lines[part]
            counts, twins = tally.take(lines, axis=1), None
            if votes.own_vote is not None:
                twins = at_home.take(lines, axis=1)
                twins[self.index.sample.y[rows], np.arange(len(rows))] -= 1
                counts += twins * votes.own_vote[lines]
            yield Estimate(rows, counts, self.sizes, partial(self._closest, votes, lines, twins))

    def _closest(
        self, votes: Votes, lines: Array, twins: Array | None, tied: Array, columns: Array
    ) -> Array:
        needed, place = np.unique(lines[columns], return_inverse=True)
        block = votes.block.lines(needed)
        member, entry = expand(self.members.starts, block.neighbors.ravel())
        distances = np.where(votes.inside[needed], block.distances, np.inf).ravel()[entry]
        nearest = np.full((self.groups, len(needed)), np.inf)
        line = entry // block.neighbors.shape[1]
        np.minimum.at(nearest, (self.members.outcomes[member], line), distances)
        nearest = nearest[:, place]
        if twins is not None and votes.own_distance is not None:
            own = np.where(twins[:, columns] > 0, votes.own_distance[lines[columns]], np.inf)
            nearest = np.minimum(nearest, own)
        nearest[~tied] = np.inf
        return nearest <= self.index.measure.reach(nearest.min(axis=0))


class Means(Outcome):
    def __init__(self, index: Index) -> None:
        super().__init__(index)
        starts, outcomes, weights = self.members
        self.sums = np.add.reduceat(outcomes * weights, starts[:-1])

    def line_costs(self, block: Block) -> Array:
        return np.full(len(block.queries), block.neighbors.shape[1])

    def estimates(self, votes: Votes, queries: Distinct) -> Iterator[Estimate]:
        block, copies = votes.block, self.index.copies
        rows, lines = queries.rows_of(block.queries)
        total = np.einsum("ij,ij->i", votes.votes, gather(self.sums, block.neighbors))[lines]
        weight = np.einsum("ij,ij->i", votes.votes, gather(copies, block.neighbors))[lines]
        if votes.own_vote is not None:
            own_vote, point = votes.own_vote[lines], block.queries[lines]
            total += own_vote * (self.sums[point] - self.index.sample.y[rows])
            weight += own_vote * (copies[point] - 1)
        yield Estimate(rows, total / np.where(weight > 0, weight, np.nan))


class Medians(Outcome):
    """The value with half the vote on each side, or the midpoint of two such values."""

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self.levels, self.ranks = np.unique(self.members.outcomes, return_inverse=True)

    def estimates(self, votes: Votes, queries: Distinct) -> Iterator[Estimate]:
        points, cast = votes.block.neighbors, votes.votes
        rows, lines = queries.rows_of(votes.block.queries)
        own_vote, own_value = np.zeros(len(rows)), np.full(len(rows), np.inf)
        if votes.own_vote is not None:
            points = np.column_stack([points, votes.block.queries])
            cast = np.column_stack([cast, votes.own_vote])
            own_vote, own_value = votes.own_vote[lines], self.index.sample.y[rows]
        line, member, weights = self._members_of(points, cast)
        order = np.argsort(line * len(self.levels) + self.ranks[member])
        values, running = self.members.outcomes[member[order]], np.cumsum(weights[order])
        ends = running[np.cumsum(np.bincount(line)) - 1]
        before = np.append(0, ends[:-1])[lines]
        total = ends[lines] - before - own_vote
        rounding = np.minimum(1e-9 * total, 0.25)

        def value_at(share: Array) -> Array:
            # From the left-out row's value upwards, the running vote includes one copy too many.
            below, above = (
                values.take(running.searchsorted(before + share + extra), mode="clip")
                for extra in (0, own_vote)
            )
            return np.where(below < own_value, below, above)

        middle = value_at(total / 2 - rounding) / 2 + value_at(total / 2 + rounding) / 2
        yield Estimate(rows, np.where(total > 0.5, middle, np.nan))
