"""estat condense: give each training row its role under Hart's rule."""

import numpy as np

from knncli.data.dataset import Variable
from knncli.engine.condense import ROLES
from knncli.errors import KnnError, ReturnCode
from knncli.report.result import Result
from knncli.report.roles import RoleTable
from knncli.stata.commands import command
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import new_name
from knncli.stata.runtime.workspace import Workspace

LABEL_NAME = "knn_role"


@command("estat CONDense", options="GENerate(newvar) NOOUTliers", returns=True)
def condense(workspace: Workspace, call: Call) -> Result:
    fit, data, options = workspace.current_model(), workspace.data, call.options
    name = (
        new_name(data, options.text("generate"), options["generate"])
        if "generate" in options
        else None
    )
    places = fit.sample_places(data)
    if name and not (places >= 0).any():
        raise KnnError(
            "generate() needs the estimation sample in memory", ReturnCode.CANNOT_COMPUTE
        )
    roles = fit.roles(find_outliers="nooutliers" not in options)
    if name:
        variable = Variable(
            np.append(roles + 1.0, np.nan)[places], "byte", "role in condensing", LABEL_NAME
        )
        labels = {float(code): role for code, role in enumerate(ROLES, start=1)}
        workspace.data = data.with_variables({name: variable}).with_value_labels(
            {LABEL_NAME: labels}
        )
    return RoleTable(fit.spec.outcome, fit.labels, fit.sample.y, roles, fit.sample.weights)
