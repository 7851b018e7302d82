"""Checking data: isid, codebook and misstable summarize."""

import numpy as np

from knncli.compute.arrays import Array
from knncli.data import missing
from knncli.data.codebook import Contents
from knncli.data.dataset import Variable
from knncli.errors import KnnError, ReturnCode
from knncli.report.data.codebook import Codebook
from knncli.report.data.missing_table import MissingTable
from knncli.report.result import Note, Result
from knncli.stata.commands import Stores, command
from knncli.stata.language import varlist, words
from knncli.stata.language.expressions.evaluate import Scope
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.any_file import load_any
from knncli.stata.runtime.workspace import Workspace

MOST_TABULATED = 9


@command("isid", "varlist", "using", "Sort Missok")
def isid(workspace: Workspace, call: Call) -> Result | None:
    if call.using and "sort" in call.options:
        raise KnnError("option sort may not go with using", span=call.options.written["sort"])
    data = load_any(workspace, workspace.find(call.using, ".dta")) if call.using else workspace.data
    names = varlist.varlist(data, call.main)
    subject = f"variable{'s' if len(names) > 1 else ''} {' '.join(names)}"
    if "missok" not in call.options and any(data.variables[n].is_missing().any() for n in names):
        raise KnnError(f"{subject} should never be missing", ReturnCode.AMBIGUOUS_DATA)
    if data.group_codes(names, slice(None), ordered=False).max(initial=-1) + 1 < len(data):
        verb = "do" if len(names) > 1 else "does"
        raise KnnError(
            f"{subject} {verb} not uniquely identify the observations", ReturnCode.AMBIGUOUS_DATA
        )
    if "sort" not in call.options or data.sorted(names) is data:
        return None
    workspace.data = data.sorted(names)
    return Note(f"(data now sorted by {' '.join(names)})")


def _contents(workspace: Workspace, call: Call, scope: Scope) -> dict[str, Contents]:
    data = workspace.data
    names = varlist.varlist(data, call.main, default_all=True)
    if not scope.size:
        raise KnnError("no observations", ReturnCode.NO_OBSERVATIONS)
    return {name: Contents(data.variables[name], scope.rows) for name in names}


@command("codebook", "[varlist]", "if in", "Compact Tabulate(#)", stores=Stores.R)
def codebook(workspace: Workspace, call: Call) -> Result:
    options = call.options
    return Codebook(
        workspace.data,
        _contents(workspace, call, selected(workspace, call)),
        options.integer("tabulate", MOST_TABULATED),
        compact=options.one_of("compact", "tabulate") == "compact",
    )


@command(
    "misstable SUMmarize",
    "[varlist]",
    "if in",
    "ALL SHOWzeros GENerate(stub[, exok])",
    stores=Stores.R,
)
def misstable(workspace: Workspace, call: Call) -> Result:
    options = call.options
    scope = selected(workspace, call)
    contents = _contents(workspace, call, scope)
    numeric = {name: own for name, own in contents.items() if not own.variable.is_text}
    incomplete = [name for name, own in numeric.items() if own.known < own.size]
    if "generate" in options:
        stub, suboption = words.partition(options["generate"], ",")
        if suboption is not None:
            words.keyword(suboption, ["exok"], "generate() option")
        flags = {}
        for name in incomplete:
            absent = _absent(numeric[name].variable.values, plain_only=suboption is not None)
            if absent.any():
                new_name = varlist.new_name(workspace.data, stub.text + name, stub)
                label = f"({name}>=.)" if suboption is None else f"({name}==.)"
                flags[new_name] = Variable(scope.spread(absent.astype(float)), "byte", label)
        workspace.data = workspace.data.with_variables(flags) if flags else workspace.data
    shown = list(contents) if "all" in options else incomplete
    return MissingTable(contents, shown, show_zeros="showzeros" in options)


def _absent(values: Array, *, plain_only: bool) -> Array:
    return missing.sortable(values) == missing.FIRST if plain_only else np.isnan(values)
