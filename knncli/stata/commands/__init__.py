"""The commands. Any function in this package that is marked with `@command` is one."""

import os
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from knncli.errors import Span
from knncli.report.result import Result
from knncli.stata.language.syntax import Call, Syntax
from knncli.stata.language.words import abbreviates, first_word

if TYPE_CHECKING:
    from knncli.stata.runtime.workspace import Workspace

Run: TypeAlias = Callable[["Workspace", Call], Result | None]


class Command(NamedTuple):
    syntax: Syntax
    run: Run
    returns: bool

    @property
    def name(self) -> str:
        return self.syntax.name.lower()


_commands: list[Command] = []
_unloaded = sorted(
    f"{path.parent.name}.{path.stem}" for path in Path(__file__).parent.glob("*/[!_]*.py")
)


def command(
    name: str, arguments: str = "", takes: str = "", options: str = "", returns: bool = False
) -> Callable[[Run], Run]:
    """Declare a command; see `Syntax`. If it `returns`, its results replace r()."""

    def register(run: Run) -> Run:
        _commands.append(Command(Syntax(name, arguments, takes, options), run, returns))
        return run

    return register


def all_commands() -> list[Command]:
    while _unloaded:
        import_module(f"{__name__}.{_unloaded.pop()}")
    return sorted(_commands, key=lambda command: command.name)


def _matches(text: Span) -> Iterator[tuple[Command, Span]]:
    first, after_first = first_word(text)
    second, after_second = first_word(after_first)
    for command in _commands:
        name, _, member = command.syntax.name.partition(" ")
        named = name[0].lower() == first.text[:1] and abbreviates(first.text, name)
        if named and (not member or abbreviates(second.text, member)):
            yield command, after_second if member else after_first


def find_command(text: Span) -> tuple[Command, Span] | None:
    """The command that the text starts with, and the rest of the text.

    Modules load only until it turns up, likely names first. So a command whose name starts
    another's, as `matrix` does `matrix list`, shares that one's module.
    """
    while not (found := list(_matches(text))) and _unloaded:
        module = max(
            _unloaded, key=lambda name: len(os.path.commonprefix([name.split(".")[1], text.text]))
        )
        import_module(f"{__name__}.{module}")
        _unloaded.remove(module)
    return max(found, key=lambda match: match[1].start, default=None)
