"""The functions of egen that choose their variable's type: tag, seq, concat, mode, anycount."""

from collections.abc import Callable

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset, Variable, factorize
from knncli.data.edit.groups import group_tags, places_in_groups
from knncli.data.formats import parse_format
from knncli.data.frequencies import Modes
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.language import varlist, words
from knncli.stata.language.expressions import strings
from knncli.stata.language.expressions.evaluate import Scope
from knncli.stata.language.syntax import Call, Options
from knncli.stata.runtime.workspace import Workspace

FARTHEST_COUNT = 2**50


def by_groups(data: Dataset, scope: Scope, call: Call) -> Array | None:
    """Each chosen row's group, by the prefix or the option, if there is either."""
    if "by" in call.options:
        return data.group_codes(varlist.varlist(data, call.options["by"]), scope.rows)
    return scope.group if call.by else None


def _tag(workspace: Workspace, argument: Span, scope: Scope, call: Call) -> Variable:
    data = workspace.data
    names = varlist.varlist(data, argument)
    tags = group_tags(data, names, scope.positions, keep_missing="missing" in call.options)
    return Variable(tags, "byte", f"tag({' '.join(names)})")


def _seq(workspace: Workspace, argument: Span, scope: Scope, call: Call) -> Variable:
    if argument:
        raise KnnError("seq() takes only options, as in seq(), from(1) to(5)", span=argument)
    options = call.options
    group = by_groups(workspace.data, scope, call)
    places = np.arange(scope.size) if group is None else places_in_groups(group)
    steps = places // options.integer("block", 1, 1, FARTHEST_COUNT)
    first = options.integer("from", 1, -FARTHEST_COUNT, FARTHEST_COUNT)
    if "to" in options:
        span = options.integer("to", 0, -FARTHEST_COUNT, FARTHEST_COUNT) - first
        steps = steps % (abs(span) + 1) * np.sign(span)
    return Variable.of(scope.spread((first + steps).astype(float)))


def _concat(workspace: Workspace, argument: Span, scope: Scope, call: Call) -> Variable:
    data = workspace.data
    options = call.options
    # A variable may be listed twice.
    items = words.find_all(argument, varlist.ITEM) if argument else [argument]
    names = [name for item in items for name in varlist.varlist(data, item)]
    joined = _as_text(data, names[0], scope, options, "")
    for name in names[1:]:
        joined = joined + _as_text(data, name, scope, options, options.text("punct"))
    longest = max(map(len, joined.tolist()), default=0)
    limits.check(longest, limits.TEXT_LENGTH, "characters in a string")
    return Variable.of(scope.spread(joined))


def _as_text(data: Dataset, name: str, scope: Scope, options: Options, prefix: str) -> Array:
    variable = data.variables[name]
    if variable.is_text:
        return prefix + variable.values[scope.rows] if prefix else variable.values[scope.rows]
    codes, levels = factorize(variable.values[scope.rows], ordered=False)
    show: Callable[[float], str] = strings.formatted
    if "format" in options:
        show = parse_format(options.text("format"), "number", options["format"]).show
    texts = [show(level) for level in levels.tolist()]
    if "decode" in options and data.labels_of(name):
        longest = options.integer("maxlength", limits.TEXT_LENGTH, lowest=1)
        texts = [label[:longest] for label in data.shown(name, levels)]
    return np.array([prefix + text for text in texts], dtype=object)[codes]


def _mode(workspace: Workspace, argument: Span, scope: Scope, call: Call) -> Variable:
    data = workspace.data
    options = call.options
    variable = data.variables[varlist.variable_name(data, argument)]
    group = by_groups(data, scope, call)
    if group is None:
        group = np.zeros(scope.size, dtype=np.intp)
    modes = Modes(variable.values[scope.rows], group, count_missing="missing" in options)
    choice = options.one_of("minmode", "maxmode", "nummode")
    if choice == "maxmode":
        places = modes.counts - 1
    elif choice:
        places = np.full(len(modes.counts), options.integer("nummode", 1, 1, FARTHEST_COUNT) - 1)
    else:
        places = np.where(modes.counts > 1, -1, 0)
        if (modes.counts > 1).any():
            workspace.console.hint(
                "where values tie, the mode is missing; minmode, maxmode or nummode() picks one"
            )
    return Variable(scope.spread(modes.at(places, variable.blank)[group]), variable.type)


def _anycount(workspace: Workspace, argument: Span, scope: Scope, call: Call) -> Variable:
    data = workspace.data
    if not argument or "values" not in call.options:
        raise KnnError("write this as anycount(varlist), values(numlist)", ReturnCode.SYNTAX)
    names = varlist.numeric_varlist(data, argument)
    wanted = np.array(words.numlist(call.options["values"]))
    if (wanted % 1).any():
        raise KnnError(
            "values() takes whole numbers", ReturnCode.INVALID_NUMLIST, call.options["values"]
        )
    counts = np.zeros(len(data))
    for name in names:
        counts[scope.rows] += np.isin(data.variables[name].values[scope.rows], wanted)
    label = f"{' '.join(names)} == {call.options.text('values')}"
    return Variable.of(counts)._replace(label=label)


WITH_OWN_TYPE = {"tag": _tag, "seq": _seq, "concat": _concat, "mode": _mode, "anycount": _anycount}
