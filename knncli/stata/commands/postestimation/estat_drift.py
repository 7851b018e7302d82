"""estat drift: do the data in memory still look like those that trained the model?"""

import numpy as np

from knncli.data.dataset import factorize
from knncli.errors import KnnError, ReturnCode
from knncli.model.evaluation.drift import drift
from knncli.model.inputs.categories import is_blank
from knncli.model.weights import WeightedRows
from knncli.report.knn.drift import DriftTable, verdict
from knncli.report.result import Result
from knncli.stata.commands import Stores, command
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import variable_name
from knncli.stata.runtime.workspace import Workspace


@command("estat drift", "", "if in", "ASSERT CLuster(varname)", stores=Stores.R)
def estat_drift(workspace: Workspace, call: Call) -> Result:
    model = workspace.scoring_model()
    fit = model.fit
    data = workspace.data
    hint = workspace.console.hint
    positions = selected(workspace, call).positions
    rows = WeightedRows(positions, np.ones(len(positions)))
    if fit.weighting and not fit.sample.surveyed:
        places = model.sample_places(data)[positions]
        rows = fit.weighting.weigh(data, positions, fit.sample, places, hint)
    if not len(rows.positions):
        raise KnnError(
            "no observations; estat drift needs rows to set beside the training data",
            ReturnCode.NO_OBSERVATIONS,
        )
    clusters = None
    if "cluster" in call.options:
        variable = data.variables[variable_name(data, call.options["cluster"])]
        if is_blank(variable, rows.positions).any():
            raise KnnError(
                "the cluster variable has missing values; fill them, or leave those rows out "
                "with if",
                span=call.options["cluster"],
            )
        clusters, _ = factorize(variable.values[rows.positions])
    elif fit.cluster_name in data.variables:
        clusters, _ = factorize(data.variables[fit.cluster_name].values[rows.positions])
    found = drift(model, data, rows, clusters, hint)
    table = DriftTable(found)
    if "assert" in call.options and (found.shifted or found.is_far):
        workspace.console.report(call.line, table)
        raise KnnError(f"assertion is false: {verdict(found)}", ReturnCode.ASSERTION_FALSE)
    return table
