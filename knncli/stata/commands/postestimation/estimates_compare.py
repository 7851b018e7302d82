"""estimates compare: score stored models on the same rows, under one rule."""

from knncli import limits
from knncli.data.dataset import Dataset
from knncli.errors import KnnError, ReturnCode
from knncli.model.evaluation import comparison
from knncli.model.evaluation.common_rule import agreed_rule, in_order_of, set_aside
from knncli.model.evaluation.fold_comparison import compare_by_folds
from knncli.model.evaluation.shared_folds import FoldRequest
from knncli.model.model import Model
from knncli.model.spec import Policy
from knncli.model.weights import WeightedRows
from knncli.report.knn.comparison import GapTable, comparison_table
from knncli.report.result import Result, Several
from knncli.stata.commands import Stores, command
from knncli.stata.commands.knn.decision_options import DECIDING, policy_for, underlining
from knncli.stata.commands.knn.scored_rows import WEIGHTED, named_rows
from knncli.stata.commands.knn.selection_options import is_count
from knncli.stata.commands.linear.regress_logit import read_level
from knncli.stata.commands.postestimation.estimates import stored_models
from knncli.stata.language import words
from knncli.stata.language.syntax import Call, Options
from knncli.stata.language.varlist import variable_name
from knncli.stata.runtime.workspace import Workspace

OPTIONS = f"FOLDs(#|varname) CLuster(varname) RSEED(#) Level(#) {DECIDING}"
SHORT_SEEDS = 100_000  # the seed is shown, to be typed again


def compared_rows(workspace: Workspace, models: dict[str, Model], call: Call) -> WeightedRows:
    """Find the rows on which the models can be compared, or say why they cannot be."""
    if not models:
        raise KnnError(
            "no estimates are stored; keep each fit with estimates store NAME",
            ReturnCode.NO_ESTIMATES,
        )
    comparison.check_comparable(models)
    weightings = [model.fit.weighting for model in models.values()]
    weights = {(one.kind, one.text) if one else None for one in weightings}
    if not call.weight and len(weights) > 1:
        example = next(f"[{one.kind}={one.text}]" for one in weightings if one)
        raise KnnError(
            f"the models were fitted with different weights; say which to use, as in {example}",
            ReturnCode.AMBIGUOUS_DATA,
        )
    rows = named_rows(workspace, next(iter(models.values())), call)
    return comparison.shared_rows(
        models,
        workspace.data,
        rows,
        named=call.restricted,
        refitted="folds" in call.options,
        notify=workspace.console.hint,
    )


def _own_cluster(models: dict[str, Model], data: Dataset) -> str | None:
    """Folds that split the clusters of a model's own folds would flatter it."""
    names = (model.fit.cluster_name for model in models.values())
    return next((name for name in names if name in data.variables), None)


def _refuse_forecasts(models: dict[str, Model]) -> None:
    for name, model in models.items():
        if model.fit.sample.times is not None:
            raise KnnError(
                f"{name} was fitted with time(), and these folds would train it on the future; "
                "fit each model to the earlier rows, and name the later ones here with if",
                ReturnCode.OPTIONS_CONFLICT,
            )


def _fold_request(
    workspace: Workspace, models: dict[str, Model], options: Options
) -> FoldRequest | None:
    if "folds" not in options:
        for name in ("cluster", "rseed", "level"):
            if name in options:
                raise KnnError(
                    f"option {name}() needs folds(), as in folds(5)", span=options.written[name]
                )
        return None
    _refuse_forecasts(models)
    data = workspace.data
    cluster = variable_name(data, options["cluster"]) if "cluster" in options else None
    seed = options.integer("rseed", int(workspace.random.peek(1)[0]) % SHORT_SEEDS)
    if is_count(options["folds"].text):
        cluster = cluster or _own_cluster(models, data)
        return FoldRequest(words.integer(options["folds"], 2, limits.FOLDS), cluster, seed)
    return FoldRequest(variable_name(data, options["folds"]), cluster, seed)


def _rule(workspace: Workspace, models: dict[str, Model], options: Options) -> Policy:
    """What the models agree on, with any changes that the options make."""
    first = next(iter(models.values())).fit
    agreed = first._replace(spec=first.spec._replace(policy=agreed_rule(models)))
    rule = policy_for(workspace, agreed, options)
    if rule.ties == "nearest" and not all(model.fit.spec.is_knn for model in models.values()):
        raise KnnError("ties(nearest) is for discrim knn only", span=options["ties"])
    return rule


@command("ESTimates COMPare", "[names]", WEIGHTED, OPTIONS, stores=Stores.R)
def compare(workspace: Workspace, call: Call) -> Result:
    models = stored_models(workspace, call.main)
    request = _fold_request(workspace, models, call.options)
    rows = compared_rows(workspace, models, call)
    rule = _rule(workspace, models, call.options)
    data = workspace.data
    hint = workspace.console.hint
    first = next(iter(models.values())).fit
    count = len(rows.weights) if rows.surveyed else rows.weights.sum()
    aside = set_aside(models, rule)
    if request is None:
        policies = {
            name: in_order_of(model.fit.labels, rule, first.labels)
            for name, model in models.items()
        }
        scored = comparison.compare(models, policies, data, rows, hint)
        return comparison_table(first.spec.outcome, scored, count, rule, first.labels, aside)
    with underlining(call.options):
        found = compare_by_folds(models, rule, data, rows, request, read_level(call.options), hint)
    table = comparison_table(
        first.spec.outcome, found.assessments, count, rule, first.labels, aside
    )
    return Several(table, GapTable(found))
