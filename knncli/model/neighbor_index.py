"""An index of a dataset's rows, which finds neighbours for the rows of any dataset."""

from typing import NamedTuple

from knncli.compute.arrays import Array
from knncli.compute.workers import Workers
from knncli.data.dataset import Dataset
from knncli.learning.sample import Sample
from knncli.model.geometry import Geometry, Notify, say_nothing
from knncli.model.inputs.schema import ModelColumn, learn_predictors, read_matrix
from knncli.neighbors.index import Index
from knncli.neighbors.pairs import Pairs, all_pairs
from knncli.neighbors.votes import Rule


class NeighborIndex(NamedTuple):
    """The schema of its `columns`, and the fitted transforms and the `points`. It has no outcome.

    `positions` says where each of its rows stood in the data.
    """

    geometry: Geometry
    columns: tuple[ModelColumn, ...]
    points: Index
    positions: Array

    @staticmethod
    def learn(
        geometry: Geometry,
        data: Dataset,
        rows: Array,
        workers: Workers,
        notify: Notify = say_nothing,
    ) -> "NeighborIndex":
        """Index those of the rows that have a place in the space."""
        geometry.check()
        columns = learn_predictors(geometry, data, rows, notify)
        x = read_matrix(columns, data, rows, workers, notify)
        usable = geometry.usable(x)
        sample = Sample.of_rows(x[usable], data.ids[rows[usable]])
        points = Index.build(sample, geometry.metric(), workers)
        return NeighborIndex(geometry, columns, points, rows[usable])

    def pairs(self, data: Dataset, rows: Array, rule: Rule, workers: Workers) -> Pairs:
        """Each of these rows with each of its neighbours, both by their positions."""
        x = read_matrix(self.columns, data, rows, workers)
        usable = self.geometry.usable(x)
        found = all_pairs(self.points.around(x[usable], rule.k, rule.radius, workers), rule)
        return found._replace(
            rows=rows[usable][found.rows], neighbors=self.positions[found.neighbors]
        )

    def own_pairs(self, rule: Rule, workers: Workers) -> Pairs:
        """Like `pairs`, for the index's own rows. None is its own neighbour."""
        neighborhoods = self.points.around_own_rows(rule.k, rule.radius, workers)
        found = all_pairs(neighborhoods, rule, leave_out=True)
        return found._replace(
            rows=self.positions[found.rows], neighbors=self.positions[found.neighbors]
        )
