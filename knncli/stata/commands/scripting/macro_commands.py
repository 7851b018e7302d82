"""Setting macros: local, global, args and temporary names."""

import re

from knncli.data.io.load import TEMPORARY_SUFFIX
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.evaluate import scalar
from knncli.stata.language.macro_values import as_text, macro_function, macro_value
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


def _name(span: Span) -> str:
    if not re.fullmatch(r"\w{1,32}", span.text):
        raise KnnError("expected a macro's name here", ReturnCode.SYNTAX, span)
    return span.text


@command("LOCal", 'name [text | "text" | = exp | : function]', "raw")
@command("GLobal", 'name [text | "text" | = exp | : function]', "raw")
def define(workspace: Workspace, call: Call) -> None:
    is_local = call.syntax.name == "LOCal"
    if is_local and re.fullmatch(r"(\+\+|--)\w+", call.main.text):
        macro_value(workspace, call.main.text)
        return
    name, rest = words.first_word(call.main)
    if rest.text.startswith("="):
        text = as_text(scalar(workspace, rest.cut(rest.start + 1)))
    elif rest.text.startswith(":"):
        text = macro_function(workspace, rest.cut(rest.start + 1))
    elif len(rest.text) > 1 and rest.text[0] == rest.text[-1] == '"' and rest.text[1] == '"':
        text = rest.text[1:-1]  # ""a b" "c"" is a list of quoted items, in quotes
    else:
        text = words.unquoted(rest)
    (workspace.frame.locals if is_local else workspace.globals)[_name(name)] = text


@command("args", "names")
def args(workspace: Workspace, call: Call) -> None:
    macros = workspace.frame.locals
    macros |= {
        _name(name): macros.get(str(place), "")
        for place, name in enumerate(call.words(1, float("inf")), start=1)
    }


@command("tempvar", "names")
@command("tempname", "names")
@command("tempfile", "names")
def temporary(workspace: Workspace, call: Call) -> None:
    for name in map(_name, call.words(1, float("inf"))):
        workspace.temporary_names += 1
        made = f"__{workspace.temporary_names:06}"
        if call.syntax.name == "tempfile":
            made = (workspace.temporary_folder / f"{made}{TEMPORARY_SUFFIX}").as_posix()
        else:
            workspace.frame.temporary.append(made)
        workspace.frame.locals[name] = made


@command("MAcro drop", "names | _all")
def drop(workspace: Workspace, call: Call) -> None:
    gone = {word.text for word in call.words(1, float("inf"))}
    workspace.globals = {
        name: text for name, text in workspace.globals.items() if gone.isdisjoint({name, "_all"})
    }
