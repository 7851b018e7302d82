"""by and bysort: running a command within groups of observations."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from knncli.errors import KnnError, ReturnCode, Span
from knncli.report.blocks import Heading
from knncli.report.result import Ready, Result, Several
from knncli.stata.commands import command
from knncli.stata.language import stata_names, statements, words
from knncli.stata.language.syntax import Call, Options
from knncli.stata.language.varlist import varlist
from knncli.stata.runtime.command_table import Command
from knncli.stata.runtime.interpreter import as_user_errors, parse_command, perform
from knncli.stata.runtime.workspace import Workspace


@command("by", "varlist [(varlist)] [, sort] : command", "raw script", "Sort")
def by(workspace: Workspace, call: Call) -> None:
    _run_by(workspace, call, always_sort=False)


@command("BYSort", "varlist [(varlist)] : command", "raw script")
def bysort(workspace: Workspace, call: Call) -> None:
    _run_by(workspace, call, always_sort=True)


def _run_by(workspace: Workspace, call: Call, *, always_sort: bool) -> None:
    if not call.prefix or not call.prefix.command:
        raise call.misused()
    variables, given = words.partition(call.prefix.arguments, ",")
    may_sort = "sort" in Options(given or Span.of(""), "Sort", in_stata="rc0") or always_sort
    volumes, text = statements.peel(
        call.prefix.command, among=(statements.QUIETLY, statements.NOISILY)
    )
    quiet = volumes[-1] == statements.QUIETLY if volumes else workspace.console.quiet
    with workspace.undoing_on_failure(), workspace.console.quietly(quiet=quiet):
        parsed = parse_command(workspace, text, call.statement)
        if parsed is None:
            return
        inner, inner_call = parsed
        takes_groups = inner.syntax.allows("by") or inner.syntax.allows("repeat")
        if not takes_groups or "generate" in inner_call.options:
            if stata_names.stata_allows(inner.name, "by"):
                raise stata_names.lacking(
                    f"by with this {inner.name}; loop over levelsof instead",
                    words.first_word(text)[0],
                    code=ReturnCode.NOT_WITH_BY,
                )
            raise KnnError(
                f"{inner.name} may not be combined with by; loop over levelsof instead",
                ReturnCode.NOT_WITH_BY,
                words.first_word(text)[0],
            )
        inner_call.by = _sort_into_groups(workspace, variables, may_sort=may_sort)
        if inner.syntax.allows("by"):
            perform(workspace, inner, inner_call)
        else:
            _repeat(workspace, inner, inner_call)


def _sort_into_groups(workspace: Workspace, variables: Span, *, may_sort: bool) -> list[str]:
    """Sort by `keys (others)`, and return the keys."""
    with as_user_errors():
        data = workspace.data
    within = next(words.find_all(variables, r"\(\0*\)"), None)
    if within:
        keys = varlist(data, variables.cut(end=within.start))
        order = keys + varlist(data, within.cut(within.start + 1, within.end - 1))
    else:
        keys = varlist(data, variables)
        order = keys
    workspace.data = data.sorted(order)
    if not may_sort and not np.array_equal(workspace.data.ids, data.ids):
        raise KnnError(
            f"not sorted; use bysort, or sort {' '.join(order)} first",
            ReturnCode.NOT_SORTED,
            variables,
        )
    return keys


def _repeat(workspace: Workspace, inner: Command, call: Call) -> None:
    """Run once for each group, on the whole data, so that observation numbers stay true."""
    data = workspace.data
    for start, stop in pairwise(data.by_edges(call.by).tolist()):
        labels = {
            name: data.shown(name, data.variables[name].values[start : start + 1])[0]
            for name in call.by
        }
        headed = inner._replace(run=partial(_run_under_heading, inner, labels))
        perform(workspace, headed, replace(call, group=slice(start, stop)))


def _run_under_heading(
    inner: Command, labels: dict[str, str], workspace: Workspace, call: Call
) -> Result:
    group = ", ".join(f"{name} = {label}" for name, label in labels.items())
    heading = Ready(Heading(f"-> {group}", ruled=True), by=labels)
    result = inner.run(workspace, call) or Result()
    return Several(heading, result)
