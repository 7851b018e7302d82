"""egen: variables made from many rows, or from many variables."""

from itertools import pairwise

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array
from knncli.data import missing
from knncli.data.dataset import Dataset, Variable, countable
from knncli.data.edit.groups import group_labels, group_numbers
from knncli.data.formats import general
from knncli.errors import KnnError, ReturnCode, Span, suggestion
from knncli.report.result import Result, generated
from knncli.stata.commands import command
from knncli.stata.commands.edit.egen_typed import WITH_OWN_TYPE, by_groups
from knncli.stata.commands.edit.new_labels import name_for_labels
from knncli.stata.commands.edit.pctile import checked_percents
from knncli.stata.language import stata_names, varlist, words
from knncli.stata.language.expression_parser import parse_expression
from knncli.stata.language.expressions.evaluate import Scope, scalar_number
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call, Options
from knncli.stata.runtime.workspace import Workspace
from knncli.stats.quantiles import even_breaks, intervals, ranks
from knncli.stats.row_statistics import (
    group_percentile,
    group_statistic,
    row_statistic,
    standardized,
)

LABEL_WIDTH = 12  # of the number in an interval's label


def cut(values: Array, options: Options) -> tuple[Array, dict[float, str]]:
    """Give each value's interval, and the labels of the intervals if they were asked for."""
    breaks = _breaks(values, options)
    coded = "icodes" in options or "group" in options or "label" in options
    labels = {}
    if "label" in options:
        for code, left_end in enumerate(breaks[:-1].tolist()):
            labels[float(code)] = f"{general(left_end, LABEL_WIDTH)}-"
    return intervals(values, breaks, coded=coded), labels


def _breaks(values: Array, options: Options) -> Array:
    given = options.one_of("at", "group")
    if given is None:
        raise KnnError("cut() needs the option at() or group(), as in at(0 18 65 120)")
    if given == "group":
        return even_breaks(values, options.integer("group", 1, lowest=1, highest=limits.NUMLIST))
    breaks = words.numlist(options["at"])
    if len(breaks) < 2 or any(left >= right for left, right in pairwise(breaks)):
        raise KnnError(
            "at() needs two or more numbers, in rising order",
            ReturnCode.INVALID_NUMLIST,
            options["at"],
        )
    return np.array(breaks)


OVER_ROWS = ["mean", "sd", "min", "max", "median", "total", "sum", "count", "std", "rank", "pctile"]
OVER_VARIABLES = ["rowmean", "rowtotal", "rowmin", "rowmax", "rowmiss", "rownonmiss"]
OVER_GROUPS = [*OVER_ROWS, "seq", "mode"]
FUNCTIONS = [*OVER_GROUPS, *OVER_VARIABLES, "group", "tag", "cut", "concat", "anycount"]
# Besides these, every function over groups takes by().
OWN_OPTIONS = {
    "std": "Mean(#) SD(#) Std(#)",
    "group": "Missing Label[(name)]",
    "tag": "Missing",
    "cut": "AT(numlist) Group(#) ICodes Label[(name)]",
    "rank": "Field Track Unique",
    "pctile": "P(#)",
    "total": "Missing",
    "sum": "Missing",
    "rowtotal": "Missing",
    "seq": "From(#) To(#) Block(#)",
    "concat": "Punct(text) Format(%fmt) Decode MAXLength(#)",
    "mode": "MINmode MAXmode NUMmode(#) MISSing",
    "anycount": "Values(numlist)",
}
_DECLARED = ["BY(varlist)", *" ".join(OWN_OPTIONS.values()).split()]
ALL_OPTIONS = " ".join(dict.fromkeys(_DECLARED)).replace(" MISSing", "")


@command("egen", "[type] newvar = function(arguments)", "if in by function", ALL_OPTIONS)
def egen(workspace: Workspace, call: Call) -> Result:
    target, expression = words.partition(call.main, "=")
    function, argument = words.called(expression or target)
    if expression is None or argument is None:
        raise call.misused()
    _check_function(function)
    call.options = _options(function.text, call)
    storage, target = varlist.typed(target)
    if storage == "str":
        storage = None
    data = workspace.data
    name = varlist.new_name(data, target.text, target)
    scope = selected(workspace, call)

    if function.text in WITH_OWN_TYPE:
        variable = WITH_OWN_TYPE[function.text](workspace, argument, scope, call)
        if storage and function.text != "tag" and not variable.is_text:
            variable = Variable.of(variable.values, storage)
        workspace.data = data.with_variables({name: variable})
        return generated({name: variable})

    labels: dict[float, str] = {}
    if function.text == "group":
        values, labels = _groups(data, argument, scope, call)
    elif function.text == "cut":
        values, labels = cut(scope.numbers(parse_expression(argument)), call.options)
    elif function.text in OVER_VARIABLES:
        values = _over_variables(data, function.text, argument, scope, call)
    else:
        values = _over_rows(workspace, function.text, argument, scope, call)

    variable = Variable.of(scope.spread(missing.cleaned(values)), storage or workspace.default_type)
    if function.text == "std":
        variable = variable._replace(label=f"Standardized values of {argument.text}")
    if labels:
        label_name = name_for_labels(workspace, labels, name, call.options["label"])
        variable = variable._replace(value_label=label_name)
        data = data.with_value_labels({label_name: labels})
    workspace.data = data.with_variables({name: variable})
    return generated({name: variable})


def _check_function(function: Span) -> None:
    name = function.text
    if name not in FUNCTIONS:
        stata_names.refuse_stata_egen_function(function)
        hint = suggestion(name, FUNCTIONS, "; there are: " + ", ".join(FUNCTIONS))
        raise KnnError(
            f"unknown egen function {name}(){hint}", ReturnCode.UNKNOWN_FUNCTION, function
        )


def _options(name: str, call: Call) -> Options:
    """Each function has its own, so that f is from() for one and field for another."""
    declared = OWN_OPTIONS.get(name, "")
    if name in OVER_GROUPS:
        declared += " BY(varlist)"
    in_stata = stata_names.OPTIONS["egen"] + (" Missing" if name in ("min", "max") else "")
    options = Options(call.option_text or call.main.cut(call.main.end), f"{declared} *", in_stata)
    if options.others:
        word = words.called(options.others[0])[0]
        raise KnnError(f"option {word.text} not allowed with {name}()", ReturnCode.SYNTAX, word)
    if name == "group" and "," in options.text("label"):
        raise stata_names.lacking("suboptions of label()", options["label"])
    if call.by and (name not in OVER_GROUPS or "by" in options):
        raise KnnError(f"egen {name}() may not be combined with by here", ReturnCode.NOT_WITH_BY)
    return options


def _over_rows(
    workspace: Workspace, function: str, argument: Span, scope: Scope, call: Call
) -> Array:
    options = call.options
    expression = parse_expression(argument)
    if function == "count":
        values = countable(scope.column(expression))
    else:
        values = scope.numbers(expression)
    group = by_groups(workspace.data, scope, call)
    if function == "rank":
        return ranks(values, group, options.one_of("field", "track", "unique") or "mean")
    if function == "pctile":
        return group_percentile(values, group, _percent(options))
    if function != "std":
        return group_statistic(values, group, function, missing_total="missing" in options)
    sd_option = options.one_of("sd", "std")
    mean = scalar_number(workspace, options["mean"]) if "mean" in options else 0
    sd = scalar_number(workspace, options[sd_option]) if sd_option else 1
    return standardized(values, group) * sd + mean


def _percent(options: Options) -> float:
    if "p" not in options:
        return 50
    [percent] = checked_percents([words.number(options["p"])], options["p"])
    return float(percent)


def _over_variables(
    data: Dataset, function: str, argument: Span, scope: Scope, call: Call
) -> Array:
    if function in ("rowmiss", "rownonmiss"):
        names = varlist.varlist(data, argument)
    else:
        names = varlist.numeric_varlist(data, argument)
    columns = [countable(data.variables[name].values[scope.rows]) for name in names]
    statistic = function.removeprefix("row")
    return row_statistic(columns, statistic, missing_total="missing" in call.options)


def _groups(
    data: Dataset, argument: Span, scope: Scope, call: Call
) -> tuple[Array, dict[float, str]]:
    names = varlist.varlist(data, argument)
    rows = scope.positions
    numbers = group_numbers(data, names, rows, keep_missing="missing" in call.options)
    if "label" in call.options:
        return numbers, group_labels(data, names, rows, numbers)
    return numbers, {}
