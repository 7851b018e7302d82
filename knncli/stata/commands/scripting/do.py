"""Running do-files, and ending them."""

from knncli.data.io import files
from knncli.errors import KnnError, ReturnCode
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.evaluate import scalar_number
from knncli.stata.language.syntax import Call, Options
from knncli.stata.runtime.interpreter import Exit, run_script
from knncli.stata.runtime.workspace import Frame, Workspace


@command("do", "filename [arguments]", "raw script", "NOSTOP")
@command("RUn", "filename [arguments]", "raw script", "NOSTOP")
def do(workspace: Workspace, call: Call) -> None:
    main, given = words.partition(call.main, r",(?!\S)|,(?=nostop)")
    if not main:
        raise call.misused()
    name, nostop = (
        words.words(main)[0],
        bool(Options(given or main.cut(main.end), call.syntax.options)),
    )
    path, arguments = workspace.find(name, ".do"), main.cut(name.end).text
    script = files.decode(path.read_bytes(), path.name, workspace.console.hint)
    numbered = {
        str(place): word for place, word in enumerate([arguments, *words.free_words(arguments)])
    }
    workspace.frames.append(Frame(words.unquoted(name), path.parent, numbered))
    echo = call.syntax.name == "do"
    try:
        with workspace.console.quietly(workspace.console.quiet or not echo):
            run_script(workspace, script, echo=echo, nostop=nostop)
    except Exit as ending:
        if ending.everything:
            raise
    finally:
        _leave(workspace, workspace.frames.pop())
    workspace.console.show(["", "end of do-file"] * echo)


def _leave(workspace: Workspace, frame: Frame) -> None:
    """As in Stata, a do-file's end restores preserved data and drops temporary things."""
    if frame.preserved is not None:
        workspace.data = frame.preserved
    if frame.temporary and not set(frame.temporary).isdisjoint(workspace.data.variables):
        workspace.data = workspace.data.keeping(
            name for name in workspace.data.variables if name not in frame.temporary
        )
    for name in frame.temporary:
        workspace.scalars.pop(name, None)
        workspace.matrices.pop(name, None)


@command("Exit", "[code]", "script", "CLEAR STATA")
@command("ERRor", "code", "script")
def exit_script(workspace: Workspace, call: Call) -> None:
    code = scalar_number(workspace, call.main) if call.main else 0
    if code:
        raise KnnError(
            "stopped by the script", int(code) if 0 < code < 2**31 else ReturnCode.SYNTAX
        )
    if call.syntax.name == "Exit":
        raise Exit(everything="stata" in call.options)
