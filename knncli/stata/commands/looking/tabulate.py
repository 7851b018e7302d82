"""tabulate."""

import numpy as np

from knncli import limits
from knncli.data.dataset import Dataset, Variable
from knncli.data.frequencies import Factor, frequencies
from knncli.data.matrix import Matrix
from knncli.engine.arrays import Array
from knncli.engine.association import pearson_chi2
from knncli.errors import KnnError, ReturnCode
from knncli.report.result import Note, Result
from knncli.report.tabulation import OneWay, TwoWay
from knncli.report.text import one_line
from knncli.stata.commands import command
from knncli.stata.language.evaluate import Scope
from knncli.stata.language.qualifiers import selected, weighted
from knncli.stata.language.syntax import Call, Options
from knncli.stata.language.varlist import new_name, varlist
from knncli.stata.runtime.workspace import Workspace

ONE_WAY_OPTIONS = ("generate", "sort")
TWO_WAY_OPTIONS = ("row", "column", "cell", "chi2", "nokey")


@command(
    "TAbulate",
    "varname [varname]",
    "if in fweight repeat",
    "Generate(stub) SORT Row COlumn CEll Freq NOFreq CHi2 NOKEY Missing NOLabel MATCELL(name)",
    returns=True,
)
def tabulate(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    options = call.options
    names = _names(data, call)
    with_counts = options.one_of("freq", "nofreq") != "nofreq"
    scope, weights = weighted(selected(workspace, call), call)
    factors = [Factor.of(data.variables[name].values[scope.rows]) for name in names]
    most = limits.TABLE_ROWS if len(names) == 1 else limits.LEVELS
    for factor in factors:
        advice = "use summarize for a quantity"
        limits.check(len(factor.levels), most, "values to tabulate", advice, call.main)

    table = frequencies(factors, weights if call.weight else None, missing="missing" in options)
    if not table.counts.size:
        return Note("no observations", N=0, r=0)
    if "sort" in options:
        table = table.commonest_first()
    if "generate" in options:
        made = _indicators(data, names[0], factors[0], table.places[0], scope, options)
        workspace.data = data.with_variables(made)
        workspace.tabulated_indicators.update(made)
    if "matcell" in options:
        workspace.matrices[options.text("matcell")] = Matrix.plain(table.counts)

    titles = [one_line(data.variables[name].label).strip() or name for name in names]
    labels = [
        data.shown(name, factor.levels[places], labeled="nolabel" not in options)
        for name, factor, places in zip(names, factors, table.places, strict=True)
    ]
    longest_label = 0 if "nolabel" in options else _longest_label(data, names[0])
    if len(names) == 1:
        return OneWay(titles[0], labels[0], table.counts[:, 0], longest_label, shown=with_counts)
    shown = [kind for kind in ("row", "column", "cell") if kind in options]
    if with_counts:
        shown.insert(0, "frequency")
    return TwoWay(
        titles,
        Matrix(table.counts, labels[0], labels[1]),
        shown,
        key="nokey" not in options,
        chi2=pearson_chi2(table.counts) if "chi2" in options else None,
        longest_label=longest_label,
    )


def _names(data: Dataset, call: Call) -> list[str]:
    """Return the one or two variables, having checked that the options suit their number."""
    names = [name for word in call.words(1, 2) for name in varlist(data, word)]
    if len(names) > 2:
        raise KnnError(
            "tabulate takes one or two variables", ReturnCode.TOO_MANY_VARIABLES, call.main
        )
    if len(names) == 1:
        _refuse(call.options, TWO_WAY_OPTIONS, needs="two variables")
    else:
        _refuse(call.options, ONE_WAY_OPTIONS, needs="one variable")
    return names


def _refuse(options: Options, unsuited: tuple[str, ...], needs: str) -> None:
    for name in unsuited:
        if name in options:
            raise KnnError(f"option {name} needs {needs}", ReturnCode.SYNTAX, options.written[name])


def _longest_label(data: Dataset, name: str) -> int:
    """Stata leaves room for every value label, even one that no row has."""
    return max(map(len, data.labels_of(name).values()), default=0)


def _indicators(
    data: Dataset, source: str, factor: Factor, places: Array, scope: Scope, options: Options
) -> dict[str, Variable]:
    """Make the variables of generate(), numbered in order of value however the table is sorted."""
    limits.check(len(places), limits.LEVELS, "indicator variables")
    places = np.sort(places)
    labels = data.shown(source, factor.levels[places], labeled="nolabel" not in options)
    made = {}
    columns = zip(labels, factor.indicators(places), strict=True)
    for number, (label, values) in enumerate(columns, start=1):
        name = new_name(data, f"{options.text('generate')}{number}", options["generate"])
        level = f"{source}=={label}"
        made[name] = Variable(scope.spread(values), "byte", level, indicates=level)
    return made
