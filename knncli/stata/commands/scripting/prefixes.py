"""Prefixes that decide what is seen of a command: quietly, noisily and capture."""

from knncli.errors import KnnError, Unsupported
from knncli.stata.commands import command
from knncli.stata.language import prefix
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.interpreter import Continue, as_user_errors, run_command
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
    try:
        with workspace.console.quietly():
            run_command(workspace, call.prefixed, call.statement)
        workspace.rc = 0
    except (Continue, Unsupported):
        raise
    except KnnError as error:
        workspace.rc = error.code
        noisy_prefixes = prefix.peel(call.prefixed, among=(prefix.NOISILY,))[0]
        if noisy_prefixes:
            workspace.console.error(error)
