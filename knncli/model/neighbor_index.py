"""An index of a dataset's rows, which finds neighbours for the rows of any dataset."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array, run_starts
from knncli.compute.workers import Workers
from knncli.data.dataset import Dataset, as_float, factorize
from knncli.errors import KnnError, ReturnCode
from knncli.learning.sample import Sample
from knncli.learning.transform import Whitening
from knncli.model.geometry import Geometry, Notify, Term, say_nothing
from knncli.model.inputs.categories import Categories
from knncli.model.inputs.schema import (
    ModelColumn,
    learn_predictors,
    plain_column,
    read_matrix,
    with_texts,
)
from knncli.neighbors import lookup
from knncli.neighbors.index import Index
from knncli.neighbors.lookup import NO_NEIGHBOR, Nearest
from knncli.neighbors.measure_names import measure_named
from knncli.neighbors.pairs import Pairs, TooManyPairsError
from knncli.neighbors.votes import Rule

FEWER_PAIRS = "use a smaller k() or radius(), or take fewer rows at a time with if or in"
# Columns are read as a model's are, but here there is none to speak of.
WITHOUT_A_MODEL = {
    "the model's": "the neighbors'",
    "in the model": "among the neighbors",
    "in the fit": "among the neighbors",
    "in training": "among the neighbors",
    "training row's": "neighbor's",
}


def _reworded(remark: str) -> str:
    for of_a_model, of_neighbors in WITHOUT_A_MODEL.items():
        remark = remark.replace(of_a_model, of_neighbors)
    return remark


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

        def notify_reworded(remark: str) -> None:
            notify(_reworded(remark))

        strata = np.empty((len(rows), len(self.by)))
        try:
            x = read_matrix(self.columns, data, rows, workers, notify_reworded)
            for place, column in enumerate(self.by):
                strata[:, place] = column.read(data, rows, "by() variable", notify_reworded)
        except KnnError as error:
            raise KnnError(_reworded(error.message), error.code, error.span) from error
        usable = self.geometry.usable(x) & ~np.isnan(strata).any(axis=1)
        if self.geometry.imputes:  # the mean of some places is no place that a row was at
            usable &= ~np.isnan(x[:, self.geometry.metric().recipe.function_inputs()]).any(axis=1)
        placed = PlacedRows(rows, x, data.ids[rows], strata)
        return placed if usable.all() else placed.take(usable)


class Constant(NamedTuple):
    """A term that has the same `values`, in its `columns`, in all the rows that have any."""

    term: Term
    columns: range
    values: Array

    def differs_in(self, x: Array) -> Array:
        """Flag the rows that have another value. A gap is none, nor is the same one as a float."""
        own = x[:, self.columns]
        is_same = (own == self.values) | (own == as_float(self.values)) | np.isnan(own)
        return ~is_same.all(axis=1)


def constants(geometry: Geometry, x: Array) -> list[Constant]:
    lowest = np.fmin.reduce(x, axis=0)
    is_constant = lowest == np.fmax.reduce(x, axis=0)
    return [
        Constant(term, columns, lowest[columns])
        for term, columns in zip(geometry.terms, geometry.term_columns, strict=True)
        if is_constant[columns].all()
    ]


def _with_constants_unscaled(geometry: Geometry, x: Array) -> Geometry:
    """Standardising drops a constant, which would hide that a new row differs in it."""
    if Whitening.name in geometry.transforms or not measure_named(geometry.measure).shift_invariant:
        return geometry  # there, a constant would spoil the distances between all other rows
    if not any(term.standardized for term in geometry.terms):
        return geometry
    unscaled = {constant.term for constant in constants(geometry, x)}
    terms = [
        term._replace(standardized=False) if term in unscaled else term for term in geometry.terms
    ]
    return geometry._replace(terms=tuple(terms))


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
        metric = _with_constants_unscaled(geometry, members.x).metric()
        sample = with_texts(Sample.of_rows(members.x, members.ids), reader.columns)
        return NeighborIndex(reader, members, Index.build(sample, metric, workers))

    def without_horizon(self) -> "NeighborIndex":
        """Where text is compared alone, rows with nothing in common then count as neighbours."""
        return self._replace(points=self.points.measured_by(self.points.measure.without_horizon()))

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
