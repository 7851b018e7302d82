"""The predictors: reading `std()` and `i.` in a varlist, and building the matrix from any data."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.data.dataset import Dataset
from knncli.data.lookup import not_found, require_numbers
from knncli.engine.arrays import Array
from knncli.engine.failures import SingularError
from knncli.engine.workers import Workers
from knncli.errors import KnnError, ReturnCode, Span, counted
from knncli.model.categories import Categories
from knncli.stata.language import varlist, words


class Term(NamedTuple):
    name: str
    standardized: bool = False
    indicators: bool = False
    categories: Categories | None = None

    def __str__(self) -> str:
        name = f"i.{self.name}" if self.indicators else self.name
        return f"std({name})" if self.standardized else name


def parse_terms(data: Dataset, span: Span, takes_text: bool) -> list[Term]:
    terms: dict[str, Term] = {}
    for term, item in _terms(data, span, Term(""), 0):
        if terms.setdefault(term.name, term) != term:
            raise KnnError(
                f"{term.name} is listed twice, as {terms[term.name]} and as {term}",
                ReturnCode.SYNTAX,
                item,
            )
        if not (takes_text or term.indicators):
            require_numbers(
                term.name, data.variables[term.name], item, f"; for categories, write i.{term.name}"
            )
    return list(terms.values())


def _terms(data: Dataset, span: Span, outer: Term, depth: int) -> Iterator[tuple[Term, Span]]:
    if not span or depth > 2:
        raise KnnError("expected a list of predictors here", ReturnCode.REQUIRED, span)
    for item in words.find_all(span, r"std\s*\(\0*\)|" + varlist.ITEM):
        name, inside = words.called(item)
        if "#" in item.text and inside is None and item.text[0] != '"':
            raise KnnError(
                "interactions are not supported; generate the product first",
                ReturnCode.SYNTAX,
                item,
            )
        if inside is not None and name.text in ("std", "i.", ""):
            inner = Term(
                "", outer.standardized or name.text == "std", outer.indicators or name.text == "i."
            )
            yield from _terms(data, inside, inner, depth + 1)
        elif prefix := re.match(r"(i|i?b(?:n|[0-9]+)|c)\.", item.text):
            yield from _terms(
                data,
                item.cut(item.start + prefix.end()),
                outer._replace(indicators=prefix[1] != "c"),
                depth + 1,
            )
        else:
            yield from ((outer._replace(name=found), item) for found in varlist.varlist(data, item))


def find_column(data: Dataset, name: str) -> str | None:
    """A model's variable in other data: by its name, its header, or its name in another case."""
    if name in data.variables:
        return name
    alike = [
        own
        for own, variable in data.variables.items()
        if name.lower() in (own.lower(), variable.header.lower())
    ]
    return alike[0] if len(alike) == 1 else None


def column_name(data: Dataset, name: str, role: str) -> str:
    if (found := find_column(data, name)) is None:
        raise KnnError(
            f"the model's {role} {not_found(data, name).message}",
            ReturnCode.NOT_FOUND,
        )
    return found


class Predictors(NamedTuple):
    terms: list[Term]

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]

    def with_categories(
        self, data: Dataset, rows: Array | slice, categorical: bool
    ) -> "Predictors":
        """Learn the levels of `i.` variables and, if `categorical`, of all that have labels."""
        terms = []
        for term in self.terms:
            if term.indicators or (
                categorical and (data.variables[term.name].is_text or data.labels_of(term.name))
            ):
                term = term._replace(categories=Categories.of(data, term.name, rows))
            if term.indicators and term.categories:
                advice = "measure(hamming) takes categories as they are"
                limits.check(
                    len(term.categories.values), limits.LEVELS, f"levels in i.{term.name}", advice
                )
            terms.append(term)
        return Predictors(terms)

    def matrix(
        self, data: Dataset, rows: Array | slice, workers: Workers, hint: Callable[[str], None]
    ) -> Array:
        columns = []
        for term in self.terms:
            name = column_name(data, term.name, "predictor")
            if term.categories is None:
                require_numbers(name, data.variables[name], advice=", but was numeric in the fit")
                columns.append(data.variables[name].values[rows])
                continue
            columns.append(term.categories.codes(data, name, rows))
            if term.indicators and (
                unseen := np.count_nonzero(columns[-1] == len(term.categories.values))
            ):
                hint(
                    f"{name} has a level unseen in training in {counted(unseen, 'row')}; "
                    "all its indicators are 0 there"
                )
        return workers.side_by_side(columns)

    @contextmanager
    def naming_singular_columns(self, groups: Categories | None) -> Iterator[None]:
        try:
            yield
        except SingularError as error:
            term = self.terms[error.column]
            within = (
                f" of group {groups.labels()[error.group]}"
                if groups and error.group is not None
                else ""
            )
            cause = (
                f"the indicators of i.{term.name} sum to 1; "
                "make them with xi, which omits one, or add pca()"
                if term.indicators
                else (
                    f"{term.name} is constant{' within groups' * bool(groups)} or collinear with "
                    "earlier predictors; drop it"
                )
            )
            raise KnnError(
                f"the covariance matrix{within} is singular: {cause}", ReturnCode.SINGULAR
            ) from error
