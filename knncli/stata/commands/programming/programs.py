"""Programs: defining, running and dropping them, and the results that they return."""

import math
from functools import partial
from typing import Any, NamedTuple

from knncli.data import names
from knncli.data.matrix import Matrix
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.commands import Stores, command
from knncli.stata.commands.programming.macros import macro_text
from knncli.stata.language import words
from knncli.stata.language.expressions.evaluate import scalar
from knncli.stata.language.expressions.matrices import matrix_value
from knncli.stata.language.statements import Statement
from knncli.stata.language.syntax import Call, Options, Syntax
from knncli.stata.runtime.call_frame import CallFrame
from knncli.stata.runtime.command_table import Command
from knncli.stata.runtime.interpreter import Continue, called, run_block
from knncli.stata.runtime.workspace import Workspace


class _Program(NamedTuple):
    body: list[Statement]
    source: CallFrame  # the file that it was written in, which its errors name
    kind: str | None  # rclass or eclass, if it returns results
    preserves_order: bool


@command("PRogram", "name", "block", "Rclass Eclass SORTpreserve")
@command("PRogram DEfine", "name", "block", "Rclass Eclass SORTpreserve")
def define(workspace: Workspace, call: Call) -> None:
    name = valid_name(call.words(1, 1)[0])
    if not call.statement or call.statement.body is None:
        raise KnnError("write program and its name, then its commands, then end")
    if name in workspace.programs:
        raise KnnError(
            f"program {name} already defined; first run: program drop {name}",
            ReturnCode.ALREADY_DEFINED,
            call.main,
        )
    source = CallFrame(workspace.frame.name, workspace.frame.folder)
    kind = call.options.one_of("rclass", "eclass")
    program = _Program(call.statement.body, source, kind, "sortpreserve" in call.options)
    syntax = Syntax(name, "[arguments]", "raw script")
    workspace.programs[name] = Command(syntax, partial(_run, program), Stores.NOTHING)


def valid_name(span: Span) -> str:
    if not names.is_valid(span.text):
        raise KnnError("expected a name here", ReturnCode.SYNTAX, span)
    return span.text


def _run(program: _Program, workspace: Workspace, call: Call) -> None:
    frame = CallFrame(program.source.name, program.source.folder)
    frame.set_arguments(call.main.text)
    frame.is_eclass = program.kind == "eclass"
    if program.kind == "rclass":
        frame.returning = {}
    before = workspace.data if program.preserves_order else None
    try:
        with called(workspace, frame):
            run_block(workspace, program.body)
    except Continue as stray:  # It must not reach a loop of the caller's.
        error = KnnError(stray.message)
        error.location = stray.location
        raise error from None
    finally:
        if before is not None:
            workspace.data = workspace.data.in_order_of(before)
    if frame.returning is not None:
        workspace.r = dict(reversed(frame.returning.items()))  # Stata lists the newest first.


@command("PRogram drop", "names | _all")
def drop(workspace: Workspace, call: Call) -> None:
    gone = {word.text for word in call.words(1, math.inf)}
    if gone & {"_all", "_allado"}:
        if "_all" in gone:
            workspace.programs = {}
        return
    unknown = sorted(gone - workspace.programs.keys())
    if unknown:
        raise KnnError(f"program {unknown[0]} not found", ReturnCode.NOT_FOUND, call.main)
    for name in gone:
        del workspace.programs[name]


def _returning(workspace: Workspace) -> dict[str, Any]:
    if workspace.frame.returning is None:
        raise KnnError(
            "only an r-class program may set r(); define it as: program name, rclass",
            ReturnCode.NOT_RCLASS,
        )
    return workspace.frame.returning


def assignment(call: Call) -> tuple[str, Span]:
    """Read `name = something`, in which the = may be left out."""
    name, rest = words.first_word(call.main)
    if rest.text.startswith("="):
        rest = rest.cut(rest.start + 1)
    if not rest:
        raise call.misused()
    return valid_name(name), rest


@command("RETurn SCAlar", "name = exp", "raw")
def return_scalar(workspace: Workspace, call: Call) -> None:
    name, expression = assignment(call)
    _returning(workspace)[name] = scalar(workspace, expression)


@command("RETurn LOCal", 'name [text | "text" | = exp | : function]', "raw")
def return_local(workspace: Workspace, call: Call) -> None:
    name, definition = words.first_word(call.main)
    _returning(workspace)[valid_name(name)] = macro_text(workspace, definition)


@command("RETurn MATrix", "name [=] matrix", "raw", "COPY")
def return_matrix(workspace: Workspace, call: Call) -> None:
    name, matrix = named_matrix(workspace, call)
    _returning(workspace)[name] = matrix


def named_matrix(workspace: Workspace, call: Call) -> tuple[str, Matrix]:
    """Read `name = matrix`. Without the option copy, that matrix is used up."""
    name, rest = assignment(call)
    source, given = words.partition(rest, ",")
    options = Options(given or Span.of(""), call.syntax.options)
    matrix = matrix_value(workspace, source)
    if "copy" not in options:
        workspace.matrices.pop(source.text, None)
    return name, matrix


@command("RETurn add")
def return_add(workspace: Workspace, call: Call) -> None:
    returning = _returning(workspace)
    for name, value in reversed(list(workspace.stored("r").items())):
        returning.setdefault(name, value)


@command("RETurn clear")
def return_clear(workspace: Workspace, call: Call) -> None:
    if workspace.frame.returning is None:
        workspace.r = {}
    else:
        workspace.frame.returning.clear()
