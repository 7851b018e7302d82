"""estimates, alone or with replay: show fits again."""

from copy import copy

from knncli.errors import KnnError, ReturnCode, Span
from knncli.report.blocks import Heading
from knncli.report.result import Ready, Result, Several
from knncli.stata.commands import Stores, command
from knncli.stata.commands.estimation.estimates import stored_estimates
from knncli.stata.language import syntax
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

ACTIVE = "active results"


@command("ESTimates", stores=Stores.E)
def current(workspace: Workspace, call: Call) -> Result:
    return _replayed(workspace, ACTIVE)


@command("ESTimates Replay", "[names]", stores=Stores.E)
def named(workspace: Workspace, call: Call) -> Result:
    if not call.main:
        return _replayed(workspace, ACTIVE)
    before = copy(workspace.results)
    parts = []
    for name, model in stored_estimates(workspace, call.main).items():
        workspace.last_fit = model
        parts.append((name, _replayed(workspace, f"Model {name}")))
    workspace.results = before
    return Several(parts)


def _replayed(workspace: Workspace, title: str) -> Result:
    """Do what the last fit's command does when it is typed alone."""
    name = workspace.stored_value("e", "cmd")
    if name is None:
        raise KnnError("last estimates not found; fit a model first", ReturnCode.NO_ESTIMATES)
    found = workspace.commands.find(Span.of(name))
    assert found
    fitter, rest = found
    shown = fitter.run(workspace, syntax.parse(fitter.syntax, rest))
    assert shown
    heading = Ready(Heading(title, ruled=True))
    return Several([("", heading), ("", shown)])
