"""Reading the arguments of a program: syntax and marksample."""

import numpy as np

from knncli.data.dataset import Variable
from knncli.errors import Span
from knncli.stata.commands import command
from knncli.stata.commands.scripting.macro_commands import temporary_name
from knncli.stata.language import varlist
from knncli.stata.language.program_syntax import parsed_arguments
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import Call, Syntax, parse
from knncli.stata.runtime.workspace import Workspace


@command("syntax", "[description]", "raw")
def read_arguments(workspace: Workspace, call: Call) -> None:
    macros = workspace.frame.locals
    macros |= parsed_arguments(workspace.data, call.main, Span.of(macros.get("0", "")))


@command("marksample", "name", options="NOVARlist Strok")
def mark_sample(workspace: Workspace, call: Call) -> None:
    local = call.words(1, 1)[0]
    data = workspace.data
    macros = workspace.frame.locals
    qualifiers = Span.of(f"{_qualifier(macros, 'if')} {_qualifier(macros, 'in')}")
    usable = np.zeros(len(data), dtype=bool)
    usable[selected(workspace, parse(Syntax("marksample", takes="if in"), qualifiers)).rows] = True
    allows_strings = "strok" in call.options
    if "novarlist" not in call.options and macros.get("varlist"):
        for name in varlist.varlist(data, Span.of(macros["varlist"])):
            variable = data.variables[name]
            usable[variable.is_missing()] = False
            if variable.is_text and not allows_strings:
                usable[:] = False
    marker = temporary_name(workspace, local)
    workspace.data = data.with_variables({marker: Variable.of(usable, "byte")})


def _qualifier(macros: dict[str, str], word: str) -> str:
    """Give `if ...` or `in ...`, whether or not `syntax` kept the word itself."""
    text = macros.get(word, "").removeprefix(f"{word} ")
    return f"{word} {text}" if text else ""
