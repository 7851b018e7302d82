"""Taking a macro apart, and spelling out variables' names: gettoken and unab."""

import re
from typing import NamedTuple

from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.commands import command
from knncli.stata.commands.programming.macros import macro_name
from knncli.stata.language import varlist, words
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

_MACRO = r"(?:\(\0*\)\s*)?[^\s()]+"
_OPERATORS = ("==", "!=", "~=", ">=", "<=")


class Token(NamedTuple):
    """`end` is where the rest of the text starts. `opener` is a quote or bracket that it lost."""

    text: str
    end: int
    opener: str = ""


def _bracket_end(text: str, start: int) -> int:
    depth = 0
    at = start
    while at < len(text):
        if text.startswith(('"', '`"'), at):
            at = words.string_end(Span(text, 0, len(text)), at)
            continue
        depth += (text[at] in "([") - (text[at] in ")]")
        at += 1
        if depth == 0:
            return at
    raise KnnError("a bracket is never closed", ReturnCode.UNBALANCED, Span(text, start, start + 1))


def first_token(text: str, separators: str, *, matches: bool, binds: bool) -> Token:
    """Any separator but a blank is a token itself."""
    start = len(text) - len(text.lstrip(" \t"))
    if text.startswith(('"', '`"'), start):
        end = words.string_end(Span(text, 0, len(text)), start)
        return Token(text[start:end], end, '"')
    if matches and text.startswith("(", start):
        end = _bracket_end(text, start)
        return Token(text[start + 1 : end - 1], end, "(")
    if start < len(text) and text[start] in separators and not (binds and text[start] in "(["):
        is_pair = text.startswith(_OPERATORS, start) and text[start + 1] in separators
        end = start + (2 if is_pair else 1)
        return Token(text[start:end], end)
    end = start
    while end < len(text):
        if binds and text[end] in "([":
            end = _bracket_end(text, end)
        elif text[end] in separators or (matches and text[end] == "("):
            break
        elif text[end] == '"' and '"' in text[end + 1 :]:
            end = text.index('"', end + 1) + 1
        else:
            end += 1
    return Token(text[start:end], end)


def _macro(workspace: Workspace, span: Span) -> tuple[dict[str, str], str]:
    """The macros that it is among, and its name."""
    kind = re.match(r"\(\s*(local|global)\s*\)\s*", span.text)
    name = macro_name(span.cut(span.start + kind.end()) if kind else span)
    return workspace.globals if kind and kind[1] == "global" else workspace.frame.locals, name


@command(
    "gettoken",
    "first [rest] : source",
    options="Parse(characters) Quotes QED(local) Match(local) BIND",
)
def gettoken(workspace: Workspace, call: Call) -> None:
    options = call.options
    targets, source = words.partition(call.main, ":")
    named = [_macro(workspace, target) for target in words.find_all(targets, _MACRO)]
    if not source or not 1 <= len(named) <= 2:
        raise call.misused()
    macros, name = _macro(workspace, source)
    text = macros.get(name, "")
    separators = options.text("parse") or " "
    if " " in separators:
        separators += "\t"
    token = first_token(text, separators, matches="match" in options, binds="bind" in options)
    first = token.text
    if token.opener == '"' and "quotes" not in options:
        first = words.unquoted(Span.of(first))
    for (macros, name), value in zip(named, (first, text[token.end :]), strict=False):
        macros[name] = value
    if "qed" in options:
        workspace.frame.locals[macro_name(options["qed"])] = "1" if token.opener == '"' else "0"
    if "match" in options:
        workspace.frame.locals[macro_name(options["match"])] = "(" if token.opener == "(" else ""


@command("unab", "local : [varlist]", options="MIN(#) MAX(#) NAME(text)")
def unabbreviate(workspace: Workspace, call: Call) -> None:
    options = call.options
    target, listed = words.partition(call.main, ":")
    if listed is None:
        raise call.misused()
    data = workspace.data
    # Unlike a command's varlist, this keeps a variable that is named twice.
    items = words.find_all(listed, varlist.ITEM)
    names = [name for item in items for name in varlist.varlist(data, item)]
    least = options.integer("min", 1)
    most = options.integer("max", len(names))
    prefix = f"{options.text('name')}:  " if "name" in options else ""
    if len(names) < least:
        message = f"{prefix}too few variables specified; at least {least} required"
        raise KnnError(message, ReturnCode.TOO_FEW_VARIABLES, listed)
    if len(names) > most:
        message = f"{prefix}too many variables specified; at most {most} allowed"
        raise KnnError(message, ReturnCode.TOO_MANY_VARIABLES, listed)
    workspace.frame.locals[macro_name(target)] = " ".join(names)
