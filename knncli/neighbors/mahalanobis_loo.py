"""Leave-one-out with the Mahalanobis transform, where each row sees the data in its own metric.

In whitened coordinates the pooled covariance is I. Without a row whose residual is v, its inverse
is s (I + b v v'), and the Cholesky factor of that has a closed form. So each row's distances cost
O(p) a neighbour, and an ordinary search can propose the candidates.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import PIECE, ROUNDING, Array, ComputeError, slices
from knncli.compute.distinct_rows import distinct
from knncli.compute.workers import Advance, Workers
from knncli.learning.sample import Sample
from knncli.learning.transform import pooling_groups
from knncli.neighbors.index import Index, Neighborhoods
from knncli.neighbors.measures import Minkowski
from knncli.neighbors.search.choose import search
from knncli.neighbors.search.problem import Block, Problem, sorted_block
from knncli.neighbors.votes import Rule
from knncli.stats import moments

# Without a row, at least this share of the variance must remain in every direction.
LEAST_REMAINDER = 1e-9
# The first search asks for this many points more than k, and each later one for GROWTH times more.
SPARE_POINTS = 3
GROWTH = 4


class Removal(NamedTuple):
    """The weight that goes with each left-out row, and what the others' are then multiplied by."""

    weights: Array | float = 1.0
    rescaling: Array | float = 1.0

    @staticmethod
    def of(sample: Sample, rows: Array | slice) -> "Removal":
        if not sample.surveyed:
            return Removal()
        weights = sample.weights[rows]
        return Removal(weights, (sample.size - 1) / (sample.size - weights))


class Downdate(NamedTuple):
    """The inverse covariance without each row: shrink * (I + boost * residual residual')."""

    residuals: Array
    boost: Array
    shrink: Array

    @staticmethod
    def of(residuals: Array, group_sizes: Array, freedom: float, removal: Removal) -> "Downdate":
        """For whitened residuals, and the weight of each row's group."""
        remaining = group_sizes - removal.weights
        alone = remaining <= 0  # such a row takes its group along, and the covariance stays
        leverage = removal.weights * group_sizes / np.where(alone, 1, remaining)
        rest = freedom - leverage * np.einsum("ij,ij->i", residuals, residuals)
        if (rest < LEAST_REMAINDER * freedom).any():
            raise ComputeError(
                "leave-one-out is not possible: without one of the rows, the covariance matrix "
                "is singular; drop the predictor that only this row varies in, or add rows"
            )
        shrink = np.where(alone, 1, (freedom - 1) / freedom) / removal.rescaling
        return Downdate(residuals, boost=leverage / rest, shrink=shrink)

    def factor(self, rows: Array) -> tuple[Array, Array]:
        """The Cholesky factor of I + b v v' has `diagonal`, and v_i * below_j under it."""
        v = self.residuals[rows]
        boost = self.boost[rows, None]
        after = 1 + boost * np.cumsum(v**2, axis=1)
        before = np.column_stack([np.ones(len(v)), after[:, :-1]])
        diagonal = np.sqrt(after / before)
        below = boost * v / np.sqrt(after * before)
        return diagonal, below

    def apply(self, rows: Array, points: Array) -> Array:
        """Each line of points, in the coordinates of its row."""
        diagonal, below = self.factor(rows)
        later = np.zeros_like(points)
        products = points * self.residuals[rows, None]
        # For each variable, the sum of the products of the variables after it.
        later[..., :-1] = np.cumsum(products[..., :0:-1], axis=-1)[..., ::-1]
        moved = points * diagonal[:, None] + later * below[:, None]
        return moved * np.sqrt(self.shrink[rows])[:, None, None]

    def least_stretch(self, rows: Array, power: float) -> Array:
        """A share of its old length that every vector keeps."""
        kept = 1
        if power != 2:  # in L2, the factor can only lengthen a vector
            _, below = self.factor(rows)
            spill = np.abs(below).sum(axis=1) * np.abs(self.residuals[rows]).sum(axis=1)
            # No norm is further from L2 than this, whatever the factor.
            by_way_of_l2 = below.shape[1] ** -abs(0.5 - 1 / power)
            kept = np.maximum(1 - spill, by_way_of_l2)
        return kept * np.sqrt(self.shrink[rows]) * (1 - ROUNDING)


class Proposal(NamedTuple):
    """Points found in the metric of all the rows, and each line's floor in that metric."""

    block: Block
    floor: Array


class DowndatedSearch:
    """Finds the neighbours of each training row, in the metric that the other rows give."""

    def __init__(self, whole: Index, sample: Sample, rule: Rule, workers: Workers) -> None:
        self.workers = workers
        measure = whole.measure
        whitened = whole.transform.apply(sample.x)
        group, groups = pooling_groups(sample)
        # Equal rows of different groups or survey weights see different metrics, so stay apart.
        apart = np.column_stack([group, sample.weights]) if sample.surveyed else group
        self.index = Index(
            sample, whole.transform, measure, distinct(whitened, workers, apart=apart)
        )
        merged = self.index.distinct
        points = merged.points
        sizes = np.bincount(group, sample.weights, groups)
        means = moments.group_means(whitened, sample.weights, group, groups)
        first_rows = merged.order[merged.starts[:-1]]
        point_groups = group[first_rows]
        freedom = sizes.sum() - np.count_nonzero(sizes)
        self.downdate = Downdate.of(
            points - means[point_groups],
            sizes[point_groups],
            freedom,
            Removal.of(sample, first_rows),
        )
        homes = np.arange(len(points))
        radius = None if rule.radius is None else measure.unreport(rule.radius)
        self.problem = Problem(
            measure, points, self.index.copies, points, homes, rule.k + 1, radius
        )

    def neighborhoods(self) -> Neighborhoods:
        return Neighborhoods(self.index, self.index.distinct, self.workers, self._blocks)

    def _blocks(self, advance: Advance) -> Iterator[Block]:
        count = len(self.problem.points)
        waiting = np.arange(count)
        wanted = self.problem.k + SPARE_POINTS
        while len(waiting):
            unsettled = []
            for block, rest in self.workers.map(self._refine, self._candidates(waiting, wanted)):
                unsettled.append(rest)
                advance(len(block.queries) / count)
                if len(block.queries):
                    yield block
            waiting = np.sort(np.concatenate(unsettled))
            wanted *= GROWTH

    def _candidates(self, rows: Array, wanted: int) -> Iterator[Proposal]:
        if wanted >= len(self.problem.points) or not self.problem.measure.shift_invariant:
            return self._all_points(rows)
        return self._nearest_points(rows, wanted)

    def _all_points(self, rows: Array) -> Iterator[Proposal]:
        points = self.problem.points
        for part in slices(len(rows), PIECE // points.size):
            queries = rows[part]
            shape = (len(queries), len(points))
            everything = np.broadcast_to(np.arange(len(points)), shape)
            block = Block(queries, everything, np.zeros(shape))
            yield Proposal(block, floor=np.full(len(queries), np.inf))

    def _nearest_points(self, rows: Array, wanted: int) -> Iterator[Proposal]:
        points = self.problem.points
        count, columns = points.shape
        queries = points if len(rows) == count else points[rows]
        problem = Problem(self.problem.measure, points, np.ones(count), queries, rows, wanted)
        for found in search(problem, self.workers):
            width = found.neighbors.shape[1]
            for part in slices(len(found.queries), PIECE // (width * columns)):
                lines, neighbors, distances = found.lines(part)
                block = Block(rows[lines], neighbors, distances)
                yield Proposal(block, floor=distances[:, wanted - 1])

    def _refine(self, candidates: Proposal) -> tuple[Block, Array]:
        """The lines that these candidates settle, and the rows that need more of them."""
        rows, neighbors, old_distances = candidates.block
        measure = self.problem.measure
        # Each line is the row's own point, followed by its candidates.
        lines = self.problem.points[np.column_stack([rows, neighbors])]
        moved = measure.prepare(self.downdate.apply(rows, lines))
        distances = measure.distance(moved[:, 1:], moved[:, :1])
        distances = np.where(old_distances < np.inf, distances, np.inf)  # filling stays filling
        block = sorted_block(rows, neighbors, distances)
        limits = self.problem.limits(block)
        settled = candidates.floor == np.inf
        if isinstance(measure, Minkowski):
            settled |= limits < candidates.floor * self.downdate.least_stretch(rows, measure.power)
        return self.problem.finish(block.lines(settled), limits[settled]), rows[~settled]
