"""set, help, and the housekeeping lines that scripts start with."""

from knncli import limits
from knncli.data.edit.appending import lengthened
from knncli.errors import KnnError, ReturnCode, Unsupported, suggestion
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.expressions.evaluate import scalar_number
from knncli.stata.language.syntax import Call
from knncli.stata.manual.topics import help_text
from knncli.stata.runtime.interpreter import run_command
from knncli.stata.runtime.workspace import Workspace
from knncli.stats.random_numbers import LARGEST_SEED

# Settings for what knncli does not have, so that they change no result: windows, memory limits,
# Stata's graphs and logs, traces and timings, tables of coefficients, and the shuffle in `sort`.
IGNORED = """
    more pagesize matsize maxvar memory mem scheme graphics logtype rmsg trace
    cformat pformat sformat scrollbufsize sortseed niceness max_memory processors autotabgraphs
""".split()  # noqa: SIM905
_SHORTEST_LINE = 40
_LONGEST_LINE = 255


@command("SEt seed", "#")
def set_seed(workspace: Workspace, call: Call) -> None:
    if call.main.text.startswith("X"):
        raise Unsupported("set seed with a saved state is not supported; give a number", call.main)
    workspace.generators.seed(words.integer(call.main, 0, LARGEST_SEED))


@command("SEt rng", "default | mt64 | kiss32")
def set_rng(workspace: Workspace, call: Call) -> None:
    if call.main.text == "mt64s":
        raise Unsupported("the generator mt64s is not supported; use mt64", call.main)
    choices = ["default", *workspace.generators.streams]
    workspace.generators.setting = words.keyword(call.main, choices, "generator")


@command("SEt LInesize", "#")
def set_linesize(workspace: Workspace, call: Call) -> None:
    workspace.console.line_size = words.integer(call.main, _SHORTEST_LINE, _LONGEST_LINE)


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
    if name.text in IGNORED or (name.text, value.text) == ("dp", "period"):
        return
    advice = suggestion(name.text, ["seed", "obs", "type", "linesize", *IGNORED])
    raise Unsupported(f"set {call.main.text} is not supported{advice}", name)


@command("VERSion", "# [: command]", "raw block script")
def version(workspace: Workspace, call: Call) -> None:
    """Choose the random-number generator, for one command or for the rest of the do-file."""
    assert call.prefix
    number, _ = words.partition(call.prefix.arguments, ",")
    if not number:
        raise Unsupported("version without a number is not supported; try version 18", call.main)
    frame = workspace.frame
    before = frame.version
    frame.version = words.number(number, 1)
    if call.prefix.command is None:
        return
    try:
        run_command(workspace, call.prefixed, call.statement)
    finally:
        frame.version = before


@command("cls")
@command("discard")
@command("more")
def housekeeping(workspace: Workspace, call: Call) -> None:
    """Accepted, with nothing to do."""


@command("Help", "[command | topic]", "raw")
def show_help(workspace: Workspace, call: Call) -> Result:
    text = help_text(call.main, workspace.commands)
    return Note(*text.splitlines(), help=text)
