"""help: the manual, in the terminal."""

from knncli.commands import command
from knncli.language.syntax import Call
from knncli.manual import help_text
from knncli.report.result import Note, Result
from knncli.workspace import Workspace


@command("Help", "[command | topic]", "raw")
def show_help(workspace: Workspace, call: Call) -> Result:
    text = help_text(call.main)
    return Note(*text.splitlines(), help=text)
