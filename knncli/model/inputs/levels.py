"""Telling which of a model's levels each value of a variable is, in any dataset."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset, as_float, factorize
from knncli.data.formats import exact
from knncli.data.headers import Spellings, composed
from knncli.data.text import cells
from knncli.errors import KnnError, ReturnCode
from knncli.model.geometry import Notify

MISSING = -1
_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]*")


def _number_in(text: str) -> float:
    """The number that a reader would make of this text, or NaN."""
    number = cells.number_in(text, ".")
    return cells.number_in(text, ",") if math.isnan(number) else number


class LevelMatcher:
    """Matches one variable to a list of levels. Each value is judged alone.

    A level has a number, a text (its label), or both. A match is its place in the list, MISSING,
    or `unseen`, which is one past the last place.
    """

    def __init__(
        self,
        levels: list[Any],
        labels: list[str],
        data: Dataset,
        name: str,
        *,
        were_floats: bool,
        same_data: bool,
    ) -> None:
        self.unseen = len(levels)
        self._levels = levels
        self._are_text = bool(levels) and isinstance(levels[0], str)
        self._texts = levels if self._are_text else labels
        self._spellings = Spellings(dict(enumerate(self._texts)))
        self._level_labels = labels
        self._places = {level: place for place, level in enumerate(levels)}
        self._data = data
        self._name = name
        self._variable = data.variables[name]
        self._labels: Mapping[float, str] = data.labels_of(name)
        self._labels_in_use = set(self._labels.values())
        self._rounds = were_floats or self._variable.type == "float"
        self._same_data = same_data
        self._bridged: list[str] = []

    def distinct(self, rows: Array | slice) -> tuple[Array, list[Any]]:
        """A code for each row, and the distinct values."""
        codes, found = factorize(self._variable.values[rows], ordered=False)
        if self._variable.file_column and not self._same_data:
            self._refuse_lost_spelling(found)
        return codes, found.tolist()

    def _refuse_lost_spelling(self, values: Array) -> None:
        """Once read as numbers, NA cannot be told from an empty cell, nor 1.10 from 1.1."""
        has_missing = np.isnan(values).any()
        numbers = {self._rounded(value) for value in values.tolist()}
        for text in self._texts:
            if not text or text in self._labels_in_use or _PLAIN_INTEGER.fullmatch(text):
                continue
            readings = [mark.read(text) for mark in cells.NOTATIONS.values() if mark.fits(text)]
            may_be_number = not numbers.isdisjoint(map(self._rounded, readings))
            if may_be_number or (has_missing and cells.means_missing(text)):
                raise KnnError(
                    f"{self._name} was loaded as numbers, which do not show whether the file had "
                    f'the model\'s level "{text}"; load it as text, by adding '
                    f"stringcols({self._variable.file_column}) to import delimited or import excel",
                    ReturnCode.AMBIGUOUS_DATA,
                )

    def place_of(self, value: Any) -> int:
        if isinstance(value, str):
            place = self._place_of_text(value.strip())
            return self._place_by_text_label(value.strip()) if place == self.unseen else place
        if math.isnan(value):
            return MISSING
        label = self._labels.get(value)
        if label:
            return self._place_of_labeled(value, label)
        if self._variable.file_column and not (self._same_data or self._labels):
            # A text file holds labels, not codes, and some labels are numbers.
            place = self._place_of_label(exact(value))
            if place != self.unseen:
                return place
        return self._place_of_number(value)

    def refuse_other_coding(self, values: list[Any], places: list[int]) -> None:
        """Bare numbers that miss one of the model's codes and have another were coded otherwise."""
        if self._are_text or self._labels or self._same_data or not all(self._texts):
            return
        if self._variable.is_text or self.unseen not in places:
            return
        matched = set(places) - {MISSING, self.unseen}
        stray = values[places.index(self.unseen)]
        if 0 < len(matched) < len(self._levels) and not isinstance(stray, str):
            raise KnnError(
                f"{self._name} has the value {exact(stray)} and no labels, so it seems to be coded "
                f'otherwise than in the model, where {exact(self._levels[0])} is "{self._texts[0]}"'
                "; say what its values mean, with label define and label values",
                ReturnCode.FILES_DISAGREE,
            )

    def report(self, notify: Notify) -> None:
        """Say which values were taken for a level that they do not quite equal."""
        if self._bridged:
            others = ", and others likewise" if len(self._bridged) > 1 else ""
            notify(f"in {self._name}, took {self._bridged[0]}{others}")

    def _place_of_text(self, text: str) -> int:
        if cells.means_missing(text):  # a level only if it is spelled just so
            return self._place_of_label(text) if text and text in self._texts else MISSING
        place = self._place_of_label(text)
        number = _number_in(text)
        if place != self.unseen or math.isnan(number):
            return place
        if not self._are_text:
            return self._place_of_number(number)
        # 2.0 is the level 2, but 007 is not 7, and 1.10 is not 1.1.
        if number.is_integer() and not cells.is_identifier(text):
            return self._place_of_label(exact(number))
        return self.unseen

    def _place_by_text_label(self, text: str) -> int:
        """A string may have a label, in the model or in these data, that the other spells out."""
        label = dict(self._variable.text_labels).get(text)
        if self._are_text and self._level_labels.count(label or text) == 1:
            return self._level_labels.index(label or text)
        return self._place_of_text(label) if label else self.unseen

    def _place_of_label(self, text: str) -> int:
        places = self._spellings.find(text)
        if not places:
            return self.unseen
        known = self._texts[places[0]]
        if len(places) > 1:
            if any(self._texts[place] != known for place in places):
                return self.unseen
            codes = " and ".join(exact(self._levels[place]) for place in places)
            raise KnnError(
                f'{self._name} has "{text}", which labels the values {codes} in the model; give '
                "the values themselves, as export with nolabel or save does",
                ReturnCode.AMBIGUOUS_DATA,
            )
        if composed(known) != composed(text):
            self._bridged.append(f'"{text}" for the model\'s "{known}"')
        elif self._places.get(_number_in(text), places[0]) != places[0] and not self._labels:
            self._bridged.append(f"{text} for a value label of the model's, not for a code")
        return places[0]

    def _place_of_labeled(self, value: float, label: str) -> int:
        if self._are_text:
            place = self._place_of_text(label)
            if place == self.unseen:
                return self._places.get(exact(value), place)
            return place
        same_code = self._place_of_number(value)
        old_label = "" if same_code == self.unseen else self._texts[same_code]
        if label == old_label:
            return same_code
        place = self._place_of_label(label)
        reworded = self._same_data and old_label not in self._labels_in_use
        if place == self.unseen and (reworded or not old_label):
            return same_code
        if self._same_data and place != self.unseen:
            self._bridged.append(f'{exact(value)} by its new label "{label}", and not by its code')
        return place

    def _place_of_number(self, value: float) -> int:
        if value in self._places:
            return self._places[value]
        places = self._by_number.get(self._rounded(value), [])
        if len(places) > 1:
            twins = " or ".join(str(self._levels[place]) for place in places)
            raise KnnError(
                f"{self._name} has the number {exact(value)}, which could be the model's level "
                f"{twins}; load it as the training data were, as text or as a double",
                ReturnCode.AMBIGUOUS_DATA,
            )
        if not places:
            return self.unseen
        level = self._levels[places[0]]
        if self._are_text and level != exact(value):
            self._bridged.append(f'{exact(value)} for the model\'s "{level}"')
        return places[0]

    def _rounded(self, number: float) -> float:
        """A float and its own export agree only to 4 bytes."""
        return float(as_float(number)) if self._rounds else number

    @cached_property
    def _by_number(self) -> dict[float, list[int]]:
        places = defaultdict(list)
        for place, level in enumerate(self._levels):
            number = _number_in(level) if self._are_text else level
            places[self._rounded(number)].append(place)
        return places
