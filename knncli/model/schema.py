"""The columns that a model reads, and reading them from any dataset."""

from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.data.dataset import Dataset
from knncli.data.lookup import not_found, require_numbers
from knncli.engine.arrays import Array
from knncli.engine.measures import measure_named
from knncli.engine.workers import Workers
from knncli.errors import KnnError, ReturnCode, counted
from knncli.model.categories import Categories, groups_of
from knncli.model.spec import Notify, Spec, Term, say_nothing


class Column(NamedTuple):
    """A variable as the model knows it: numbers, or else `categories`."""

    name: str
    categories: Categories | None = None
    header: str = ""

    @staticmethod
    def numeric(data: Dataset, name: str) -> "Column":
        """A plain numeric variable of these data, to be found again in others."""
        return Column(name, header=data.variables[name].header)

    def find(self, data: Dataset) -> str | None:
        """Its name in these data: by its name, its header, or its name in another case."""
        if self.name in data.variables:
            return self.name
        alike = [
            own
            for own, variable in data.variables.items()
            if self.name.lower() in (own.lower(), variable.header.lower())
        ]
        return alike[0] if len(alike) == 1 else None

    def require(self, data: Dataset, role: str) -> str:
        found = self.find(data)
        if found is None:
            message = not_found(data, self.name).message
            raise KnnError(f"the model's {role} {message}", ReturnCode.NOT_FOUND)
        return found

    def read(self, data: Dataset, rows: Array | slice, role: str) -> Array:
        """Numbers, or codes as `Categories.codes` gives them."""
        name = self.require(data, role)
        if self.categories:
            return self.categories.codes(data, name, rows)
        require_numbers(name, data.variables[name], advice=", but was numeric in the fit")
        return data.variables[name].values[rows]


class Schema(NamedTuple):
    predictors: tuple[Column, ...]
    outcome: Column

    @staticmethod
    def learn(
        spec: Spec, data: Dataset, rows: Array | slice, notify: Notify = say_nothing
    ) -> "Schema":
        """From the training rows."""
        groups = None if spec.is_regression else groups_of(data, spec.outcome, rows)
        takes_categories = measure_named(spec.measure).categorical
        predictors = tuple(
            _predictor(term, data, rows, takes_categories=takes_categories) for term in spec.terms
        )
        return Schema(predictors, Column(spec.outcome, groups))

    def matrix(
        self, data: Dataset, rows: Array | slice, workers: Workers, notify: Notify = say_nothing
    ) -> Array:
        """The predictors, side by side."""
        columns = []
        for predictor in self.predictors:
            values = predictor.read(data, rows, "predictor")
            columns.append(values)
            if predictor.categories:
                unseen = np.count_nonzero(values == len(predictor.categories.values))
                if unseen:
                    notify(
                        f"{predictor.name} has a level unseen in training in "
                        f"{counted(unseen, 'row')}; it matches no training row's level there"
                    )
        return workers.side_by_side(columns)

    def truth(self, data: Dataset, rows: Array | slice) -> Array:
        """The outcomes, or group numbers as `Categories.codes` gives them."""
        return self.outcome.read(data, rows, "group" if self.outcome.categories else "outcome")


def _predictor(term: Term, data: Dataset, rows: Array | slice, *, takes_categories: bool) -> Column:
    variable = data.variables[term.name]
    if term.indicators:
        categories = Categories.of(data, term.name, rows)
        advice = "measure(hamming) takes categories as they are"
        limits.check(len(categories.values), limits.LEVELS, f"levels in i.{term.name}", advice)
        return Column(term.name, categories)
    if takes_categories and (variable.is_text or data.labels_of(term.name)):
        return Column(term.name, Categories.of(data, term.name, rows))
    return Column(term.name)
