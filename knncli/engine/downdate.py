"""Leave-one-out with the Mahalanobis transform, where each row sees the data in its own metric.

In whitened coordinates the pooled covariance is I. Without a row whose residual is v, its inverse
is s (I + b v v'), and the Cholesky factor of that has a closed form. So each row's distances cost
O(p) a neighbour, and an ordinary search can propose the candidates.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from knncli.engine import moments
from knncli.engine.arrays import PIECE, Array, slices
from knncli.engine.distinct import distinct
from knncli.engine.failures import EngineError
from knncli.engine.measures import Measure, Minkowski
from knncli.engine.neighborhoods import Index, Neighborhoods
from knncli.engine.sample import Sample
from knncli.engine.search.method import search
from knncli.engine.search.problem import Block, Problem, sorted_block
from knncli.engine.transform import pooling_groups
from knncli.engine.workers import Advance, Workers


class Downdate(NamedTuple):
    """The inverse covariance without each row: shrink * (I + boost * residual residual')."""

    residuals: Array
    boost: Array
    shrink: Array

    @staticmethod
    def of(residuals: Array, group_sizes: Array, freedom: float) -> "Downdate":
        """For whitened residuals, and the size of each row's group."""
        alone = group_sizes == 1  # such a row takes its group along, and the covariance stays
        leverage = group_sizes / np.where(alone, 1, group_sizes - 1)
        rest = freedom - leverage * np.einsum("ij,ij->i", residuals, residuals)
        if (rest < 1e-9 * freedom).any():
            raise EngineError(
                "leave-one-out is not possible: without one of the rows, the covariance matrix "
                "is singular; drop the predictor that only this row varies in, or add rows"
            )
        return Downdate(residuals, leverage / rest, np.where(alone, 1, (freedom - 1) / freedom))

    def factor(self, rows: Array) -> tuple[Array, Array]:
        """The Cholesky factor of I + b v v' has `diagonal`, and v_i * below_j under it."""
        v, boost = self.residuals[rows], self.boost[rows, None]
        after = 1 + boost * np.cumsum(v**2, axis=1)
        before = np.column_stack([np.ones(len(v)), after[:, :-1]])
        return np.sqrt(after / before), boost * v / np.sqrt(after * before)

    def apply(self, rows: Array, points: Array) -> Array:
        """Each line of points, in the coordinates of its row."""
        diagonal, below = self.factor(rows)
        later = np.zeros_like(points)
        products = points * self.residuals[rows, None]
        later[..., :-1] = np.cumsum(products[..., :0:-1], axis=-1)[..., ::-1]
        moved = points * diagonal[:, None] + later * below[:, None]
        return moved * np.sqrt(self.shrink[rows])[:, None, None]

    def least_stretch(self, rows: Array, power: float) -> Array:
        """A share of its old length that every vector keeps."""
        diagonal, below = self.factor(rows)
        spill = np.abs(below).sum(axis=1) * np.abs(self.residuals[rows]).sum(axis=1)
        kept = (
            1 if power == 2 else np.maximum(1 - spill, diagonal.shape[1] ** -abs(0.5 - 1 / power))
        )
        return kept * np.sqrt(self.shrink[rows]) * (1 - 1e-11)


class DowndatedSearch:
    def __init__(
        self,
        whitened: Array,
        sample: Sample,
        measure: Measure,
        k: int,
        radius: float | None,
        workers: Workers,
    ) -> None:
        self.workers = workers
        group, groups = pooling_groups(sample)
        # Equal rows of different groups see different metrics, so they stay apart.
        self.index = Index(sample, measure, distinct(whitened, workers, apart=group))
        points, order, starts, *_ = self.index.distinct
        sizes = np.bincount(group, sample.weights, groups)
        means = moments.group_means(whitened, sample.weights, group, groups)
        own = group[order[starts[:-1]]]
        self.downdate = Downdate.of(
            points - means[own], sizes[own], sizes.sum() - np.count_nonzero(sizes)
        )
        self.problem = Problem(
            measure, points, self.index.copies, points, np.arange(len(points)), k, radius
        )

    def neighborhoods(self) -> Neighborhoods:
        return Neighborhoods(self.index, self.index.distinct, self.workers, self._blocks)

    def _blocks(self, advance: Advance) -> Iterator[Block]:
        count = len(self.problem.points)
        waiting, wanted = np.arange(count), self.problem.k + 3
        while len(waiting):
            unsettled = []
            for block, rest in self.workers.map(self._refine, self._candidates(waiting, wanted)):
                unsettled.append(rest)
                advance(len(block.queries) / count)
                if len(block.queries):
                    yield block
            waiting, wanted = np.sort(np.concatenate(unsettled)), wanted * 4

    def _candidates(self, rows: Array, wanted: int) -> Iterator[tuple[Block, Array]]:
        """Pieces of candidates, with the old distance that no other point is nearer than."""
        measure, points = self.problem.measure, self.problem.points
        count, columns = points.shape
        if wanted >= count or not measure.shift_invariant:
            for part in slices(len(rows), PIECE // points.size):
                lines = len(rows[part])
                everything = np.broadcast_to(np.arange(count), (lines, count))
                yield (
                    Block(rows[part], everything, np.zeros((lines, count))),
                    np.full(lines, np.inf),
                )
            return
        queries = points if len(rows) == count else points[rows]
        for found in search(
            Problem(measure, points, np.ones(count), queries, rows, wanted), self.workers
        ):
            for part in slices(len(found.queries), PIECE // (found.neighbors.shape[1] * columns)):
                block = found.lines(part)
                yield block._replace(queries=rows[block.queries]), block.distances[:, wanted - 1]

    def _refine(self, piece: tuple[Block, Array]) -> tuple[Block, Array]:
        (rows, neighbors, old), floor = piece
        measure, points = self.problem.measure, self.problem.points
        moved = measure.prepare(
            self.downdate.apply(rows, points[np.column_stack([rows, neighbors])])
        )
        distances = np.where(old < np.inf, measure.distance(moved[:, 1:], moved[:, :1]), np.inf)
        block = sorted_block(rows, neighbors, distances)
        limits = self.problem.limits(block)
        settled = floor == np.inf
        if isinstance(measure, Minkowski):
            settled |= limits < floor * self.downdate.least_stretch(rows, measure.power)
        return self.problem.finish(block.lines(settled), limits[settled]), rows[~settled]
