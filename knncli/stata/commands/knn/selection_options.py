"""The options that shape a nearest-neighbour model, and that list what a search should try."""

from collections.abc import Collection
from typing import Any

from knncli import limits
from knncli.data.dataset import Dataset
from knncli.errors import KnnError, ReturnCode, Span, suggestion
from knncli.learning.adjusting import LEARNED
from knncli.learning.relevance import RELEVANCES
from knncli.learning.transform import STEPS
from knncli.model.selection import auto
from knncli.model.selection.fold_plan import USUAL_FOLDS
from knncli.model.spec import Space, Spec, Tuning
from knncli.neighbors.measure_names import MEASURES
from knncli.stata.language import words
from knncli.stata.language.syntax import Options
from knncli.stata.language.varlist import variable_name

SEARCHING = " ".join(
    [
        "K(numlist) RADius(#) MEAsure(measures) S2D(STandard|ONEminus) VOTE(votes)",
        "RELevance(kinds) FORWard AUTO FOLDs(#|varname) RSEED(#) VALidation(varname)",
        "CLuster(varname) TIME(varname)",
        *(step.option for step in STEPS if step.option),
    ]
)
SCORING = ("folds", "validation", "cluster", "time", "select", "rseed")
_LIST_ITEM = r"[^\s,(]+\s*\(\0*\)|[^\s,]+"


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
    advice = suggestion(span.text, known, "; the command help methods lists them")
    raise KnnError(f"unknown measure {span.text}{advice}", span=span)


def is_count(text: str) -> bool:
    return words.SIGNED_NUMBER.fullmatch(text) is not None


def _items(options: Options, name: str) -> list[Span]:
    return list(words.find_all(options[name], _LIST_ITEM)) if name in options else []


def _measures(options: Options) -> tuple[str, ...]:
    return tuple(dict.fromkeys(read_measure(item) for item in _items(options, "measure")))


def _keywords(options: Options, name: str, choices: list[str]) -> tuple[str, ...]:
    found = (words.keyword(item, choices, f"{name}()") for item in _items(options, name))
    return tuple(dict.fromkeys(found))


def _votes(options: Options) -> tuple[str, ...]:
    return _keywords(options, "vote", ["Uniform", "Inverse", "Dudani", "Kernel"])


def _relevances(options: Options) -> tuple[str, ...]:
    return _keywords(options, "relevance", ["none", *RELEVANCES, LEARNED])


def is_one_minus(options: Options, measures: Collection[str]) -> bool:
    if "cosine" in measures and options.text("s2d") == "standard":
        raise KnnError(
            "cosine means s2d(oneminus); for s2d(standard), use measure(angular)",
            ReturnCode.OPTIONS_CONFLICT,
            options["s2d"],
        )
    return options.text("s2d") == "oneminus"


def with_knn_options(spec: Spec, options: Options) -> Spec:
    """Where an option lists several values, the specification takes the first."""
    if options.one_of("k", "radius") is None and "auto" not in options:
        raise KnnError(
            "option k() is required, as in k(5), or k(1/25) to choose among several; or add auto"
        )
    options.one_of("folds", "validation")
    if "cluster" in options and "time" in options:
        raise KnnError(
            "give cluster() if new rows will be of new units, or time() if they will be later "
            "rows of the same units, but not both",
            ReturnCode.OPTIONS_CONFLICT,
        )
    options.one_of("cluster", "time", "validation")
    if "folds" in options and not is_count(options["folds"].text):
        options.one_of("folds", "cluster", "time")
    options.one_of("auto", "radius")
    options.one_of("auto", "lootable")  # its choice and its weights have seen every row
    measures = _measures(options)
    spec = spec._replace(
        k=read_k(options["k"])[-1] if "k" in options else 1,
        radius=words.number(options["radius"], 0) if "radius" in options else None,
        vote=next(iter(_votes(options)), "uniform"),
        one_minus=is_one_minus(options, measures),
        statistic=options.text("statistic", "mean"),
    )
    relevance = next(iter(_relevances(options)), "none")
    return spec.in_space(Space(next(iter(measures), "l2"), relevance, "ranks" in options))


def read_transforms(options: Options) -> dict[str, Any]:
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


def read_splitters(data: Dataset, options: Options) -> tuple[int | str | None, str | None]:
    """What folds() and validation() name."""
    if "validation" in options:
        return None, variable_name(data, options["validation"])
    if "folds" not in options:
        return None, None
    if is_count(options["folds"].text):
        return words.integer(options["folds"], 2, limits.FOLDS), None
    return variable_name(data, options["folds"]), None


def leaves_the_model_to_auto(spec: Spec, options: Options) -> bool:
    """`auto` fits adjusted neighbours, unless the user has chosen a part that they cannot have."""
    return (
        "auto" in options
        and "forward" not in options
        and auto.can_adjust(spec)
        and len(_measures(options)) <= 1
        and _votes(options) in ((), ("kernel",))
        and _relevances(options) in ((), (LEARNED,))
    )


def read_tuning(spec: Spec, data: Dataset, options: Options) -> Tuning | None:
    """None if there is nothing to choose, and no score is asked for."""
    folds, validation = read_splitters(data, options)
    ks = read_k(options["k"]) if "k" in options else ()
    votes = _votes(options)
    measures = _measures(options)
    relevances = _relevances(options)
    if leaves_the_model_to_auto(spec, options):
        spaces: tuple[Space, ...] = ()
    elif "auto" in options:
        spaces = auto.spaces(spec, measures, relevances)
        votes = votes or auto.VOTES
    else:
        spaces = tuple(
            Space(measure, relevance, spec.space.ranked)
            for measure in measures or [spec.measure]
            for relevance in relevances or ["none"]
        )
    tuning = Tuning(
        ks=(1,) if spec.radius is not None else ks,
        criterion=options.text("select", spec.usual_criterion(automatic="auto" in options)),
        folds=folds,
        validation=validation,
        seed=options.integer("rseed", spec.policy.seed),
        votes=votes,
        spaces=spaces,
        forward="forward" in options,
        automatic="auto" in options,
        cluster=variable_name(data, options["cluster"]) if "cluster" in options else None,
        time=variable_name(data, options["time"]) if "time" in options else None,
        least_group=USUAL_FOLDS if "auto" in options and "priors" not in options else 0,
    )
    asks_for_scores = not options.keys().isdisjoint(SCORING)
    return tuning if len(ks) > 1 or tuning.is_search or asks_for_scores else None
