"""Logs: copies of the output, written as it happens."""

from knncli.errors import KnnError, ReturnCode
from knncli.files import paths
from knncli.files.load import require_text_name
from knncli.stata.commands import command
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.log_files import Log, Mode, Page
from knncli.stata.runtime.workspace import Workspace

PAGE_EXTENSIONS = (".html", ".htm")


@command("log using", "filename", options="REPLACE APPEND Text SMCL NAME(name) TItle(text)")
def open_log(workspace: Workspace, call: Call) -> None:
    console = workspace.console
    path = workspace.target(call.file(), ".log")
    name = call.options.text("name")
    if_exists = call.options.one_of("replace", "append")
    log_format = call.options.one_of("text", "smcl")
    if name in console.logs or any(log.path == path for log in console.logs.values()):
        raise KnnError("log file already open; log close first", ReturnCode.LOG_OPEN)
    require_text_name(path)
    paths.refuse_overwrite(path, replace=bool(if_exists))
    mode: Mode = "w" if if_exists else "x"
    if if_exists == "append":
        mode = "a"
    if path.suffix.lower() in PAGE_EXTENSIONS:
        if log_format:
            raise KnnError(
                f"{path.name} names a web page; drop the {log_format} option, "
                "or end the name in .log"
            )
        console.logs[name] = Page(path, mode, call.options.text("title", path.stem))
        return
    if "title" in call.options:
        raise KnnError("title() is for a web page; end the name in .html", span=call.file())
    log = Log(path, mode)
    if log_format == "smcl":
        console.hint(f"{path.name} is written as plain text, not as SMCL")
    console.logs[name] = log


@command("log Close", "[name | _all]")
def close_log(workspace: Workspace, call: Call) -> None:
    if call.main.text == "_all":
        workspace.console.close_log()
    else:
        _named_log(workspace, call)
        workspace.console.logs.pop(call.main.text).close()


@command("log OFf", "[name]")
def pause_log(workspace: Workspace, call: Call) -> None:
    _named_log(workspace, call).paused = True


@command("log on", "[name]")
def resume_log(workspace: Workspace, call: Call) -> None:
    _named_log(workspace, call).paused = False


def _named_log(workspace: Workspace, call: Call) -> Log:
    name = call.main.text
    if name not in workspace.console.logs:
        which = f"named {name}" if name else "file"
        raise KnnError(f"no log {which} open", ReturnCode.NO_LOG)
    return workspace.console.logs[name]
