"""Setting macros: local, global, args and temporary names."""

import re
from fnmatch import fnmatchcase

from knncli.errors import KnnError, ReturnCode, Span
from knncli.files.load import TEMPORARY_SUFFIX
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.expressions.evaluate import scalar
from knncli.stata.language.macros.functions import macro_function
from knncli.stata.language.macros.values import as_text, macro_value, positional
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


def macro_name(span: Span) -> str:
    if not re.fullmatch(r"\w{1,32}", span.text):
        raise KnnError("expected a macro's name here", ReturnCode.SYNTAX, span)
    return span.text


@command("LOCal", 'name [text | "text" | = exp | : function]', "raw")
def define_local(workspace: Workspace, call: Call) -> None:
    if re.fullmatch(r"(\+\+|--)\w+", call.main.text):
        macro_value(workspace, call.main.text)
    else:
        _define(workspace, workspace.frame.locals, call.main)


@command("GLobal", 'name [text | "text" | = exp | : function]', "raw")
def define_global(workspace: Workspace, call: Call) -> None:
    _define(workspace, workspace.globals, call.main)


def _define(workspace: Workspace, macros: dict[str, str], definition: Span) -> None:
    name, rest = words.first_word(definition)
    macros[macro_name(name)] = macro_text(workspace, rest)


def macro_text(workspace: Workspace, rest: Span) -> str:
    """Read what follows a macro's name in its definition."""
    if rest.text.startswith("="):
        return as_text(scalar(workspace, rest.cut(rest.start + 1)))
    if rest.text.startswith(":"):
        return macro_function(workspace, rest.cut(rest.start + 1))
    if len(rest.text) > 1 and rest.text[0] == rest.text[-1] == '"' and rest.text[1] == '"':
        return rest.text[1:-1]  # ""a b" "c"" is a list of quoted items, in quotes
    return words.unquoted(rest)


@command("args", "names")
def args(workspace: Workspace, call: Call) -> None:
    macros = workspace.frame.locals
    macros |= {
        macro_name(name): macros.get(str(place), "")
        for place, name in enumerate(call.words(1, float("inf")), start=1)
    }


@command("tempvar", "names")
@command("tempname", "names")
def temporary_names(workspace: Workspace, call: Call) -> None:
    for local in call.words(1, float("inf")):
        temporary_name(workspace, local)


def temporary_name(workspace: Workspace, local: Span) -> str:
    """Make a name that lasts as long as the running script, and put it in a local."""
    made = _fresh_name(workspace)
    workspace.frame.locals[macro_name(local)] = made
    workspace.frame.temporary.append(made)
    return made


@command("tempfile", "names")
def temporary_files(workspace: Workspace, call: Call) -> None:
    for name in map(macro_name, call.words(1, float("inf"))):
        path = workspace.temporary_folder / f"{_fresh_name(workspace)}{TEMPORARY_SUFFIX}"
        workspace.frame.locals[name] = path.as_posix()


def _fresh_name(workspace: Workspace) -> str:
    workspace.temporary_names += 1
    return f"__{workspace.temporary_names:06}"


@command("MAcro drop", "names | _all")
def drop(workspace: Workspace, call: Call) -> None:
    """Drop globals. As in Stata, a name that starts with an underscore means a local."""
    for word in call.words(1, float("inf")):
        macros = workspace.globals
        pattern = word.text
        if pattern == "_all":
            pattern = "*"
        elif pattern.startswith("_"):
            macros = workspace.frame.locals
            pattern = pattern.removeprefix("_")
        for name in [name for name in macros if fnmatchcase(name, pattern)]:
            del macros[name]


@command("MAcro List", "[names]")
@command("MAcro DIr")
def list_macros(workspace: Workspace, call: Call) -> Result:
    """List globals, and then locals with an underscore before their names."""
    macros = dict(reversed(workspace.globals.items()))
    macros |= {f"_{name}": text for name, text in reversed(workspace.frame.locals.items())}
    macros = {name: text for name, text in macros.items() if text}
    if call.main and call.main.text != "_all":
        for word in words.words(call.main):
            if word.text not in macros:
                raise KnnError(f"macro {word.text} not found", ReturnCode.NOT_FOUND, word)
        macros = {name: macros[name] for name in call.main.text.split()}
    return Note(*(f"{name + ':':<15} {text}" for name, text in macros.items()), macros=macros)


@command("MAcro SHIft", "[#]")
def shift(workspace: Workspace, call: Call) -> None:
    count = words.integer(call.main, 0) if call.main else 1
    macros = workspace.frame.locals
    _set_positional(macros, positional(macros)[count:])


@command("TOKENize", "[text]")
def tokenize(workspace: Workspace, call: Call) -> None:
    _set_positional(workspace.frame.locals, words.free_words(words.unquoted(call.main)))


def _set_positional(macros: dict[str, str], values: list[str]) -> None:
    for name in [name for name in macros if name.isdigit() and name != "0"]:
        del macros[name]
    macros |= {str(place): value for place, value in enumerate(values, start=1)}
