"""Where a picture goes: a file, a page or a notebook. matplotlib loads only when one is drawn."""

import gc
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from knncli.errors import KnnError
from knncli.files import paths
from knncli.report.blocks import Picture
from knncli.report.result import Note, Ready, Result, Several
from knncli.stata.commands.files.saving import saving_target
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Draw: TypeAlias = Callable[[], "Figure"]

SAVING = "SAVing(filename) REPLACE TITle(text)"
FORMATS = (".png", ".svg", ".pdf")


def _target(workspace: Workspace, call: Call) -> tuple[Path, bool]:
    if "saving" not in call.options:
        return _unused_name(workspace.folder, call.syntax.name.lower().replace(" ", "_")), False
    path, replace = saving_target(workspace, call.options, ".png")
    if path.suffix.lower() not in FORMATS:
        raise KnnError("the file name must end in .png, .svg or .pdf", span=call.options["saving"])
    return path, replace


def _unused_name(folder: Path, stem: str) -> Path:
    numbered = (folder / f"{stem}_{number}.png" for number in count(1))
    return next(path for path in numbered if not path.exists())


def _drawn(call: Call, draw: Draw) -> Picture:
    from knncli.report.pictures import style

    # Earlier figures are cycles that hold megabytes in few objects, which Python is slow to free.
    gc.collect()
    with style.applied():
        figure = draw()
        if "title" in call.options:
            figure.suptitle(call.options.text("title"))
    return Picture(figure, description=figure.get_suptitle())


def shown_or_saved(workspace: Workspace, call: Call, draw: Draw) -> Result:
    """Draw a picture for a page or a notebook, and write it to any file that saving() names."""
    if "saving" not in call.options:
        if workspace.console.shows_pictures:
            return Ready(_drawn(call, draw))
        if not workspace.at_prompt:
            raise KnnError(
                "option saving() required, as in saving(picture.png); "
                "or first open a page to draw on, with log using report.html"
            )
    path, replace = _target(workspace, call)
    from knncli.report.pictures import style

    # The file is checked first, as drawing can take long.
    with paths.writing(path, replace=replace) as draft, style.applied():
        picture = _drawn(call, draw)
        style.save(picture.figure, draft, workspace.console.hint)
    return Several(Ready(picture), Note(f"file {path.name} saved", file=str(path)))


def if_wanted(workspace: Workspace, call: Call, draw: Draw, *, by_default: bool) -> Result:
    """The picture of a command that also has figures, and so runs on with nowhere to draw."""
    call.options.one_of("saving", "nograph")
    if "saving" in call.options or (by_default and workspace.console.shows_pictures):
        return shown_or_saved(workspace, call, draw)
    if by_default:
        workspace.console.hint("to see the graph, add saving(picture.png)")
    return Result()
