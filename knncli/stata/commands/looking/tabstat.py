"""tabstat."""

import math

from knncli.data.dataset import Dataset
from knncli.data.formats import Format, parse_format
from knncli.data.subsets import EVERY_ROW, subsets_by
from knncli.engine.statistics import STATISTICS
from knncli.report.result import Result
from knncli.report.statistics_table import StatisticsTable
from knncli.stata.commands import Stores, command
from knncli.stata.commands.looking.summarize import QUALIFIERS, is_analytic, rows_and_weights
from knncli.stata.language import words
from knncli.stata.language.syntax import Call, Options
from knncli.stata.language.varlist import numeric_varlist, variable_name
from knncli.stata.runtime.workspace import Workspace

QUARTILES = ["p25", "p50", "p75"]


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
    stores=Stores.R,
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
