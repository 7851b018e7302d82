"""The columns of a regression: predictors, indicators of levels, their products, the constant."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.errors import KnnError, ReturnCode
from knncli.linear import multinomial
from knncli.model.inputs.categories import Categories
from knncli.model.inputs.schema import ModelColumn

CONSTANT = "_cons"
NO_BASE = "n"  # as in ibn.x


class Factor(NamedTuple):
    """A variable in an effect. Categories sort before quantities, as in Stata's names."""

    is_quantity: bool
    variable: str


# One variable, or the product of several.
Effect = tuple[Factor, ...]


class Part(NamedTuple):
    """A predictor as it is or, given a `level`, the indicator of its being `match`."""

    variable: str
    source: int
    level: str = ""
    label: str = ""
    match: float = math.nan
    is_base: bool = False


class Regressor(NamedTuple):
    """One column: the product of its parts. The constant has none."""

    parts: tuple[Part, ...] = ()
    is_base: bool = False

    def _joined(self, names: Sequence[str]) -> str:
        if len(self.parts) < 2:
            return names[0] if names else CONSTANT
        marked = zip(self.parts, names, strict=True)
        return "#".join(name if part.level or "." in name else f"c.{name}" for part, name in marked)

    @property
    def variable(self) -> str:
        """What heads its rows in a table, such as g#c.x."""
        return self._joined([part.variable for part in self.parts])

    @property
    def label(self) -> str:
        """That of its levels, if it has any."""
        return "#".join(part.label for part in self.parts if part.level)

    @property
    def name(self) -> str:
        return self._joined(
            [
                f"{part.level}.{part.variable}" if part.level else part.variable
                for part in self.parts
            ]
        )

    @property
    def is_indicator(self) -> bool:
        return bool(self.parts) and all(part.level for part in self.parts)

    def marked_name(self, *, omitted: bool) -> str:
        """Give the name as in e(b), where b marks a base level and o an omitted column."""
        mark = "o" if omitted else ""
        if not self.parts:
            return f"o.{CONSTANT}" if omitted else CONSTANT
        names = []
        for part in self.parts:
            prefix = part.level + ("b" if part.is_base else mark)
            if not part.level and len(self.parts) > 1:
                prefix = f"c{mark}"
            names.append(f"{prefix}.{part.variable}" if prefix else part.variable)
        return "#".join(names)


def _levels(column: ModelColumn, source: int, categories: Categories, base: str) -> list[Part]:
    """A variable's first level is its base, unless `base` names another."""
    levels = categories.labels(labeled=False)
    if categories.is_text:  # numbered as encode would
        levels = [str(place + 1) for place in range(len(levels))]
    base = base or levels[0]
    if base not in (*levels, NO_BASE):
        raise KnnError(
            f"{column.name} has no level {base} in the estimation sample", ReturnCode.NOT_FOUND
        )
    # A variable that is also a quantity is read as its values, and any other as codes.
    matches = range(len(levels)) if column.categories else categories.values
    return [
        Part(column.name, source, level, label, match, is_base=level == base)
        for level, label, match in zip(levels, categories.labels(), matches, strict=True)
    ]


def _is_base(effect: Effect, parts: tuple[Part, ...], present: set[Effect]) -> bool:
    """A cell is left out where a lower effect of the model already stands for it."""
    lower = [(*effect[:place], *effect[place + 1 :]) for place in range(len(effect))]
    contrasted = [
        part
        for part, rest in zip(parts, lower, strict=True)
        if part.level and tuple(sorted(rest)) in present
    ]
    if contrasted:
        return any(part.is_base for part in contrasted)
    quantities = tuple(sorted(factor for factor in effect if factor.is_quantity))
    levels = [part for part in parts if part.level]
    return bool(levels) and quantities in present and all(part.is_base for part in levels)


def regressors_of(
    effects: Sequence[Effect],
    predictors: Sequence[ModelColumn],
    categories: Mapping[str, Categories],
    bases: Mapping[str, str],
    *,
    constant: bool,
) -> list[Regressor]:
    """List the columns. `categories` has the levels of each variable that serves as a category."""
    choices = {}
    for source, column in enumerate(predictors):
        name = column.name
        choices[Factor(True, name)] = [Part(name, source)]
        if name in categories:
            choices[Factor(False, name)] = _levels(
                column, source, categories[name], bases.get(name, "")
            )
    sizes = [math.prod(len(choices[factor]) for factor in effect) for effect in effects]
    multinomial.check_size(2, sum(sizes) + constant)
    present = {(), *(tuple(sorted(effect)) for effect in effects)}
    regressors = [
        Regressor(parts, _is_base(effect, parts, present))
        for effect in effects
        for parts in product(*(choices[factor] for factor in effect))
    ]
    return [*regressors, Regressor()] if constant else regressors


def design_matrix(regressors: Sequence[Regressor], x: Array) -> Array:
    """Expand the predictors as a schema reads them. A missing value stays missing."""
    design = np.ones((len(x), len(regressors)), order="F")
    for column, regressor in zip(design.T, regressors, strict=True):
        for part in regressor.parts:
            values = x[:, part.source]
            if part.level:
                values = np.where(np.isnan(values), np.nan, values == part.match)
            column *= values
    return design


def empty_cells(regressors: Sequence[Regressor], x: Array) -> frozenset[int]:
    """The columns whose combination of levels is in no row."""
    empty = []
    for column, regressor in enumerate(regressors):
        matches = [x[:, part.source] == part.match for part in regressor.parts if part.level]
        if len(matches) > 1 and not np.logical_and.reduce(matches).any():
            empty.append(column)
    return frozenset(empty)
