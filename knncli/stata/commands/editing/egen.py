"""egen: variables made from many rows, or from many variables."""

import numpy as np

from knncli.data import missing
from knncli.data.dataset import Dataset, Variable
from knncli.engine.arrays import Array
from knncli.engine.row_statistics import group_statistic, row_statistic, standardized
from knncli.errors import KnnError, ReturnCode, Span, suggestion
from knncli.report.result import Result, generated
from knncli.stata.commands import command
from knncli.stata.language import varlist, words
from knncli.stata.language.evaluate import Scope, scalar_number
from knncli.stata.language.expressions import parse_expression
from knncli.stata.language.operators import is_text
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

OVER_ROWS = ["mean", "sd", "min", "max", "median", "total", "sum", "count", "std"]
OVER_VARIABLES = ["rowmean", "rowtotal", "rowmin", "rowmax", "rowmiss", "rownonmiss"]
ALLOWED = {
    "std": {"by", "mean", "sd", "std"},
    "group": {"missing", "label"},
    "total": {"by", "missing"},
    "rowtotal": {"missing"},
}


@command(
    "egen",
    "[type] newvar = function(arguments)",
    "if in by",
    "BY(varlist) Mean(#) SD(#) Std(#) MIssing Label",
)
def egen(workspace: Workspace, call: Call) -> Result:
    target, expression = words.partition(call.main, "=")
    function, argument = words.called(expression or target)
    if expression is None or argument is None:
        raise call.misused()
    name, known, options = function.text, [*OVER_ROWS, *OVER_VARIABLES, "group"], call.options
    if name not in known:
        raise KnnError(
            "unknown egen function "
            f"{name}(){suggestion(name, known, '; there are: ' + ', '.join(known))}",
            ReturnCode.UNKNOWN_FUNCTION,
            function,
        )
    for option in options.keys() - ALLOWED.get(name, {"by"} if name in OVER_ROWS else set()):
        raise KnnError(
            f"option {option} not allowed with {name}()", ReturnCode.SYNTAX, options.written[option]
        )
    if call.by and (name not in OVER_ROWS or "by" in options):
        raise KnnError(f"egen {name}() may not be combined with by here", ReturnCode.NOT_WITH_BY)
    kind, target = varlist.typed(target)
    data = workspace.data
    new, scope = varlist.new_name(data, target.text, target), selected(workspace, call)
    labels: dict[float, str] = {}
    if name == "group":
        values, labels = _groups(data, varlist.varlist(data, argument), scope, call)
    elif name in OVER_VARIABLES:
        values = _across(data, name, argument, scope, "missing" in options)
    else:
        values = _down(workspace, name, argument, scope, call)
    variable = Variable.of(
        scope.spread(missing.cleaned(values)),
        kind if kind != "str" and kind else workspace.default_type,
    )
    if name == "std":
        variable = variable._replace(label=f"Standardized values of {argument.text}")
    if labels:
        variable, data = variable._replace(value_label=new), data.with_value_labels({new: labels})
    workspace.data = data.with_variables({new: variable})
    return generated({new: variable})


def _down(workspace: Workspace, name: str, argument: Span, scope: Scope, call: Call) -> Array:
    node, options = parse_expression(argument), call.options
    values = scope.column(node) if name == "count" else scope.numbers(node)
    values = np.where(values == "", np.nan, 1) if is_text(values) else values
    group = scope.group if call.by else None
    if "by" in options:
        group = workspace.data.group_codes(
            varlist.varlist(workspace.data, options["by"]), scope.rows
        )
    if name != "std":
        return group_statistic(values, group, name, missing_total="missing" in options)
    spread = options.one_of("sd", "std")
    mean = scalar_number(workspace, options["mean"]) if "mean" in options else 0
    return (
        standardized(values, group) * (scalar_number(workspace, options[spread]) if spread else 1)
        + mean
    )


def _across(data: Dataset, name: str, argument: Span, scope: Scope, keep_missing: bool) -> Array:
    counting = name in ("rowmiss", "rownonmiss")
    variables = [
        data.variables[own]
        for own in (varlist.varlist if counting else varlist.numeric_varlist)(data, argument)
    ]
    columns = [
        (np.where(v.is_missing(), np.nan, 1) if v.is_text else v.values)[scope.rows]
        for v in variables
    ]
    return row_statistic(columns, name.removeprefix("row"), missing_total=keep_missing)


def _groups(
    data: Dataset, names: list[str], scope: Scope, call: Call
) -> tuple[Array, dict[float, str]]:
    known = np.ones(scope.size, dtype=bool)
    for name in [] if "missing" in call.options else names:
        known &= ~data.variables[name].is_missing()[scope.rows]
    rows, values = scope.positions[known], np.full(scope.size, np.nan)
    values[known] = codes = data.group_codes(names, rows) + 1
    if "label" not in call.options:
        return values, {}
    firsts = rows[np.unique(codes, return_index=True)[1]]
    parts = zip(
        *(data.shown(name, data.variables[name].values[firsts]) for name in names), strict=True
    )
    return values, {float(code): " ".join(texts) for code, texts in enumerate(parts, start=1)}
