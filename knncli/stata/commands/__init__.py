"""The commands. Any function in this package that is marked with `@command` is one.

After adding, renaming or moving one, run `python -m knncli.stata.manual` to rewrite table.py.
"""

from collections.abc import Callable
from typing import TypeAlias

from knncli.report.result import Result
from knncli.stata.language.syntax import Call, Syntax
from knncli.stata.runtime.command_table import DECLARATIONS, Command, Stores
from knncli.stata.runtime.workspace import Workspace

__all__ = ["Stores", "command"]

Run: TypeAlias = Callable[[Workspace, Call], Result | None]


def command(
    name: str,
    arguments: str = "",
    takes: str = "",
    options: str = "",
    *,
    stores: Stores = Stores.NOTHING,
) -> Callable[[Run], Run]:
    """Declare a command; see `Syntax` and `Stores`."""

    def declare(run: Run) -> Run:
        declared = Command(Syntax(name, arguments, takes, options), run, stores)
        earlier = getattr(run, DECLARATIONS, ())
        setattr(run, DECLARATIONS, (*earlier, declared))
        return run

    return declare
