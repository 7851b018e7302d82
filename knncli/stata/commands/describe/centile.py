"""centile."""

import numpy as np

from knncli.errors import KnnError, ReturnCode
from knncli.report.data.tabstat import CentileTable
from knncli.report.result import Result
from knncli.stata.commands import Stores, command
from knncli.stata.language import words
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import numeric_varlist
from knncli.stata.runtime.workspace import Workspace
from knncli.stats.centiles import centiles

LEVELS = (10, 99.99)  # the lowest and the highest level of confidence


@command(
    "centile",
    "[varlist]",
    "if in repeat",
    "Centile(numlist) CCi Normal Meansd Level(#)",
    stores=Stores.R,
)
def centile(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    options = call.options
    percents = words.numlist(options["centile"]) if "centile" in options else [50]
    if min(percents) < 0 or max(percents) > 100:
        raise KnnError("centiles must be from 0 to 100", ReturnCode.SYNTAX, options["centile"])
    level = words.number(options["level"], *LEVELS) if "level" in options else 95
    method = options.one_of("cci", "normal") or "interpolated"
    if options.one_of("cci", "meansd") == "meansd":  # it implies normal
        method = "meansd"
    names = numeric_varlist(data, call.main)
    if not names:
        raise KnnError("no numeric variables", ReturnCode.TOO_FEW_VARIABLES)
    rows = selected(workspace, call).rows
    asked = np.array(percents, dtype=float)
    found = {
        name: centiles(data.variables[name].values[rows], asked, level, method) for name in names
    }
    return CentileTable(found, asked, level, method, known_names=data.variables)
