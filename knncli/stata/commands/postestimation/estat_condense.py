"""estat condense: give each training row its role under Hart's rule."""

import numpy as np

from knncli.data.dataset import Variable
from knncli.engine.condense import ROLES
from knncli.errors import KnnError, ReturnCode
from knncli.model.neighbors import condensing_roles
from knncli.report.result import Result
from knncli.report.roles import RoleTable
from knncli.stata.commands import Stores, command
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import new_name
from knncli.stata.runtime.workspace import Workspace

LABEL_NAME = "knn_role"


@command("estat CONDense", options="GENerate(newvar) NOOUTliers", stores=Stores.R)
def condense(workspace: Workspace, call: Call) -> Result:
    model = workspace.current_model()
    data = workspace.data
    options = call.options
    name = None
    if "generate" in options:
        name = new_name(data, options.text("generate"), options["generate"])
        if not model.in_sample(data).any():
            raise KnnError(
                "generate() needs the estimation sample in memory", ReturnCode.CANNOT_COMPUTE
            )
    roles = condensing_roles(model, find_outliers="nooutliers" not in options)
    if name:
        places = model.sample_places(data)
        codes = np.where(places >= 0, roles[places] + 1.0, np.nan)
        variable = Variable(codes, "byte", "role in condensing", LABEL_NAME)
        labels = {float(code): role for code, role in enumerate(ROLES, start=1)}
        data = data.with_variables({name: variable})
        workspace.data = data.with_value_labels({LABEL_NAME: labels})
    fit = model.fit
    return RoleTable(fit.spec.outcome, fit.labels, fit.sample.y, roles, fit.sample.weights)
