"""Between datasets and pandas DataFrames: for Python users, Parquet, and every export."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from knncli.data import cells, missing
from knncli.data.cells import CellOptions
from knncli.data.dataset import INTEGER_TYPES, Dataset, Variable, all_whole, extremes, factorize
from knncli.engine.arrays import Array
from knncli.errors import KnnError, ReturnCode


def from_frame(frame: pd.DataFrame, options: CellOptions) -> Dataset:
    headers = [str(header) for header in frame.columns]
    columns = {
        number: column_of(frame.iloc[:, number], headers[number], options)
        for number in range(len(headers))
    }
    return cells.assemble(headers, columns, options)


def column_of(
    series: pd.Series, header: str, options: CellOptions
) -> tuple[Variable, dict[float, str]]:
    if isinstance(series.dtype, pd.CategoricalDtype) or series.dtype == object:
        series = series.astype(object).convert_dtypes()
    if series.dtype.kind in "biuf":
        values = series.to_numpy(dtype=float, na_value=np.nan, copy=True)
        values[np.isnan(values) | np.isin(values, options.missing_numbers())] = np.nan
        largest = _largest_size(values)
        if largest >= missing.FIRST:
            raise _too_large(values, header)
        # Integers too long for a double become text, so that no digit is lost.
        if series.dtype.kind == "f" or largest < cells.EXACT_INTEGERS:
            return Variable.of(values, "float" if series.dtype == np.float32 else None), {}
    codes, distinct = series.factorize()
    texts = [str(value).strip() for value in distinct.astype(str)]
    texts = ["" if text in options.missing else text for text in texts]
    texts.append("")  # for missing values, whose code is -1
    return Variable(np.array(texts, dtype=object)[codes], "str"), {}


def _largest_size(values: Array) -> float:
    low, high = extremes(values)
    return max(-low, high)


def _too_large(values: Array, header: str) -> KnnError:
    row = int((np.abs(values) >= missing.FIRST).argmax())
    return KnnError(
        f"column {header}, row {row + 1}: the value is infinite or too large; "
        f"make it missing, as --missing={values[row]} does",
        ReturnCode.FILE_UNREADABLE,
    )


def to_frame(data: Dataset, labeled: bool = True, as_text: bool = False) -> pd.DataFrame:
    """Labelled values become their labels. `as_text` also spells out dates and .a to .z."""
    columns = {
        name: _series(variable, data.labels_of(name) if labeled else {}, as_text=as_text)
        for name, variable in data.variables.items()
    }
    frame = pd.DataFrame(columns, index=pd.RangeIndex(len(data)), copy=not as_text)
    if as_text:
        _mark_empty_rows(frame, data)
    return frame


def _mark_empty_rows(frame: pd.DataFrame, data: Dataset) -> None:
    """A row with nothing in it gets a dot, or it would be skipped as blank when it is read back."""
    numeric = [name for name, variable in data.variables.items() if not variable.is_text]
    if not numeric or not frame[numeric[0]].hasnans:
        return
    column = frame[numeric[0]]
    empty = column.isna().to_numpy()
    for variable in data.variables.values():
        empty = empty & variable.is_missing()
    if empty.any():
        frame[numeric[0]] = column.astype(object).mask(empty, ".")


def _series(variable: Variable, labels: Mapping[float, str], *, as_text: bool) -> Any:
    values = variable.values
    if variable.is_text and as_text:
        return pd.Series(values, dtype=object)
    if variable.is_text:
        return pd.Series(values, dtype="str").mask(values == "")
    show_dates = as_text and variable.display_format().is_date
    show_missing_codes = as_text and missing.codes(values[np.isnan(values)]).any()
    if labels or show_dates or show_missing_codes:
        return _spelled_out(variable, labels, show_dates=show_dates)
    return _numbers(values, variable)


def _spelled_out(
    variable: Variable, labels: Mapping[float, str], *, show_dates: bool
) -> pd.Categorical:
    """Each value as its label, its date, its missing code or its digits."""
    codes, distinct = factorize(variable.values)
    form = variable.display_format()
    keys = missing.sortable(distinct).tolist()
    numbers = _numbers(distinct, variable).astype(object)
    texts: list[str | None] = []
    for key, value, number in zip(keys, distinct.tolist(), numbers, strict=True):
        if labels.get(key):
            texts.append(labels[key])
        elif key == missing.FIRST:
            texts.append(None)
        elif show_dates or math.isnan(value):
            texts.append(form.show(value))
        else:
            texts.append(str(number))
    categories = list(dict.fromkeys(text for text in texts if text))
    return pd.Categorical(texts, categories=categories).take(codes)


def _numbers(values: Array, variable: Variable) -> Any:
    """Whole numbers as integers, so that they are written without a decimal point."""
    if variable.type in INTEGER_TYPES or (
        all_whole(values) and _largest_size(values) <= cells.EXACT_INTEGERS
    ):
        absent = np.isnan(values)
        whole = np.where(absent, 0, values).astype(np.int64)
        return pd.arrays.IntegerArray(whole, absent) if absent.any() else whole
    return values.astype(np.float32) if variable.type == "float" else values
