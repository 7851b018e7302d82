"""pca, and the commands that follow it."""

import math

from knncli import limits
from knncli.data.dataset import Variable
from knncli.data.formats import Format, parse_format
from knncli.errors import KnnError, ReturnCode, counted
from knncli.model.linear.pca import ComponentRequest, PrincipalComponents
from knncli.report.linear.discriminant import MatrixTable
from knncli.report.linear.pca import LOADING_FORMAT, ComponentReport, VectorTable
from knncli.report.result import Note, Result, Several, generated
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
        workspace.last_fit = _fitted(workspace, call)
    elif call.restricted or call.weight or not options.keys() <= REPLAY_OPTIONS:
        raise call.misused()
    fitted = workspace.current_of(PrincipalComponents, "pca")
    parts: list[tuple[str, Result]] = [("", ComponentReport(fitted, blanks))]
    if "means" in options:
        title = "Summary statistics of the variables"
        parts.append(("", MatrixTable("summary", title, fitted.summary, corner="Variable")))
    return Several(parts)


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


def _format(options: Options) -> Format:
    if "format" not in options:
        return LOADING_FORMAT
    return parse_format(options.text("format"), "number", options["format"])


@command(
    "predict after pca",
    "[type] newvarlist | stub*",
    "if in",
    "SCore CENter NOTABle FORmat(%fmt)",
    stores=Stores.R,
)
def predict(workspace: Workspace, call: Call) -> Result:
    fitted = workspace.current_of(PrincipalComponents, "pca")
    options = call.options
    data = workspace.data
    storage, written = varlist.typed(call.main)
    if storage == "str" or not written:
        raise call.misused()
    names = varlist.new_names(data, written, fitted.kept if written.text.endswith("*") else None)
    notes = [] if "score" in options else ["(score assumed)"]
    if len(names) < fitted.kept:
        notes.append(f"({counted(fitted.kept - len(names), 'component')} skipped)")
    elif len(names) > fitted.kept:
        notes.append("(extra variables dropped)")
        names = names[: fitted.kept]
    scope = selected(workspace, call)
    center = "center" in options
    scores = fitted.scores(data, scope.rows, len(names), workspace.console.hint, center=center)
    made = {}
    for place, name in enumerate(names):
        variable = Variable.of(scope.spread(scores[place]), storage or workspace.default_type)
        made[name] = variable._replace(label=f"Scores for component {place + 1}")
    workspace.data = data.with_variables(made)
    coefficients = fitted.loadings()
    parts: list[Result] = [Note(*notes, scoef=coefficients), generated(made)]
    if "notable" not in options:
        scaling = "sum of squares(column-loading) = 1"
        parts.append(VectorTable("Scoring coefficients", scaling, coefficients, _format(options)))
    return Several([("", part) for part in parts])


@command(
    "estat LOAdings after pca", options="CNorm(Unit|Eigen|Inveigen) FORmat(%fmt)", stores=Stores.R
)
def loadings(workspace: Workspace, call: Call) -> Result:
    fitted = workspace.current_of(PrincipalComponents, "pca")
    power, total = NORMS[call.options.text("cnorm", "unit")]
    vectors = fitted.loadings(power)
    scaling = f"component normalization: sum of squares(column) = {total}"
    table = VectorTable("Principal component loadings", scaling, vectors, _format(call.options))
    return Several([("", table), ("", Note(A=vectors))])
