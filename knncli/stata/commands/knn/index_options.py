"""What knnfind, knnimpute and knnoutlier share: the space, and the rows that may be neighbours."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset
from knncli.errors import KnnError, ReturnCode
from knncli.learning.transform import STEPS
from knncli.model.geometry import Geometry
from knncli.model.inputs.schema import under_own_names
from knncli.model.neighbor_index import NeighborIndex, constants
from knncli.model.notes import on_scales
from knncli.model.selection import auto_columns
from knncli.model.uses import using_file
from knncli.model.uses.preparing import keeping_constants, without_swamping
from knncli.neighbors.measure_names import measure_named
from knncli.stata.commands.knn.decision_options import underlining
from knncli.stata.commands.knn.selection_options import is_one_minus, read_measure, read_transforms
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.language.terms import Terms, parse_terms
from knncli.stata.language.varlist import varlist
from knncli.stata.runtime.any_file import load_any
from knncli.stata.runtime.workspace import Workspace

QUALIFIERS = "if in using"
SPACE = " ".join(
    [
        "MEAsure(measure) S2D(STandard|ONEminus) AUTO",
        *(step.option for step in STEPS if step.option and not step.learns_from_outcome),
    ]
)


class Source(NamedTuple):
    """Where the neighbours come from: a `whole` file or dataset, and its chosen `rows`."""

    whole: Dataset
    rows: Array
    is_file: bool

    def matching(self, workspace: Workspace, names: list[str], by: Sequence[str] = ()) -> Dataset:
        """Its variables that match these in memory, under the same names and with like dates."""
        if not self.is_file:
            return self.whole
        data = workspace.data
        file = under_own_names(data, [*names, *by], self.whole, workspace.console.hint)
        with self.blamed():
            file = using_file.with_dates_as_in(data, file)
        for name in by:
            file = using_file.with_comparable_strata(data, file, name)
        return file

    def blamed(self) -> AbstractContextManager[None]:
        """If it is a file, errors inside this block name it."""
        return using_file.blaming(self.whole) if self.is_file else nullcontext()


class Indexed(NamedTuple):
    """An index, the data that it was read from, and what `auto` did to their variables."""

    neighbors: NeighborIndex
    data: Dataset
    prepared: dict[str, list[str]]


def chosen_rows(workspace: Workspace, call: Call) -> Array:
    call.words(1, np.inf)
    rows = selected(workspace, call).positions
    if not len(rows):
        raise KnnError("no observations", ReturnCode.NO_OBSERVATIONS)
    return rows


def read_source(workspace: Workspace, call: Call, rows: Array) -> Source:
    """All the rows of the file after `using`, or else these rows of the data."""
    if not call.using:
        return Source(workspace.data, rows, is_file=False)
    path = workspace.find(call.using, ".dta")
    file = load_any(workspace, path).edited(source=path.name)
    return Source(file, np.arange(len(file)), is_file=True)


def read_by(workspace: Workspace, call: Call) -> list[str]:
    return varlist(workspace.data, call.options["by"]) if "by" in call.options else []


@contextmanager
def underlining_options(call: Call) -> Iterator[None]:
    options = call.options
    parts = {name: span or options.written[name] for name, span in options.items()}
    with underlining(parts | {"terms": call.main}):
        yield


def without_unusable(
    workspace: Workspace, source: Source, geometry: Geometry, terms: Terms
) -> auto_columns.Preparation:
    """Let `auto` judge the variables by the rows that may be neighbours."""
    matched = source.matching(workspace, geometry.names)
    with source.blamed():
        return auto_columns.prepared(geometry, matched, source.rows, terms.settled, terms.named)


def _prepared(
    workspace: Workspace, call: Call, source: Source, geometry: Geometry, terms: Terms
) -> auto_columns.Preparation:
    matched = source.matching(workspace, geometry.names)
    settled = terms.settled
    if _has_outsiders(call):
        geometry, settled = keeping_constants(geometry, matched, source.rows, settled)
    with source.blamed():
        return auto_columns.prepared(geometry, matched, source.rows, settled, terms.named)


def _has_outsiders(call: Call) -> bool:
    """Whether rows are looked up that cannot be neighbours, and so may differ in a constant."""
    return bool(call.using) or "among" in call.options


def indexed(
    workspace: Workspace,
    call: Call,
    source: Source,
    by: list[str],
    reserved: Collection[str],
    filling: str = "mean",
) -> Indexed:
    """Index the source in the space that the varlist and the options give.

    `filling` is the setting of impute() that `auto` takes.
    """
    options = call.options
    measure = read_measure(options["measure"]) if "measure" in options else "l2"
    takes_text = "auto" in options or measure_named(measure).categorical
    terms = parse_terms(workspace.data, call.main, takes_text=takes_text, reserved={*by, *reserved})
    one_minus = is_one_minus(options, [measure])
    geometry = Geometry(terms.terms, measure, one_minus, read_transforms(options))
    prepared: dict[str, list[str]] = {}
    notify = workspace.console.hint
    with underlining_options(call):
        if "auto" in options and not geometry.is_on_the_globe:
            found = _prepared(workspace, call, source, geometry, terms)
            geometry, prepared = without_swamping(found, geometry, filling)
        data = source.matching(workspace, geometry.names, by)
        with source.blamed():
            index = NeighborIndex.learn(geometry, data, source.rows, workspace.workers, notify, by)
    for constant in constants(geometry, index.members.x):
        if constant.term.title in prepared.get("number", []):  # it has no spread to divide by
            prepared["number"].remove(constant.term.title)
        if _has_outsiders(call):
            notify(f"{constant.term.title} is constant among the neighbors")
        else:
            notify(f"{constant.term.title} is constant, so it contributes nothing")
    on_scales(geometry, index.members.x, notify)
    return Indexed(index, data, {kind: names for kind, names in prepared.items() if names})
