"""Reading a numeric column of a model from data that hold it as amounts, or under other codes."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.compute.row_ids import origin
from knncli.data import missing
from knncli.data.dataset import Dataset, Variable, as_float, factorize
from knncli.data.formats import exact
from knncli.data.lookup import require_numbers
from knncli.data.quantities import require_quantity
from knncli.data.text import cells
from knncli.data.text.amounts import DASHES, Reading, Style, read_amounts
from knncli.errors import KnnError, ReturnCode
from knncli.model.geometry import Notify
from knncli.model.inputs.categories import Categories
from knncli.model.inputs.levels import MISSING


class Numbers(NamedTuple):
    """How the training data held a quantity.

    `amounts` is the style of text that was read as numbers. `labeled` has the values that had
    labels, and `only_labels` says that there were no others. `floats` means 4-byte storage.
    """

    amounts: Style | None = None
    labeled: Categories | None = None
    only_labels: bool = False
    floats: bool = False

    @staticmethod
    def of(data: Dataset, name: str, rows: Array | slice, notify: Notify) -> "Numbers":
        variable = data.variables[name]
        if variable.is_text:
            reading = read_amounts(variable.values)
            if reading.stray is not None:
                require_quantity(name, variable)
            _explain(name, variable, reading, notify)
            return Numbers(amounts=reading.style)
        floats = variable.type == "float"
        labels = data.labels_of(name)
        values = sorted(value for value in labels if value < missing.FIRST)
        if not values:
            return Numbers(floats=floats)
        texts = [labels[value] for value in values]
        labeled = Categories(values, texts, variable.type, origin(data.ids))
        _, present = factorize(variable.values[rows], ordered=False)
        only_labels = bool((np.isin(present, values) | np.isnan(present)).all())
        return Numbers(labeled=labeled, only_labels=only_labels, floats=floats)

    def read(self, data: Dataset, name: str, rows: Array | slice, notify: Notify) -> Array:
        """In float64, or as short integers."""
        variable = data.variables[name]
        if self.labeled:
            values = self._by_label(self.labeled, data, name, rows, notify)
        elif variable.is_text:
            values = self._from_text(name, variable, rows, notify)
        else:
            values = variable.unwidened[rows]
            if self.amounts and self.amounts.unit == "%":
                if variable.may_be_percent:
                    raise KnnError(
                        f"{name} was written with % in the fit, but comes from a workbook, which "
                        "holds a cell shown as 85% as 0.85; save the sheet as CSV, and load that",
                        ReturnCode.AMBIGUOUS_DATA,
                    )
                notify(f"{name} was written with % in the fit, so 50 here is taken as 50%")
        if self.floats and variable.type != "float":
            return as_float(
                values.astype(float, copy=False)
            )  # or a float would differ from its own export
        return values

    def _from_text(
        self, name: str, variable: Variable, rows: Array | slice, notify: Notify
    ) -> Array:
        whole = variable
        reading = read_amounts(variable.values, self.amounts)
        if reading.stray is not None:  # perhaps in a row that is not wanted
            variable = variable._replace(content=variable.values[rows].copy())
            reading = read_amounts(variable.values, self.amounts)
            rows = slice(None)
        if self.amounts is None:
            if reading.style.unit == "%":
                raise KnnError(
                    f"{name} has percentages as text, but was numeric in the fit; convert it with "
                    'destring, and either percent (for shares) or ignore("%")',
                    ReturnCode.TYPE_MISMATCH,
                )
            if reading.stray is not None:
                require_numbers(name, whole, advice=", but was numeric in the fit")
            _explain(name, variable, reading, notify)
        elif reading.stray is not None:
            model = f"1{self.amounts.decimal}50"
            unit = f" in {self.amounts.unit}" if self.amounts.unit else ""
            raise KnnError(
                f'{name} has "{reading.stray[: cells.QUOTED_LENGTH]}", but in the fit it held '
                f"amounts{unit}, with decimals as in {model}; convert or correct such cells",
                ReturnCode.TYPE_MISMATCH,
            )
        return reading.numbers[rows]

    def _by_label(
        self, labeled: Categories, data: Dataset, name: str, rows: Array | slice, notify: Notify
    ) -> Array:
        """Each label becomes the value that it had in the training data."""
        labels = data.labels_of(name)
        known = dict(zip(labeled.values, labeled.value_labels, strict=True))
        if labels and labels.items() <= known.items():
            return data.variables[name].values[rows]
        matcher = labeled.matcher(data, name)
        same_data = len(data) > 0 and labeled.origin == origin(data.ids)
        codes, values = matcher.distinct(rows)
        places = [matcher.place_of(value) for value in values]
        if self.only_labels:
            matcher.refuse_other_coding(values, places)
        numbers = []
        for value, place in zip(values, places, strict=True):
            if place == MISSING:
                number = np.nan
            elif place != matcher.unseen:
                number = labeled.values[place]
            elif isinstance(value, str):
                if not cells.NOTATIONS["."].fits(value.strip()):
                    raise _unknown_label(name, value, "correct it")
                number = cells.number_in(value.strip(), ".")
            elif value in labels and (value in known or (self.only_labels and not same_data)):
                way_out = f"if the codes agree, drop the labels: label values {name} ."
                raise _unknown_label(name, labels[value], way_out)
            else:
                number = value
            numbers.append(number)
        matcher.report(notify)
        return np.array(numbers, dtype=float)[codes]


def _explain(name: str, variable: Variable, reading: Reading, notify: Notify) -> None:
    if reading.example is None:
        return
    cell = variable.values[reading.example]
    number = reading.numbers[reading.example]
    meaning = "missing" if np.isnan(number) else exact(number)
    note = f'{name} is text, read as amounts: "{cell}" is {meaning}'
    blanks = variable.values[np.isnan(reading.numbers)].tolist()
    if not np.isnan(number) and any(not DASHES.isdisjoint(blank) for blank in blanks):
        note += ", and a dash is missing"
    notify(note)


def _unknown_label(name: str, label: str, way_out: str) -> KnnError:
    return KnnError(
        f'{name} has "{label}", which the model has no number for; leave out those rows or '
        f"{way_out}",
        ReturnCode.FILES_DISAGREE,
    )
