"""Loops and branches, and the prefixes quietly, noisily and capture."""

import re
from collections.abc import Iterable, Iterator

from knncli import limits
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.commands import command
from knncli.stata.language import statements, varlist, words
from knncli.stata.language.expression_parser import Parser
from knncli.stata.language.expressions.evaluate import scalar_number
from knncli.stata.language.macros.values import as_text
from knncli.stata.language.statements import Statement
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.interpreter import (
    Continue,
    as_user_errors,
    expanded,
    forgiving,
    located,
    run_block,
    run_command,
)
from knncli.stata.runtime.workspace import Workspace

LOOP = "raw block script"
PREFIX = "raw block script"


def _body(call: Call) -> list[Statement]:
    if not call.statement or call.statement.body is None:
        raise KnnError(
            f"{call.syntax.name.lower()} needs a {{ at the end of its line, and a }} after "
            "its commands",
            ReturnCode.REQUIRED,
        )
    return call.statement.body


def _loop(workspace: Workspace, body: list[Statement], name: str, values: Iterable[str]) -> None:
    for value in values:
        workspace.frame.locals[name] = value
        try:
            run_block(workspace, body)
        except Continue as signal:
            if signal.leaving:
                break
    workspace.frame.locals.pop(name, None)


@command(
    "foreach", "name in list | name of local|global|varlist|newlist|numlist list { ... }", LOOP
)
def foreach(workspace: Workspace, call: Call) -> None:
    name, rest = words.first_word(call.main)
    link, items = words.first_word(rest)
    if link.text not in ("in", "of"):
        raise call.misused()
    values = _listed(workspace, items) if link.text == "of" else words.free_words(items.text)
    _loop(workspace, _body(call), name.text, values)


def _listed(workspace: Workspace, text: Span) -> list[str]:
    """Return the items of what follows `of`, such as `varlist a b`."""
    word, items = words.first_word(text)
    kind = words.keyword(word, ["LOCal", "GLObal", "VARlist", "NEWlist", "NUMlist"], "kind of list")
    if kind == "varlist":
        return varlist.varlist(workspace.data, items)
    if kind == "newlist":
        return varlist.new_names(workspace.data, items)
    if kind == "numlist":
        return [as_text(value) for value in words.numlist(items)]
    macros = workspace.frame.locals if kind == "local" else workspace.globals
    return words.free_words(macros.get(items.text, ""))


@command("FORValues", "name = first/last | first(step)last { ... }", LOOP)
def forvalues(workspace: Workspace, call: Call) -> None:
    name, span = words.partition(call.main, "=")
    if not span or not words.NAME.fullmatch(name.text):
        raise call.misused()
    if spelled := re.fullmatch(
        rf"({words.SIGNED_NUMBER.pattern})\s+({words.SIGNED_NUMBER.pattern})\s*(?:to|:)\s*(\S+)",
        span.text,
    ):
        span = Span.of(f"{spelled[1]}({float(spelled[2]) - float(spelled[1]):.15g}){spelled[3]}")
    first, step, length = words.steps(span)
    limits.check(length, limits.OBSERVATIONS, "turns of a loop", span=span)
    _loop(
        workspace,
        _body(call),
        name.text,
        (as_text(float(f"{first + step * turn:.15g}")) for turn in range(length)),
    )


@command("while", "exp { ... }", LOOP)
def while_loop(workspace: Workspace, call: Call) -> None:
    body = _body(call)
    assert call.statement
    # The condition's macros are expanded anew for each turn.
    condition = re.split(r"\bwhile\b", call.statement.line.text, maxsplit=1)[-1]

    def turns() -> Iterator[str]:
        test = call.main
        while scalar_number(workspace, test):
            yield ""
            test = expanded(workspace, condition)

    _loop(workspace, body, "", turns())


@command("continue", options="BREAK")
def continue_loop(workspace: Workspace, call: Call) -> None:
    raise Continue(leaving="break" in call.options)


@command("if", "exp { ... } | exp command", LOOP)
def branch(workspace: Workspace, call: Call) -> None:
    parser = Parser(call.main)
    statement = call.statement
    condition = parser.expression()
    if parser.next.kind == "symbol" or not (
        parser.rest or (statement and statement.body is not None)
    ):
        raise parser.unexpected("expected a { or a command after the condition")
    if scalar_number(workspace, condition):
        run_command(workspace, parser.rest, statement)
    elif statement and statement.otherwise:
        other = statement.otherwise
        with located(workspace, other):
            run_command(workspace, words.first_word(expanded(workspace, other.line.text))[1], other)


@command("else", "{ ... } | command", LOOP)
def stray_else(workspace: Workspace, call: Call) -> None:
    raise KnnError("else must come straight after an if and its block")


@command("QUIetly", "command | { ... }", PREFIX)
def quietly(workspace: Workspace, call: Call) -> None:
    with workspace.console.quietly():
        run_command(workspace, call.prefixed, call.statement)


@command("Noisily", "command | { ... }", PREFIX)
def noisily(workspace: Workspace, call: Call) -> None:
    with workspace.console.quietly(quiet=False):
        run_command(workspace, call.prefixed, call.statement)


@command("CAPture", "[noisily] command | { ... }", PREFIX)
def capture(workspace: Workspace, call: Call) -> None:
    with as_user_errors():
        _ = workspace.data  # a file named by -d that cannot be read is not this command's failure
    failures: list[KnnError] = []
    outer_outcome = workspace.unknown_outcome
    workspace.unknown_outcome = ""
    with forgiving(workspace, failures.append), workspace.console.quietly():
        run_command(workspace, call.prefixed, call.statement)
    own_outcome = workspace.unknown_outcome
    workspace.unknown_outcome = outer_outcome
    if not failures:
        workspace.set_rc(0, hidden_by=own_outcome)
        return
    workspace.set_rc(failures[0].code)
    noisy_prefixes = statements.peel(call.prefixed, among=(statements.NOISILY,))[0]
    if noisy_prefixes:
        workspace.console.error(failures[0])
