"""tabulate and levelsof."""

import numpy as np

from knncli import limits
from knncli.data.dataset import Variable, factorize
from knncli.data.formats import exact
from knncli.data.matrix import Matrix
from knncli.engine.association import pearson_chi2
from knncli.errors import KnnError, ReturnCode
from knncli.report.result import Note, Result
from knncli.report.tabulation import OneWay, TwoWay
from knncli.stata.commands import command
from knncli.stata.language.macro_values import quoted
from knncli.stata.language.qualifiers import selected, weighted
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import new_name, variable_name, varlist
from knncli.stata.runtime.workspace import Workspace

ONE_WAY, TWO_WAY = {"generate", "sort"}, {"row", "column", "cell", "nofreq", "chi2", "nokey"}


@command(
    "TAbulate",
    "varname [varname]",
    "if in fweight repeat",
    "Generate(stub) SORT Row COlumn CEll NOFreq CHi2 NOKEY Missing NOLabel MATCELL(name)",
    returns=True,
)
def tabulate(workspace: Workspace, call: Call) -> Result:
    data, options = workspace.data, call.options
    names = [name for word in call.words(1, 2) for name in varlist(data, word)]
    if len(names) > 2:
        raise KnnError(
            "tabulate takes one or two variables", ReturnCode.TOO_MANY_VARIABLES, call.main
        )
    for option in options.keys() & (TWO_WAY if len(names) == 1 else ONE_WAY):
        raise KnnError(
            f"option {option} needs {'two variables' if len(names) == 1 else 'one variable'}",
            ReturnCode.SYNTAX,
            options.written[option],
        )
    scope, weights = weighted(selected(workspace, call), call.weight)
    sides = [factorize(data.variables[name].values[scope.rows]) for name in names]
    for (_, levels), limit in zip(
        sides,
        (limits.TABLE_ROWS if len(names) == 1 else limits.LEVELS, limits.LEVELS),
        strict=False,
    ):
        limits.check(
            len(levels), limit, "values to tabulate", "use summarize for a quantity", call.main
        )
    shape = [len(levels) for _, levels in sides]
    cells = sides[0][0] if len(names) == 1 else sides[0][0] * shape[1] + sides[1][0]
    counts = (
        np.bincount(cells, weights if call.weight else None, np.prod(shape))
        .astype(float)
        .reshape(shape[0], shape[-1] if names[1:] else 1)
    )
    for axis, (_, levels) in enumerate([] if "missing" in options else sides):
        counts.swapaxes(0, axis)[Variable.of(levels, "double").is_missing()] = 0
    if not counts.any():
        return Note("no observations", N=0, r=0)
    kept = [np.flatnonzero(counts.any(axis=1 - axis)) for axis in range(2)]
    if "sort" in options:
        kept[0] = kept[0][np.argsort(-counts[kept[0], 0], kind="stable")]
    counts = counts[np.ix_(*kept)]
    labels = [
        data.shown(name, levels[at], "nolabel" not in options)
        for name, (_, levels), at in zip(names, sides, kept, strict=False)
    ]
    titles = [
        label if 0 < len(label := data.variables[name].label) <= 30 else name for name in names
    ]
    if "generate" in options:
        limits.check(len(counts), limits.LEVELS, "indicator variables")
        codes, made = sides[0][0], {}
        tabulated = np.isin(np.arange(shape[0]), kept[0])[codes]
        for number, (code, label) in enumerate(
            sorted(zip(kept[0], labels[0], strict=True)), start=1
        ):
            name = new_name(data, f"{options.text('generate')}{number}", options["generate"])
            made[name] = Variable(
                scope.spread(np.where(tabulated, codes == code, np.nan)),
                "byte",
                f"{names[0]}=={label}",
            )
        workspace.data = data.with_variables(made)
    if "matcell" in options:
        workspace.matrices[options.text("matcell")] = Matrix.plain(counts)
    if len(names) == 1:
        return OneWay(titles[0], labels[0], counts[:, 0])
    shown = ["frequency"] * ("nofreq" not in options) + [
        kind for kind in ("row", "column", "cell") if kind in options
    ]
    return TwoWay(
        titles,
        Matrix(counts, labels[0], labels[1]),
        shown,
        "nokey" not in options,
        pearson_chi2(counts) if "chi2" in options else None,
    )


@command("levelsof", "varname", "if in", "Local(name) Clean MISSing Separate(text)", returns=True)
def levelsof(workspace: Workspace, call: Call) -> Result:
    data, options = workspace.data, call.options
    variable = data.variables[variable_name(data, call.words(1, 1)[0])]
    levels = Variable.of(factorize(variable.values[selected(workspace, call).rows])[1], "double")
    values = levels.values[~levels.is_missing() | ("missing" in options)].tolist()
    limits.check(len(values), limits.TABLE_ROWS, "levels")
    text = options.text("separate", " ").join(
        map((str if "clean" in options else quoted) if variable.is_text else exact, values)
    )
    if "local" in options:
        workspace.frame.locals[options.text("local")] = text
    return Note(text, levels=text, r=len(values))
