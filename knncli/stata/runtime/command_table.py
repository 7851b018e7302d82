"""What a command is, and the table that finds one by its name."""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from importlib import import_module
from typing import Any, NamedTuple

from knncli.errors import Span
from knncli.report.result import Result
from knncli.stata.language.syntax import AFTER, Call, Syntax
from knncli.stata.language.words import abbreviates, first_word

# The attribute in which a handler carries the commands that it runs.
DECLARATIONS = "declared_commands"


class Stores(Enum):
    """What a command does to r() and e()."""

    NOTHING = auto()  # It leaves r() alone.
    R = auto()  # It replaces r(). Reading a name that it did not store is an error.
    ALL_OF_R = auto()  # It replaces r() with all that Stata's does, so other names are missing.
    MORE_IN_R = auto()  # It adds to r(), and keeps the rest.
    E = auto()  # It fits or replays a model. Its values are e(), and it replaces r() too.


class Command(NamedTuple):
    """A syntax and its handler, which takes the workspace and the call."""

    syntax: Syntax
    run: Callable[[Any, Call], Result | None]
    stores: Stores

    @property
    def name(self) -> str:
        return self.syntax.name.lower()


def declared_in(module: str) -> dict[str, Command]:
    """Import a module, and return the commands that it defines by their spelling."""
    return {
        command.syntax.name: command
        for member in vars(import_module(module)).values()
        if getattr(member, "__module__", None) == module
        for command in getattr(member, DECLARATIONS, ())
    }


class CommandTable(NamedTuple):
    """The module of each command, by spelling. A module is imported only when it is needed."""

    package: str
    modules: Mapping[str, str]

    def load(self, spelling: str) -> Command:
        return declared_in(f"{self.package}.{self.modules[spelling]}")[spelling]

    def all(self) -> list[Command]:
        return [self.load(spelling) for spelling in sorted(self.modules, key=str.lower)]

    def first_words(self) -> list[str]:
        """Return every word that can start a command, spelled in full."""
        return sorted({spelling.split()[0].lower() for spelling in self.modules})

    def members(self, family: str) -> list[str]:
        """Return the second words of a family's commands, such as `list` for `estat`."""
        names = [spelling.partition(" ") for spelling in self.modules if AFTER not in spelling]
        return sorted(
            member.lower() for first, _, member in names if member and abbreviates(family, first)
        )

    def find(self, text: Span, after: str = "") -> tuple[Command, Span] | None:
        """Return the command that the text starts with, and the rest of the text.

        A name of two words, such as `matrix list`, wins over its first word alone. A command
        declared for the family of estimates that it comes `after` wins over any other.
        """
        special = self._find(text, after) if after else None
        return special or self._find(text, "")

    def _find(self, text: Span, after: str) -> tuple[Command, Span] | None:
        first, after_first = first_word(text)
        second, after_second = first_word(after_first)
        initial = first.text[:1]
        alone = None
        for spelling in self.modules:
            if spelling[0].lower() != initial:
                continue
            typed, _, family = spelling.partition(AFTER)
            name, _, member = typed.partition(" ")
            if family != after or not abbreviates(first.text, name):
                continue
            if not member:
                alone = alone or spelling
            elif abbreviates(second.text, member):
                return self.load(spelling), after_second
        if alone is None:
            return None
        return self.load(alone), after_first
