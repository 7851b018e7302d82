"""Between datasets and pandas DataFrames: for Python users, Parquet, and every export."""

import math
import sys
from collections.abc import Mapping
from datetime import date, datetime, time
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from knncli import limits
from knncli.compute.arrays import Array
from knncli.data import date_columns, missing
from knncli.data.dataset import INTEGER_TYPES, Dataset, Variable, all_whole, extremes, factorize
from knncli.data.text import cells
from knncli.data.text.cells import CellOptions
from knncli.errors import KnnError, ReturnCode
from knncli.files.embeddings import with_lists_spread

Column = tuple[Variable, dict[float, str]]  # a variable and its value labels
_COLLECTIONS = (list, dict, set, bytes, np.ndarray)


def as_pandas(table: Any) -> Any:
    """A polars frame as a pandas one, and anything else as it is. Its own way needs pyarrow."""
    polars = sys.modules.get("polars")
    if polars is None or not isinstance(table, polars.DataFrame):
        return table
    columns = {}
    for series in table.iter_columns():
        kind = series.dtype
        is_whole = kind.is_integer() or kind == polars.Boolean
        if kind.is_float() or (is_whole and not series.has_nulls()):
            columns[series.name] = series.to_numpy()
        elif is_whole:  # through floats, long integers would lose digits
            columns[series.name] = pd.array(series.to_list())
        else:
            columns[series.name] = pd.Series(series.to_list(), dtype=object)
    return pd.DataFrame(columns)


def from_frame(frame: pd.DataFrame, options: CellOptions) -> Dataset:
    frame = with_lists_spread(frame)
    limits.check(len(frame.columns), limits.VARIABLES, "variables")
    headers = [str(header) for header in frame.columns]
    columns = [
        column_of(frame.iloc[:, number], header, options) for number, header in enumerate(headers)
    ]
    return from_columns(headers, columns, options)


def from_columns(headers: list[str], columns: list[Column], options: CellOptions) -> Dataset:
    """Name the columns. Only `column_of` applies the other options, as they would spoil dates."""
    return cells.assemble(headers, dict(enumerate(columns)), CellOptions(case=options.case))


def holds_collections(series: pd.Series) -> bool:
    """Whether cells hold lists, records or raw bytes, which no variable can."""
    if series.dtype != object or infer_dtype(series) not in ("bytes", "mixed", "mixed-integer"):
        return False
    return any(isinstance(cell, _COLLECTIONS) for cell in series)


def column_of(series: pd.Series, header: str, options: CellOptions) -> Column:
    series = _in_plain_type(series)
    if holds_collections(series):
        raise KnnError(
            f"column {header} holds lists, records or raw bytes; drop it, or make it text",
            ReturnCode.TYPE_MISMATCH,
        )
    if series.dtype.kind == "M":
        # Stata has no time zones, so a time stays as the local clock showed it.
        return date_columns.from_moments(series.dt.tz_localize(None).to_numpy()), {}
    if series.dtype.kind == "m":
        series = series.dt.total_seconds()
    if series.dtype.kind in "biuf":
        values = series.to_numpy(dtype=float, na_value=np.nan, copy=True)
        values[np.isnan(values) | np.isin(values, options.missing_numbers())] = np.nan
        largest = _largest_size(values)
        if largest >= missing.FIRST:
            raise _too_large(values, header)
        # Integers too long for a double become text, so that no digit is lost.
        if series.dtype.kind == "f" or largest < cells.EXACT_INTEGERS:
            variable = Variable.of(values)
            if series.dtype == np.float32 or (options.as_float and variable.type == "double"):
                variable = Variable.of(values, "float")
            return variable, {}
    if series.dtype == object:
        series = _with_truth_as_text(series)
    codes, distinct = series.factorize()
    texts = [str(value).strip() for value in distinct.astype(str)]
    texts = ["" if text in options.missing else text for text in texts]
    texts.append("")  # for missing values, whose code is -1
    return Variable(np.array(texts, dtype=object)[codes], "str"), {}


def _with_truth_as_text(series: pd.Series) -> pd.Series:
    """To Python, True equals 1, so the two would become one level."""
    spelled = [str(cell) if isinstance(cell, bool | np.bool_) else cell for cell in series]
    return pd.Series(spelled, dtype=object)


def _in_plain_type(series: pd.Series) -> pd.Series:
    """Turn categories, periods and Python's objects into numbers, moments or durations."""
    if isinstance(series.dtype, pd.PeriodDtype):
        return series.dt.to_timestamp()
    is_arrow = isinstance(series.dtype, pd.ArrowDtype) and series.dtype.kind not in "biuf"
    if not (is_arrow or isinstance(series.dtype, pd.CategoricalDtype) or series.dtype == object):
        return series
    series = series.astype(object)
    kind = infer_dtype(series.dropna())
    if kind in ("date", "datetime"):
        moments = [None if pd.isna(cell) else _by_local_clock(cell) for cell in series]
        return pd.Series(np.array(moments, dtype="datetime64[ms]"))
    if kind == "time":
        return series.map(_seconds_since_midnight, na_action="ignore").astype("Float64")
    if kind == "timedelta":
        return pd.to_timedelta(series)
    if kind == "integer" and series.dropna().abs().max() >= cells.EXACT_INTEGERS:
        return series
    if kind in ("decimal", "integer"):
        numbers = series.map(float, na_action="ignore").astype("Float64")
        too_long = (numbers.abs() >= cells.EXACT_INTEGERS).any()
        return series if too_long else numbers
    return series.convert_dtypes()


def _by_local_clock(moment: date) -> date:
    return moment.replace(tzinfo=None) if isinstance(moment, datetime) else moment


def _seconds_since_midnight(clock: time) -> float:
    return (datetime.combine(date.min, clock, tzinfo=None) - datetime.min).total_seconds()


def _largest_size(values: Array) -> float:
    low, high = extremes(values)
    return max(-low, high)


def _too_large(values: Array, header: str) -> KnnError:
    row = int((np.abs(values) >= missing.FIRST).argmax())
    return KnnError(
        f"column {header}, row {row + 1}: the value is infinite or too large; "
        f"to make it missing, load with missing({values[row]}) or --missing={values[row]}",
        ReturnCode.FILE_UNREADABLE,
    )


def to_frame(data: Dataset, labeled: bool = True, as_text: bool = False) -> pd.DataFrame:
    """Labelled values become labels, and dates datetime64. `as_text` spells dates and .a to .z."""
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
    has_labeled_numbers = any(key < missing.FIRST for key in labels)
    moments = None if as_text or has_labeled_numbers else date_columns.to_moments(variable)
    if moments is not None:
        return moments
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
