"""From the text of an estimation command to a model, and back for the one that `auto` chose."""

from knncli.data.dataset import Dataset
from knncli.data.lookup import find_variable
from knncli.data.quantities import require_quantity
from knncli.errors import KnnError, Span
from knncli.learning.transform import STEPS, Imputing
from knncli.model.discrim_estimates import DiscrimEstimates
from knncli.model.fit import Fit
from knncli.model.inputs.schema import ModelColumn
from knncli.model.model import Model
from knncli.model.selection import auto, auto_columns
from knncli.model.spec import Spec, measure_title
from knncli.model.train import train
from knncli.model.weights import Weighting
from knncli.neighbors.measure_names import measure_named
from knncli.stata.commands.knn.decision_options import DECIDING_NAMES, read_policy, underlining
from knncli.stata.commands.knn.scored_rows import given_rows
from knncli.stata.commands.knn.selection_options import (
    leaves_the_model_to_auto,
    read_splitters,
    read_transforms,
    read_tuning,
    with_knn_options,
)
from knncli.stata.language import words
from knncli.stata.language.expression_parser import parse_expression
from knncli.stata.language.expressions.evaluate import Scope
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.language.terms import parse_terms
from knncli.stata.language.varlist import variable_name
from knncli.stata.runtime.workspace import Workspace

STEPS_LEFT_TO_THE_USER = [step.name for step in STEPS if step not in auto.CHOSEN_STEPS]
# These stay as the user wrote them.
KEPT_OPTIONS = ("s2d", "statistic", *STEPS_LEFT_TO_THE_USER, "validation", *DECIDING_NAMES)


def refit_command(spec: Spec, call: Call) -> str:
    terms = " ".join(str(term._replace(standardized=False)) for term in spec.terms)
    if spec.terms[0].standardized:  # `auto` standardises all the predictors or none
        terms = f"std({terms})"
    rest = call.main._replace(start=call.main.end, end=len(call.main.line))
    qualifiers, _ = words.partition(rest, ",")
    if spec.is_regression:
        main = [spec.command, spec.outcome, terms, qualifiers.text.strip()]
        options = []
    else:
        main = [spec.command, terms, qualifiers.text.strip()]
        options = [f"group({spec.outcome})"]
    options += [f"k({spec.k})", f"measure({measure_title(spec.measure)})", f"vote({spec.vote})"]
    if spec.space.ranked:
        options.append("ranks")
    if spec.space.relevance != "none":
        options.append(f"relevance({spec.space.relevance})")
    if spec.geometry.adjusts and "adjust" not in call.options:
        options.append("adjust")
    if Imputing.name in spec.transforms:
        options.append(f"impute({spec.transforms[Imputing.name]})")
    if not spec.is_regression and "ties" not in call.options:
        options.append(f"ties({spec.policy.ties})")
    if spec.tuning and isinstance(spec.tuning.folds, str):  # rows that lack a fold were left out
        options.append(f"folds({spec.tuning.folds})")
    if spec.tuning and spec.tuning.cluster:
        options.append(f"cluster({spec.tuning.cluster})")
    if spec.tuning and spec.tuning.time:
        options.append(f"time({spec.tuning.time})")
    options += [call.options.written[name].text for name in KEPT_OPTIONS if name in call.options]
    return f"{' '.join(filter(None, main))}, {' '.join(options)}"


def estimate(workspace: Workspace, call: Call, method: str, outcome: Span, terms: Span) -> Model:
    """Fit the model, and make it the current one."""
    options = call.options
    parts = {name: span or options.written[name] for name, span in options.items()}
    with underlining(parts | {"outcome": outcome, "terms": terms}):
        spec = Spec(
            method, outcome.text, (), transforms=read_transforms(options), cmdline=call.line
        )
        if spec.is_knn:
            spec = with_knn_options(spec, options)
        if leaves_the_model_to_auto(spec, options):
            spec = auto.adjusted(spec)
        spec.check()  # before the data are loaded, so that a slip is reported at once
        model = _trained(workspace, call, spec, outcome, terms)
    fit = model.fit
    if "rseed" in options and not _deals_folds(fit):
        raise KnnError(
            "rseed() seeds random folds, and this fit has none; for ties(random), use set seed",
            span=options.written["rseed"],
        )
    # Every fit keeps a seed for a later ties(random), but only one that draws moves the stream on.
    if fit.spec.policy.ties == "random" or (_deals_folds(fit) and "rseed" not in options):
        workspace.random.bits(1)
    if "auto" in options:
        spec = fit.spec._replace(refit=refit_command(fit.spec, call))
        model = Model(fit._replace(spec=spec), workspace.workers)
    workspace.estimates = DiscrimEstimates(model)
    return model


def _deals_folds(fit: Fit) -> bool:
    tuning = fit.spec.tuning
    are_given = tuning and (isinstance(tuning.folds, str) or tuning.time)
    return bool(fit.folds or fit.outer_folds) and not are_given


def _trained(workspace: Workspace, call: Call, spec: Spec, outcome: Span, terms: Span) -> Model:
    data = workspace.data
    options = call.options
    automatic = "auto" in options
    name = variable_name(data, outcome)
    if spec.is_regression:
        require_quantity(name, data.variables[name], outcome, "; for groups, use discrim knn")
    splitters = [named for named in read_splitters(data, options) if isinstance(named, str)]
    if "cluster" in options:
        splitters.append(variable_name(data, options["cluster"]))
    if "time" in options and not automatic:  # `auto` makes a predictor of a date
        splitters.append(variable_name(data, options["time"]))
    parsed = parse_terms(
        data,
        terms,
        takes_text=automatic or measure_named(spec.measure).categorical,
        takes_free_text=spec.is_knn,
        reserved={name, *splitters, *weight_variables(data, call)},
    )
    policy = spec.policy._replace(seed=int(workspace.random.peek(1)[0]))
    if automatic:
        policy = policy._replace(ties="first")
    spec = spec._replace(outcome=name, terms=parsed.terms, policy=policy)
    spec = spec._replace(policy=read_policy(workspace, spec, options))
    rows = given_rows(selected(workspace, call), call)
    prepared = None
    if automatic and len(rows.positions):
        geometry, prepared = auto_columns.prepared(
            spec.geometry, data, rows.index_in(data), parsed.settled, parsed.named
        )
        spec = spec.with_geometry(geometry)
    tuning = read_tuning(spec, data, options)
    if tuning and automatic and len(rows.positions):
        tuning = auto.with_honest_folds(tuning, spec, data, rows.index_in(data))
    spec = spec._replace(tuning=tuning)
    hint = workspace.console.hint
    return train(
        spec, data, workspace.workers, rows, hint, read_weighting(workspace, call), prepared
    )


def weight_variables(data: Dataset, call: Call) -> list[str]:
    names = words.NAME.findall(call.weight.text) if call.weight else []
    return [found[0] for found in (find_variable(data, name) for name in names) if len(found) == 1]


def read_weighting(workspace: Workspace, call: Call) -> Weighting | None:
    if call.weight is None:
        return None
    data = workspace.data
    weighting = Weighting(call.weight_kind, call.weight.text)
    named = find_variable(data, call.weight.text)
    if len(named) == 1:
        return weighting._replace(column=ModelColumn.numeric(data, named[0]))
    values = Scope(workspace).numbers(parse_expression(call.weight))
    return weighting._replace(ids=data.ids, values=values)
