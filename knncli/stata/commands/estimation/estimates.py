"""estimates: keep fits by name or in files, and compare them."""

from fnmatch import fnmatchcase

import numpy as np

from knncli.data import names
from knncli.errors import KnnError, ReturnCode, Span, suggestion
from knncli.model.comparison import compare_fits
from knncli.model.fit import Fit
from knncli.model.model_file import load_fit, save_fit
from knncli.report import text
from knncli.report.metrics import PlainTable
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


def _stored(workspace: Workspace, span: Span) -> dict[str, Fit]:
    """The fits that the names or patterns stand for; all of them if there are none."""
    found = {} if span else dict(workspace.estimates)
    for word in words.words(span):
        pattern = "*" if word.text == "_all" else word.text
        matches = {
            name: fit for name, fit in workspace.estimates.items() if fnmatchcase(name, pattern)
        }
        if word.text == ".":
            matches = {"current": workspace.current_model()}
        if not matches and pattern != "*":
            raise KnnError(
                f"estimation result {word.text} not "
                f"found{suggestion(word.text, workspace.estimates)}",
                ReturnCode.NOT_FOUND,
                word,
            )
        found |= matches
    return found


@command("ESTimates STOre", "name", options="TITle(text)")
def store(workspace: Workspace, call: Call) -> None:
    [name] = call.words(1, 1)
    if not names.is_valid(name.text):
        raise KnnError(f"{name.text} is not a valid name", ReturnCode.SYNTAX, name)
    workspace.estimates[name.text] = workspace.current_model()


@command("ESTimates REStore", "name")
def restore(workspace: Workspace, call: Call) -> Result:
    found = _stored(workspace, call.words(1, 1)[0])
    if len(found) != 1:
        raise call.misused()
    [(name, workspace.model)] = found.items()
    return Note(f"(results {name} are active now)")


@command("ESTimates dir", "[names]", returns=True)
def directory(workspace: Workspace, call: Call) -> Result:
    found = _stored(workspace, call.main)
    rows = [
        [name, fit.spec.cmdline, text.count(np.sum(fit.sample.weights))]
        for name, fit in found.items()
    ]
    return PlainTable(
        "Stored estimates",
        ["Name", "Command", "N"],
        rows,
        {"names": " ".join(found)},
        text_columns=2,
    )


@command("ESTimates drop", "names")
def drop(workspace: Workspace, call: Call) -> None:
    call.words(1, np.inf)
    for name in _stored(workspace, call.main):
        workspace.estimates.pop(name, None)


@command("ESTimates clear")
def clear(workspace: Workspace, call: Call) -> None:
    workspace.estimates.clear()


@command("ESTimates save", "filename", "using", "REPLACE")
def save(workspace: Workspace, call: Call) -> Result:
    path = workspace.target(call.file(), ".knn")
    save_fit(workspace.current_model(), path, "replace" in call.options)
    return Note(f"file {path.name} saved", file=str(path))


@command("ESTimates use", "filename", "using")
def use(workspace: Workspace, call: Call) -> None:
    workspace.model = load_fit(workspace.find(call.file(), ".knn"), workspace.workers)


@command("ESTimates COMPare", "[names]", "if in fweight", "PRIors(priors)", returns=True)
def compare(workspace: Workspace, call: Call) -> Result:
    fits = _stored(workspace, call.main)
    if not fits:
        raise KnnError(
            "no estimates are stored; keep each fit with estimates store NAME",
            ReturnCode.NO_ESTIMATES,
        )
    return compare_fits(workspace, fits, call)
