"""geonear: the nearest places in a file, in the syntax of Robert Picard's command for Stata."""

from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.compute import row_ids
from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset, Variable, factorize
from knncli.data.lookup import find_variable
from knncli.errors import KnnError, ReturnCode, Span, counted
from knncli.learning.places import EARTH_RADIUS
from knncli.learning.term_functions import GEO
from knncli.model.geometry import Geometry, Term
from knncli.model.inputs.numbers import Numbers
from knncli.model.neighbor_index import NeighborIndex, PlacedRows
from knncli.model.uses.finding import Bringing, Matches, in_order_of, repeated
from knncli.model.uses.nearest_places import PlaceFinder
from knncli.model.uses.using_file import blaming
from knncli.neighbors.lookup import Nearest
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.commands.knn.index_options import read_source
from knncli.stata.language import varlist, words
from knncli.stata.language.syntax import Call, Options
from knncli.stata.runtime.workspace import Workspace

KILOMETRES_PER_MILE = 1.609344


def _names(data: Dataset, span: Span) -> list[str]:
    """Stata reserves `long`, so a column headed Long has a name that the user cannot guess."""
    names = []
    for item in words.find_all(span, varlist.ITEM):
        headed = [
            name
            for name, variable in data.variables.items()
            if variable.header.casefold() == item.text.casefold()
        ]
        if len(headed) == 1 and not find_variable(data, item.text):
            names += headed
        else:
            names += varlist.varlist(data, item)
    return list(dict.fromkeys(names))


class _Places(NamedTuple):
    """A dataset, with the names of its id, latitude and longitude."""

    data: Dataset
    id: str
    latitude: str
    longitude: str

    @staticmethod
    def named(data: Dataset, span: Span) -> "_Places":
        names = _names(data, span)
        if len(names) != 3:
            raise KnnError("name an id, a latitude and a longitude", span=span)
        for word in names[1:]:
            if data.variables[word].is_text:
                raise KnnError(f"{word} is text; destring it first", ReturnCode.TYPE_MISMATCH, span)
        return _Places(data, *names)

    def first_of_each_id(self, in_order: Array) -> Array:
        """An id may repeat, but only at one place."""
        variables = self.data.variables
        ids, *coordinates = (variables[name].comparable()[in_order] for name in self[1:])
        is_repeat = np.append(False, ids[1:] == ids[:-1])
        for values in coordinates:
            moved = in_order[1:][is_repeat[1:] & (values[1:] != values[:-1])]
            if len(moved):
                [shown] = self.data.shown(self.id, variables[self.id].values[moved[:1]])
                raise KnnError(
                    f"{self.id} {shown} has two places; give each place an id of its own",
                    ReturnCode.AMBIGUOUS_DATA,
                )
        return in_order[~is_repeat]


@command(
    "geonear",
    "baseid baselat baselon using filename",
    "using",
    "Neighbors(id lat lon)! WIDe LOng NEArcount(#) Ignoreself Genstub(stub) WIThin(#) LImit(#) "
    "MIles RAdius(#) Ellipsoid Ops(#)~ REport(#)~",
)
def geonear(workspace: Workspace, call: Call) -> Result:
    options = call.options
    if not call.using or not call.main:
        raise call.misused()
    is_long = options.one_of("wide", "long") == "long"
    for name in ("genstub",) if is_long else ("within", "limit"):
        if name in options:
            form = "wide" if is_long else "long"
            raise KnnError(f"option {name}() goes with {form}", span=options.written[name])
    count = options.integer("nearcount", 1, 0 if is_long else 1, limits.WIDE_NEIGHBORS)
    base = _Places.named(workspace.data, call.main)
    file = read_source(workspace, call, np.empty(0)).whole
    with blaming(file):
        others = _Places.named(file, options["neighbors"])
    finder = _finder(workspace, options, base, others, count)
    in_order = in_order_of(base.data, base.id, np.arange(len(base.data)))
    firsts = base.first_of_each_id(in_order)
    matches = finder.nearest(count) if count else Matches.none()
    if is_long:
        matches = _with_those_within(matches, finder, options, count)
        placeless = np.setdiff1d(firsts, finder.queries.positions)
        matches = matches.take(np.isin(matches.rows, firsts)).with_blanks_for(placeless)
    if "miles" in options:
        matches = matches._replace(distances=matches.distances / KILOMETRES_PER_MILE)
    make = _long if is_long else _wide
    workspace.data = make(base, others, matches, options).sorted([base.id])
    placed = len(finder.queries.x)
    lines = [f"({counted(placed, 'place')} looked up among {len(finder.places.members.x):,})"]
    if placed < len(base.data):
        lines.append(f"({counted(len(base.data) - placed, 'observation')} with no place)")
    return Note(*lines)


def _finder(
    workspace: Workspace, options: Options, base: _Places, others: _Places, count: int
) -> PlaceFinder:
    workers = workspace.workers
    rows = np.flatnonzero(~others.data.variables[others.id].is_missing())
    geometry = Geometry((Term(GEO, arguments=(others.latitude, others.longitude)),))
    with blaming(others.data):
        rows = others.first_of_each_id(in_order_of(others.data, others.id, rows))
        places = NeighborIndex.learn(geometry, others.data, rows, workers)
    own_columns = tuple(
        column._replace(name=name, header=base.data.heading(name).header, numbers=Numbers())
        for column, name in zip(places.reader.columns, base[2:], strict=True)
    )
    reader = places.reader._replace(columns=own_columns)
    queries = reader.placed(base.data, np.arange(len(base.data)), workers)
    available = len(places.members.x)
    if "ignoreself" in options:
        own_ids = _ids_of_namesakes(base, others, queries, places.members)
        queries = queries._replace(ids=own_ids)
        available -= int((own_ids >= 0).any())
    if available < count:
        raise KnnError(
            f"nearcount({count}) is more than the {counted(available, 'neighbor')} in the file",
            ReturnCode.TOO_FEW_OBSERVATIONS,
        )
    radius: float | None = EARTH_RADIUS
    shape = options.one_of("radius", "ellipsoid")
    if shape == "ellipsoid":
        radius = None
    elif shape == "radius":
        radius = words.number(options["radius"], np.finfo(float).eps)
    return PlaceFinder(places, queries, radius, workers)


def _ids_of_namesakes(
    base: _Places, others: _Places, queries: PlacedRows, members: PlacedRows
) -> Array:
    """For each query, the identity of the neighbour that has its id, or -1."""
    ours = base.data.variables[base.id]
    theirs = others.data.variables[others.id]
    if ours.is_text != theirs.is_text:
        raise KnnError(
            f"ignoreself compares {base.id} with {others.id}, but only one of them is text",
            ReturnCode.TYPE_MISMATCH,
        )
    both = np.concatenate([theirs.values[members.positions], ours.values[queries.positions]])
    codes, _ = factorize(both, ordered=False)
    places = row_ids.places(codes[: len(members.x)], codes[len(members.x) :])
    return np.where(places >= 0, members.ids[places], -1)


def _with_those_within(
    nearest: Matches, finder: PlaceFinder, options: Options, count: int
) -> Matches:
    """Both lists start alike, so each row takes its longer one."""
    distance = words.number(options["within"], 0) if "within" in options else 0
    if "miles" in options:
        distance *= KILOMETRES_PER_MILE
    within = finder.within(distance)
    matches = Matches.join(
        within.take(within.counts(within.rows) > count),
        nearest.take(within.counts(nearest.rows) <= count),
    )
    if "limit" in options:
        return matches.take(matches.places() < options.integer("limit", 1, 1))
    return matches


def _distance_name(options: Options, id_name: str) -> str:
    return f"{'mi' if 'miles' in options else 'km'}_to_{id_name}"


def _with_neighbors(
    bringing: Bringing, others: _Places, options: Options, found: dict[str, tuple[Array, Array]]
) -> Dataset:
    """`found` has neighbours and their distances, by the name of the variable for their ids."""
    made = {}
    for name, (neighbors, distances) in found.items():
        made[varlist.new_name(bringing.target, name)] = bringing.at(others.id, neighbors)
        distance_name = varlist.new_name(bringing.target, _distance_name(options, name))
        made[distance_name] = Variable(np.ascontiguousarray(distances), "double")
    return bringing.target.with_variables(made)


def _wide(base: _Places, others: _Places, matches: Matches, options: Options) -> Dataset:
    count = options.integer("nearcount", 1)
    table = Nearest.blank(len(base.data), count)
    cells = (matches.rows, matches.places())
    table.neighbors[cells] = matches.neighbors
    table.distances[cells] = matches.distances
    stub = options.text("genstub", "nid")
    names = [f"{stub}{place + 1}" for place in range(count)] if count > 1 else [stub]
    found = dict(zip(names, zip(table.neighbors.T, table.distances.T, strict=True), strict=True))
    return _with_neighbors(Bringing(others.data, base.data), others, options, found)


def _long(base: _Places, others: _Places, matches: Matches, options: Options) -> Dataset:
    if others.id == base.id:
        raise KnnError(
            f"long needs two names for the ids, and both are {base.id}; rename {base.id} first",
            ReturnCode.ALREADY_DEFINED,
        )
    pairs = repeated(base.data.keeping([base.id]), matches.rows)
    found = {others.id: (matches.neighbors, matches.distances)}
    return _with_neighbors(Bringing(others.data, pairs), others, options, found)
