"""From the text of an estimation command to a specification, and from that to a model."""

from typing import Any

from knncli import limits
from knncli.data.dataset import Dataset
from knncli.data.lookup import find_variable
from knncli.data.quantities import require_quantity
from knncli.engine.measures import MEASURES, measure_named
from knncli.engine.transform import STEPS
from knncli.errors import KnnError, ReturnCode, Span, suggestion
from knncli.model.fitting import train
from knncli.model.model import Model
from knncli.model.schema import Column
from knncli.model.spec import Spec, Tuning
from knncli.model.weighting import Weighting
from knncli.stata.commands.estimation.policy_options import read_policy, underlining
from knncli.stata.commands.estimation.scored_rows import given_rows
from knncli.stata.commands.estimation.terms import parse_terms
from knncli.stata.language import words
from knncli.stata.language.evaluate import Scope
from knncli.stata.language.expressions import parse_expression
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import Call, Options
from knncli.stata.language.varlist import variable_name
from knncli.stata.runtime.workspace import Workspace

SEARCHING = " ".join(
    [
        "K(numlist) RADius(#) MEAsure(measure) S2D(STandard|ONEminus) VOTE(Uniform|Inverse|Dudani)",
        "FOLDs(#|varname) RSEED(#) VALidation(varname)",
        *(step.option for step in STEPS if step.option),
    ]
)


def estimate(workspace: Workspace, call: Call, method: str, outcome: Span, terms: Span) -> Model:
    options = call.options
    parts = {name: span or options.written[name] for name, span in options.items()}
    with underlining(parts | {"outcome": outcome, "terms": terms}):
        spec = Spec(method, outcome.text, (), cmdline=call.line)
        if spec.is_knn:
            spec = _with_search_options(spec, options)
        spec = spec._replace(transforms=_transforms(options))
        spec.check()  # before the data are loaded, so that a slip is reported at once
        spec = _with_variables(spec, workspace.data, outcome, terms)
        seed = int(workspace.random.peek(1)[0])
        spec = spec._replace(
            policy=read_policy(workspace, spec, options)._replace(seed=seed),
            tuning=_tuning(spec, workspace.data, options, seed),
        )
        rows = given_rows(selected(workspace, call), call)
        weighting = _weighting(workspace, call)
        hint = workspace.console.hint
        model = train(spec, workspace.data, workspace.workers, rows, hint, weighting)
    # Every fit keeps a seed for a later ties(random), but only one that draws moves the stream on.
    deals_folds = _is_count(options.text("folds")) and "rseed" not in options
    if spec.policy.ties == "random" or deals_folds:
        workspace.random.bits(1)
    return model


def _weighting(workspace: Workspace, call: Call) -> Weighting | None:
    if call.weight is None:
        return None
    data = workspace.data
    weighting = Weighting(call.weight_kind, call.weight.text)
    named = find_variable(data, call.weight.text)
    if len(named) == 1:
        return weighting._replace(column=Column.numeric(data, named[0]))
    values = Scope(workspace).numbers(parse_expression(call.weight))
    return weighting._replace(ids=data.ids, values=values)


def read_k(span: Span) -> tuple[int, ...]:
    values = set(words.numlist(span))
    if any(value < 1 or value % 1 or value > limits.TOTAL_WEIGHT for value in values):
        raise KnnError("k() takes whole numbers of at least 1", span=span)
    advice = "use a step, as in k(1(10)5000)"
    limits.check(len(values), limits.K_VALUES, "values of k", advice, span)
    return tuple(sorted(int(value) for value in values))


def read_measure(span: Span) -> str:
    """The main name of the measure that the text spells or abbreviates."""
    name, argument = words.called(span)
    for row in MEASURES:
        spellings = row.split()
        for spelling in spellings:
            takes_number = spelling.endswith("(#)")
            named = words.abbreviates(name.text.lower(), spelling.removesuffix("(#)"))
            if named and argument is None and not takes_number:
                return spellings[0].lower()
            if named and argument is not None and takes_number:
                words.number(argument, 1)
                return spellings[0].lower().replace("#", argument.text)
    if name.text.lower() == "gower":
        raise KnnError(
            "measure Gower is not allowed, as in Stata; for mixed data use std() and i.", span=span
        )
    known = " ".join(MEASURES).lower().split()
    advice = suggestion(span.text, known, "; knncli help methods lists them")
    raise KnnError(f"unknown measure {span.text}{advice}", span=span)


def _is_count(text: str) -> bool:
    return words.SIGNED_NUMBER.fullmatch(text) is not None


def _with_search_options(spec: Spec, options: Options) -> Spec:
    if options.one_of("k", "radius") is None:
        raise KnnError("option k() is required, as in k(5), or k(1/25) to choose among several")
    options.one_of("folds", "validation")
    if "rseed" in options and not _is_count(options.text("folds")):
        raise KnnError(
            "rseed() seeds folds(#); for ties(random), use set seed", span=options.written["rseed"]
        )
    measure = read_measure(options["measure"]) if "measure" in options else "l2"
    if measure == "cosine" and options.text("s2d") == "standard":
        raise KnnError(
            "cosine means s2d(oneminus); for s2d(standard), use measure(angular)",
            ReturnCode.OPTIONS_CONFLICT,
            options["s2d"],
        )
    return spec._replace(
        k=read_k(options["k"])[-1] if "k" in options else 1,
        radius=words.number(options["radius"], 0) if "radius" in options else None,
        vote=options.text("vote", "uniform"),
        measure=measure,
        one_minus=options.text("s2d") == "oneminus",
        statistic=options.text("statistic", "mean"),
    )


def _transforms(options: Options) -> dict[str, Any]:
    """The setting of each step whose option was given: True, a number or a word."""
    settings: dict[str, Any] = {}
    for step in STEPS:
        if step.option and step.name in options:
            _, takes = words.called(Span.of(step.option))
            given = options[step.name]
            if takes is None:
                settings[step.name] = True
            elif takes.text == "#":
                settings[step.name] = words.number(given, 0)
            else:
                settings[step.name] = words.keyword(given, takes.text.split("|"), f"{step.name}()")
    return settings


def _with_variables(spec: Spec, data: Dataset, outcome: Span, terms: Span) -> Spec:
    name = variable_name(data, outcome)
    if spec.is_regression:
        require_quantity(name, data.variables[name], outcome, "; for groups, use discrim knn")
    takes_text = measure_named(spec.measure).categorical
    return spec._replace(outcome=name, terms=parse_terms(data, terms, takes_text=takes_text))


def _tuning(spec: Spec, data: Dataset, options: Options, seed: int) -> Tuning | None:
    ks = read_k(options["k"]) if "k" in options else (1,)
    if len(ks) == 1 and options.keys().isdisjoint({"folds", "validation", "select"}):
        return None
    criterion = options.text("select", "mse" if spec.is_regression else "error")
    tuning = Tuning(ks, criterion, seed=options.integer("rseed", seed))
    if "validation" in options:
        return tuning._replace(validation=variable_name(data, options["validation"]))
    if "folds" not in options:
        return tuning
    if _is_count(options["folds"].text):
        return tuning._replace(folds=words.integer(options["folds"], 2, limits.FOLDS))
    return tuning._replace(folds=variable_name(data, options["folds"]))
