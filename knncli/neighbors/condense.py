"""Hart's condensed nearest neighbour: the few rows that 1-NN needs to classify the rest."""

import numpy as np

from knncli.compute.arrays import Array, slices
from knncli.compute.distinct_rows import distinct
from knncli.compute.workers import Workers
from knncli.learning.decision import POSTERIOR_TIE, UNCLASSIFIED
from knncli.neighbors.knn import Knn
from knncli.neighbors.measures import Measure
from knncli.neighbors.search.choose import search
from knncli.neighbors.search.problem import Problem

ROLES = ("outlier", "prototype", "absorbed")
OUTLIER, PROTOTYPE, ABSORBED = range(3)
BATCH = 1024


def outliers(knn: Knn, left_out: Array, priors: Array) -> Array:
    """Rows put in a wrong group, and rows outvoted by kept rows at the same point."""
    sample = knn.sample
    wrong = (left_out != sample.y) & (left_out != UNCLASSIFIED)
    point = knn.index.distinct.point_of_rows()
    _, cell = np.unique(point * sample.groups + sample.y, return_inverse=True)
    kept_weight = np.bincount(cell, np.where(wrong, 0, sample.weights))[cell]
    score = kept_weight * (priors / sample.group_sizes())[sample.y]
    best = np.zeros(len(knn.index.copies))
    np.maximum.at(best, point, score)
    return wrong | (score < best[point] * (1 - POSTERIOR_TIE))


def roles(knn: Knn, outlier: Array, workers: Workers) -> Array:
    result = np.where(outlier, OUTLIER, ABSORBED)
    kept = np.flatnonzero(~outlier)
    if len(kept):
        groups = knn.sample.y[kept]
        merged = distinct(knn.index.coordinates(knn.sample.x[kept]), workers, apart=groups)
        first_row = np.minimum.reduceat(merged.order, merged.starts[:-1])
        measure = knn.measure.without_horizon()
        with workers.locally():
            condenser = _Condenser(measure, merged.points, groups[first_row], workers)
            chosen, unsure = condenser.run()
        # One row stands for its duplicates, unless another group's prototype is as near to them.
        result[kept[first_row[chosen]]] = PROTOTYPE
        result[kept[unsure[merged.point_of_rows()]]] = PROTOTYPE
    return result


class _Condenser:
    def __init__(self, measure: Measure, points: Array, groups: Array, workers: Workers) -> None:
        self.measure = measure
        self.workers = workers
        self.points = points
        self.groups = groups
        # The distance to the nearest prototype of each point's own group, and of any other.
        # Where one is clearly nearer, the other may be out of date.
        self.friend = np.full(len(points), np.inf)
        self.enemy = np.full(len(points), np.inf)
        self.prototypes: list[int] = []
        self.chosen = np.zeros(len(points), dtype=bool)

    def run(self) -> tuple[Array, Array]:
        """Which points are prototypes, and which of those 1-NN still gets wrong."""
        order = self._border_first()
        batches = [order[part] for part in slices(len(order), BATCH)]
        seen = [0] * len(batches)
        before = -1
        while before < len(self.prototypes):
            before = len(self.prototypes)
            for number, batch in enumerate(batches):
                unmet = np.array(self.prototypes[seen[number] :], dtype=int)
                self._meet(np.sort(batch), np.sort(unmet))
                self._scan(batch)
                seen[number] = len(self.prototypes)
        return self.chosen, self._unsure(self.friend, self.enemy)

    def _unsure(self, friend: Array, enemy: Array) -> Array:
        return enemy <= self.measure.reach(friend)

    def _meet(self, rows: Array, others: Array) -> None:
        """Note how near the nearest of `others` are. Both lists are in rising order."""
        if not len(rows) or not len(others):
            return
        problem = Problem(
            self.measure,
            self.points[others],
            np.ones(len(others)),
            self.points[rows],
            others.searchsorted(rows),
            k=1,
        )
        for block in search(problem, self.workers):
            met = rows[block.queries]
            same = self.groups[others[block.neighbors]] == self.groups[met, None]
            for nearest, kind in ((self.friend, same), (self.enemy, ~same)):
                nearest[met] = np.minimum(
                    nearest[met], np.where(kind, block.distances, np.inf).min(axis=1)
                )

    def _border_first(self) -> Array:
        """By distance to another group; equals go by group and coordinates, never by file order."""
        for group in np.unique(self.groups):
            self._meet(np.flatnonzero(self.groups == group), np.flatnonzero(self.groups != group))
        digits, exponents = np.frexp(self.enemy)
        self.enemy = np.full(len(self.points), np.inf)
        margins = np.ldexp(digits.round(9), exponents)
        order = np.argsort(margins)
        rising = margins[order]
        repeated = rising[1:][rising[1:] == rising[:-1]]
        tied = np.isin(rising, repeated)
        equals = order[tied]
        order[tied] = equals[
            np.lexsort((*self.points[equals].T[::-1], self.groups[equals], margins[equals]))
        ]
        return order

    def _scan(self, batch: Array) -> None:
        """Take the batch's points in turn, and make a prototype of each that 1-NN gets wrong."""
        friend = self.friend[batch]
        enemy = self.enemy[batch]
        groups = self.groups[batch]
        points = self.points[batch]
        is_open = ~self.chosen[batch]
        while (wrong := is_open & self._unsure(friend, enemy)).any():
            at = int(wrong.argmax())
            is_open[: at + 1] = False
            self.chosen[batch[at]] = True
            self.prototypes.append(batch[at])
            distances = self.measure.distance(points, points[at : at + 1])
            same = groups == groups[at]
            np.minimum(friend, distances, out=friend, where=same)
            np.minimum(enemy, distances, out=enemy, where=~same)
        self.friend[batch] = friend
        self.enemy[batch] = enemy
