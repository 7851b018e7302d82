"""summarize."""

import numpy as np

from knncli.data.weights import FREQUENCY
from knncli.engine.arrays import Array
from knncli.engine.statistics import Summary
from knncli.report.result import Result
from knncli.report.summaries import Summaries
from knncli.stata.commands import Stores, command
from knncli.stata.language.evaluate import Scope
from knncli.stata.language.qualifiers import selected, weighted
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import varlist
from knncli.stata.runtime.workspace import Workspace

QUALIFIERS = "if in aweight fweight repeat"


def is_analytic(call: Call) -> bool:
    """Say whether the command has weights that do not count copies of rows."""
    return call.weight is not None and call.weight_kind != FREQUENCY


def rows_and_weights(workspace: Workspace, call: Call) -> tuple[Scope, Array | None]:
    """Return the rows that a command covers, and their weights if it was given any."""
    scope = selected(workspace, call)
    if call.weight:
        return weighted(scope, call)
    return scope, None


@command(
    "SUmmarize", "[varlist]", QUALIFIERS, "Detail MEANonly SEParator(#)", stores=Stores.ALL_OF_R
)
def summarize(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    mode = call.options.one_of("detail", "meanonly")
    names = varlist(data, call.main, default_all=True)
    scope, weights = rows_and_weights(workspace, call)
    summaries = {}
    for name in names:
        variable = data.variables[name]
        if variable.is_text:
            summaries[name] = Summary(np.empty(0))
        else:
            summaries[name] = Summary(
                variable.values[scope.rows], weights, analytic=is_analytic(call)
            )
    return Summaries(
        summaries,
        titles={name: data.variables[name].label or name for name in names},
        detail=mode == "detail",
        mean_only=mode == "meanonly",
        separator=call.options.integer("separator", 5),
        with_weight=is_analytic(call),
        known_names=data.variables,
    )
