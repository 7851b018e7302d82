"""What puts rows in a space: the terms, their transforms and the measure. It needs no outcome."""

from collections.abc import Callable, Mapping
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from knncli.compute.arrays import Array
from knncli.errors import KnnError, ReturnCode
from knncli.learning.adjusting import LEARNED, Adjusting
from knncli.learning.places import EARTH_RADIUS
from knncli.learning.step import Recipe
from knncli.learning.term_functions import DATE, GEO, TEXT
from knncli.learning.transform import STEPS, Imputing, Rotating, Weighing, Whitening
from knncli.neighbors.imputation import FillingFromDonors
from knncli.neighbors.index import Metric
from knncli.neighbors.measure_names import measure_named
from knncli.neighbors.measures import Measure
from knncli.neighbors.sphere import GreatCircle

# Takes a remark for the user: something was left out, inferred, or is perhaps not what was meant.
Notify: TypeAlias = Callable[[str], None]


def say_nothing(remark: str) -> None:
    """For callers who want no remarks."""


class SpecError(KnnError):
    """One part of a specification is at fault. A command underlines the text that gave it."""

    def __init__(self, message: str, code: int = ReturnCode.SYNTAX, part: str = "") -> None:
        super().__init__(message, code)
        self.part = part


class Term(NamedTuple):
    """A predictor, and how it enters the model.

    If it has `arguments`, those are its variables, and `name` is a key of TERM_FUNCTIONS.
    """

    name: str
    standardized: bool = False
    indicators: bool = False
    arguments: tuple[str, ...] = ()

    @property
    def variables(self) -> tuple[str, ...]:
        return self.arguments or (self.name,)

    @property
    def is_date(self) -> bool:
        return bool(self.arguments) and self.name == DATE

    @property
    def is_text(self) -> bool:
        return bool(self.arguments) and self.name == TEXT

    @property
    def is_quantity(self) -> bool:
        return not (self.indicators or self.is_text)

    @property
    def title(self) -> str:
        return f"{self.name}({' '.join(self.arguments)})" if self.arguments else self.name

    def __str__(self) -> str:
        name = f"i.{self.title}" if self.indicators else self.title
        return f"std({name})" if self.standardized else name


class Geometry(NamedTuple):
    """`measure` is a name that `measure_named` knows.

    `transforms` has the settings of the optional steps by name, as in {"pca": 2}. Rows are read as
    a table with one column for each variable of each term. A `given_measure`, from a Python caller,
    takes the place of the named one; it cannot be saved.
    """

    terms: tuple[Term, ...]
    measure: str = "l2"
    one_minus: bool = False  # a similarity s becomes the distance 1 - s
    transforms: Mapping[str, Any] = {}
    given_measure: Measure | None = None

    @property
    def names(self) -> list[str]:
        """The variable in each column."""
        return [name for term in self.terms for name in term.variables]

    @property
    def column_terms(self) -> list[Term]:
        """The term that each column belongs to."""
        return [term for term in self.terms for _ in term.variables]

    @property
    def term_columns(self) -> list[range]:
        """The columns of each term."""
        edges = accumulate((len(term.variables) for term in self.terms), initial=0)
        return [range(start, stop) for start, stop in pairwise(edges)]

    @property
    def imputes(self) -> bool:
        return Imputing.name in self.transforms

    @property
    def learns_scales(self) -> bool:
        """Whether relevance(learned) makes the space. It codes, fills and scales by itself."""
        return self.transforms.get(Weighing.name) == LEARNED

    @property
    def adjusts(self) -> bool:
        return Adjusting.name in self.transforms

    @property
    def steps_that_learn_from_outcome(self) -> list[str]:
        wanted = [step for step in STEPS if step.name in self.transforms]
        return [step.name for step in wanted if step.learns_from_outcome]

    @property
    def takes_gaps(self) -> bool:
        return self.imputes or measure_named(self.measure).takes_missing

    @property
    def is_on_the_globe(self) -> bool:
        """Whether the one term is a place, as it is. Distances are then great-circle kilometres."""
        is_plain = self.measure == "l2" and self.transforms.keys() <= {Imputing.name}
        is_alone = len(self.terms) == 1 and not self.terms[0].standardized
        return self.has_a_place and is_alone and is_plain

    @property
    def has_a_place(self) -> bool:
        return any(term.arguments and term.name == GEO for term in self.terms)

    @property
    def has_text(self) -> bool:
        return any(term.is_text for term in self.terms)

    @property
    def compares_text_alone(self) -> bool:
        """If so, distances are 1 - cosine, and rows with nothing in common are no neighbours."""
        return all(term.is_text for term in self.terms) and self.has_text and not self.learns_scales

    def usable(self, x: Array) -> Array:
        """Which rows have a place in the space."""
        absent = np.isnan(x)
        if not absent.any():
            return np.ones(len(x), dtype=bool)
        return absent.sum(axis=1) < (x.shape[1] if self.takes_gaps else 1)

    def metric(self, *, omit_first: bool = False) -> Metric:
        """With `omit_first`, a predictor's first level goes without an indicator."""
        measure = GreatCircle(EARTH_RADIUS) if self.is_on_the_globe else measure_named(self.measure)
        if self.compares_text_alone:
            measure = measure_named("l2")  # which, between vectors of length 1, is by cosine
        if self.one_minus:
            measure.use_one_minus()
        measure = self.given_measure or measure
        terms = self.column_terms
        placed_terms = zip(self.terms, self.term_columns, strict=True)
        recipe = Recipe(
            standardized=tuple(term.standardized for term in terms),
            indicators=tuple(term.indicators for term in terms),
            requested=self.transforms,
            shift_invariant=measure.shift_invariant,
            omit_first=omit_first,
            functions={own.start: term.name for term, own in placed_terms if term.arguments},
            keeps_missing=measure.takes_missing,
            names=tuple(self.names),
            first_steps=(FillingFromDonors,),
        )
        return Metric(recipe, measure)

    def check(self) -> None:
        """Refuse parts that cannot go together, whatever the data."""
        if Weighing.name in self.transforms and Whitening.name in self.transforms:
            raise SpecError(
                "mahalanobis would undo the weights of relevance(); use one or the other",
                ReturnCode.OPTIONS_CONFLICT,
                Weighing.name,
            )
        for step in STEPS:
            if step.name in self.transforms:
                objection = step.objection(self.transforms[step.name])
                if objection:
                    raise SpecError(objection, part=step.name)
        measure = measure_named(self.measure)
        if measure.binary or measure.categorical:
            self._check_discrete(measure)
        self._check_adjusting(measure)
        if self.has_a_place:
            self._check_place()
        if self.has_text:
            self._check_text()
        if len(set(self.names)) < len(self.names):
            twice = next(name for name in self.names if self.names.count(name) > 1)
            raise SpecError(f"{twice} is in two terms; leave it out of one", part="terms")

    def _check_adjusting(self, measure: Measure) -> None:
        conflict = ReturnCode.OPTIONS_CONFLICT
        is_l2 = measure.is_euclidean and measure.shift_invariant and measure.exponent == 1
        if self.learns_scales and not is_l2:
            raise SpecError("relevance(learned) needs measure(L2)", conflict, "measure")
        if self.learns_scales and Rotating.name in self.transforms:
            raise SpecError(
                "relevance(learned) makes its own axes; leave out pca()", conflict, "pca"
            )
        if self.adjusts and measure.categorical:
            raise SpecError(
                "adjust needs to know the categories; write i.x, with measure(L2)",
                conflict,
                "measure",
            )

    def _check_place(self) -> None:
        """A place is a point in space, whose three axes are arbitrary. Only L2 is blind to them."""
        if self.measure not in ("l2", "nan_euclidean"):
            raise SpecError("geo() needs measure(L2)", ReturnCode.OPTIONS_CONFLICT, "measure")
        if Whitening.name in self.transforms:
            raise SpecError(
                "mahalanobis would bend the globe, so it cannot go with geo(); use std()",
                ReturnCode.OPTIONS_CONFLICT,
                Whitening.name,
            )

    def _check_text(self) -> None:
        conflict = ReturnCode.OPTIONS_CONFLICT
        is_cosine = self.measure == "cosine" and self.compares_text_alone
        if self.measure not in ("l2", "nan_euclidean") and not is_cosine:
            raise SpecError(
                "text() is always compared by cosine, and terms beside it by L2; "
                "leave out measure()",
                conflict,
                "measure",
            )
        for step in (Rotating, Whitening):
            if step.name in self.transforms:
                raise SpecError(f"{step.name} cannot go with text()", conflict, step.name)
        if self.transforms.get(Imputing.name) == "knn":
            raise SpecError(
                "impute(knn) cannot go with text(); use impute(mean), or first knnimpute",
                conflict,
                Imputing.name,
            )

    def _check_discrete(self, measure: Measure) -> None:
        conflict = ReturnCode.OPTIONS_CONFLICT
        for step in STEPS:
            if step.makes_continuous and step.name in self.transforms:
                raise SpecError(
                    f"{step.name} makes continuous values, so it cannot go with "
                    f"measure({self.measure})",
                    conflict,
                    step.name,
                )
        values = "0 and 1" if measure.binary else "categories"
        reason = f"measure({self.measure}) takes values as {values}"
        for term in self.terms:
            if term.arguments:
                raise SpecError(f"{reason}, so {term.name}() does not apply", conflict, "terms")
        if any(term.standardized for term in self.terms):
            raise SpecError(f"{reason}, so std() does not apply", conflict, "terms")
        if self.imputes and not all(term.indicators for term in self.terms):
            raise SpecError(
                f"{reason}, so a mean cannot be imputed; write the predictors as i.varname",
                conflict,
                "terms",
            )
