"""What a fit predicts across the plane of two predictors."""

import numpy as np

from knncli.data.dataset import Dataset, Variable
from knncli.data.formats import general
from knncli.data.lookup import find_variable
from knncli.engine.arrays import Array
from knncli.engine.condense import PROTOTYPE
from knncli.engine.decide import Decision, predict
from knncli.engine.knn import Knn
from knncli.engine.sample import Estimator
from knncli.engine.statistics import Summary
from knncli.engine.votes import Rule
from knncli.errors import KnnError, ReturnCode, Span
from knncli.model.fit import Fit
from knncli.model.spec import TITLES
from knncli.report.pictures.map_picture import Survey
from knncli.stata.language import words

PIXELS = 320
MARGIN = 0.04
# Pairs of a pixel and a training row that a map may cost, where no tree can spare most of them.
PAIR_BUDGET = 4e9


def _axes(fit: Fit, span: Span) -> list[int]:
    terms = fit.predictors.terms
    numeric = [place for place, term in enumerate(terms) if term.categories is None]
    if len(numeric) < 2:
        raise KnnError("a map needs two numeric predictors", ReturnCode.WRONG_ESTIMATES)
    known, chosen = (
        Dataset({terms[place].name: Variable(np.empty(0), "double") for place in numeric}),
        [],
    )
    for word in words.words(span):
        if (
            len(found := find_variable(known, word.text) or find_variable(known, word.text.lower()))
            != 1
        ):
            raise KnnError(
                f"{word.text} is not one of the model's numeric predictors: "
                f"{' '.join(known.variables)}",
                ReturnCode.NOT_FOUND,
                word,
            )
        chosen.append(fit.predictors.names.index(found[0]))
    if span and len(set(chosen)) * len(chosen) != 4:
        raise KnnError(
            "name two different predictors, or none for the first two", ReturnCode.SYNTAX, span
        )
    return chosen or numeric[:2]


def _typical(fit: Fit) -> tuple[Array, list[str]]:
    """The median of each number and the commonest of each category, as values and in words."""
    values, texts = [], []
    for term, column in zip(fit.predictors.terms, fit.sample.x.T, strict=True):
        summary = Summary(column, fit.sample.weights)
        if term.categories and summary.count:
            values.append(float(np.bincount(summary.values.astype(int), summary.weights).argmax()))
            texts.append(f"{term.name} = {term.categories.labels()[int(values[-1])]}")
        else:
            values.append(summary.percentile(50))
            texts.append(f"{term.name} = {general(values[-1], 7)}")
    return np.array(values), texts


def _ticks(column: Array, count: int) -> Array:
    summary = Summary(column)
    margin = MARGIN * (summary.max - summary.min) or 0.5
    return (
        np.linspace(summary.min - margin, summary.max + margin, count)
        if summary.count
        else np.linspace(0, 1, count)
    )


def survey(
    fit: Fit, variables: Span, decision: Decision | None, ks: list[int], condensed: bool
) -> Survey:
    axes, (typical, held), sample = _axes(fit, variables), _typical(fit), fit.sample
    pixels = PIXELS if len(ks) < 3 else PIXELS * 2 // 3
    if sample.x.shape[1] > 4:
        pixels = int(np.clip((PAIR_BUDGET / len(sample.x)) ** 0.5, 60, pixels))
    across, up = (_ticks(sample.x[:, axis], pixels) for axis in axes)
    grid = np.tile(typical, (pixels**2, 1))
    grid[:, axes[0]], grid[:, axes[1]] = np.tile(across, pixels), np.repeat(up, pixels)

    def colored(model: Estimator, deciding: Decision | None) -> Array:
        return predict(model.at(grid), np.arange(len(grid)), deciding, []).values.reshape(
            pixels, pixels
        )

    roles, spec = None, fit.spec
    if condensed:
        model, roles = fit.knn("condensed"), fit.roles()
        prototypes = sample.rows(roles == PROTOTYPE)
        if not len(prototypes.y):
            raise KnnError(
                "every row is an outlier, so there are no prototypes to map",
                ReturnCode.NO_OBSERVATIONS,
            )
        nearest = Knn(
            prototypes, model.settings._replace(rule=Rule(1)), model.workers, model.transform
        )
        panels = {
            f"1-NN on {len(prototypes.y):,} prototypes": colored(
                nearest, Decision(prototypes.group_sizes())
            )
        }
    elif ks:
        model, panels = fit.knn("k()"), {}
        if ks[-1] > sample.weights.sum():
            raise KnnError(f"k({ks[-1]}) is more than the observations in the estimation sample")
        deepest = Knn(
            sample,
            model.settings._replace(rule=Rule(ks[-1], vote=spec.vote)),
            model.workers,
            model.transform,
        )
        poll = deepest.at(grid)
        for k in ks:
            deepest.rule = deepest.rule._replace(k=k)
            panels[f"k = {k}"] = predict(poll, np.arange(len(grid)), decision, []).values.reshape(
                pixels, pixels
            )
    else:
        rule = f"k = {spec.k}" if spec.radius is None else f"radius {general(spec.radius)}"
        panels = {rule if spec.is_knn else TITLES[spec.method]: colored(fit.estimator, decision)}
    return Survey(
        spec.outcome,
        fit.labels,
        [fit.predictors.names[axis] for axis in axes],
        across,
        up,
        panels,
        sample.x[:, axes],
        sample.y,
        roles,
        [text for place, text in enumerate(held) if place not in axes],
    )
