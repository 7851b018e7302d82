"""Hart's condensed nearest neighbour: the few rows that 1-NN needs to classify the rest."""

import numpy as np

from knncli.engine.arrays import Array, slices
from knncli.engine.decide import POSTERIOR_TIE, UNCLASSIFIED
from knncli.engine.distinct import distinct
from knncli.engine.knn import Knn
from knncli.engine.search.method import search
from knncli.engine.search.problem import Problem

ROLES = ("outlier", "prototype", "absorbed")
OUTLIER, PROTOTYPE, ABSORBED = range(3)
BATCH = 1024


def outliers(model: Knn, left_out: Array, priors: Array) -> Array:
    """Rows put in a wrong group, and rows outvoted by kept rows at the same point."""
    _, y, weights, _, groups = model.sample
    wrong = (left_out != y) & (left_out != UNCLASSIFIED)
    point = model.index.distinct.point_of_rows()
    _, cell = np.unique(point * groups + y, return_inverse=True)
    score = np.bincount(cell, weights * ~wrong)[cell] * (priors / model.sample.group_sizes())[y]
    best = np.zeros(len(model.index.copies))
    np.maximum.at(best, point, score)
    return wrong | (score < best[point] * (1 - POSTERIOR_TIE))


def roles(model: Knn, outlier: Array) -> Array:
    result = np.where(outlier, OUTLIER, ABSORBED)
    kept = np.flatnonzero(~outlier)
    if len(kept):
        groups = model.sample.y[kept]
        cells = distinct(model.coordinates(model.sample.x[kept]), model.workers, apart=groups)
        first_row = np.minimum.reduceat(cells.order, cells.starts[:-1])
        chosen, unsure = _Condenser(model, cells.points, groups[first_row]).run()
        # One row stands for its duplicates, unless another group's prototype is as near to them.
        result[kept[first_row[chosen]]] = PROTOTYPE
        result[kept[unsure[cells.point_of_rows()]]] = PROTOTYPE
    return result


class _Condenser:
    def __init__(self, model: Knn, points: Array, groups: Array) -> None:
        self.model = model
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
                self._meet(
                    np.sort(batch), np.sort(np.array(self.prototypes[seen[number] :], dtype=int))
                )
                self._scan(batch)
                seen[number] = len(self.prototypes)
        return self.chosen, self._unsure(self.friend, self.enemy)

    def _unsure(self, friend: Array, enemy: Array) -> Array:
        return enemy <= self.model.measure.reach(friend)

    def _meet(self, rows: Array, others: Array) -> None:
        """Note how near the nearest of `others` are. Both lists are in rising order."""
        if not len(rows) or not len(others):
            return
        problem = Problem(
            self.model.measure,
            self.points[others],
            np.ones(len(others)),
            self.points[rows],
            others.searchsorted(rows),
            k=1,
        )
        for block in search(problem, self.model.workers.local()):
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
        tied = np.isin(
            margins[order], margins[order][1:][np.equal(margins[order][1:], margins[order][:-1])]
        )
        equals = order[tied]
        order[tied] = equals[
            np.lexsort((*self.points[equals].T[::-1], self.groups[equals], margins[equals]))
        ]
        return order

    def _scan(self, batch: Array) -> None:
        """Take the batch's points in turn, and make a prototype of each that 1-NN gets wrong."""
        friend, enemy, groups = self.friend[batch], self.enemy[batch], self.groups[batch]
        points, is_open = self.points[batch], ~self.chosen[batch]
        while (wrong := is_open & self._unsure(friend, enemy)).any():
            at = int(wrong.argmax())
            is_open[: at + 1] = False
            self.chosen[batch[at]] = True
            self.prototypes.append(batch[at])
            distances = self.model.measure.distance(points, points[at : at + 1])
            same = groups == groups[at]
            np.minimum(friend, distances, out=friend, where=same)
            np.minimum(enemy, distances, out=enemy, where=~same)
        self.friend[batch], self.enemy[batch] = friend, enemy
