"""Timing parts of a script."""

from knncli.report.result import Note, Result
from knncli.stata.commands import Stores, command
from knncli.stata.language import words
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.stopwatch import Stopwatch
from knncli.stata.runtime.workspace import Workspace

TIMERS = 100


def _number(call: Call) -> int:
    return words.integer(call.main, 1, TIMERS)


@command("timer on", "#")
def start(workspace: Workspace, call: Call) -> None:
    workspace.timers.setdefault(_number(call), Stopwatch()).start()


@command("timer off", "#")
def stop(workspace: Workspace, call: Call) -> None:
    workspace.timers.get(_number(call), Stopwatch()).stop()


@command("timer clear", "[#]")
def clear(workspace: Workspace, call: Call) -> None:
    if call.main:
        workspace.timers.pop(_number(call), None)
    else:
        workspace.timers = {}


@command("timer list", "[#]", stores=Stores.MORE_IN_R)
def list_timers(workspace: Workspace, call: Call) -> Result:
    lines = []
    values = {}
    for number in [_number(call)] if call.main else sorted(workspace.timers):
        timer = workspace.timers.get(number)
        if timer and timer.laps:
            lines.append(f"{number:4}: {timer.summary()}")
            values[f"t{number}"] = timer.seconds
            values[f"nt{number}"] = timer.laps
    return Note(*lines, **values)
