"""duplicates report, tag and drop."""

from knncli.data.repeated_rows import Repeats
from knncli.errors import KnnError, ReturnCode, counted
from knncli.report.result import Note, Result, Several
from knncli.report.step_tables import CopiesTable, DuplicatesHeading
from knncli.stata.commands import Stores, command
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import new_name, varlist
from knncli.stata.runtime.workspace import Workspace


def _repeats(workspace: Workspace, call: Call) -> tuple[Repeats, list[str]]:
    """Group the chosen rows, and give the names that were typed."""
    data = workspace.data
    names = varlist(data, call.main, default_all=True)
    scope = selected(workspace, call)
    if not scope.size:
        raise KnnError("no observations", ReturnCode.NO_OBSERVATIONS)
    return Repeats(data, names, scope.rows), names if call.main else []


@command("duplicates Report", "[varlist]", "if in", stores=Stores.R)
def duplicates_report(workspace: Workspace, call: Call) -> Result:
    repeats, names = _repeats(workspace, call)
    return Several([("", DuplicatesHeading(names)), ("", CopiesTable(repeats.table()))])


@command("duplicates Tag", "[varlist]", "if in", "Generate(newvar)!", stores=Stores.R)
def duplicates_tag(workspace: Workspace, call: Call) -> Result:
    name = new_name(workspace.data, call.options.text("generate"), call.options["generate"])
    repeats, names = _repeats(workspace, call)
    workspace.data = workspace.data.with_variables({name: repeats.tags()})
    return Several([("", DuplicatesHeading(names)), ("", Note(N=repeats.size))])


@command("duplicates drop", "[varlist]", "if in", "FORCE", stores=Stores.R)
def duplicates_drop(workspace: Workspace, call: Call) -> Result:
    if call.main and "force" not in call.options:
        raise KnnError(
            "rows that differ in other variables would be lost; to allow that, add option force",
            ReturnCode.SYNTAX,
            call.main,
        )
    repeats, names = _repeats(workspace, call)
    before = len(workspace.data)
    workspace.data = repeats.without_surplus()
    deleted = before - len(workspace.data)
    outcome = "deleted" if deleted else "are duplicates"
    heading = DuplicatesHeading(names, f"({counted(deleted, 'observation')} {outcome})")
    return Several([("", heading), ("", Note(N_drop=deleted))])
