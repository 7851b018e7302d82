"""Commands that run another: quietly, noisily, capture and by."""

from dataclasses import replace

import numpy as np

from knncli.errors import KnnError, ReturnCode, Span
from knncli.report.result import Note, Result, Several
from knncli.stata.commands import command
from knncli.stata.commands.scripting.control import Continue
from knncli.stata.language import words
from knncli.stata.language.syntax import Call, Options
from knncli.stata.language.varlist import varlist
from knncli.stata.runtime.command_table import Command
from knncli.stata.runtime.interpreter import as_user_errors, parse_command, perform, run_command
from knncli.stata.runtime.workspace import Workspace

PREFIX = "raw block script"


def _rest(call: Call) -> Span:
    return call.main.cut(call.main.start + call.main.text.startswith(":"))


@command("QUIetly", "command | { ... }", PREFIX)
@command("Noisily", "command | { ... }", PREFIX)
def set_volume(workspace: Workspace, call: Call) -> None:
    with workspace.console.quietly(call.syntax.name == "QUIetly"):
        run_command(workspace, _rest(call), call.statement)


@command("CAPture", "[noisily] command | { ... }", PREFIX)
def capture(workspace: Workspace, call: Call) -> None:
    with as_user_errors():
        _ = workspace.data  # a file named by -d that cannot be read is not this command's failure
    try:
        with workspace.console.quietly():
            run_command(workspace, _rest(call), call.statement)
        workspace.rc = 0
    except Continue:
        raise
    except KnnError as error:
        workspace.rc = error.code
        if words.abbreviates(words.first_word(_rest(call))[0].text, "Noisily"):
            workspace.console.error(error)


@command("by", "varlist [(varlist)] [, sort] : command", "raw script", "Sort")
@command("BYSort", "varlist [(varlist)] : command", "raw script")
def by(workspace: Workspace, call: Call) -> None:
    head, rest = words.partition(call.main, ":")
    head, options = words.partition(head, ",")
    if not rest:
        raise call.misused()
    sorting = bool(Options(options or Span.of(""), "Sort")) or call.syntax.name == "BYSort"
    within = next(words.find_all(head, r"\(\0*\)"), None)
    with workspace.undoing_on_failure(), workspace.console.quietly(workspace.console.quiet):
        while volume := next(
            (
                v
                for v in ("QUIetly", "Noisily")
                if words.abbreviates(words.first_word(rest)[0].text, v)
            ),
            None,
        ):
            workspace.console.quiet, rest = volume == "QUIetly", words.first_word(rest)[1]
        if not (parsed := parse_command(workspace, rest, call.statement)):
            return
        inner, inner_call = parsed
        if (
            not (inner.syntax.allows("by") or inner.syntax.allows("repeat"))
            or "generate" in inner_call.options
        ):
            raise KnnError(
                f"{inner.name} may not be combined with by; loop over levelsof instead",
                ReturnCode.NOT_WITH_BY,
                words.first_word(rest)[0],
            )
        with as_user_errors():
            data = workspace.data
        keys = varlist(data, head.cut(end=within.start) if within else head)
        order = keys + (
            varlist(data, within.cut(within.start + 1, within.end - 1)) if within else []
        )
        workspace.data = data.sorted(order)
        if not sorting and not np.array_equal(workspace.data.ids, data.ids):
            raise KnnError(
                f"not sorted; use bysort, or sort {' '.join(order)} first",
                ReturnCode.NOT_SORTED,
                head,
            )
        inner_call.by = keys
        if inner.syntax.allows("by"):
            perform(workspace, inner, inner_call)
        else:
            _repeat(workspace, inner, inner_call)


def _repeat(workspace: Workspace, inner: Command, call: Call) -> None:
    """Run the command once for each group, on the whole data, so that observation numbers stay
    true.
    """
    data = workspace.data
    edges = data.by_edges(call.by).tolist()
    for start, stop in zip(edges, edges[1:], strict=False):
        labels = {
            name: data.shown(name, data.variables[name].values[start : start + 1])[0]
            for name in call.by
        }
        heading = Note(
            "",
            "-" * 79,
            "-> " + ", ".join(f"{name} = {label}" for name, label in labels.items()),
            by=labels,
        )

        def run(workspace: Workspace, call: Call, heading: Result = heading) -> Result:
            return Several([("", heading), ("", inner.run(workspace, call) or Result())])

        perform(workspace, inner._replace(run=run), replace(call, group=slice(start, stop)))
