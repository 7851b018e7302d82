"""estimates: keep fits by name or in files, and show them again."""

import math
from copy import copy
from fnmatch import fnmatchcase

from knncli.data import names
from knncli.errors import KnnError, ReturnCode, Span, Unsupported, suggestion
from knncli.model.discrim_estimates import DiscrimEstimates
from knncli.model.estimates import Estimates
from knncli.model.model import Model
from knncli.model.storage.model_file import load_model, save_model
from knncli.report.blocks import Heading
from knncli.report.knn.metrics import PlainTable
from knncli.report.result import Named, Note, Ready, Result, Several
from knncli.stata.commands import Stores, command
from knncli.stata.language import syntax, words
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

ACTIVE = "active results"


def stored_estimates(workspace: Workspace, span: Span) -> dict[str, Estimates]:
    """The estimates that the names or patterns stand for; all of them if there are none."""
    if not span:
        return dict(workspace.stored_estimates)
    found = {}
    for word in words.words(span):
        if word.text == ".":
            found["current"] = workspace.current_estimates()
            continue
        pattern = "*" if word.text == "_all" else word.text
        matches = [name for name in workspace.stored_estimates if fnmatchcase(name, pattern)]
        if not matches and pattern != "*":
            advice = suggestion(word.text, workspace.stored_estimates)
            raise KnnError(
                f"estimation result {word.text} not found{advice}", ReturnCode.NOT_FOUND, word
            )
        found |= {name: workspace.stored_estimates[name] for name in matches}
    return found


def stored_models(workspace: Workspace, span: Span) -> dict[str, Model]:
    """Like `stored_estimates`, for a command that scores predictions."""
    models = {}
    for name, estimates in stored_estimates(workspace, span).items():
        models[name] = estimates.scoring_model()
    return models


@command("ESTimates STOre", "name", options="TITle(text)~")
def store(workspace: Workspace, call: Call) -> None:
    [name] = call.words(1, 1)
    if not names.is_valid(name.text):
        raise KnnError(f"{name.text} is not a valid name", span=name)
    workspace.stored_estimates[name.text] = workspace.current_estimates()


@command("ESTimates REStore", "name")
def restore(workspace: Workspace, call: Call) -> Result:
    found = stored_estimates(workspace, call.words(1, 1)[0])
    if len(found) != 1:
        raise call.misused()
    [name] = found
    workspace.estimates = found[name]
    return Note(f"(results {name} are active now)")


@command("ESTimates dir", "[names]", stores=Stores.ALL_OF_R)
def directory(workspace: Workspace, call: Call) -> Result:
    found = stored_estimates(workspace, call.main)
    rows = [[name, one.cmdline, f"{one.size:,.0f}"] for name, one in found.items()]
    stored = {"names": " ".join(found)}
    return PlainTable("Stored estimates", ["Name", "Command", "N"], rows, stored, text_columns=2)


@command("ESTimates drop", "names")
def drop(workspace: Workspace, call: Call) -> None:
    call.words(1, math.inf)
    for name in stored_estimates(workspace, call.main):
        workspace.stored_estimates.pop(name, None)


@command("ESTimates clear")
def clear(workspace: Workspace, call: Call) -> None:
    workspace.stored_estimates.clear()


@command("ESTimates save", "filename", "using", "REPLACE")
def save(workspace: Workspace, call: Call) -> Result:
    estimates = workspace.current_estimates()
    if not isinstance(estimates, DiscrimEstimates):
        raise Unsupported(
            f"a model file holds a fit of discrim or knnregress, not of {estimates.command}; "
            "keep it with estimates store, or fit it again where it is needed",
            code=ReturnCode.WRONG_ESTIMATES,
        )
    path = workspace.target(call.file(), ".knn")
    save_model(estimates.model, path, replace="replace" in call.options)
    return Note(f"file {path.name} saved", file=str(path))


@command("ESTimates use", "filename", "using")
def use(workspace: Workspace, call: Call) -> None:
    model = load_model(workspace.find(call.file(), ".knn"), workspace.workers)
    workspace.estimates = DiscrimEstimates(model)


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
        workspace.estimates = model
        parts.append(Named(name, _replayed(workspace, f"Model {name}")))
    workspace.results = before
    return Several(*parts)


def _replayed(workspace: Workspace, title: str) -> Result:
    """Do what the last fit's command does when it is typed alone."""
    workspace.results.refuse_if_skipped("e", "cmd")
    name = workspace.estimates.stored().get("cmd") if workspace.estimates else None
    if name is None and workspace.estimates:
        raise Unsupported("knncli cannot replay a program's results; use estimates table")
    if name is None:
        raise KnnError("last estimates not found; fit a model first", ReturnCode.NO_ESTIMATES)
    found = workspace.commands.find(Span.of(name))
    assert found
    fitter, rest = found
    shown = fitter.run(workspace, syntax.parse(fitter.syntax, rest))
    assert shown
    heading = Ready(Heading(title, ruled=True))
    return Several(heading, shown)
