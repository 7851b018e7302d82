"""pca, and the commands that follow it."""

import math

from knncli import limits
from knncli.data.formats import Format, parse_format
from knncli.errors import KnnError, ReturnCode
from knncli.model.linear.pca import ComponentRequest, PrincipalComponents
from knncli.report.linear.discriminant import MatrixTable
from knncli.report.linear.pca import LOADING_FORMAT, ComponentReport, VectorTable
from knncli.report.result import Note, Result, Several
from knncli.stata.commands import Stores, command
from knncli.stata.commands.knn.scored_rows import given_rows
from knncli.stata.language import varlist, words
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call, Options
from knncli.stata.runtime.workspace import Workspace

LEAST_EIGENVALUE = 1e-5
REPLAY_OPTIONS = {"blanks", "means"}
# For each cnorm(), the power of the eigenvalue that a column's squares sum to, and that in words.
NORMS = {"unit": (0, "1"), "eigen": (1, "eigenvalue"), "inveigen": (-1, "1/eigenvalue")}


@command(
    "pca",
    "varlist",
    "if in fweight aweight",
    "COMponents(#) FActors(#) MINEigen(#) CORrelation COVariance BLanks(#) MEans",
    stores=Stores.E,
)
def pca(workspace: Workspace, call: Call) -> Result:
    options = call.options
    blanks = words.number(options["blanks"], 0, math.inf) if "blanks" in options else 0
    if call.main:
        workspace.estimates = _fitted(workspace, call)
    elif call.restricted or call.weight or not options.keys() <= REPLAY_OPTIONS:
        raise call.misused()
    fitted = workspace.current_of(PrincipalComponents, "pca")
    parts: list[Result] = [ComponentReport(fitted, blanks)]
    if "means" in options:
        title = "Summary statistics of the variables"
        parts.append(
            MatrixTable("summary", title, fitted.summary, corner="Variable", of_variables=True)
        )
    return Several(*parts)


def _fitted(workspace: Workspace, call: Call) -> PrincipalComponents:
    options = call.options
    names = list(dict.fromkeys(varlist.numeric_varlist(workspace.data, call.main)))
    if len(names) < 2:
        raise KnnError("pca needs two variables or more", ReturnCode.TOO_FEW_VARIABLES, call.main)
    limits.check(len(names), limits.MATRIX_COLUMNS, "variables for pca")
    least = LEAST_EIGENVALUE
    if "mineigen" in options:
        least = words.number(options["mineigen"], 0, math.inf)
    count_option = options.one_of("components", "factors") or "components"
    request = ComponentRequest(
        names,
        kind=options.one_of("correlation", "covariance") or "correlation",
        most_components=options.integer(count_option, len(names), lowest=1),
        least_eigenvalue=least,
        cmdline=call.line,
        weight=call.weight.text if call.weight else "",
    )
    rows = given_rows(selected(workspace, call), call)
    return PrincipalComponents(request, workspace.data, rows, workspace.console.hint)


def loading_format(options: Options) -> Format:
    if "format" not in options:
        return LOADING_FORMAT
    return parse_format(options.text("format"), "number", options["format"])


@command(
    "estat LOAdings after pca", options="CNorm(Unit|Eigen|Inveigen) FORmat(%fmt)", stores=Stores.R
)
def loadings(workspace: Workspace, call: Call) -> Result:
    fitted = workspace.current_of(PrincipalComponents, "pca")
    power, total = NORMS[call.options.text("cnorm", "unit")]
    vectors = fitted.loadings(power)
    scaling = f"component normalization: sum of squares(column) = {total}"
    table = VectorTable(
        "Principal component loadings", scaling, vectors, loading_format(call.options)
    )
    return Several(table, Note(A=vectors))
