"""tabulate, tab1 and tab2."""

import math
from itertools import combinations

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset, Variable
from knncli.data.frequencies import Factor, Frequencies, frequencies, indicator, moments_by
from knncli.data.matrix import Matrix
from knncli.errors import KnnError, ReturnCode
from knncli.report.blocks import Heading
from knncli.report.data.tabulate import CellSummaries, OneWay, TwoWay
from knncli.report.result import Named, Note, Ready, Result, Several
from knncli.stata.commands import Stores, command
from knncli.stata.commands.describe.summarize import is_analytic, rows_and_weights
from knncli.stata.language.expressions.evaluate import Scope
from knncli.stata.language.syntax import Call, Options
from knncli.stata.language.varlist import (
    check_room,
    new_name,
    numeric_values,
    variable_name,
    varlist,
)
from knncli.stata.runtime.workspace import Workspace
from knncli.stats.association import pearson_chi2

ONE_WAY_OPTIONS = ("generate", "sort")
TWO_WAY_OPTIONS = ("row", "column", "cell", "chi2", "nokey")
SUMMARY_OPTIONS = ("means", "nomeans", "standard", "nostandard", "obs", "noobs")
STATISTICS = (
    ("means", "nomeans"),
    ("standard", "nostandard"),
    ("freq", "nofreq"),
    ("obs", "noobs"),
)
SHARED = "Freq NOFreq Missing NOLabel"
TWO_WAY = "Row COlumn CEll CHi2 NOKEY"


@command(
    "TAbulate",
    "varname [varname]",
    "if in fweight aweight repeat",
    f"Generate(stub) SORT {TWO_WAY} {SHARED} MATCELL(name) "
    "SUmmarize(varname) MEans NOMEans STandard NOSTandard Obs NOObs",
    stores=Stores.R,
)
def tabulate(workspace: Workspace, call: Call) -> Result:
    names = _names(workspace.data, call)
    if "summarize" in call.options:
        counting = (*ONE_WAY_OPTIONS, *TWO_WAY_OPTIONS, "matcell")
        _refuse(call.options, counting, needs="a table without summarize()")
        return _summary_table(workspace, call, names)
    _refuse(call.options, SUMMARY_OPTIONS, needs="summarize()")
    if is_analytic(call):
        _refuse(call.options, ("chi2",), needs="counts, which aweights do not give")
    return _frequency_table(workspace, call, names)


@command("tab1", "varlist", "if in fweight repeat", f"SORT {SHARED}", stores=Stores.R)
def tab1(workspace: Workspace, call: Call) -> Result:
    call.words(1, math.inf)
    return _tables(workspace, call, [[name] for name in varlist(workspace.data, call.main)])


@command(
    "tab2", "varlist", "if in fweight repeat", f"{TWO_WAY} {SHARED} FIRSTonly", stores=Stores.R
)
def tab2(workspace: Workspace, call: Call) -> Result:
    call.words(1, math.inf)
    first, *others = varlist(workspace.data, call.main)
    if not others:
        raise KnnError("tab2 needs two or more variables", ReturnCode.TOO_FEW_VARIABLES, call.main)
    if "firstonly" in call.options:
        return _tables(workspace, call, [[first, other] for other in others])
    limits.check(math.comb(len(others) + 1, 2), limits.TABLE_ROWS, "tables", span=call.main)
    return _tables(workspace, call, [list(pair) for pair in combinations([first, *others], 2)])


def _tables(workspace: Workspace, call: Call, variables: list[list[str]]) -> Result:
    """Make a table under a heading for each list of names. The last one's values go to r()."""
    parts: list[Result] = []
    for names in variables:
        title = " by ".join(names)
        parts.append(Ready(Heading(f"-> tabulation of {title}")))
        table = _frequency_table(workspace, call, names)
        parts.append(Named(title, table))
    return Several(Named("tables", *parts), Note(**table.values()))


def _factors(data: Dataset, names: list[str], scope: Scope, call: Call) -> list[Factor]:
    factors = [Factor.of(data.variables[name].values[scope.rows]) for name in names]
    most = limits.TABLE_ROWS if len(names) == 1 else limits.LEVELS
    for factor in factors:
        advice = "use summarize for a quantity"
        limits.check(len(factor.levels), most, "values to tabulate", advice, call.main)
    return factors


def _labels(
    data: Dataset, names: list[str], factors: list[Factor], table: Frequencies, options: Options
) -> list[list[str]]:
    """Return the labels of the table's rows and, if it is two-way, of its columns."""
    return [
        data.shown(name, factor.levels[places], labeled="nolabel" not in options)
        for name, factor, places in zip(names, factors, table.places, strict=True)
    ]


def _summary_table(workspace: Workspace, call: Call, names: list[str]) -> Result:
    data = workspace.data
    options = call.options
    shown = _statistics(call)
    column = numeric_values(data, options["summarize"])
    scope, weights = rows_and_weights(workspace, call)
    known = ~np.isnan(column[scope.rows])
    if not known.all():
        scope = scope.where(known)
        weights = None if weights is None else weights[known]
    factors = _factors(data, names, scope, call)
    table = frequencies(factors, None, missing="missing" in options)
    if not table.counts.size:
        return Note("no observations")

    subject = variable_name(data, options["summarize"])
    moments = moments_by(factors, table.places, column[scope.rows], weights)
    labels = [[*levels, "Total"] for levels in _labels(data, names, factors, table, options)]
    across = labels[1] if len(names) == 2 else [subject]
    grids = {
        "means": moments.mean,
        "standard": moments.sd(analytic=is_analytic(call)),
        "freq": moments.weight,
        "obs": moments.rows,
    }
    return CellSummaries(
        data.title(subject),
        [data.title(name) for name in names],
        {name: Matrix(grid, labels[0], across) for name, grid in grids.items()},
        shown,
        longest_label=0 if "nolabel" in options else _longest_label(data, names[0]),
    )


def _statistics(call: Call) -> list[str]:
    """List what summarize() shows: the statistics named or, with none, all that are not refused."""
    given = [call.options.one_of(name, refusal) for name, refusal in STATISTICS]
    named = [name for name, _ in STATISTICS if name in given]
    if named:
        return named
    if not call.weight:  # the observations are then the frequencies
        given.append("noobs")
    return [name for name, refusal in STATISTICS if refusal not in given]


def _frequency_table(workspace: Workspace, call: Call, names: list[str]) -> Result:
    data = workspace.data
    options = call.options
    with_counts = options.one_of("freq", "nofreq") != "nofreq"
    scope, weights = rows_and_weights(workspace, call)
    factors = _factors(data, names, scope, call)
    table = frequencies(factors, weights, missing="missing" in options, analytic=is_analytic(call))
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

    titles = [data.title(name) for name in names]
    labels = _labels(data, names, factors, table, options)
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
    check_room(data, len(places))
    places = np.sort(places)
    labels = data.shown(source, factor.levels[places], labeled="nolabel" not in options)
    numbers = np.full(len(factor.levels), np.nan)
    numbers[places] = np.arange(1, len(places) + 1)
    codes = scope.spread(numbers[factor.codes])
    made = {}
    for number, label in enumerate(labels, start=1):
        name = new_name(data, f"{options.text('generate')}{number}", options["generate"])
        level = f"{source}=={label}"
        made[name] = indicator(codes, number, label=level, indicates=level)
    return made
