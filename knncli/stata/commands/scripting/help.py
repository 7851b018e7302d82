"""help: the manual, in the terminal."""

from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language.syntax import Call
from knncli.stata.manual.topics import help_text
from knncli.stata.runtime.workspace import Workspace


@command("Help", "[command | topic]", "raw")
def show_help(workspace: Workspace, call: Call) -> Result:
    text = help_text(call.main, workspace.commands)
    return Note(*text.splitlines(), help=text)
