"""_rmcoll: which variables a regression could keep."""

import numpy as np

from knncli.errors import KnnError, ReturnCode
from knncli.linear.regression import Basis
from knncli.report.result import Note, Result
from knncli.stata.commands import Stores, command
from knncli.stata.language import varlist
from knncli.stata.language.expressions.qualifiers import selected, weighted
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command(
    "_rmcoll", "varlist", "if in aweight fweight pweight", "FORCEDROP NOCONStant", stores=Stores.R
)
def remove_collinear(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    names = varlist.numeric_varlist(data, call.main) if call.main else []
    scope, weights = weighted(selected(workspace, call), call)
    columns = [data.variables[name].values[scope.rows] for name in names]
    x = np.array([*columns, np.ones(scope.size)]).T
    complete = ~np.isnan(x).any(axis=1)
    if not complete.any():
        raise KnnError("no observations", ReturnCode.NO_OBSERVATIONS)
    if not complete.all():
        x = x[complete]
        weights = weights[complete]
    # The column of ones comes last, so it hides nothing where there is to be no constant.
    order = list(range(len(names) + 1))
    kept = Basis.of(x, weights, order, constant="noconstant" not in call.options).kept
    omitted = [name for name, is_kept in zip(names, kept, strict=False) if not is_kept]
    if "forcedrop" in call.options:
        listed = [name for name in names if name not in omitted]
    else:
        listed = [f"o.{name}" if name in omitted else name for name in names]
    notes = [f"note: {name} omitted because of collinearity." for name in omitted]
    return Note(*notes, varlist=" ".join(listed), k_omitted=len(omitted))
