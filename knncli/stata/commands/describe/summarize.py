"""summarize and tabstat."""

import math

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset
from knncli.data.formats import Format, parse_format
from knncli.data.subsets import EVERY_ROW, FREQUENCY, subsets_by
from knncli.report.data.summaries import Summaries
from knncli.report.data.tabstat import StatisticsTable
from knncli.report.result import Result
from knncli.stata.commands import Stores, command
from knncli.stata.language import words
from knncli.stata.language.expressions.evaluate import Scope
from knncli.stata.language.expressions.qualifiers import selected, weighted
from knncli.stata.language.syntax import Call, Options
from knncli.stata.language.varlist import numeric_varlist, variable_name, varlist
from knncli.stata.runtime.workspace import Workspace
from knncli.stats.summary import STATISTICS, Summary

QUALIFIERS = "if in aweight fweight repeat"
QUARTILES = ["p25", "p50", "p75"]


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
    "SUmmarize",
    "[varlist]",
    QUALIFIERS,
    "Detail MEANonly Format SEParator(#)",
    stores=Stores.ALL_OF_R,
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
        forms=dict(zip(names, _formats(data, names, call.options), strict=True)),
        titles={name: data.variables[name].label or name for name in names},
        detail=mode == "detail",
        mean_only=mode == "meanonly",
        separator=call.options.integer("separator", 5),
        with_weight=is_analytic(call),
        known_names=data.variables,
    )


def _statistics(options: Options) -> list[str]:
    spelling = options.one_of("statistics", "stats")
    names = []
    if spelling:
        for word in words.find_all(options[spelling], r"[^\s,]+"):
            name = words.keyword(word, [*STATISTICS, "Q"], "statistic")
            names += QUARTILES if name == "q" else [name]
    return names or ["mean"]


@command(
    "tabstat",
    "varlist",
    QUALIFIERS,
    "Statistics(names) STATS(names) BY(varname) Columns(Variables|Statistics|STATS) "
    "Format[(%fmt)] NOTotal Missing LONGstub SAVE~",
    stores=Stores.ALL_OF_R,
)
def tabstat(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    options = call.options
    names = _statistics(options)
    call.words(1, math.inf)
    variables = numeric_varlist(data, call.main)
    scope, weights = rows_and_weights(workspace, call)
    by = ""
    subsets = [EVERY_ROW]
    if "by" in options:
        by = variable_name(data, options["by"])
        subsets = subsets_by(
            data, by, scope.positions, missing="missing" in options, total="nototal" not in options
        )
    columns = [data.variables[name].values[scope.rows] for name in variables]
    across = options.text("columns", "statistics" if len(variables) == 1 else "variables")
    return StatisticsTable(
        [
            (subset.label, subset.statistics(columns, weights, names, analytic=is_analytic(call)))
            for subset in subsets
        ],
        names,
        variables,
        by,
        statistics_across=across != "variables",
        forms=_formats(data, variables, options),
        by_label=data.variables[by].label if by else "",
        long_stub="longstub" in options,
        known_names=data.variables,
    )


def _formats(data: Dataset, variables: list[str], options: Options) -> list[Format]:
    """Return each variable's format. A bare `format` asks for the variables' own."""
    if "format" in options and not options.text("format"):
        return [data.variables[name].display_format() for name in variables]
    form = parse_format(options.text("format", "%9.0g"), "number", options.get("format"))
    return [form] * len(variables)
