"""knnfind: each row's nearest rows, in memory or in a file."""

from pathlib import Path

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset, Variable
from knncli.data.formats import general
from knncli.errors import KnnError, ReturnCode, counted
from knncli.files import paths
from knncli.files.save import save
from knncli.model.uses.finding import (
    Bringing,
    Finder,
    Matches,
    in_order_of,
    observation_numbers,
    repeated,
    require_key,
)
from knncli.neighbors.lookup import NO_NEIGHBOR, Nearest
from knncli.report.knn.selection import PreparationReport
from knncli.report.knn.uses import MatchListing
from knncli.report.result import Note, Result, Several
from knncli.stata.commands import Stores, command
from knncli.stata.commands.files.saving import saving_target
from knncli.stata.commands.knn.index_options import (
    QUALIFIERS,
    SPACE,
    Indexed,
    Source,
    chosen_rows,
    indexed,
    read_by,
    read_source,
)
from knncli.stata.language import varlist, words
from knncli.stata.language.expression_parser import parse_expression
from knncli.stata.language.expressions.evaluate import Scope
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

USUAL_STUB = "nn"


@command(
    "knnfind",
    "varlist",
    QUALIFIERS,
    "K(#) RADius(#) AMong(exp) BY(varlist) ID(varname) GENerate(stub) KEEP(varlist) LONG "
    f"SAVing(filename) REPLACE {SPACE}",
    stores=Stores.R,
)
def knnfind(workspace: Workspace, call: Call) -> Result:
    options = call.options
    if "k" not in options and "radius" not in options:
        raise KnnError("option k() or radius() is required, as in k(3)")
    k = options.integer("k", 1, 1, limits.WIDE_NEIGHBORS) if "k" in options else None
    radius = words.number(options["radius"], 0) if "radius" in options else None
    target = _target(workspace, call)
    rows = chosen_rows(workspace, call)
    output = _Output(workspace, call, _source(workspace, call))
    found = indexed(workspace, call, output.source, read_by(workspace, call), [output.id_name])
    index = found.neighbors
    if output.id_name:
        advice = f"name another id(), or leave id() out and bring {output.id_name} with keep()"
        require_key(output.source.whole, output.id_name, index.members.positions, advice)
    queries = index.reader.placed(workspace.data, rows, workspace.workers, workspace.console.hint)
    finder = Finder(index, queries, k, radius, workspace.workers)

    # With saving() and generate(), the file has the pairs and the data get the wide form.
    pairs = finder.matches() if "long" in options or target else None
    listing = Result()
    tied = 0
    if pairs is not None and ("long" in options or "generate" not in options):
        counts = pairs.counts(queries.positions)
    elif "generate" in options or k:
        table = finder.table()
        counts = np.count_nonzero(table.neighbors != NO_NEIGHBOR, axis=1)
        tied = int(np.count_nonzero(table.was_tied))
        if "generate" in options:
            workspace.data = output.wide(queries.positions, table)
        else:
            listing = output.listing(Matches.of_table(queries.positions, table), found)
    else:
        within_radius = finder.matches()
        counts = within_radius.counts(queries.positions)
        listing = output.listing(within_radius, found)
    summary = _summary(finder, output, len(rows), counts, tied)
    saved = Result()
    if pairs is not None:
        long = output.long(pairs)
        if "long" in options:
            workspace.data = long
        if target:
            path, replace = target
            save(long, path, replace=replace)
            saved = Note(f"file {path.name} saved", file=str(path))
    return Several(PreparationReport(found.prepared), listing, summary, saved)


def _target(workspace: Workspace, call: Call) -> tuple[Path, bool] | None:
    if "saving" not in call.options:
        if "replace" in call.options:
            raise KnnError(
                "option replace goes with saving()", span=call.options.written["replace"]
            )
        return None
    path, replace = saving_target(workspace, call.options, ".dta")
    paths.refuse_overwrite(path, replace=replace)  # before the search, which can take long
    return path, replace


def _source(workspace: Workspace, call: Call) -> Source:
    """`if` and `in` say who gets neighbours, and among() who may be one."""
    source = read_source(workspace, call, np.arange(len(workspace.data)))
    if "among" not in call.options:
        return source
    if source.is_file:
        raise KnnError(
            "among() picks rows in memory, so it cannot go with using; save just those rows",
            ReturnCode.OPTIONS_CONFLICT,
            call.options.written["among"],
        )
    scope = Scope(workspace)
    allowed = scope.where(scope.holds(parse_expression(call.options["among"])))
    return source._replace(rows=allowed.positions)


class _Output:
    """The neighbours' variables that were asked for, and the names that they get."""

    def __init__(self, workspace: Workspace, call: Call, source: Source) -> None:
        options = call.options
        self.data = workspace.data
        self.decimal_type = workspace.default_type
        self.span = options.get("generate")
        self.stub = options.text("generate", USUAL_STUB)
        self.kept: list[str] = []
        self.id_name = ""
        with source.blamed():
            if "keep" in options:
                self.kept = varlist.varlist(source.whole, options["keep"])
            if "id" in options:
                self.id_name = varlist.variable_name(source.whole, options["id"])
        if self.id_name:
            source = source._replace(rows=in_order_of(source.whole, self.id_name, source.rows))
        self.source = source

    def _of_neighbors(
        self, bringing: Bringing, neighbors: Array, distances: Array, number: str = ""
    ) -> list[tuple[str, Variable]]:
        whose = f"neighbor {number}".strip()
        ids = observation_numbers(neighbors)._replace(label=f"observation number of {whose}")
        if self.id_name:
            ids = bringing.at(self.id_name, neighbors)._replace(label=f"{self.id_name} of {whose}")
        how_far = Variable.of(distances, self.decimal_type)._replace(label=f"distance to {whose}")
        made = [(f"{self.stub}{number}", ids), (f"{self.stub}_dist{number}", how_far)]
        for name in self.kept:
            variable = bringing.at(name, neighbors)._replace(label=f"{name} of {whose}")
            made.append((f"{self.stub}_{name}{number}", variable))
        return made

    def _added(self, data: Dataset, made: list[tuple[str, Variable]]) -> Dataset:
        variables: dict[str, Variable] = {}
        for name, variable in made:
            if name in variables:
                raise KnnError(
                    f"two new variables would be named {name}; rename the one in keep()",
                    ReturnCode.ALREADY_DEFINED,
                )
            variables[varlist.new_name(data, name, self.span)] = variable
        return data.with_variables(variables)

    def wide(self, positions: Array, table: Nearest) -> Dataset:
        """The data with the ids, then the distances, then each kept variable, side by side."""
        width = table.neighbors.shape[1]
        varlist.check_room(self.data, width * (2 + len(self.kept)))
        if len(positions) < len(self.data):
            whole = Nearest.blank(len(self.data), width)
            whole.put(positions, table)
            table = whole
        bringing = Bringing(self.source.whole, self.data)
        by_place = [
            self._of_neighbors(
                bringing,
                table.neighbors[:, place],
                table.distances[:, place].copy(),
                str(place + 1),
            )
            for place in range(width)
        ]
        made = [named for kind in zip(*by_place, strict=True) for named in kind]
        return self._added(bringing.target, made)

    def long(self, matches: Matches) -> Dataset:
        """A row for each pair, with all the variables of the row that was looked up."""
        bringing = Bringing(self.source.whole, repeated(self.data, matches.rows))
        ranks = matches.places() + 1.0
        own = observation_numbers(matches.rows)._replace(label="observation that was looked up")
        made = [
            (f"{self.stub}_of", own),
            (f"{self.stub}_rank", Variable(ranks, "long", "rank of neighbor")),
            *self._of_neighbors(bringing, matches.neighbors, matches.distances),
        ]
        return self._added(bringing.target, made)

    def listing(self, matches: Matches, found: Indexed) -> Result:
        geometry = found.neighbors.reader.geometry
        shown = dict.fromkeys(self.kept, self.source.whole) | dict.fromkeys(
            geometry.names, found.data
        )
        unit = "Km" if geometry.is_on_the_globe else "Distance"
        return MatchListing(matches, self.data, self.source.whole, self.id_name, shown, unit)


def _summary(finder: Finder, output: _Output, looked_up: int, counts: Array, tied: int) -> Result:
    """`counts` has the number of neighbours of each row that could be looked up."""
    unplaced = looked_up - len(counts)
    short = int(np.count_nonzero(counts < (finder.k or 1)))
    candidates = len(finder.neighbors.members.x)
    where = f" of {output.source.whole.source}" if output.source.is_file else ""
    lines = [f"({counted(len(counts), 'observation')} looked up among {candidates:,}{where})"]
    if unplaced:
        lines.append(f"({counted(unplaced, 'observation')} not looked up, for missing values)")
    if short:
        lacking = "no neighbor" if finder.k in (None, 1) else f"fewer than {finder.k} neighbors"
        within = "" if finder.radius is None else f" within {general(finder.radius)}"
        if not within and finder.neighbors.reader.geometry.compares_text_alone:
            within = ", as a neighbor must share a word or part of one"
        lines.append(f"({counted(short, 'observation')} with {lacking}{within})")
    if tied:
        rule = output.id_name or "observation number"
        lines.append(
            f"({counted(tied, 'observation')} with a tie for the last place, settled by {rule}; "
            "long keeps all ties)"
        )
    return Note(
        *lines,
        N=len(counts),
        N_candidates=candidates,
        N_pairs=int(counts.sum()),
        N_missing=unplaced,
        N_short=short,
        N_tied=tied,
    )
