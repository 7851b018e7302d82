"""correlate and pwcorr."""

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array
from knncli.data.subsets import complete_rows
from knncli.errors import KnnError, ReturnCode, Span
from knncli.learning.sample import with_mean_one
from knncli.report.data.correlations import Correlations
from knncli.report.result import Note, Result, Several
from knncli.stata.commands import Stores, command
from knncli.stata.commands.describe.summarize import QUALIFIERS, is_analytic
from knncli.stata.language import words
from knncli.stata.language.expressions.qualifiers import selected, weighted
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import numeric_varlist, varlist
from knncli.stata.runtime.workspace import Workspace
from knncli.stats.association import association, pairwise_correlations
from knncli.stats.scatter import correlation_p_values


def _columns(
    workspace: Workspace, call: Call, *, listwise: bool
) -> tuple[list[str], list[Array], Array]:
    """Return the numeric variables' names, their values and the rows' weights."""
    data = workspace.data
    listed = varlist(data, call.main, default_all=True)
    names = [name for name in listed if not data.variables[name].is_text]
    if not names:
        names = numeric_varlist(data, call.main)  # this says what is wrong with text
    limits.check(len(names), limits.MATRIX_COLUMNS, "variables to correlate")
    scope, weights = weighted(selected(workspace, call), call)
    columns = [data.variables[name].values[scope.rows] for name in names]
    if listwise and names:
        columns, weights = complete_rows(columns, weights)
    if not names or not len(weights):
        raise KnnError("no observations", ReturnCode.NO_OBSERVATIONS)
    if is_analytic(call):
        weights = with_mean_one(weights)
    return names, columns, weights


def _ignored(workspace: Workspace, call: Call) -> list[str]:
    data = workspace.data
    return [
        f"({name} ignored because string variable)"
        for name in varlist(data, call.main, default_all=True)
        if data.variables[name].is_text
    ]


@command("CORrelate", "[varlist]", QUALIFIERS, "Covariance", stores=Stores.ALL_OF_R)
def correlate(workspace: Workspace, call: Call) -> Result:
    names, columns, weights = _columns(workspace, call, listwise=True)
    covariance = "covariance" in call.options
    count = len(weights) if is_analytic(call) else weights.sum()
    matrix = association(columns, weights, covariance=covariance)
    table = Correlations(
        names, matrix, count, covariance=covariance, extras={}, known_names=workspace.data.variables
    )
    return Several(Note(*_ignored(workspace, call), f"(obs={count:,.0f})"), table)


def _significance_level(written: Span) -> float:
    """Read a level that may be a share or, from 1 up, a percentage."""
    level = words.number(written, 0, 100)
    return level / 100 if level >= 1 else level


@command("pwcorr", "[varlist]", QUALIFIERS, "Obs SIG STar(#) LISTwise", stores=Stores.R)
def pwcorr(workspace: Workspace, call: Call) -> Result:
    options = call.options
    names, columns, weights = _columns(workspace, call, listwise="listwise" in options)
    correlations, counts = pairwise_correlations(columns, weights, analytic=is_analytic(call))
    extras = {}
    stars = None
    if "sig" in options or "star" in options:
        p_values = correlation_p_values(correlations, counts)
        np.fill_diagonal(p_values, np.nan)
        if "sig" in options:
            extras["sig"] = p_values
        if "star" in options:
            stars = p_values <= _significance_level(options["star"])
    if "obs" in options:
        extras["Nobs"] = counts
    first_pair = counts[1, 0] if len(names) > 1 else counts[0, 0]
    table = Correlations(
        names,
        correlations,
        count=first_pair,
        covariance=False,
        extras=extras,
        stars=stars,
        known_names=workspace.data.variables,
    )
    return Several(Note(*_ignored(workspace, call)), table)
