"""An index of a dataset's rows, which finds neighbours for the rows of any dataset."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array, run_starts
from knncli.compute.workers import Workers
from knncli.data.dataset import Dataset, factorize
from knncli.errors import KnnError, ReturnCode
from knncli.learning.sample import Sample
from knncli.model.geometry import Geometry, Notify, say_nothing
from knncli.model.inputs.categories import Categories
from knncli.model.inputs.schema import ModelColumn, learn_predictors, plain_column, read_matrix
from knncli.neighbors import lookup
from knncli.neighbors.index import Index
from knncli.neighbors.lookup import NO_NEIGHBOR, Nearest
from knncli.neighbors.pairs import Pairs, TooManyPairsError
from knncli.neighbors.votes import Rule

FEWER_PAIRS = "use a smaller k() or radius(), or take fewer rows at a time with if or in"


class PlacedRows(NamedTuple):
    """Rows that have a place in the space: their `positions` in their data, and their values.

    `strata` has a column of codes for each variable that must match exactly.
    """

    positions: Array
    x: Array
    ids: Array
    strata: Array

    def take(self, chosen: Array | slice) -> "PlacedRows":
        return PlacedRows(*(field[chosen] for field in self))


class SpaceReader(NamedTuple):
    """How any data become rows of the space."""

    geometry: Geometry
    columns: tuple[ModelColumn, ...]
    by: tuple[ModelColumn, ...]

    def matrix(self, data: Dataset, rows: Array, workers: Workers) -> Array:
        return read_matrix(self.columns, data, rows, workers)

    def placed(
        self, data: Dataset, rows: Array, workers: Workers, notify: Notify = say_nothing
    ) -> PlacedRows:
        """Those of the rows that lack nothing that is needed."""
        x = read_matrix(self.columns, data, rows, workers, notify)
        strata = np.empty((len(rows), len(self.by)))
        for place, column in enumerate(self.by):
            strata[:, place] = column.read(data, rows, "by() variable", notify)
        usable = self.geometry.usable(x) & ~np.isnan(strata).any(axis=1)
        placed = PlacedRows(rows, x, data.ids[rows], strata)
        return placed if usable.all() else placed.take(usable)


class NeighborIndex(NamedTuple):
    """The schema of its columns, the rows that may be neighbours, and their fitted `points`.

    It has no outcome. Equally near rows come in the order in which they were given.
    """

    reader: SpaceReader
    members: PlacedRows
    points: Index

    @staticmethod
    def learn(
        geometry: Geometry,
        data: Dataset,
        rows: Array,
        workers: Workers,
        notify: Notify = say_nothing,
        by: Sequence[str] = (),
    ) -> "NeighborIndex":
        """One transform is learned from all the rows, whatever their strata."""
        geometry.check()
        strata = tuple(
            plain_column(data, name)._replace(categories=Categories.of(data, name, rows))
            for name in by
        )
        reader = SpaceReader(geometry, learn_predictors(geometry, data, rows, notify), strata)
        members = reader.placed(data, rows, workers)
        if not len(members.x):
            cause = "each has a missing value" if len(rows) else "none is chosen"
            raise KnnError(
                f"no observations can be neighbors, as {cause}", ReturnCode.NO_OBSERVATIONS
            )
        points = Index.build(Sample.of_rows(members.x, members.ids), geometry.metric(), workers)
        return NeighborIndex(reader, members, points)

    def by_stratum(
        self, queries: PlacedRows, workers: Workers, wanted: Array | None = None
    ) -> Iterator[tuple[Array, Array, Index]]:
        """For each stratum that both have: its queries, its members, and an index of those.

        If some queries are flagged as `wanted`, strata with none of them are passed over.
        """
        if not len(queries.x):
            return
        if not self.reader.by:
            yield np.arange(len(queries.x)), np.arange(len(self.members.x)), self.points
            return
        codes = np.zeros(len(queries.x) + len(self.members.x), dtype=np.intp)
        for column in np.vstack([queries.strata, self.members.strata]).T:
            codes, _ = factorize(codes * (column.max() + 1) + column, ordered=False)
        order = codes.argsort(kind="stable")
        strata = np.split(order, run_starts(codes[order])[1:-1])
        count = len(queries.x)
        shared = [(rows[rows < count], rows[rows >= count] - count) for rows in strata]
        shared = [(rows, members) for rows, members in shared if len(rows) and len(members)]
        if wanted is not None:
            shared = [(rows, members) for rows, members in shared if wanted[rows].any()]
        with workers.as_one_job(searches=len(shared)):
            for rows, members in shared:
                yield rows, members, self.points.of_rows(members, workers)

    def nearest(self, queries: PlacedRows, k: int, workers: Workers) -> Nearest:
        """The k nearest of each query, by their positions in the index's data."""
        limits.check(len(queries.x) * k, limits.PAIRS, "pairs of neighbors", FEWER_PAIRS)
        whole = Nearest.blank(len(queries.x), k)
        for rows, members, index in self.by_stratum(queries, workers):
            own = queries.take(rows) if self.reader.by else queries
            found = lookup.nearest(index, own.x, own.ids, k, workers)
            positions = np.append(self.members.positions[members], NO_NEIGHBOR)
            whole.put(rows, found._replace(neighbors=positions[found.neighbors]))
        return whole

    def pairs(self, queries: PlacedRows, rule: Rule, workers: Workers) -> Pairs:
        """Each query, by its number, with each of its neighbours, by its position."""
        parts = []
        room = limits.PAIRS
        try:
            for rows, members, index in self.by_stratum(queries, workers):
                found = lookup.pairs(index, queries.x[rows], queries.ids[rows], rule, workers, room)
                positions = self.members.positions[members[found.neighbors]]
                parts.append(found._replace(rows=rows[found.rows], neighbors=positions))
                room -= len(positions)
        except TooManyPairsError:
            limits.check(np.inf, limits.PAIRS, "pairs of neighbors", FEWER_PAIRS)
        return Pairs.in_order(parts)
