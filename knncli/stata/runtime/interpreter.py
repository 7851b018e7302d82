"""Running statements: expand macros, find the command, parse, run, report."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

import numpy as np

from knncli import limits
from knncli.compute.arrays import ComputeError
from knncli.errors import KnnError, ReturnCode, Span, Unsupported
from knncli.model.estimates import DISCRIM
from knncli.report.result import Aside, Result
from knncli.stata.language import syntax
from knncli.stata.language.lines import UnfinishedError
from knncli.stata.language.macros import expansion
from knncli.stata.language.macros.values import macro_value
from knncli.stata.language.statements import Statement, read_statements
from knncli.stata.language.syntax import Call
from knncli.stata.language.words import first_word
from knncli.stata.runtime.call_frame import CallFrame
from knncli.stata.runtime.command_table import Command, Stores
from knncli.stata.runtime.stata_commands import stata_command
from knncli.stata.runtime.system_values import SYSTEM_GLOBALS
from knncli.stata.runtime.unsupported import (
    Unrecognized,
    allow_for_addition,
    is_stata_subcommand,
    refuse_if_never_made,
    refuse_or_skip,
    skip_or_raise,
)
from knncli.stata.runtime.workspace import Workspace


class Exit(Exception):  # noqa: N818  (not an error)
    """Ends the running do-file or, if `everything`, the run."""

    def __init__(self, *, everything: bool = False) -> None:
        self.everything = everything


class Continue(KnnError):  # noqa: N818
    """Ends a turn of a loop or, if `leaving`, the loop. It is an error if no loop catches it."""

    def __init__(self, *, leaving: bool) -> None:
        super().__init__("continue is allowed only inside a loop")
        self.leaving = leaving


def run_script(
    workspace: Workspace,
    script: str,
    *,
    semicolons: bool = False,
    echo: bool = False,
    nostop: bool = False,
) -> None:
    """Run a script in the current frame. With `nostop`, show errors and go on."""
    try:
        for statement in _read(workspace, script, semicolons=semicolons):
            workspace.console.announce(statement, echo=echo)
            if not nostop:
                run_block(workspace, [statement])
                continue
            with forgiving(workspace, workspace.console.error):
                run_block(workspace, [statement])
    except RecursionError:
        raise _stack_is_full() from None


@contextmanager
def forgiving(workspace: Workspace, on_failure: Callable[[KnnError], None]) -> Iterator[None]:
    """Hand over a failure that Stata would have too. What knncli lacks is skipped, or raised."""
    try:
        with workspace.forgiving_failures():
            yield
    except (Continue, Unsupported):
        raise
    except KnnError as error:
        refuse_if_never_made(workspace, error)
        on_failure(error)
        if isinstance(error, Unrecognized):
            allow_for_addition(workspace, error)


def _read(workspace: Workspace, script: str, *, semicolons: bool) -> list[Statement]:
    try:
        return read_statements(script, semicolons=semicolons)
    except UnfinishedError as error:
        error.location = workspace.frame.location(error.number)
        raise


def _stack_is_full() -> KnnError:
    return KnnError(
        "nested too deeply; use fewer levels of do-files, blocks or parentheses",
        ReturnCode.PAST_LIMIT,
    )


@contextmanager
def called(workspace: Workspace, frame: CallFrame) -> Iterator[None]:
    """Run the body in a frame of its own, which a plain `exit` leaves."""
    workspace.frames.append(frame)
    try:
        yield
    except Exit as ending:
        if ending.everything:
            raise
    finally:
        workspace.leave_frame()


@contextmanager
def located(workspace: Workspace, statement: Statement) -> Iterator[None]:
    try:
        yield
    except KnnError as error:
        error.location = error.location or workspace.frame.location(statement.line.number)
        raise


def run_block(workspace: Workspace, statements: list[Statement]) -> None:
    for statement in statements:
        with located(workspace, statement):
            run_command(workspace, expanded(workspace, statement.line.text), statement)


def expanded(workspace: Workspace, text: str) -> Span:
    def global_value(name: str) -> str:
        if name in SYSTEM_GLOBALS and name not in workspace.globals:
            return macro_value(workspace, f"c({SYSTEM_GLOBALS[name]})")
        return workspace.globals.get(name, "")

    return Span.of(
        expansion.expand(text, lambda inner: macro_value(workspace, inner), global_value)
    )


def run_command(workspace: Workspace, text: Span, statement: Statement | None) -> None:
    """Run the text of one command, or just the statement's block if there is no text."""
    workspace.depth += 1
    try:
        limits.check(workspace.depth, limits.NESTING, "nested do-files, blocks and prefixes")
        if text:
            parsed = parse_command(workspace, text, statement)
            if parsed:
                perform(workspace, *parsed)
        elif statement and statement.body:
            run_block(workspace, statement.body)
    finally:
        workspace.depth -= 1


def parse_command(
    workspace: Workspace, text: Span, statement: Statement | None
) -> tuple[Command, Call] | None:
    """None for a command that was skipped."""
    family = workspace.estimates.family if workspace.estimates else ""
    found = _program(workspace, text)
    found = found or workspace.commands.find(text, after=family)
    if found is None or _hides_subcommand(found[0], text):
        refuse_or_skip(workspace, text)
        return None
    command, rest = found
    if _follows_another_model(workspace, command, text):
        refuse_or_skip(workspace, text)
        return None
    if statement and statement.body is not None and not command.syntax.allows("block"):
        raise KnnError(f"{command.name} takes no block in braces", ReturnCode.SYNTAX, text)
    try:
        call = syntax.parse(command.syntax, rest)
    except Unsupported as error:
        skip_or_raise(workspace, text, error, f"as {error.message}")
        return None
    call.statement = statement
    call.line = text.text
    return command, call


def _program(workspace: Workspace, text: Span) -> tuple[Command, Span] | None:
    """Find the script's own program that the text starts with, and the rest of the text."""
    name, rest = first_word(text)
    program = workspace.programs.get(name.text)
    return (program, rest) if program else None


def _hides_subcommand(command: Command, text: Span) -> bool:
    """Say whether Stata reads the second word as a subcommand, where knncli sees an argument."""
    if command.name == "estimates":
        return bool(first_word(text)[1])
    return command.name in ("matrix", "scalar", "program") and is_stata_subcommand(text)


def _follows_another_model(workspace: Workspace, command: Command, text: Span) -> bool:
    """Say whether a command that knncli has for some models is asked of another kind."""
    if command.syntax.allows("follows") and workspace.results.skipped_estimator:
        return True
    if not command.name.startswith("estat ") or syntax.AFTER in command.name:
        return False
    follows_discrim = workspace.estimates is None or workspace.estimates.family == DISCRIM
    if follows_discrim and not workspace.results.skipped_estimator:
        return False
    known = stata_command(text)
    return known is not None and known.is_subcommand


def perform(workspace: Workspace, command: Command, call: Call) -> None:
    # A script keeps what its finished commands did; any other command is all or nothing.
    undo = nullcontext() if command.syntax.allows("script") else workspace.undoing_on_failure()
    with as_user_errors(), undo, np.errstate(all="ignore"):
        result = command.run(workspace, call)
    if result is None and command.syntax.allows("script"):
        return
    if result is not None or command.stores != Stores.E:  # a skipped fit has no result
        _store(workspace, command, result or Result())
    result = result or Result()
    _keep_for_export(workspace, command, call, result)
    workspace.console.report(call.line, result)


def _store(workspace: Workspace, command: Command, result: Result) -> None:
    results = workspace.results
    match command.stores:
        case Stores.R:
            results.set_returned(result.returned(), partly_by=command.name)
        case Stores.ALL_OF_R:
            results.set_returned(result.returned())
        case Stores.MORE_IN_R:
            results.add_returned(result.returned())
        case Stores.E:
            results.set_returned(result.returned_by_fit(), partly_by=command.name)


def _keep_for_export(workspace: Workspace, command: Command, call: Call, result: Result) -> None:
    if isinstance(result, Aside):
        return
    is_later_group = call.group is not None and bool(call.group.start)
    if not is_later_group:
        workspace.start_output(command.name)
    workspace.last_output.append(result)


@contextmanager
def as_user_errors() -> Iterator[None]:
    """Failures that come from the data or the machine. Any other exception is a bug, and shows as
    one.
    """
    try:
        yield
    except ComputeError as error:
        raise KnnError(str(error), ReturnCode.CANNOT_COMPUTE) from error
    except RecursionError:
        raise _stack_is_full() from None
    except MemoryError as error:
        raise KnnError(
            "not enough memory; use fewer rows or variables", ReturnCode.OUT_OF_MEMORY
        ) from error
    except OSError as error:
        raise KnnError(
            f"{error.filename or 'input or output'}: {error.strerror or error}",
            ReturnCode.FILE_FAILED,
        ) from error
