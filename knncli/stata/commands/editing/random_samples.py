"""Drawing rows at random: sample and splitsample."""

from dataclasses import replace

import numpy as np

from knncli import limits
from knncli.data.dataset import Variable
from knncli.engine.random_stream import RandomStream
from knncli.engine.splits import lowest_draws, splits
from knncli.errors import KnnError, ReturnCode, counted
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import new_name, varlist
from knncli.stata.runtime.workspace import Workspace


@command("sample", "#", "if in by", "Count BY(varlist)")
def sample(workspace: Workspace, call: Call) -> Result:
    by_count, data = "count" in call.options, workspace.data
    amount = words.integer(call.main, 0) if by_count else words.number(call.main, 0, 100)
    scope = selected(workspace, call)
    strata = call.by + (varlist(data, call.options["by"]) if "by" in call.options else [])
    draws = workspace.random.uniform(2 * len(data))[
        : len(data)
    ]  # Stata draws a second number for each row, to break ties
    drawn = lowest_draws(
        draws[scope.rows], data.group_codes(strata, scope.rows), amount, is_count=by_count
    )
    untouched = np.ones(len(data), dtype=bool)
    untouched[scope.rows] = False
    kept = np.concatenate([np.flatnonzero(untouched), scope.positions[drawn]])
    workspace.data = replace(data.rows(kept), sorted_by=())
    return Note(f"({counted(len(data) - len(kept), 'observation')} deleted)", N=len(kept))


@command(
    "splitsample",
    "[varlist]",
    "if in",
    "GENerate(newvar[, replace])! NSPLIT(#) SPLIT(numlist) VALues(numlist) BALance(varlist) "
    "RSEED(#) SHOW",
    returns=True,
)
def splitsample(workspace: Workspace, call: Call) -> Result:
    data, options = workspace.data, call.options
    target, replacing = words.partition(options["generate"], ",")
    name = (
        target.text
        if replacing and replacing.text == "replace" and target.text in data.variables
        else new_name(data, target.text, target)
    )
    options.one_of("nsplit", "split")
    shares = np.array(
        words.numlist(options["split"])
        if "split" in options
        else [1] * options.integer("nsplit", 2, 2, limits.NUMLIST)
    )
    if len(shares) < 2 or (shares <= 0).any():
        raise KnnError(
            "split() takes two or more positive numbers, as in split(.8 .2)",
            ReturnCode.SYNTAX,
            options["split"],
        )
    values = np.array(
        words.numlist(options["values"]) if "values" in options else range(1, len(shares) + 1),
        dtype=float,
    )
    if len(values) != len(shares):
        raise KnnError(
            f"values() needs one value for each of the {len(shares)} splits",
            ReturnCode.SYNTAX,
            options["values"],
        )
    strata, scope = (
        varlist(data, options["balance"]) if "balance" in options else [],
        selected(workspace, call),
    )
    for needed in strata + (varlist(data, call.main) if call.main else []):
        scope = scope.where(~data.variables[needed].is_missing()[scope.rows])
    if "rseed" in options:
        workspace.random = RandomStream(words.integer(options["rseed"], 0, 2**31 - 1))
    split = splits(
        workspace.random.uniform(scope.size), data.group_codes(strata, scope.rows), shares
    )
    workspace.data = data.with_variables({name: Variable.of(scope.spread(values[split]))})
    sizes = np.bincount(split, minlength=len(shares))
    shown = [
        f"{name} = {value:g}: {counted(size, 'observation')}"
        for value, size in zip(values, sizes, strict=True)
    ]
    return Note(*shown * ("show" in options), N=scope.size, n_samples=len(shares))
