"""estat summarize and grsummarize: the estimation sample, as it was when it was fitted."""

import numpy as np

from knncli.data.formats import parse_format
from knncli.data.matrix import Matrix
from knncli.engine.arrays import Array
from knncli.engine.statistics import group_rows, statistics_table
from knncli.model.fit import Fit
from knncli.report.result import Result
from knncli.report.summaries import GroupSummary, SampleSummary
from knncli.stata.commands import command
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

GROUP_STATISTICS = ["N", "Mean", "MEDian", "SD", "CV", "SEMean", "MIN", "MAX"]


def _columns(fit: Fit) -> dict[str, Array]:
    """The predictors in their own units, with an indicator for each level of a category."""
    columns = {}
    for term, values in zip(fit.predictors.terms, fit.sample.x.T, strict=True):
        if term.categories is None:
            columns[term.name] = values
        else:
            columns |= {
                f"{term.name}={label}": (values == code) * 1.0
                for code, label in enumerate(term.categories.labels()[:100])
            }
    return columns


@command(
    "estat GRSummarize",
    options=" ".join(f"{name}[(%fmt)]" for name in GROUP_STATISTICS) + " NOTOTal TRANspose",
    returns=True,
)
def grsummarize(workspace: Workspace, call: Call) -> Result:
    fit, options = workspace.current_model(), call.options
    fit.require_groups("estat grsummarize")
    names = [name.lower() for name in GROUP_STATISTICS if name.lower() in options] or ["mean", "n"]
    names.sort(key=lambda name: name == "n")
    forms = {
        name: parse_format(
            options.text(name) or ("%12.0fc" if name == "n" else "%9.0g"),
            "number",
            options.get(name),
        )
        for name in names
    }
    columns, total = _columns(fit), "nototal" not in options
    subsets: list[Array | slice] = [*group_rows(fit.sample.y), *[slice(None)] * total]
    tables = np.array(
        [
            statistics_table(
                [values[rows] for values in columns.values()], fit.sample.weights[rows], names
            )
            for rows in subsets
        ]
    )
    matrices = {
        name: Matrix(tables[:, place].T, list(columns), fit.labels + ["Total"] * total)
        for place, name in enumerate(names)
    }
    return GroupSummary(
        fit.spec.command, fit.spec.outcome, matrices, forms, total, "transpose" in options
    )


@command("estat SUmmarize", options="LABels NOHEAder NOWEIghts", returns=True)
def summarize_sample(workspace: Workspace, call: Call) -> Result:
    fit, options, columns = workspace.current_model(), call.options, {}
    if fit.groups is None or not fit.groups.is_text:
        columns[fit.spec.outcome] = (
            fit.groups.variable(fit.sample.y).values if fit.groups else fit.sample.y
        )
    columns |= _columns(fit)
    weights, names = (
        None if "noweights" in options else fit.sample.weights,
        ["mean", "sd", "min", "max"],
    )
    stats = Matrix(statistics_table(list(columns.values()), weights, names).T, list(columns), names)
    variables = workspace.data.variables
    labels = (
        [variables[name].label if name in variables else "" for name in columns]
        if "labels" in options
        else None
    )
    count = len(fit.sample.y) if weights is None else weights.sum()
    return SampleSummary(fit.spec.command, count, stats, labels, "noheader" not in options)
