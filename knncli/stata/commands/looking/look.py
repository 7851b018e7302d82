"""Looking at the data: describe, list, count and assert."""

from knncli.errors import KnnError, ReturnCode, counted
from knncli.report.contents import Description
from knncli.report.listing import DataListing
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language.evaluate import scalar_number
from knncli.stata.language.expressions import parse_expression
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import varlist
from knncli.stata.runtime.workspace import Workspace


@command("Describe", "[varlist]", options="Short SImple Fullnames VARList", returns=True)
def describe(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    description = Description(
        data, varlist(data, call.main, default_all=True), not call.main, "short" in call.options
    )
    return (
        Note("  ".join(description.names), **description.values())
        if "simple" in call.options
        else description
    )


@command(
    "List",
    "[varlist]",
    "if in repeat",
    "NOObs NOLabel CLEAN NOHeader SEParator(#) SEPBY(varlist) ABbreviate(#) Table Compress",
)
def list_rows(workspace: Workspace, call: Call) -> Result:
    data, options = workspace.data, call.options
    return DataListing(
        data,
        varlist(data, call.main, default_all=True),
        selected(workspace, call).positions,
        numbered="noobs" not in options,
        labeled="nolabel" not in options,
        clean="clean" in options,
        header="noheader" not in options,
        separator=options.integer("separator", 5),
        separate_by=varlist(data, options["sepby"]) if "sepby" in options else [],
        abbreviation=options.integer("abbreviate", 8, lowest=5),
    )


@command("COUnt", takes="if in repeat", returns=True)
def count(workspace: Workspace, call: Call) -> Result:
    size = selected(workspace, call).size
    return Note(f"  {size:,}", N=size)


@command("ASsert", "exp", "if in by", "Fast")
def assert_true(workspace: Workspace, call: Call) -> None:
    node = parse_expression(call.main)
    scope = selected(workspace, call)
    if not len(workspace.data) and not call.restricted:
        if not scalar_number(workspace, node):
            raise KnnError("assertion is false", ReturnCode.ASSERTION_FALSE)
    elif not (holds := scope.holds(node)).all():
        failures, first = (
            counted((~holds).sum(), "contradiction"),
            scope.positions[holds.argmin()] + 1,
        )
        raise KnnError(
            f"assertion is false: {failures} in {counted(scope.size, 'observation')}, first "
            f"in {first:,}",
            ReturnCode.ASSERTION_FALSE,
        )
