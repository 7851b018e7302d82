"""Descriptive statistics: summarize, tabstat, correlate and pwcorr."""

import numpy as np

from knncli import limits
from knncli.data.formats import parse_format
from knncli.engine import statistics
from knncli.engine.arrays import Array
from knncli.engine.association import association, correlation_p_values, pairwise_correlations
from knncli.errors import KnnError, ReturnCode
from knncli.report.correlations import Correlations
from knncli.report.result import Note, Result, Several
from knncli.report.summaries import StatisticsTable, Summaries
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.evaluate import Scope
from knncli.stata.language.qualifiers import selected, weighted
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import numeric_varlist, variable_name, varlist
from knncli.stata.runtime.workspace import Workspace

QUALIFIERS = "if in fweight repeat"


def _rows(workspace: Workspace, call: Call) -> tuple[Scope, Array | None]:
    scope = selected(workspace, call)
    return weighted(scope, call.weight) if call.weight else (scope, None)


@command("SUmmarize", "[varlist]", QUALIFIERS, "Detail MEANonly SEParator(#)", returns=True)
def summarize(workspace: Workspace, call: Call) -> Result:
    data, mode = workspace.data, call.options.one_of("detail", "meanonly")
    variables = {name: data.variables[name] for name in varlist(data, call.main, default_all=True)}
    scope, weights = _rows(workspace, call)
    summaries = {
        name: statistics.Summary(np.empty(0))
        if variable.is_text
        else statistics.Summary(variable.values[scope.rows], weights)
        for name, variable in variables.items()
    }
    titles = {name: variable.label or name for name, variable in variables.items()}
    return Summaries(
        summaries,
        titles,
        mode == "detail",
        mode == "meanonly",
        call.options.integer("separator", 5),
    )


@command(
    "tabstat",
    "varlist",
    QUALIFIERS,
    "Statistics(names) STATS(names) BY(varname) Columns(Variables|Statistics|STATS) "
    "Format[(%fmt)] NOTotal Missing LONGstub SAVE",
    returns=True,
)
def tabstat(workspace: Workspace, call: Call) -> Result:
    data, options, names = workspace.data, call.options, []
    given = options.one_of("statistics", "stats")
    for word in words.find_all(options[given], r"[^\s,]+") if given else ():
        name = words.keyword(word, [*statistics.STATISTICS, "Q"], "statistic")
        names += ["p25", "p50", "p75"] if name == "q" else [name]
    call.words(1, np.inf)
    variables, names = numeric_varlist(data, call.main), names or ["mean"]
    scope, weights = _rows(workspace, call)
    by, subsets = (
        variable_name(data, options["by"]) if "by" in options else "",
        list[tuple[str, Array | slice]](),
    )
    everyone: Array | slice = slice(None)
    if by:
        key = data.variables[by]
        known = np.flatnonzero(~key.is_missing()[scope.rows] | ("missing" in options))
        codes = data.group_codes([by], scope.positions[known])
        limits.check(codes.max(initial=0), limits.TABLE_ROWS, "groups in a table")
        for rows in statistics.group_rows(codes):
            subsets.append(
                (
                    data.shown(by, key.values[scope.positions[known[rows[:1]]]])[0] or " ",
                    known[rows],
                )
            )
        everyone = everyone if len(known) == scope.size else known
    if not subsets or "nototal" not in options:
        subsets.append(("", everyone))
    columns = [data.variables[name].values[scope.rows] for name in variables]
    tables = [
        (
            label,
            statistics.statistics_table(
                [column[rows] for column in columns],
                None if weights is None else weights[rows],
                names,
            ),
        )
        for label, rows in subsets
    ]
    across = (
        options.text("columns", "statistics" if len(variables) == 1 else "variables") != "variables"
    )
    return StatisticsTable(
        tables,
        names,
        variables,
        by,
        across,
        parse_format(options.text("format") or "%9.0g", "number", options.get("format")),
    )


def _columns(
    workspace: Workspace, call: Call, listwise: bool
) -> tuple[list[str], list[Array], Array]:
    data = workspace.data
    names = [
        name
        for name in varlist(data, call.main, default_all=True)
        if not data.variables[name].is_text
    ]
    names = names or numeric_varlist(data, call.main)
    limits.check(len(names), limits.MATRIX_COLUMNS, "variables to correlate")
    scope, weights = weighted(selected(workspace, call), call.weight)
    columns = [data.variables[name].values[scope.rows] for name in names]
    if (
        listwise
        and names
        and (incomplete := np.logical_or.reduce([np.isnan(column) for column in columns])).any()
    ):
        columns, weights = [column[~incomplete] for column in columns], weights[~incomplete]
    if not names or not len(weights):
        raise KnnError("no observations", ReturnCode.NO_OBSERVATIONS)
    return names, columns, weights


@command("CORrelate", "[varlist]", QUALIFIERS, "Covariance", returns=True)
def correlate(workspace: Workspace, call: Call) -> Result:
    names, columns, weights = _columns(workspace, call, listwise=True)
    covariance = "covariance" in call.options
    table = Correlations(
        names, association(columns, weights, covariance=covariance), weights.sum(), covariance, {}
    )
    return Several([("", Note(f"(obs={weights.sum():,.0f})")), ("", table)])


@command("pwcorr", "[varlist]", QUALIFIERS, "Obs SIG STar(#) LISTwise", returns=True)
def pwcorr(workspace: Workspace, call: Call) -> Result:
    options = call.options
    names, columns, weights = _columns(workspace, call, "listwise" in options)
    correlations, counts = pairwise_correlations(columns, weights)
    extras, stars = {}, None
    if options.keys() & {"sig", "star"}:
        p_values = correlation_p_values(correlations, counts)
        np.fill_diagonal(p_values, np.nan)
        extras = {"sig": p_values} if "sig" in options else {}
        if "star" in options:
            level = words.number(options["star"], 0, 100)
            stars = p_values <= (level / 100 if level >= 1 else level)
    extras |= {"Nobs": counts} if "obs" in options else {}
    return Correlations(
        names, correlations, counts[min(1, len(names) - 1), 0], False, extras, stars
    )
