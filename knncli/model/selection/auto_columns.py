"""What `auto` does to the columns: which become predictors, and in what form."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset, Variable, factorize
from knncli.data.quantities import holds_dates, require_quantity
from knncli.data.text import cells
from knncli.data.text.amounts import read_amounts
from knncli.data.text.date_matching import are_dates
from knncli.errors import KnnError, ReturnCode
from knncli.learning.term_functions import DATE, TEXT
from knncli.learning.transform import Imputing
from knncli.model.geometry import Geometry, SpecError, Term
from knncli.model.inputs.categories import is_blank
from knncli.model.selection import keys
from knncli.neighbors.measure_names import measure_named

KEPT_KINDS = ("number", "coded", "calendar", "text", "imputed")  # any other kind is dropped
FUNCTIONS = {"calendar": DATE, "text": TEXT}
_DIGITS = re.compile(r"\d+")
MOST_LEVELS = 100
# Text is a spoiled column of numbers if at least this share of its distinct cells are numbers.
NUMBER_SHARE = 0.9


class Preparation(NamedTuple):
    """The geometry, and the names of the predictors by what was done to them."""

    geometry: Geometry
    done: dict[str, list[str]]


def _kind(data: Dataset, name: str, rows: Array | slice, *, is_named: bool) -> str:
    """What a predictor is: one of the keys of `Preparation.done`."""
    variable = data.variables[name]
    blank = is_blank(variable, rows, as_number=True)
    values = variable.values[rows][~blank]
    _, distinct = factorize(values, ordered=False)
    if len(distinct) < 2 and (not len(distinct) or not blank.any()):
        return "constant"
    if variable.is_prediction and not is_named:
        return "prediction"
    is_key = keys.unit_count(name, variable, rows) > 0
    if not is_named and (is_key or keys.is_a_stamp(name, variable, len(distinct), len(values))):
        return "identifier"
    if are_dates(data, name, rows):
        return "calendar"
    if variable.is_text:
        kind = _kind_of_text(name, variable, distinct, len(values))
        if kind != "number":
            return kind
        distinct = read_amounts(distinct).numbers
    else:
        labels = data.labels_of(name)
        if len(distinct) <= MOST_LEVELS and all(value in labels for value in distinct.tolist()):
            return "coded"
    if not is_named and keys.numbers_the_rows(name, variable, distinct, len(values)):
        return "identifier"
    return "number"


def _kind_of_text(name: str, variable: Variable, distinct: Array, filled: int) -> str:
    like_codes = list(filter(cells.is_identifier, distinct))
    is_code = _are_codes(like_codes, distinct)
    if not is_code and read_amounts(variable.values).stray is None:
        if like_codes:
            _refuse_as_ambiguous(name, variable)
        return "number"
    if holds_dates(distinct):  # as levels, every later date would be unseen
        return "date"
    if len(distinct) >= keys.FEWEST_ROWS_TO_TELL and not is_code:
        numbers = np.mean([cells.is_number(cell) for cell in distinct[:1000]])
        if numbers >= NUMBER_SHARE:  # one stray cell must not turn a quantity into categories
            require_quantity(name, variable)
    if filled >= keys.FEWEST_ROWS_TO_TELL and len(distinct) > filled * keys.DISTINCT_SHARE / 2:
        return "text" if _is_free_text(name, variable, distinct) else "identifier"
    return "coded" if len(distinct) <= MOST_LEVELS else "too many levels"


def _is_free_text(name: str, variable: Variable, distinct: Array) -> bool:
    """Most of its cells have several words, and differ in more than a number, as in "Order 12"."""
    phrases = {_DIGITS.sub("", cell) for cell in distinct.tolist()}
    several = sum(len(phrase.split()) > 1 for phrase in phrases)
    return not keys.has_a_keys_name(name, variable) and 2 * several > len(distinct)


def _kind_in(geometry: Geometry, kind: str, variable: Variable) -> str:
    """Only a learned space can weigh text or the parts of a date, or take any number of levels."""
    takes_text = geometry.learns_scales and geometry.transforms.get(Imputing.name) != "knn"
    if kind == "text" and not takes_text:
        return "free text"
    if geometry.learns_scales:
        return "coded" if kind == "too many levels" else kind
    if kind == "calendar":
        return "date" if variable.is_text else "number"
    return kind


def main_date(data: Dataset, rows: Array | slice, outcome: str) -> str | None:
    """The date with the most different values, whether or not it is a predictor."""
    counts = {
        name: len(factorize(variable.values[rows], ordered=False)[1])
        for name, variable in sorted(data.variables.items())
        if name != outcome and are_dates(data, name, rows)
    }
    return max(counts, key=counts.__getitem__, default=None)


def _are_codes(like_codes: list[str], distinct: Array) -> bool:
    """Cells such as 02138 make a column one of codes if they are many, or as wide as the rest."""
    if not like_codes:
        return False
    if len(like_codes) > (1 - NUMBER_SHARE) * len(distinct):
        return True
    return len({len(cell) for cell in distinct if cells.is_number(cell)}) == 1


def _refuse_as_ambiguous(name: str, variable: Variable) -> None:
    try:
        require_quantity(name, variable)
    except KnnError as error:
        advice = f"If these are codes, drop it, or list the predictors with i.{name} among them"
        raise KnnError(f"{error.message}. {advice}", error.code) from error


def prepared(
    geometry: Geometry,
    data: Dataset,
    rows: Array | slice,
    settled: Collection[str] = (),
    named: Collection[str] = (),
) -> Preparation:
    """The user gave a form to the terms in `settled`, and spelled out those in `named`."""
    measure = measure_named(geometry.measure)
    is_continuous = not (measure.binary or measure.categorical)
    terms = []
    done: dict[str, list[str]] = {}
    for term in geometry.terms:
        if term.name in settled or term.arguments:
            terms.append(term._replace(standardized=is_continuous))
            continue
        kind = _kind(data, term.name, rows, is_named=term.name in named)
        kind = _kind_in(geometry, kind, data.variables[term.name])
        if kind in FUNCTIONS:
            terms.append(Term(FUNCTIONS[kind], standardized=True, arguments=(term.name,)))
            done.setdefault(kind, []).append(term.name)
        elif kind in ("number", "coded"):
            indicators = kind == "coded" and not measure.categorical
            terms.append(Term(term.name, standardized=is_continuous, indicators=indicators))
            if indicators or is_continuous:
                done.setdefault(kind, []).append(term.name)
        else:
            done.setdefault(kind, []).append(term.name)
    if not terms:
        raise SpecError(
            "auto finds no predictor: each is a constant, an identifier, a date as text, or text "
            "with too many levels; fit without auto, or name them as i.x, c.x or text(x)",
            ReturnCode.CANNOT_COMPUTE,
            "terms",
        )
    geometry = geometry._replace(terms=tuple(terms))
    if is_continuous and not geometry.imputes:
        # New rows may have gaps, even if these have none.
        geometry = geometry._replace(
            transforms={**geometry.transforms, Imputing.name: "indicators"}
        )
        for name, term in zip(geometry.names, geometry.column_terms, strict=True):
            if is_blank(data.variables[name], rows, as_number=term.is_quantity).any():
                done.setdefault("imputed", []).append(name)
    return Preparation(geometry, done)
