"""Prefixes that decide what is seen of a command: quietly, noisily and capture."""

from knncli.errors import KnnError
from knncli.stata.commands import command
from knncli.stata.language import prefix
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.interpreter import as_user_errors, forgiving, run_command
from knncli.stata.runtime.workspace import Workspace

PREFIX = "raw block script"


@command("QUIetly", "command | { ... }", PREFIX)
def quietly(workspace: Workspace, call: Call) -> None:
    with workspace.console.quietly():
        run_command(workspace, call.prefixed, call.statement)


@command("Noisily", "command | { ... }", PREFIX)
def noisily(workspace: Workspace, call: Call) -> None:
    with workspace.console.quietly(quiet=False):
        run_command(workspace, call.prefixed, call.statement)


@command("CAPture", "[noisily] command | { ... }", PREFIX)
def capture(workspace: Workspace, call: Call) -> None:
    with as_user_errors():
        _ = workspace.data  # a file named by -d that cannot be read is not this command's failure
    failures: list[KnnError] = []
    outer_outcome = workspace.unknown_outcome
    workspace.unknown_outcome = ""
    with forgiving(workspace, failures.append), workspace.console.quietly():
        run_command(workspace, call.prefixed, call.statement)
    own_outcome = workspace.unknown_outcome
    workspace.unknown_outcome = outer_outcome
    if not failures:
        workspace.set_rc(0, hidden_by=own_outcome)
        return
    workspace.set_rc(failures[0].code)
    noisy_prefixes = prefix.peel(call.prefixed, among=(prefix.NOISILY,))[0]
    if noisy_prefixes:
        workspace.console.error(failures[0])
