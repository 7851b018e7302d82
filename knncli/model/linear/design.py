"""The columns of a regression: predictors, an indicator for each level, and the constant."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.errors import KnnError, ReturnCode
from knncli.model.inputs.schema import ModelColumn

CONSTANT = "_cons"
NO_BASE = "n"  # as in ibn.x


class Regressor(NamedTuple):
    """One column. An indicator has the `place` of its level, its `level` in names, and a label."""

    variable: str
    source: int | None = None  # the predictor that it comes from; the constant has none
    place: int | None = None
    level: str = ""
    label: str = ""
    is_base: bool = False

    @property
    def name(self) -> str:
        return f"{self.level}.{self.variable}" if self.level else self.variable

    def marked_name(self, *, omitted: bool) -> str:
        """Give the name as in e(b), where b marks a base level and o an omitted column."""
        if self.is_base:
            return f"{self.level}b.{self.variable}"
        return f"{self.level}o.{self.variable}" if omitted else self.name


def regressors_of(
    predictors: tuple[ModelColumn, ...], bases: Mapping[str, str], *, constant: bool
) -> list[Regressor]:
    """List the columns. A variable's first level is its base, unless `bases` names another."""
    regressors = []
    for source, predictor in enumerate(predictors):
        categories = predictor.categories
        if categories is None:
            regressors.append(Regressor(predictor.name, source))
            continue
        levels = categories.labels(labeled=False)
        if categories.is_text:  # numbered as encode would
            levels = [str(place + 1) for place in range(len(levels))]
        base = bases.get(predictor.name, levels[0])
        if base not in (*levels, NO_BASE):
            raise KnnError(
                f"{predictor.name} has no level {base} in the estimation sample",
                ReturnCode.NOT_FOUND,
            )
        for place, (level, label) in enumerate(zip(levels, categories.labels(), strict=True)):
            is_base = level == base
            regressors.append(Regressor(predictor.name, source, place, level, label, is_base))
    if constant:
        regressors.append(Regressor(CONSTANT))
    return regressors


def design_matrix(regressors: list[Regressor], x: Array) -> Array:
    """Expand the predictors as a schema reads them. A missing value stays missing."""
    design = np.ones((len(x), len(regressors)), order="F")
    for column, regressor in enumerate(regressors):
        if regressor.source is None:
            continue
        values = x[:, regressor.source]
        if regressor.place is not None:
            values = np.where(np.isnan(values), np.nan, values == regressor.place)
        design[:, column] = values
    return design
