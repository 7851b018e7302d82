"""The columns that a model reads, and reading them from any dataset."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array, as_slice_if_unbroken
from knncli.compute.text_keys import TextKeys
from knncli.compute.workers import Workers
from knncli.data import date_columns
from knncli.data.dataset import Dataset, factorize
from knncli.data.formats import general
from knncli.data.headers import ColumnTitle, look_alikes
from knncli.data.lookup import not_found
from knncli.data.text import cells
from knncli.data.text.date_matching import are_dates, in_unit
from knncli.errors import KnnError, ReturnCode, counted
from knncli.learning.sample import Sample
from knncli.learning.term_functions import TERM_FUNCTIONS
from knncli.model.geometry import Geometry, Notify, Term, say_nothing
from knncli.model.inputs.categories import Categories, groups_of, is_blank
from knncli.model.inputs.numbers import Numbers
from knncli.model.spec import Spec
from knncli.neighbors.measure_names import measure_named

MOST_NAMED = 5


class ModelColumn(NamedTuple):
    """A variable as the model knows it: `categories`, `texts`, or else `numbers`.

    `indicators` says that each category becomes a column of its own. `date_unit` is the letter of a
    date's format, such as d for days. A number may not be further from 0 than `largest`.
    `missing_share` is of the rows that the fit was given, with those that it dropped, if known.
    """

    name: str
    categories: Categories | None = None
    header: str = ""
    numbers: Numbers = Numbers()
    indicators: bool = False
    date_unit: str = ""
    largest: float = math.inf
    missing_share: float | None = None
    texts: TextKeys | None = None

    @staticmethod
    def numeric(data: Dataset, name: str) -> "ModelColumn":
        """A plain numeric variable of these data, to be found again in others."""
        return ModelColumn(name, header=data.heading(name).header)

    @property
    def heading(self) -> ColumnTitle:
        return ColumnTitle(self.name, self.header)

    @property
    def is_quantity(self) -> bool:
        return not (self.categories or self.texts)

    def find(self, data: Dataset) -> str | None:
        """Its name in these data, if just one variable matches it."""
        if self.name in data.variables and data.heading(self.name) == self.heading:
            return self.name
        candidates = data.headings.candidates(self.heading)
        return candidates[0].name if len(candidates) == 1 else None

    def require(self, data: Dataset, role: str) -> str:
        """Its name in these data, or an error that names it and what the data have instead."""
        found = self.find(data)
        if found is not None:
            return found
        rivals = data.headings.candidates(self.heading)
        namesakes = data.headings.namesakes(self.heading)
        source, is_indicator, _ = self.header.partition("==")
        if rivals:
            problem = (
                f"{self.heading} could be {' or '.join(map(str, rivals))}; drop the wrong ones"
            )
        elif is_indicator:
            # A namesake stands for another level, so renaming it would give wrong answers.
            problem = (
                f"{self.heading} is not in these data; xi i.{source}, noomit makes an indicator "
                f"for each level that they have. If they lack this level, fit the model on "
                f"i.{source} without xi"
            )
        elif namesakes:
            problem = (
                f"{self.heading} is not in these data, which have {namesakes[0]}; if that is the "
                f"same thing, say so: rename {namesakes[0].name} {self.name}"
            )
        else:
            message = not_found(data, self.name).message
            problem = message.replace(f"variable {self.name}", f"variable {self.heading}", 1)
        raise KnnError(f"the model's {role} {problem}", ReturnCode.NOT_FOUND)

    def read(
        self, data: Dataset, rows: Array | slice, role: str, notify: Notify = say_nothing
    ) -> Array:
        """Numbers, or codes as `Categories.codes` gives them."""
        values = self.read_unwidened(data, rows, role, notify)
        return values if self.categories else values.astype(float, copy=False)

    def read_unwidened(
        self, data: Dataset, rows: Array | slice, role: str, notify: Notify
    ) -> Array:
        """Like `read`, but short integers may stay such."""
        name = self.require(data, role)
        found = data.heading(name)
        if found.is_guess_for(self.heading):
            notify(f"took {found} for the model's {role} {self.heading}, by its name alone")
        if self.texts:
            return _text_keys(self.texts, data, name, rows)
        if self.date_unit:
            data = in_unit(data, name, self.date_unit, rows)
        if self.categories:
            return self.categories.codes(data, name, rows, notify)
        values = self.numbers.read(data, name, rows, notify)
        if self.largest < math.inf:
            self._check_range(values, np.arange(len(data))[rows], data.source)
        return values

    def _check_range(self, values: Array, positions: Array, source: str) -> None:
        beyond = np.flatnonzero(np.abs(values) > self.largest)
        if len(beyond):
            where = f"observation {positions[beyond[0]] + 1:,}"
            if source:
                where += f" of {source}"
            value = values[beyond[0]]
            advice = "a place takes degrees, with the latitude first"
            if self.largest == 180 and 0 < value <= 360:
                advice = "for longitudes from 0 to 360, subtract 360 from those over 180"
            raise KnnError(
                f"{self.heading} is {general(value)} in {where}, and must lie between "
                f"-{self.largest:g} and {self.largest:g}; {advice}"
            )


class Schema(NamedTuple):
    predictors: tuple[ModelColumn, ...]
    outcome: ModelColumn

    @staticmethod
    def learn(
        spec: Spec, data: Dataset, rows: Array | slice, notify: Notify = say_nothing
    ) -> "Schema":
        """Describe the columns that the training rows have."""
        if spec.is_regression:
            outcome = _quantity(data, spec.outcome, rows, notify)
        else:
            groups = groups_of(data, spec.outcome, rows)
            _note_look_alikes(spec.outcome, groups, notify)
            outcome = plain_column(data, spec.outcome)._replace(categories=groups)
        return Schema(learn_predictors(spec.geometry, data, rows, notify), outcome)

    def matrix(
        self, data: Dataset, rows: Array | slice, workers: Workers, notify: Notify = say_nothing
    ) -> Array:
        """The predictors, side by side."""
        return read_matrix(self.predictors, data, rows, workers, notify)

    def truth(self, data: Dataset, rows: Array | slice, notify: Notify = say_nothing) -> Array:
        """The outcomes, or group numbers as `Categories.codes` gives them."""
        role = "group" if self.outcome.categories else "outcome"
        name = self.outcome.require(data, role)
        if data.heading(name) != self.outcome.heading:
            predictor = _sources(self.predictors, data).get(name)
            if predictor:
                raise _shared(data, name, predictor, self.outcome)
        return self.outcome.read(data, rows, role, notify)


def _shared(data: Dataset, name: str, first: ModelColumn, second: ModelColumn) -> KnnError:
    return KnnError(
        f"the model has both {first.heading} and {second.heading}, but these data have only "
        f"{data.heading(name)}; add the other",
        ReturnCode.NOT_FOUND,
    )


def read_matrix(
    columns: Sequence[ModelColumn],
    data: Dataset,
    rows: Array | slice,
    workers: Workers,
    notify: Notify = say_nothing,
) -> Array:
    """These predictors, side by side."""
    _sources(columns, data)
    rows = as_slice_if_unbroken(rows)
    texts = texts_of(columns)
    if texts:
        texts.make_room()
    read = []
    for column in columns:
        values = column.read_unwidened(data, rows, "predictor", notify)
        _note_unseen(column, values, notify)
        read.append(values)
    if not read:  # a regression on the constant alone
        return np.empty((len(data.ids[rows]), 0))
    return workers.side_by_side(read)


def texts_of(columns: Sequence[ModelColumn]) -> TextKeys | None:
    """The keys that all the columns of text share, if there are any."""
    return next((column.texts for column in columns if column.texts), None)


def with_texts(sample: Sample, columns: Sequence[ModelColumn]) -> Sample:
    """Rows that were just read through these columns, with their texts kept for good."""
    texts = texts_of(columns)
    if texts:
        texts.keep_all()
    return sample._replace(texts=texts)


def _text_keys(texts: TextKeys, data: Dataset, name: str, rows: Array | slice) -> Array:
    variable = data.variables[name]
    if variable.is_text:
        codes, distinct = factorize(variable.values[rows], ordered=False)
        return texts.keys(distinct)[codes]
    if not is_blank(variable, rows).all():  # an empty column is loaded as numbers
        command = "decode" if data.labels_of(name) else "tostring"
        raise KnnError(
            f"text() takes text, and {name} holds numbers; {command} makes text of them",
            ReturnCode.TYPE_MISMATCH,
        )
    return variable.values[rows]


def _sources(columns: Sequence[ModelColumn], data: Dataset) -> dict[str, ModelColumn]:
    """The predictors by their names in these data. One variable cannot stand for two."""
    sources: dict[str, ModelColumn] = {}
    for column in columns:
        name = column.require(data, "predictor")
        if name in sources:
            raise _shared(data, name, sources[name], column)
        sources[name] = column
    return sources


def under_own_names(data: Dataset, names: list[str], file: Dataset, notify: Notify) -> Dataset:
    """The file's variables that match these, under the data's own names and headers."""
    variables = {}
    for name in names:
        wanted = ModelColumn.numeric(data, name)
        found = wanted.find(file)
        if found is None:
            from difflib import get_close_matches

            closest = get_close_matches(name, file.variables, n=MOST_NAMED, cutoff=0)
            raise KnnError(
                f"{file.source} has no single match for {wanted.heading}; if it is one of "
                f"{', '.join(closest)}, give {name} that name with rename",
                ReturnCode.NOT_FOUND,
            )
        if file.heading(found).is_guess_for(wanted.heading):
            notify(f"took {file.heading(found)} in {file.source} for {wanted.heading}, by its name")
        own = data.variables[name]
        variables[name] = file.variables[found]._replace(header=own.header, indicates=own.indicates)
    return file.edited(variables=variables, sorted_by=())


def quantity_names(geometry: Geometry) -> set[str]:
    """The predictors that serve as numbers even if they are text."""
    if measure_named(geometry.measure).categorical:
        return set()
    return {name for term in geometry.terms if term.is_quantity for name in term.variables}


def learn_predictors(
    geometry: Geometry, data: Dataset, rows: Array | slice, notify: Notify = say_nothing
) -> tuple[ModelColumn, ...]:
    takes_categories = measure_named(geometry.measure).categorical
    texts = TextKeys()
    columns = []
    for name, term in zip(geometry.names, geometry.column_terms, strict=True):
        has_text = data.variables[name].is_text or data.labels_of(name)
        if term.is_date:
            columns.append(_date(data, name, rows))
        elif term.is_text:
            columns.append(ModelColumn(name, header=data.heading(name).header, texts=texts))
        elif term.indicators or (takes_categories and has_text):
            columns.append(
                _categorical(term, data, rows, notify, is_coded=not geometry.learns_scales)
            )
        else:
            columns.append(_quantity(data, name, rows, notify))
    return with_ranges(geometry, columns)


def with_ranges(geometry: Geometry, columns: Sequence[ModelColumn]) -> tuple[ModelColumn, ...]:
    """Give the variables that term functions read the limits of those functions."""
    limited = list(columns)
    for term, places in zip(geometry.terms, geometry.term_columns, strict=True):
        if term.arguments:
            sizes = TERM_FUNCTIONS[term.name].arguments.values()
            for place, largest in zip(places, sizes, strict=True):
                limited[place] = limited[place]._replace(largest=largest)
    return tuple(limited)


def plain_column(data: Dataset, name: str) -> ModelColumn:
    unit = date_columns.unit_of(data.variables[name])
    return ModelColumn(name, header=data.heading(name).header, date_unit=unit)


def _date(data: Dataset, name: str, rows: Array | slice) -> ModelColumn:
    """It is read in milliseconds, whatever its form."""
    if not are_dates(data, name, rows):
        raise KnnError(
            f"date() takes a variable with a format such as %td, or text such as 2024-03-31, and "
            f"{name} is neither; if it counts days since 1960, say so: format {name} %td",
            ReturnCode.TYPE_MISMATCH,
        )
    return plain_column(data, name)._replace(date_unit="c")


def _quantity(data: Dataset, name: str, rows: Array | slice, notify: Notify) -> ModelColumn:
    numbers = Numbers.of(data, name, rows, notify)
    return plain_column(data, name)._replace(numbers=numbers)


def _categorical(
    term: Term, data: Dataset, rows: Array | slice, notify: Notify, *, is_coded: bool
) -> ModelColumn:
    """Unless it `is_coded` as a column for each level, it may have any number of them."""
    name = term.name
    categories = Categories.of(data, name, rows)
    if term.indicators and is_coded:
        advice = "measure(hamming) takes categories as they are"
        limits.check(len(categories.values), limits.LEVELS, f"levels in i.{name}", advice)
    word = next((level for level in categories.values if level in cells.MISSING_WORDS), None)
    if word:
        notify(
            f'{name} has the level "{word}", which counts like any other; if it means missing, '
            f'load the file with --missing "{word}" or missing("{word}")'
        )
    _note_look_alikes(name, categories, notify)
    return plain_column(data, name)._replace(categories=categories, indicators=term.indicators)


def _note_look_alikes(name: str, categories: Categories, notify: Notify) -> None:
    pair = look_alikes(categories.values if categories.is_text else categories.value_labels)
    if pair:
        notify(
            f'{name} has both "{pair[0]}" and "{pair[1]}", which are kept apart; '
            "if they are the same, replace one with the other"
        )


def _note_unseen(predictor: ModelColumn, codes: Array, notify: Notify) -> None:
    if not predictor.categories:
        return
    unseen = np.count_nonzero(codes == len(predictor.categories.values))
    if not unseen:
        return
    effect = "it matches no training row's level there"
    if predictor.indicators:
        effect = "all its indicators are 0 there"
    notify(f"{predictor.name} has a level unseen in training in {counted(unseen, 'row')}; {effect}")
