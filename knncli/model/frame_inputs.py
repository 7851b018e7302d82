"""The predictors of a DataFrame, read through a model's schema."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from knncli.data.amounts import read_amounts
from knncli.data.cells import CellOptions
from knncli.data.dataset import Dataset, Variable
from knncli.data.io.frames import column_of
from knncli.data.quantities import require_quantity
from knncli.engine.arrays import Array
from knncli.engine.workers import Workers
from knncli.errors import KnnError, ReturnCode
from knncli.model import auto
from knncli.model.schema import Column, Schema, learn_predictors, quantity_names
from knncli.model.spec import Spec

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


def learn_frame(frame: Any, spec: Spec, *, automatic: bool) -> tuple[Spec, tuple[Column, ...]]:
    """Describe the columns of a frame, which the terms name. `auto` may change those terms."""
    data = _dataset(frame, spec.names)
    if automatic:
        spec = auto.prepared(spec, data, _ALL_ROWS).spec
    for name in quantity_names(spec) & set(spec.names):
        variable = data.variables[name]
        if variable.is_text and read_amounts(variable.values).stray is not None:
            advice = '; for categories, use auto=True, metric="hamming" or OneHotEncoder'
            require_quantity(name, variable, advice=advice)
    return spec, learn_predictors(spec, data, _ALL_ROWS)


def frame_matrix(
    predictors: tuple[Column, ...], frame: Any, workers: Workers, *, allow_missing: bool
) -> Array:
    """The predictors side by side. Other columns are not even looked at."""
    empty = Variable(np.empty(0), "double")
    outline = Dataset({header: empty._replace(header=header) for header in frame.columns})
    data = _dataset(frame, [column.require(outline, "predictor") for column in predictors])
    x = Schema(predictors, Column("")).matrix(data, _ALL_ROWS, workers)
    incomplete = np.isnan(x).any(axis=0)
    if incomplete.any() and not allow_missing:
        name = predictors[incomplete.argmax()].name
        raise KnnError(
            f"Input X contains NaN or another missing value, in {name}; "
            "drop those rows, or impute them",
            ReturnCode.CANNOT_COMPUTE,
        )
    return x
