"""Between datasets and pandas DataFrames: for Python users, Parquet, and every export."""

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
        number: _column(frame.iloc[:, number], headers[number], options)
        for number in range(len(headers))
    }
    return cells.assemble(headers, columns, options)


def _column(
    series: pd.Series, header: str, options: CellOptions
) -> tuple[Variable, dict[float, str]]:
    if isinstance(series.dtype, pd.CategoricalDtype) or series.dtype == object:
        series = series.astype(object).convert_dtypes()
    kind = series.dtype.kind
    if kind in "biuf":
        values = series.to_numpy(dtype=float, na_value=np.nan, copy=True)
        values[np.isnan(values) | np.isin(values, options.missing_numbers())] = np.nan
        largest = max(map(abs, extremes(values)))
        if largest >= missing.FIRST:
            row = int((np.abs(values) >= missing.FIRST).argmax()) + 1
            raise KnnError(
                f"column {header}, row {row}: the value is infinite or too large; "
                f"make it missing, as --missing={values[row - 1]} does",
                ReturnCode.FILE_UNREADABLE,
            )
        if kind == "f" or largest < cells.EXACT_INTEGERS:
            return Variable.of(values, "float" if series.dtype == np.float32 else None), {}
    codes, distinct = series.factorize()
    texts = [str(value).strip() for value in distinct.astype(str)] + [""]
    return Variable(
        np.array(["" if text in options.missing else text for text in texts], dtype=object)[codes],
        "str",
    ), {}


def to_frame(data: Dataset, labeled: bool = True, as_text: bool = False) -> pd.DataFrame:
    """Labelled values become their labels. `as_text` also spells out dates and .a to .z."""
    columns = {name: _series(data, name, labeled, as_text) for name in data.variables}
    frame = pd.DataFrame(columns, index=pd.RangeIndex(len(data)), copy=not as_text)
    # A row with nothing in it would be taken for a blank one when it is read back.
    marked = next((name for name, variable in data.variables.items() if not variable.is_text), None)
    if as_text and marked and frame[marked].hasnans:
        blank = np.logical_and.reduce(
            [variable.is_missing() for variable in data.variables.values()]
        )
        if (blank := blank & frame[marked].isna().to_numpy()).any():
            frame[marked] = frame[marked].astype(object).mask(blank, ".")
    return frame


def _series(data: Dataset, name: str, labeled: bool, as_text: bool) -> Any:
    variable = data.variables[name]
    values = variable.values
    if variable.is_text:
        return (
            pd.Series(values, dtype=object)
            if as_text
            else pd.Series(values, dtype="str").mask(values == "")
        )
    absent = np.isnan(values)
    form = variable.display_format()
    dated = as_text and form.kind in ("td", "tc", "tC", "d")
    labels = data.labels_of(name) if labeled else {}
    if labels or dated or (as_text and missing.codes(values[absent]).any()):
        codes, distinct = factorize(values)
        plain = _numbers(distinct, variable).astype(object)
        texts = [
            labels.get(key)
            or (
                None
                if key == missing.FIRST
                else form.show(value)
                if dated or value != value
                else str(number)
            )
            for key, value, number in zip(
                missing.sortable(distinct).tolist(), distinct.tolist(), plain, strict=True
            )
        ]
        shown = pd.Categorical(texts, categories=list(dict.fromkeys(filter(None, texts))))
        return shown.take(codes)
    return _numbers(values, variable)


def _numbers(values: Array, variable: Variable) -> Any:
    """Whole numbers as integers, so that they are written without a decimal point."""
    absent = np.isnan(values)
    if variable.type in INTEGER_TYPES or (
        all_whole(values) and max(map(abs, extremes(values))) <= cells.EXACT_INTEGERS
    ):
        whole = np.where(absent, 0, values).astype(np.int64)
        return pd.arrays.IntegerArray(whole, absent) if absent.any() else whole
    return values.astype(np.float32) if variable.type == "float" else values
