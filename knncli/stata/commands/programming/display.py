"""display."""

from knncli.report.blocks import Paragraph
from knncli.report.result import Ready, Result
from knncli.stata.commands import command
from knncli.stata.language.directives import displayed
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command("DIsplay", '[%fmt] exp | "text" ...', "raw")
def display(workspace: Workspace, call: Call) -> Result:
    text, continued, values = displayed(workspace, call.main, workspace.console.line_size)
    return Ready(Paragraph(text, continued=continued), values=values, text=text)
