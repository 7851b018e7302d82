"""count."""

from knncli.report import text
from knncli.report.blocks import Paragraph
from knncli.report.result import Ready, Result
from knncli.stata.commands import Stores, command
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command("COUnt", takes="if in repeat", stores=Stores.ALL_OF_R)
def count(workspace: Workspace, call: Call) -> Result:
    size = selected(workspace, call).size
    return Ready(Paragraph(text.count(size), indent=2), N=size)
