"""set, and the housekeeping lines that scripts start with."""

from knncli import limits
from knncli.data.combine import lengthened
from knncli.engine.random_stream import RandomStream
from knncli.errors import KnnError, ReturnCode, suggestion
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.evaluate import scalar_number
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.interpreter import run_command
from knncli.stata.runtime.workspace import Workspace

# Settings of Stata's windows and memory, which change no result.
IGNORED = """
    more linesize pagesize matsize maxvar memory mem scheme graphics logtype rmsg trace
    cformat pformat sformat scrollbufsize sortseed niceness max_memory processors autotabgraphs
""".split()  # noqa: SIM905


@command("SEt seed", "#")
def set_seed(workspace: Workspace, call: Call) -> None:
    workspace.random = RandomStream(words.integer(call.main, 0, 2**31 - 1))


@command("SEt OBs", "#")
def set_obs(workspace: Workspace, call: Call) -> Result:
    count = scalar_number(workspace, call.main)
    data = workspace.data
    if not count >= len(data) or count % 1:
        raise KnnError(
            f"the number of observations must be a whole number of at least {len(data):,}",
            ReturnCode.SYNTAX,
            call.main,
        )
    limits.check(count, limits.OBSERVATIONS, "observations", span=call.main)
    workspace.data = lengthened(data, int(count))
    return Note(f"Number of observations (_N) was {len(data):,}, now {count:,.0f}.", N=count)


@command("SEt TYpe", "float | double", options="PERManently~")
def set_type(workspace: Workspace, call: Call) -> None:
    workspace.default_type = words.keyword(call.main, ["float", "double"], "type")


@command("SEt VARABBREV", "on | off", options="PERManently~")
def set_varabbrev(workspace: Workspace, call: Call) -> None:
    workspace.abbreviations = words.keyword(call.main, ["on", "off"], "setting") == "on"


@command("SEt", "setting value", "raw")
def set_other(workspace: Workspace, call: Call) -> None:
    name, value = words.first_word(call.main)
    if name.text not in IGNORED and (name.text, value.text) not in (
        ("rng", "mt64"),
        ("rng", "default"),
        ("dp", "period"),
    ):
        advice = suggestion(name.text, ["seed", "obs", "type", *IGNORED])
        raise KnnError(
            f"set {call.main.text} is not supported{advice}", ReturnCode.UNKNOWN_COMMAND, name
        )


@command("VERSion", "# [: command]", "raw block script")
def version(workspace: Workspace, call: Call) -> None:
    assert call.prefix
    first = words.first_word(call.prefix.arguments)[0].text
    if first.isdecimal() and len(first) < 3 and int(first) < 14:
        workspace.console.hint(
            "Stata before version 14 drew other random numbers; "
            "knncli always draws those of 14 and later"
        )
    if call.prefix.command is not None:
        run_command(workspace, call.prefixed, call.statement)


@command("cls")
@command("discard")
@command("more")
def housekeeping(workspace: Workspace, call: Call) -> None:
    """Accepted, with nothing to do."""
