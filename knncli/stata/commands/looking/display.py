"""display, scalars, and the lists of stored results."""

from knncli.data import names
from knncli.data.formats import general
from knncli.errors import KnnError, ReturnCode
from knncli.report.contents import StoredListing
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.directives import displayed
from knncli.stata.language.evaluate import scalar
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command("DIsplay", '[%fmt] exp | "text" ...', "raw")
def display(workspace: Workspace, call: Call) -> Result:
    text, continued, values = displayed(workspace, call.main)
    note = Note(text, values=values)
    note.values()["text"], note.line_end = text, "" if continued else "\n"
    return note


@command("SCAlar", "name = exp", "raw")
@command("SCAlar DEFine", "name = exp", "raw")
def define_scalar(workspace: Workspace, call: Call) -> None:
    name, expression = words.partition(call.main, "=")
    if expression is None or not names.is_valid(name.text):
        raise call.misused()
    workspace.scalars[name.text] = scalar(workspace, expression)


def _scalar_names(workspace: Workspace, call: Call) -> list[str]:
    for word in words.words(call.main):
        if word.text not in workspace.scalars and word.text != "_all":
            raise KnnError(f"scalar {word.text} not found", ReturnCode.NOT_FOUND, word)
    return list(workspace.scalars) if call.main.text in ("", "_all") else call.main.text.split()


@command("SCAlar list", "[names]")
def list_scalars(workspace: Workspace, call: Call) -> Result:
    chosen = {
        name: workspace.scalars[name]
        for name in _scalar_names(workspace, call)
        if name in workspace.scalars
    }
    return Note(
        *(
            f"{name:>10} = {value if isinstance(value, str) else general(value, 10):>10}"
            for name, value in chosen.items()
        ),
        scalars=chosen,
    )


@command("SCAlar drop", "names | _all")
def drop_scalars(workspace: Workspace, call: Call) -> None:
    call.words(1, float("inf"))
    for name in _scalar_names(workspace, call):
        workspace.scalars.pop(name, None)


@command("RETurn LIst")
@command("ERETurn LIst")
def list_stored(workspace: Workspace, call: Call) -> Result:
    kind = call.syntax.name[0].lower()
    return StoredListing(kind, workspace.stored(kind))
