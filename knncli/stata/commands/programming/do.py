"""Running do-files, and ending them."""

from knncli.errors import KnnError, ReturnCode
from knncli.files import paths
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.expressions.evaluate import scalar_number
from knncli.stata.language.syntax import Call, Options
from knncli.stata.runtime.call_frame import CallFrame
from knncli.stata.runtime.interpreter import Exit, called, run_script
from knncli.stata.runtime.workspace import Workspace

RETURN_CODE_LIMIT = 2**31


@command("do", "filename [arguments]", "raw script", "NOSTOP")
def do(workspace: Workspace, call: Call) -> None:
    _run_file(workspace, call, echo=True)
    workspace.console.show(["", "end of do-file"])


@command("RUn", "filename [arguments]", "raw script", "NOSTOP")
def run(workspace: Workspace, call: Call) -> None:
    _run_file(workspace, call, echo=False)


def _run_file(workspace: Workspace, call: Call, *, echo: bool) -> None:
    main, given = words.partition(call.main, r",(?!\S)|,(?=nostop)")
    if not main:
        raise call.misused()
    name = words.words(main)[0]
    options = Options(given or main.cut(main.end), call.syntax.options)
    path = workspace.find(name, ".do")
    script = paths.decode(path.read_bytes(), path.name, workspace.console.hint)
    frame = CallFrame(words.unquoted(name), path.parent)
    frame.set_arguments(main.cut(name.end).text)
    quiet = workspace.console.quiet or not echo
    with called(workspace, frame), workspace.console.quietly(quiet=quiet):
        run_script(workspace, script, echo=echo, nostop="nostop" in options)


@command("include", "filename", "script")
def include(workspace: Workspace, call: Call) -> None:
    """Run a file as if its lines stood here, so that it shares the caller's locals."""
    path = workspace.find(call.file(), ".do")
    script = paths.decode(path.read_bytes(), path.name, workspace.console.hint)
    frame = workspace.frame
    caller = (frame.name, frame.folder)
    frame.name = words.unquoted(call.main)
    frame.folder = path.parent
    try:
        run_script(workspace, script, echo=True)
    except Exit as ending:
        if ending.everything:
            raise
    finally:
        frame.name, frame.folder = caller


@command("Exit", "[code]", "script", "CLEAR~ STATA")
def exit_script(workspace: Workspace, call: Call) -> None:
    fail_with_code(workspace, call)
    raise Exit(everything="stata" in call.options)


@command("ERRor", "code", "script")
def fail_with_code(workspace: Workspace, call: Call) -> None:
    """Fail, unless the code is 0 or absent."""
    code = scalar_number(workspace, call.main) if call.main else 0
    if code:
        is_valid = 0 < code < RETURN_CODE_LIMIT
        raise KnnError("stopped by the script", int(code) if is_valid else ReturnCode.SYNTAX)
