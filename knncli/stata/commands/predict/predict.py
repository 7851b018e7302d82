"""predict: save the current fit's answers as new variables."""

from collections.abc import Callable

from knncli.data import missing
from knncli.data.dataset import Variable
from knncli.errors import Unsupported
from knncli.model.estimates import DISCRIM, OutcomeEstimates
from knncli.report.result import Result, Several, generated
from knncli.stata.commands import Stores, command
from knncli.stata.commands.knn.decision_options import DECIDING
from knncli.stata.commands.predict.after_discrim import after_discrim
from knncli.stata.commands.predict.after_pca import after_pca
from knncli.stata.commands.predict.after_regression import after_logit, after_mlogit, after_regress
from knncli.stata.commands.predict.request import Predicted, PredictRequest
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

ONE = "[type] newvar"
SEVERAL = "[type] newvar | newvarlist | stub*"
BY_FAMILY: dict[str, Callable[[PredictRequest], Predicted]] = {
    DISCRIM: after_discrim,
    "regress": after_regress,
    "logit": after_logit,
    "mlogit": after_mlogit,
    "pca": after_pca,
}


@command(
    "predict",
    SEVERAL,
    "if in",
    f"Classification PR LOOClass LOOPr CVClass CVPr Group(group) {DECIDING} NOUPdate Fitted "
    "LOO CV Residuals NEIGHbors DISTances MAHalanobis DSCore CLSCore LOOMahal "
    "INTerval SET Level(#) BYGroup",
)
@command(
    "predict after regress",
    ONE,
    "if in",
    "XB Residuals SCore STDP STDF STDR Hat Leverage RSTAndard RSTUdent Cooksd",
)
@command("predict after logit", ONE, "if in", "Pr XB STDP SCore RULEs ASIF")
@command("predict after mlogit", SEVERAL, "if in", "Pr XB STDP Outcome(outcome) EQuation(outcome)")
@command(
    "predict after pca",
    "[type] newvarlist | stub*",
    "if in",
    "SCore CENter NOTABle FORmat(%fmt)",
    stores=Stores.R,
)
def predict(workspace: Workspace, call: Call) -> Result:
    estimates = workspace.current_estimates()
    if estimates.family not in BY_FAMILY:
        raise Unsupported("knncli has no predict after ereturn post; use generate with _b[]")
    request = PredictRequest(workspace, call)
    predicted = BY_FAMILY[estimates.family](request)
    storage = request.storage
    if storage is None and not predicted.exact:
        storage = workspace.default_type
    made = {}
    for name, variable in predicted.variables.items():
        values = request.scope.spread(variable.values)
        if storage and not variable.is_text:
            stored = Variable.of(missing.cleaned(values), storage)
            values = stored.values
            variable = variable._replace(type=stored.type)
        is_prediction = isinstance(estimates, OutcomeEstimates)
        made[name] = variable._replace(content=values, is_prediction=is_prediction)
    workspace.data = workspace.data.with_variables(made)
    return Several(generated(made, *predicted.notes), predicted.table)
