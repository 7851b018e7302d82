"""pctile, _pctile and xtile: percentiles as a variable, as results, and as classes."""

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset, Variable
from knncli.errors import KnnError, ReturnCode, Span
from knncli.report.result import Note, Result
from knncli.stata.commands import Stores, command
from knncli.stata.commands.describe.summarize import is_analytic, rows_and_weights
from knncli.stata.language import varlist, words
from knncli.stata.language.expression_parser import parse_expression
from knncli.stata.language.syntax import Call, Options
from knncli.stata.runtime.workspace import Workspace
from knncli.stats.quantiles import classes, even_percents, interpolated_percentiles
from knncli.stats.summary import Summary

QUALIFIERS = "if in aweight fweight pweight"
SHARED = "Nquantiles(#) ALTdef"


def checked_percents(percents: list[float], written: Span) -> Array:
    """Refuse percents that have no percentile."""
    if min(percents) <= 0 or max(percents) >= 100:
        raise KnnError("percentiles must be above 0 and below 100", ReturnCode.SYNTAX, written)
    return np.array(percents)


def _assignment(call: Call) -> tuple[Span, Span]:
    target, expression = words.partition(call.main, "=")
    if not target or not expression:
        raise call.misused()
    return target, expression


def _parts(options: Options, most: int) -> int:
    return options.integer("nquantiles", 2, lowest=2, highest=most)


def _parts_within(data: Dataset, options: Options) -> int:
    """Read nquantiles(), for which there must be a row to each cutpoint."""
    if not len(data):
        raise KnnError("no observations", ReturnCode.NO_OBSERVATIONS)
    return _parts(options, most=len(data) + 1)


def _percentiles(values: Array, weights: Array | None, percents: Array, call: Call) -> Array:
    summary = Summary(values, weights, analytic=is_analytic(call))
    if "altdef" not in call.options:
        return summary.percentiles(percents)
    if call.weight:
        raise KnnError("altdef may not be combined with weights", ReturnCode.SYNTAX, call.weight)
    return interpolated_percentiles(summary, percents)


def _cutpoints(values: Array, weights: Array | None, percents: Array, call: Call) -> Array:
    cuts = _percentiles(values, weights, percents, call)
    if np.isnan(cuts).all():
        raise KnnError("no observations", ReturnCode.NO_OBSERVATIONS)
    return cuts


def _in_first_rows(data: Dataset, values: Array, storage: str, label: str) -> Variable:
    column = np.full(len(data), np.nan)
    column[: len(values)] = values
    return Variable.of(column, storage)._replace(label=label)


@command("pctile", "[type] newvar = exp", QUALIFIERS, f"{SHARED} Genp(newvar)", stores=Stores.R)
def pctile(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    options = call.options
    target, expression = _assignment(call)
    storage, target = varlist.typed(target)
    if storage == "str":
        raise KnnError("percentiles need a numeric type", ReturnCode.TYPE_MISMATCH, call.main)
    name = varlist.new_name(data, target.text, target)
    percents = even_percents(_parts_within(data, options))
    scope, weights = rows_and_weights(workspace, call)
    cuts = _cutpoints(scope.numbers(parse_expression(expression)), weights, percents, call)
    label = f"percentiles of {expression.text}"
    made = {name: _in_first_rows(data, cuts, storage or workspace.default_type, label)}
    if "genp" in options:
        second = varlist.new_name(data.with_variables(made), options.text("genp"), options["genp"])
        made[second] = _in_first_rows(data, percents, workspace.default_type, "")
    workspace.data = data.with_variables(made)
    return Note(generated=list(made), **_numbered(cuts))


def _numbered(percentiles: Array) -> dict[str, float]:
    return {f"r{place + 1}": value for place, value in enumerate(percentiles.tolist())}


@command("_pctile", "varname", QUALIFIERS, f"{SHARED} Percentiles(numlist)", stores=Stores.ALL_OF_R)
def stored_percentiles(workspace: Workspace, call: Call) -> Result:
    options = call.options
    if options.one_of("nquantiles", "percentiles") == "percentiles":
        percents = checked_percents(words.numlist(options["percentiles"]), options["percentiles"])
    else:
        percents = even_percents(_parts(options, most=limits.NUMLIST))
    [word] = call.words(1, 1)
    scope, weights = rows_and_weights(workspace, call)
    values = varlist.numeric_values(workspace.data, word)[scope.rows]
    return Note(**_numbered(_percentiles(values, weights, percents, call)))


@command("xtile", "newvar = exp", QUALIFIERS, f"{SHARED} Cutpoints(varname)")
def xtile(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    options = call.options
    target, expression = _assignment(call)
    name = varlist.new_name(data, target.text, target)
    scope, weights = rows_and_weights(workspace, call)
    values = scope.numbers(parse_expression(expression))
    if "cutpoints" in options:
        cuts = _given_cutpoints(data, call)
        label = f"{expression.text} categorized by {options.text('cutpoints')}"
    else:
        parts = _parts_within(data, options)
        cuts = _cutpoints(values, weights, even_percents(parts), call)
        label = f"{parts} quantiles of {expression.text}"
    variable = Variable.of(scope.spread(classes(values, cuts)))
    workspace.data = data.with_variables({name: variable._replace(label=label)})
    return Note(generated=[name])


def _given_cutpoints(data: Dataset, call: Call) -> Array:
    call.options.one_of("cutpoints", "nquantiles", "altdef")
    if call.weight:
        raise KnnError(
            "cutpoints() may not be combined with weights", ReturnCode.SYNTAX, call.weight
        )
    written = call.options["cutpoints"]
    cuts = varlist.numeric_values(data, written)
    if np.isnan(cuts).all():
        raise KnnError("all the cutpoints are missing", ReturnCode.NO_OBSERVATIONS, written)
    return cuts
