"""estat summarize and grsummarize: the estimation sample, as it was when it was fitted."""

from knncli.data.formats import parse_format
from knncli.model.evaluation.sample_summary import group_statistics, sample_statistics
from knncli.report.data.summaries import GroupSummary, SampleSummary
from knncli.report.result import Result
from knncli.stata.commands import Stores, command
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

GROUP_STATISTICS = ["N", "Mean", "MEDian", "SD", "CV", "SEMean", "MIN", "MAX"]


@command(
    "estat GRSummarize",
    options=" ".join(f"{name}[(%fmt)]" for name in GROUP_STATISTICS) + " NOTOTal TRANspose",
    stores=Stores.R,
)
def grsummarize(workspace: Workspace, call: Call) -> Result:
    fit = workspace.current_model().fit
    options = call.options
    fit.require_groups("estat grsummarize")
    names = [name.lower() for name in GROUP_STATISTICS if name.lower() in options] or ["mean", "n"]
    names.sort(key=lambda name: name == "n")  # the count comes last
    forms = {}
    for name in names:
        usual = "%12.0fc" if name == "n" else "%9.0g"
        forms[name] = parse_format(options.text(name) or usual, "number", options.get(name))
    with_total = "nototal" not in options
    return GroupSummary(
        fit.spec.command,
        fit.spec.outcome,
        group_statistics(fit, names, with_total=with_total),
        forms,
        total=with_total,
        transposed="transpose" in options,
    )


@command("estat SUmmarize", options="LABels NOHEAder NOWEIghts", stores=Stores.R)
def summarize_sample(workspace: Workspace, call: Call) -> Result:
    fit = workspace.current_model().fit
    options = call.options
    weighted = "noweights" not in options
    stats = sample_statistics(fit, ["mean", "sd", "min", "max"], weighted=weighted)
    labels = None
    if "labels" in options:
        variables = workspace.data.variables
        labels = [variables[name].label if name in variables else "" for name in stats.rows]
    count = fit.sample.size if weighted else len(fit.sample.y)
    return SampleSummary(fit.spec.command, count, stats, labels, header="noheader" not in options)
