"""The lists of stored results."""

from knncli.report.contents import StoredListing
from knncli.report.result import Result
from knncli.stata.commands import command
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command("RETurn LIst")
def list_returned(workspace: Workspace, call: Call) -> Result:
    return StoredListing("r", workspace.stored("r"))


@command("ERETurn LIst")
def list_estimated(workspace: Workspace, call: Call) -> Result:
    return StoredListing("e", workspace.stored("e"))
