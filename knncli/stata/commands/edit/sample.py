"""Drawing rows at random: sample and splitsample."""

from dataclasses import replace

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset, Variable
from knncli.data.edit.groups import first_rows
from knncli.data.subsets import incomplete_rows
from knncli.errors import KnnError, ReturnCode, Span, counted
from knncli.report.result import Note, Result
from knncli.stata.commands import Stores, command
from knncli.stata.language import varlist, words
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace
from knncli.stats.random_numbers import LARGEST_SEED
from knncli.stats.splits import lowest_draws, splits


@command("sample", "#", "if in by", "Count BY(varlist)")
def sample(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    is_count = "count" in call.options
    amount = words.integer(call.main, 0) if is_count else words.number(call.main, 0, 100)
    scope = selected(workspace, call)
    by = list(call.by)
    if "by" in call.options:
        by += varlist.varlist(data, call.options["by"])
    # Stata draws a second number for each row, to break ties.
    draws = workspace.random.uniform(2 * len(data))[: len(data)]
    strata = data.group_codes(by, scope.rows)
    drawn = lowest_draws(draws[scope.rows], strata, amount, is_count=is_count)
    kept = np.concatenate([data.other_rows(scope.rows), scope.positions[drawn]])
    workspace.data = replace(data.rows(kept), sorted_by=())
    return Note(f"({counted(len(data) - len(kept), 'observation')} deleted)", N=len(kept))


@command(
    "splitsample",
    "[varlist]",
    "if in",
    "GENerate(newvar[, replace])! NSPLIT(#) SPLIT(numlist) VALues(numlist) BALance(varlist) "
    "CLuster(varname) RSEED(#) SHOW",
    stores=Stores.R,
)
def splitsample(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    options = call.options
    name = _split_name(data, options["generate"])
    shares = _shares(call)
    values = _split_values(call, len(shares))
    balance = varlist.varlist(data, options["balance"]) if "balance" in options else []
    scope = selected(workspace, call)
    required = varlist.varlist(data, call.main) if call.main else []
    cluster = [varlist.variable_name(data, options["cluster"])] if "cluster" in options else []
    scope = scope.where(~incomplete_rows(data, balance + cluster + required)[scope.rows])
    if "rseed" in options:
        workspace.generators.seed(words.integer(options["rseed"], 0, LARGEST_SEED))

    strata = data.group_codes(balance, scope.rows)
    if cluster:
        clusters = data.group_codes(cluster, scope.rows)
        strata = _strata_of_clusters(strata, clusters, options["cluster"])
    split = splits(workspace.random.uniform(len(strata)), strata, shares)
    marks = values[split[clusters] if cluster else split]
    workspace.data = data.with_variables({name: Variable.of(scope.spread(marks))})
    notes = []
    if "show" in options:
        unit = "cluster" if cluster else "observation"
        sizes = np.bincount(split, minlength=len(shares))
        for value, size in zip(values, sizes, strict=True):
            notes.append(f"{name} = {value:g}: {counted(size, unit)}")
    stored: dict[str, int | str] = {"N": scope.size, "n_samples": len(shares)}
    if cluster:
        stored |= {"N_clust": len(strata), "clustvar": cluster[0]}
    if balance:
        stored["balancevars"] = " ".join(balance)
    return Note(*notes, **stored)


def _strata_of_clusters(strata: Array, clusters: Array, span: Span) -> Array:
    own = strata[first_rows(clusters, clusters.max(initial=-1) + 1)]
    if (own[clusters] != strata).any():
        raise KnnError(
            f"the variables of balance() must be constant within {span.text}",
            ReturnCode.AMBIGUOUS_DATA,
            span,
        )
    return own


def _split_name(data: Dataset, option: Span) -> str:
    target, suboption = words.partition(option, ",")
    if suboption and suboption.text == "replace" and target.text in data.variables:
        return target.text
    return varlist.new_name(data, target.text, target)


def _shares(call: Call) -> Array:
    """The relative sizes of the splits."""
    options = call.options
    if options.one_of("nsplit", "split") != "split":
        return np.ones(options.integer("nsplit", 2, 2, limits.NUMLIST))
    shares = words.numlist(options["split"])
    if len(shares) < 2 or min(shares) <= 0:
        raise KnnError(
            "split() takes two or more positive numbers, as in split(.8 .2)",
            ReturnCode.SYNTAX,
            options["split"],
        )
    return np.array(shares)


def _split_values(call: Call, count: int) -> Array:
    """The number that marks each split in the new variable."""
    if "values" not in call.options:
        return np.arange(1, count + 1, dtype=float)
    values = words.numlist(call.options["values"])
    if len(values) != count:
        raise KnnError(
            f"values() needs one value for each of the {count} splits",
            ReturnCode.SYNTAX,
            call.options["values"],
        )
    return np.array(values, dtype=float)
