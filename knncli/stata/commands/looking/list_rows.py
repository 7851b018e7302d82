"""list."""

from knncli.report.listing import DataListing
from knncli.report.result import Result
from knncli.stata.commands import command
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import varlist
from knncli.stata.runtime.workspace import Workspace

HEAD_WIDTH = 8
LEAST_HEAD_WIDTH = 5


@command(
    "List",
    "[varlist]",
    "if in repeat",
    "NOObs NOLabel CLEAN NOHeader SEParator(#) SEPBY(varlist) ABbreviate(#) Table Compress",
)
def list_rows(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    options = call.options
    usual_width = LEAST_HEAD_WIDTH if "compress" in options else HEAD_WIDTH
    abbreviation = options.integer("abbreviate", usual_width, lowest=1)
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
        abbreviation=max(abbreviation, LEAST_HEAD_WIDTH),
        may_fold="table" not in options and "noheader" not in options,
    )
