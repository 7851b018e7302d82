"""Scalars, and the lists of stored results."""

import math

from knncli.data import names
from knncli.errors import KnnError, ReturnCode
from knncli.report.data.contents import ScalarListing, StoredListing
from knncli.report.result import Result
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.expressions.evaluate import scalar
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command("SCAlar", "name = exp", "raw")
@command("SCAlar DEFine", "name = exp", "raw")
def define_scalar(workspace: Workspace, call: Call) -> None:
    name, expression = words.partition(call.main, "=")
    if expression is None or not names.is_valid(name.text):
        raise call.misused()
    workspace.scalars[name.text] = scalar(workspace, expression)


def _named_scalars(workspace: Workspace, call: Call) -> list[str]:
    if call.main.text in ("", "_all"):
        return list(workspace.scalars)
    found = []
    for word in words.words(call.main):
        if word.text in workspace.scalars:
            found.append(word.text)
        elif word.text != "_all":
            raise KnnError(f"scalar {word.text} not found", ReturnCode.NOT_FOUND, word)
    return found


@command("SCAlar List", "[names]")
def list_scalars(workspace: Workspace, call: Call) -> Result:
    chosen = _named_scalars(workspace, call)
    return ScalarListing({name: workspace.scalars[name] for name in chosen})


@command("SCAlar drop", "names | _all")
def drop_scalars(workspace: Workspace, call: Call) -> None:
    call.words(1, math.inf)
    for name in _named_scalars(workspace, call):
        workspace.scalars.pop(name, None)  # a name may be given twice


@command("RETurn LIst")
def list_returned(workspace: Workspace, call: Call) -> Result:
    return StoredListing("r", workspace.stored("r"))


@command("ERETurn LIst")
def list_estimated(workspace: Workspace, call: Call) -> Result:
    has_sample = workspace.estimates is not None and workspace.estimates.has_sample
    return StoredListing("e", workspace.stored("e"), has_sample=has_sample)
