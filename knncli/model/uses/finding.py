"""Finding each row's neighbours, and bringing back what is known of them."""

from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array, run_starts
from knncli.compute.row_ids import fresh_ids
from knncli.compute.workers import Workers
from knncli.data.dataset import Dataset, Variable, factorize
from knncli.data.edit.appending import values_at
from knncli.errors import KnnError, ReturnCode
from knncli.model.neighbor_index import NeighborIndex, PlacedRows
from knncli.neighbors.lookup import NO_NEIGHBOR, Nearest
from knncli.neighbors.measures import RELATIVE_TIE
from knncli.neighbors.votes import Rule


class Matches(NamedTuple):
    """Pairs of a row and a neighbour, by their positions. Each row's nearest comes first."""

    rows: Array
    neighbors: Array
    distances: Array

    @staticmethod
    def none() -> "Matches":
        return Matches(np.empty(0, dtype=np.intp), np.empty(0, dtype=np.intp), np.empty(0))

    @staticmethod
    def of_table(positions: Array, table: Nearest) -> "Matches":
        lines, places = np.nonzero(table.neighbors != NO_NEIGHBOR)
        cells = (lines, places)
        return Matches(positions[lines], table.neighbors[cells], table.distances[cells])

    @staticmethod
    def join(*parts: "Matches") -> "Matches":
        """Of parts that have no row in common."""
        joined = Matches(*map(np.concatenate, zip(*parts, strict=True)))
        return joined.take(joined.rows.argsort(kind="stable"))

    def take(self, chosen: Array | slice) -> "Matches":
        return Matches(*(field[chosen] for field in self))

    def places(self) -> Array:
        """Count each row's neighbours, from 0."""
        starts = run_starts(self.rows)
        return np.arange(len(self.rows)) - np.repeat(starts[:-1], np.diff(starts))

    def counts(self, positions: Array) -> Array:
        """How many neighbours each of these rows has."""
        return np.bincount(self.rows, minlength=positions.max(initial=0) + 1)[positions]

    def with_blanks_for(self, positions: Array) -> "Matches":
        """Give those of these rows that have no neighbour an empty pair."""
        alone = positions[self.counts(positions) == 0]
        blanks = Matches(alone, np.full(len(alone), NO_NEIGHBOR), np.full(len(alone), np.nan))
        return Matches.join(self, blanks)


class Finder(NamedTuple):
    """It finds the `k` nearest, all within the `radius` or, given both, the nearest within it."""

    neighbors: NeighborIndex
    queries: PlacedRows
    k: int | None
    radius: float | None
    workers: Workers

    def _is_too_far(self, distances: Array) -> Array:
        return distances > (np.inf if self.radius is None else self.radius * (1 + RELATIVE_TIE))

    def matches(self) -> Matches:
        """With all ties."""
        rule = Rule(self.k) if self.k else Rule(radius=self.radius)
        pairs = self.neighbors.pairs(self.queries, rule, self.workers)
        found = Matches(self.queries.positions[pairs.rows], pairs.neighbors, pairs.distances)
        return found.take(~self._is_too_far(found.distances)) if self.k else found

    def table(self) -> Nearest:
        """A line for each query. Without k, it is as wide as the fullest line needs."""
        if self.k is None:
            return self._table_of(self.matches())
        table = self.neighbors.nearest(self.queries, self.k, self.workers)
        too_far = self._is_too_far(table.distances)
        table.neighbors[too_far] = NO_NEIGHBOR
        table.distances[too_far] = np.nan
        table.was_tied[too_far[:, -1]] = False
        return table

    def _table_of(self, found: Matches) -> Nearest:
        places = found.places()
        width = places.max(initial=0) + 1
        advice = "add k(#) for the nearest of them, or use long"
        limits.check(width, limits.WIDE_NEIGHBORS, "neighbors side by side", advice)
        limits.check(width * len(self.queries.x), limits.PAIRS, "pairs of neighbors", advice)
        table = Nearest.blank(len(self.queries.x), width)
        cells = (self.queries.positions.searchsorted(found.rows), places)
        table.neighbors[cells] = found.neighbors
        table.distances[cells] = found.distances
        return table


def in_order_of(data: Dataset, name: str, rows: Array) -> Array:
    """The rows by rising id, which is how ties are settled."""
    codes, _ = factorize(data.variables[name].values[rows])
    return rows[codes.argsort(kind="stable")]


def require_key(data: Dataset, name: str, rows: Array, advice: str) -> None:
    """Fail unless each of these rows, which are in order of id, has an id of its own."""
    variable = data.variables[name]
    values = variable.comparable()[rows]
    repeats = rows[1:][values[1:] == values[:-1]]
    blanks = rows[variable.is_missing()[rows]]
    if len(blanks):
        problem = f"is missing in observation {blanks.min() + 1:,}"
    elif len(repeats):
        problem = f"has {data.shown(name, variable.values[repeats[:1]])[0]} more than once"
    else:
        return
    raise KnnError(
        f"{name} {problem}, so it does not identify the rows; {advice}",
        ReturnCode.AMBIGUOUS_DATA,
    )


def observation_numbers(positions: Array) -> Variable:
    return Variable(np.where(positions == NO_NEIGHBOR, np.nan, positions + 1), "long")


class Bringing:
    """Gathers variables of the `source` for the `target`, without changing its value labels."""

    def __init__(self, source: Dataset, target: Dataset) -> None:
        self.source = source
        self.target = target

    def at(self, name: str, neighbors: Array) -> Variable:
        """The values in these rows, or missing for NO_NEIGHBOR."""
        variable = self.source.variables[name]
        values = values_at(variable, neighbors)
        return Variable(values, variable.type, "", self._label_name(name), variable.format)

    def _label_name(self, name: str) -> str:
        labels = self.source.labels_of(name)
        if not labels:
            return ""
        label_name = self.source.variables[name].value_label
        while self.target.value_labels.get(label_name, labels) != labels:
            label_name += "_"
        self.target = self.target.with_value_labels({label_name: labels})
        return label_name


def repeated(data: Dataset, rows: Array) -> Dataset:
    """These rows, some of which may come several times. All count as new rows."""
    return data.rows(rows).edited(ids=fresh_ids(len(rows)))
