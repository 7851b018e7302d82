"""Folders, files and logs."""

import os
from pathlib import Path
from typing import Literal

from knncli.data.io import files
from knncli.data.lookup import not_found
from knncli.errors import KnnError, ReturnCode, Span
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import varlist, words
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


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
    thing = words.keyword(word, [*things, "new", "NUMeric", "STRing"], "thing to confirm")
    quality = ""
    if thing not in ("variable", "file"):
        quality = thing
        word, rest = words.first_word(rest)
        thing = words.keyword(word, things, "thing to confirm")
    if thing == "file" and quality == "new":
        files.refuse_overwrite(workspace.target(rest), replace=False)
    elif thing == "file":
        workspace.find(rest)
    elif quality == "new":
        varlist.new_names(workspace.data, rest)
    else:
        _confirm_variables(workspace, rest, quality, exact="exact" in call.options)


def _confirm_variables(workspace: Workspace, rest: Span, quality: str, *, exact: bool) -> None:
    for name in varlist.varlist(workspace.data, rest):
        if exact and name not in rest.text.split():
            raise not_found(workspace.data, words.unquoted(rest), rest)
        actual = "string" if workspace.data.variables[name].is_text else "numeric"
        if quality and quality != actual:
            raise KnnError(f"{name} is not a {quality} variable", ReturnCode.WRONG_KIND, rest)


@command("log using", "filename", options="REPLACE APPEND Text SMCL NAME(name)")
def open_log(workspace: Workspace, call: Call) -> None:
    path = workspace.target(call.file(), ".log")
    if_exists = call.options.one_of("replace", "append")
    if workspace.console.log:
        raise KnnError("log file already open; log close first", ReturnCode.LOG_OPEN)
    files.refuse_overwrite(path, replace=bool(if_exists))
    mode: Literal["a", "w"] = "a" if if_exists == "append" else "w"
    workspace.console.log = path.open(mode, encoding="utf-8", errors="backslashreplace")


@command("log Close", "[name | _all]")
def close_log(workspace: Workspace, call: Call) -> None:
    if call.main.text != "_all":
        _require_log(workspace)
    workspace.console.close_log()


@command("log OFf")
def pause_log(workspace: Workspace, call: Call) -> None:
    _require_log(workspace)
    workspace.console.log_paused = True


@command("log on")
def resume_log(workspace: Workspace, call: Call) -> None:
    _require_log(workspace)
    workspace.console.log_paused = False


def _require_log(workspace: Workspace) -> None:
    if not workspace.console.log:
        raise KnnError("no log file open", ReturnCode.NO_LOG)
