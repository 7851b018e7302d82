"""The option saving(filename [, replace])."""

from pathlib import Path

from knncli.stata.language import words
from knncli.stata.language.syntax import Options
from knncli.stata.runtime.workspace import Workspace


def saving_target(workspace: Workspace, options: Options, extension: str) -> tuple[Path, bool]:
    """Give the file, and whether it may be replaced. `replace` may also stand outside saving()."""
    name, suboption = words.partition(options["saving"], ",")
    if suboption is not None:
        words.keyword(suboption, ["replace"], "saving() option")
    return workspace.target(name, extension), suboption is not None or "replace" in options
