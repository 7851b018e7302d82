"""predict after pca."""

from knncli.data.dataset import Variable
from knncli.errors import counted
from knncli.model.linear.pca import PrincipalComponents
from knncli.report.linear.pca import VectorTable
from knncli.report.result import Note, Result, Several
from knncli.stata.commands.linear.pca import loading_format
from knncli.stata.commands.predict.request import Predicted, PredictRequest


def after_pca(request: PredictRequest) -> Predicted:
    fitted = request.workspace.current_of(PrincipalComponents, "pca")
    options = request.options
    names = request.new_names(fitted.kept if request.has_stub else None)
    notes = [] if "score" in options else ["(score assumed)"]
    if len(names) < fitted.kept:
        notes.append(f"({counted(fitted.kept - len(names), 'component')} skipped)")
    elif len(names) > fitted.kept:
        notes.append("(extra variables dropped)")
        names = names[: fitted.kept]
    scores = fitted.scores(
        request.data, request.scope.rows, len(names), request.notify, center="center" in options
    )
    variables = {
        name: Variable(scores[place], "double", f"Scores for component {place + 1}")
        for place, name in enumerate(names)
    }
    coefficients = fitted.loadings()
    table: Result = Note(scoef=coefficients)
    if "notable" not in options:
        scaling = "sum of squares(column-loading) = 1"
        shown = VectorTable("Scoring coefficients", scaling, coefficients, loading_format(options))
        table = Several(table, shown)
    return Predicted(variables, notes, table=table)
