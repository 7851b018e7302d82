"""The dataset as a whole: clear, preserve and restore."""

from knncli.data.dataset import Dataset
from knncli.errors import KnnError, ReturnCode
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

CLEARABLE = ["all", "*", "results", "matrix", "mata", "programs"]


@command("clear", "[all | results | matrix]")
def clear(workspace: Workspace, call: Call) -> None:
    what = words.keyword(call.main, CLEARABLE, "thing to clear") if call.main else "data"
    everything = what in ("all", "*")
    if everything:
        workspace.scalars = {}
        workspace.postings = {}
        workspace.timers = {}
    if everything or what == "programs":
        workspace.programs = {}
    if everything or what == "data":
        workspace.data = Dataset()
    if everything or what == "matrix":
        workspace.matrices = {}
    if everything or what == "results":
        workspace.r = {}
        workspace.estimates = None
        workspace.stored_estimates = {}


@command("preserve")
def preserve(workspace: Workspace, call: Call) -> None:
    if workspace.frame.preserved is not None:
        raise KnnError("already preserved; restore first", ReturnCode.ALREADY_PRESERVED)
    workspace.frame.preserved = workspace.data


@command("restore", options="NOT PRESERVE")
def restore(workspace: Workspace, call: Call) -> None:
    how = call.options.one_of("not", "preserve")
    frame = workspace.frame
    if frame.preserved is None:
        raise KnnError("nothing to restore; preserve first", ReturnCode.NOTHING_PRESERVED)
    if how != "not":
        workspace.data = frame.preserved
    if how != "preserve":
        frame.preserved = None
