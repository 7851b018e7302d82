"""Folders and files, and `confirm`."""

import os
import re
from pathlib import Path

from knncli.data.lookup import not_found
from knncli.errors import KnnError, ReturnCode, Span, Unsupported
from knncli.files import paths
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import varlist, words
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

# What else Stata can confirm. Storage types count too, as in `confirm byte variable`.
OTHER_THINGS = (
    "Existence", "Number", "INTeger", "NAMEs", "FOrmat", "MATrix", "SCAlar", "frame", "date", "ts",
    "alias",
)  # fmt: skip
STORAGE_TYPE = re.compile(r"byte|int|long|float|double|str(\d+|L|#)")


@command("cd", "[folder]", "raw")
def change_folder(workspace: Workspace, call: Call) -> Result | None:
    if call.main:
        folder = workspace.target(call.main)
        if not os.path.isdir(folder):
            raise KnnError(
                f"unable to change to {words.unquoted(call.main)}: there is no such folder",
                ReturnCode.NO_SUCH_FOLDER,
                call.main,
            )
        workspace.folder = Path(os.path.abspath(folder))
    return show_folder(workspace, call)


@command("pwd")
def show_folder(workspace: Workspace, call: Call) -> Result:
    return Note(str(workspace.folder), folder=str(workspace.folder))


@command("mkdir", "folder")
def make_folder(workspace: Workspace, call: Call) -> None:
    workspace.target(call.file()).mkdir()


@command("erase", "filename")
@command("rm", "filename")
def erase(workspace: Workspace, call: Call) -> None:
    # Unlike a file to read, one to delete is looked for under its exact name and nowhere else.
    path = workspace.target(call.file())
    if not os.path.isfile(path):
        raise KnnError(
            f"file {words.unquoted(call.main)} not found", ReturnCode.FILE_NOT_FOUND, call.main
        )
    path.unlink()


@command(
    "CONFirm", "[new | numeric | string] variable varlist | [new] file filename", options="EXact"
)
def confirm(workspace: Workspace, call: Call) -> None:
    things = ["Variable", "File"]
    word, rest = words.first_word(call.main)
    _refuse_other_things(word)
    thing = words.keyword(word, [*things, "new", "NUMeric", "STRing"], "thing to confirm")
    quality = ""
    if thing not in ("variable", "file"):
        quality = thing
        word, rest = words.first_word(rest)
        _refuse_other_things(word)
        thing = words.keyword(word, things, "thing to confirm")
    if thing == "file":
        if quality not in ("", "new") or "exact" in call.options:
            raise call.misused()
        _confirm_file(workspace, rest, new=quality == "new")
    elif quality == "new":
        varlist.new_names(workspace.data, rest)
    else:
        _confirm_variables(workspace, rest, quality, exact="exact" in call.options)


def _refuse_other_things(word: Span) -> None:
    is_other = any(words.abbreviates(word.text, thing) for thing in OTHER_THINGS)
    if is_other or STORAGE_TYPE.fullmatch(word.text):
        raise Unsupported(
            f"confirm {word.text} is not supported; knncli confirms variables and files", word
        )


def _confirm_file(workspace: Workspace, name: Span, *, new: bool) -> None:
    if not new:
        workspace.find(name)
        return
    path = workspace.target(name)
    paths.refuse_overwrite(path, replace=False)
    if not path.parent.is_dir():
        raise KnnError(
            f"file {path.name} could not be written: its folder does not exist",
            ReturnCode.FILE_FAILED,
            name,
        )


def _confirm_variables(workspace: Workspace, rest: Span, quality: str, *, exact: bool) -> None:
    for name in varlist.varlist(workspace.data, rest):
        if exact and name not in rest.text.split():
            raise not_found(workspace.data, words.unquoted(rest), rest)
        actual = "string" if workspace.data.variables[name].is_text else "numeric"
        if quality and quality != actual:
            raise KnnError(f"{name} is not a {quality} variable", ReturnCode.WRONG_KIND, rest)
