"""Looking at rows: list, count, levelsof and assert."""

from knncli import limits
from knncli.data.formats import exact
from knncli.data.frequencies import Factor
from knncli.errors import KnnError, ReturnCode, counted
from knncli.report import text
from knncli.report.blocks import Paragraph
from knncli.report.data.listing import DataListing
from knncli.report.result import Note, Ready, Result
from knncli.stata.commands import Stores, command
from knncli.stata.language.expression_parser import parse_expression
from knncli.stata.language.expressions.evaluate import scalar_number
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import variable_name, varlist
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


@command("COUnt", takes="if in repeat", stores=Stores.ALL_OF_R)
def count(workspace: Workspace, call: Call) -> Result:
    size = selected(workspace, call).size
    return Ready(Paragraph(text.count(size), indent=2), N=size)


@command(
    "levelsof", "varname", "if in", "Local(name) Clean MISSing Separate(text)", stores=Stores.R
)
def levelsof(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    options = call.options
    variable = data.variables[variable_name(data, call.words(1, 1)[0])]
    factor = Factor.of(variable.values[selected(workspace, call).rows])
    levels = factor.levels if "missing" in options else factor.levels[~factor.missing_levels()]
    limits.check(len(levels), limits.TABLE_ROWS, "levels")
    if not variable.is_text:
        shown = [exact(level) for level in levels.tolist()]
    elif "clean" in options:
        shown = levels.tolist()
    else:
        shown = [f'`"{level}"\'' for level in levels.tolist()]
    text = options.text("separate", " ").join(shown)
    if "local" in options:
        workspace.frame.locals[options.text("local")] = text
    return Note(text, r=len(levels), levels=text)


@command("ASsert", "exp", "if in by", "Fast~")
def assert_true(workspace: Workspace, call: Call) -> None:
    node = parse_expression(call.main)
    scope = selected(workspace, call)
    if not len(workspace.data) and not call.restricted:
        if not scalar_number(workspace, node):
            raise KnnError("assertion is false", ReturnCode.ASSERTION_FALSE)
        return
    holds = scope.holds(node)
    if holds.all():
        return
    failures = scope.positions[~holds]
    raise KnnError(
        f"assertion is false: {counted(len(failures), 'contradiction')} in "
        f"{counted(scope.size, 'observation')}, first in {failures[0] + 1:,}",
        ReturnCode.ASSERTION_FALSE,
    )
