"""Folders, files and logs."""

import os
from pathlib import Path

from knncli.data.io import files
from knncli.data.lookup import not_found
from knncli.errors import KnnError, ReturnCode
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import varlist, words
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command("cd", "[folder]", "raw")
@command("pwd")
def change_folder(workspace: Workspace, call: Call) -> Result:
    if call.main:
        if not os.path.isdir(folder := workspace.target(call.main)):
            raise KnnError(
                f"unable to change to {words.unquoted(call.main)}: there is no such folder",
                ReturnCode.NO_SUCH_FOLDER,
                call.main,
            )
        workspace.folder = Path(os.path.abspath(folder))
    return Note(str(workspace.folder), folder=str(workspace.folder))


@command("mkdir", "folder")
def make_folder(workspace: Workspace, call: Call) -> None:
    workspace.target(call.file()).mkdir()


@command("erase", "filename")
@command("rm", "filename")
def erase(workspace: Workspace, call: Call) -> None:
    # Unlike a file to read, one to delete is looked for under its exact name and nowhere else.
    if not os.path.isfile(path := workspace.target(call.file())):
        raise KnnError(
            f"file {words.unquoted(call.main)} not found", ReturnCode.FILE_NOT_FOUND, call.main
        )
    path.unlink()


@command(
    "CONFirm", "[new | numeric | string] variable varlist | [new] file filename", options="EXact"
)
def confirm(workspace: Workspace, call: Call) -> None:
    kinds = ["Variable", "File", "new", "NUMeric", "STRing"]
    word, rest = words.first_word(call.main)
    quality = kind = words.keyword(word, kinds, "thing to confirm")
    if kind not in ("variable", "file"):
        word, rest = words.first_word(rest)
        kind = words.keyword(word, kinds[:2], "thing to confirm")
    if kind == "file" and quality == "new":
        files.refuse_overwrite(workspace.target(rest), replace=False)
    elif kind == "file":
        workspace.find(rest)
    elif quality == "new":
        varlist.new_names(workspace.data, rest)
    else:
        for name in varlist.varlist(workspace.data, rest):
            if "exact" in call.options and name not in rest.text.split():
                raise not_found(workspace.data, words.unquoted(rest), rest)
            if quality != kind and workspace.data.variables[name].is_text != (quality == "string"):
                raise KnnError(f"{name} is not a {quality} variable", ReturnCode.WRONG_KIND, rest)


@command("log using", "filename", options="REPLACE APPEND Text SMCL NAME(name)")
def open_log(workspace: Workspace, call: Call) -> None:
    console, path, how = (
        workspace.console,
        workspace.target(call.file(), ".log"),
        call.options.one_of("replace", "append"),
    )
    if console.log:
        raise KnnError("log file already open; log close first", ReturnCode.LOG_OPEN)
    files.refuse_overwrite(path, replace=bool(how))
    console.log = path.open(
        "a" if how == "append" else "w", encoding="utf-8", errors="backslashreplace"
    )


@command("log Close", "[name | _all]")
@command("log OFf")
@command("log on")
def switch_log(workspace: Workspace, call: Call) -> None:
    console, action = workspace.console, call.syntax.name.lower()
    if not console.log and call.main.text != "_all":
        raise KnnError("no log file open", ReturnCode.NO_LOG)
    if action == "log close":
        console.close_log()
    console.log_paused = action == "log off"
