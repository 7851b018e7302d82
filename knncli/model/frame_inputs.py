"""The predictors of a DataFrame, read through a model's schema."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from knncli.compute.arrays import Array
from knncli.compute.workers import Workers
from knncli.data.dataset import Dataset, Variable, factorize
from knncli.data.quantities import require_quantity
from knncli.data.text.amounts import read_amounts
from knncli.data.text.cells import CellOptions
from knncli.errors import KnnError, ReturnCode
from knncli.files.dataframes import column_of
from knncli.model.geometry import Geometry, Notify, say_nothing
from knncli.model.inputs.schema import (
    ModelColumn,
    learn_predictors,
    quantity_names,
    read_matrix,
)
from knncli.model.selection import auto_columns, keys
from knncli.neighbors.measure_names import measure_named

_ALL_ROWS = slice(None)


def _dataset(frame: Any, headers: Sequence[str]) -> Dataset:
    """These columns of a frame. Each is named by its header, as no command has to spell it."""
    variables = {}
    for header in headers:
        series = frame[header]
        if series.ndim > 1:
            raise KnnError(f"X has several columns named {header}", ReturnCode.AMBIGUOUS_DATA)
        variable, _ = column_of(series, header, CellOptions())
        variables[header] = variable._replace(header=header)
    return Dataset.of(variables)


def _is_coded_by_numbers(series: Any, data: Dataset, name: str) -> bool:
    return series.dtype.name == "category" and not data.variables[name].is_text


def learn_frame(
    frame: Any, geometry: Geometry, *, automatic: bool, for_categories: str, notify: Notify
) -> tuple[Geometry, tuple[ModelColumn, ...]]:
    """Describe the columns of a frame, which the terms name. `auto` may change those terms.

    `for_categories` is what to advise for a column of text that is not numbers.
    """
    data = _dataset(frame, geometry.names)
    if automatic:
        # The data have lost the frame's word that these numbers are categories.
        coded = [name for name in geometry.names if _is_coded_by_numbers(frame[name], data, name)]
        as_indicators = not measure_named(geometry.measure).categorical
        terms = [
            term._replace(indicators=as_indicators) if term.name in coded else term
            for term in geometry.terms
        ]
        geometry = geometry._replace(terms=tuple(terms))
        geometry = auto_columns.prepared(geometry, data, _ALL_ROWS, settled=coded).geometry
    for name in quantity_names(geometry):
        variable = data.variables[name]
        if variable.is_text and read_amounts(variable.values).stray is not None:
            require_quantity(name, variable, advice=f"; for categories, use {for_categories}")
    return geometry, learn_predictors(geometry, data, _ALL_ROWS, notify)


def units_of_rows(frame: Any, predictors: Collection[str]) -> Array | None:
    """Number the rows by a repeated key, if a column that is no predictor is one."""
    data = _dataset(frame, [header for header in frame.columns if header not in predictors])
    key = keys.repeated_key(data, _ALL_ROWS, passed_over=())
    return None if key is None else factorize(data.variables[key].values)[0]


def frame_matrix(
    predictors: tuple[ModelColumn, ...],
    frame: Any,
    workers: Workers,
    *,
    allow_missing: bool,
    notify: Notify = say_nothing,
) -> Array:
    """The predictors side by side. Other columns are not even looked at."""
    empty = Variable(np.empty(0), "double")
    outline = Dataset({header: empty._replace(header=header) for header in frame.columns})
    data = _dataset(frame, [column.require(outline, "predictor") for column in predictors])
    x = read_matrix(predictors, data, _ALL_ROWS, workers, notify)
    incomplete = np.isnan(x).any(axis=0)
    if incomplete.any() and not allow_missing:
        name = predictors[incomplete.argmax()].name
        raise KnnError(
            f"Input X contains NaN or another missing value, in {name}; "
            "drop those rows, or impute them",
            ReturnCode.CANNOT_COMPUTE,
        )
    return x
