"""What a model is, as plain data that can be saved; and the engine's estimator for it."""

from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import Array
from knncli.engine.decide import Decision
from knncli.engine.knn import Knn, Settings
from knncli.engine.measures import MEASURES, Measure
from knncli.engine.sample import Estimator, Sample
from knncli.engine.transform import Recipe, Transform, learn
from knncli.engine.votes import Rule
from knncli.engine.workers import Workers
from knncli.errors import KnnError, ReturnCode, Span, suggestion
from knncli.model.predictors import Predictors
from knncli.stata.language import words

TITLES = {
    "knn": "Kth-nearest-neighbor discriminant analysis",
    "lda": "Linear discriminant analysis",
    "qda": "Quadratic discriminant analysis",
    "logistic": "Logistic discriminant analysis",
    "regress": "Kth-nearest-neighbor regression",
}


def parse_measure(span: Span) -> tuple[str, Measure]:
    """The measure's main name, and the measure."""
    name, argument = words.called(span)
    for spellings, build in MEASURES.items():
        for spelling in spellings.split():
            stem = spelling.removesuffix("(#)")
            if words.abbreviates(name.text.lower(), stem) and (stem == spelling) == (
                argument is None
            ):
                numbers = [] if argument is None else [words.number(argument, 1)]
                return spellings.split()[0].lower().replace(
                    "#", argument.text if argument else ""
                ), build(*numbers)
    if name.text.lower() == "gower":
        raise KnnError(
            "measure Gower is not allowed, as in Stata; for mixed data use std() and i.",
            ReturnCode.SYNTAX,
            span,
        )
    known = [spelling.lower() for spellings in MEASURES for spelling in spellings.split()]
    raise KnnError(
        "unknown measure "
        f"{span.text}{suggestion(span.text, known, '; knncli help methods lists them')}",
        ReturnCode.SYNTAX,
        span,
    )


class Spec(NamedTuple):
    method: str
    cmdline: str
    outcome: str = ""
    weight: str = ""
    priors: str | list[float] = "equal"
    ties: str = "missing"
    seed: int = 0
    k: int = 1
    radius: float | None = None
    vote: str = "uniform"
    measure: str = "l2"
    s2d: str = ""
    statistic: str = "mean"
    impute: bool = False
    pca: float | None = None
    mahalanobis: bool = False

    @property
    def is_knn(self) -> bool:
        return self.method in ("knn", "regress")

    @property
    def command(self) -> str:
        return "knnregress" if self.method == "regress" else f"discrim {self.method}"

    def decision(self, sample: Sample) -> Decision | None:
        """None in regression."""
        if not sample.groups:
            return None
        shares: Array = (
            sample.group_sizes() if self.priors == "proportional" else np.ones(sample.groups)
        )
        if not isinstance(self.priors, str):
            shares = np.array(self.priors)
        return Decision(shares / shares.sum(), self.ties, self.seed)

    def settings(self, predictors: Predictors) -> Settings:
        _, standardized, indicators, _ = zip(*predictors.terms, strict=True)
        measure = parse_measure(Span.of(self.measure))[1]
        if self.s2d == "oneminus":
            measure.use_one_minus()
        recipe = Recipe(standardized, indicators, self.impute, self.pca, self.mahalanobis)
        return Settings(
            recipe, measure, Rule(self.k, self.radius, self.vote), self.statistic == "median"
        )

    def estimator(
        self,
        predictors: Predictors,
        sample: Sample,
        workers: Workers,
        transform: Transform | None = None,
    ) -> Estimator:
        settings = self.settings(predictors)
        if self.is_knn:
            return Knn(sample, settings, workers, transform)
        from knncli.engine.parametric import METHODS

        return METHODS[self.method](sample, transform or learn(settings.recipe, sample))
