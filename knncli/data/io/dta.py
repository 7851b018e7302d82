"""Stata's .dta files, through pandas.

pandas has no public way to keep .a to .z, storage types and formats together, so its reader and
writer are opened up here. The round-trip tests guard those points.
"""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.io.stata import StataReader, StataWriterUTF8

from knncli.data import missing
from knncli.data.dataset import DEFAULT_FORMATS, Dataset, Variable
from knncli.data.io import files
from knncli.errors import KnnError, ReturnCode

# For each type: how numpy holds it, its first missing value, and the step to the next.
STORAGE = {
    "byte": ("int8", 101, 1),
    "int": ("int16", 32_741, 1),
    "long": ("int32", 2_147_483_621, 1),
    "float": ("float32", 2.0**127, 2.0**115),
    "double": ("float64", missing.FIRST, missing.STEP),
}
_TYPES = {dtype: name for name, (dtype, _, _) in STORAGE.items()}
LONGEST_LABEL = 80


class _Reader(StataReader):
    def _do_convert_missing(self, data: pd.DataFrame, convert_missing: bool) -> pd.DataFrame:
        return data


def read_dta(path: Path) -> Dataset:
    reader: Any = _Reader(path, convert_dates=False, convert_categoricals=False)
    with (
        files.reading(path.name, "a Stata dataset"),
        warnings.catch_warnings(action="ignore"),
        reader,
    ):
        frame, labels, title = reader.read(), reader.variable_labels(), reader.data_label
        value_labels = {
            name: {_label_key(int(value)): text for value, text in texts.items()}
            for name, texts in reader.value_labels().items()
        }
    variables = {}
    for name, value_label, form in zip(
        frame.columns, reader._lbllist, reader._fmtlist, strict=True
    ):
        kind = _TYPES.get(frame[name].dtype.name, "str")
        if kind == "str":
            values = frame[name].to_numpy(dtype=object, na_value="")
        else:
            values = missing.from_sortable(frame[name].to_numpy(), *STORAGE[kind][1:])
        variables[name] = Variable(
            values, kind, labels.get(name, ""), value_label, "" if kind == "str" else form
        )
    return Dataset.of(variables, value_labels=value_labels, label=title)


def _label_key(stored: int) -> float:
    return float(missing.sortable(missing.from_sortable([stored], *STORAGE["long"][1:]))[0])


def _stored(values: Any, kind: str) -> Any:
    dtype, first, step = STORAGE[kind]
    return np.where(np.isnan(values), first + step * missing.codes(values), values).astype(dtype)


class _Writer(StataWriterUTF8):
    """Is given zeros of the right types, and puts the real numbers in at the last moment."""

    dataset: Dataset

    def _check_column_names(self, data: pd.DataFrame) -> pd.DataFrame:
        """pandas would rename class, default and other words that only Mata reserves."""
        return data

    def _prepare_data(self) -> Any:
        records = super()._prepare_data()
        for field, variable in zip(
            records.dtype.names, self.dataset.variables.values(), strict=True
        ):
            if not variable.is_text:
                records[field] = _stored(variable.values, variable.type)
        return records


def write_dta(data: Dataset, path: Path) -> None:
    variables = data.variables
    frame = pd.DataFrame(
        {
            name: pd.Series(v.values, dtype=object)
            if v.is_text
            else np.zeros(len(data), STORAGE[v.type][0])
            for name, v in variables.items()
        }
    )
    value_labels = {
        name: dict(
            zip(
                _stored(missing.from_sortable(list(labels)), "long").tolist(),
                labels.values(),
                strict=True,
            )
        )
        for name in variables
        if (labels := data.labels_of(name))
    }
    try:
        with warnings.catch_warnings(action="ignore"):
            writer: Any = _Writer(
                path,
                frame,
                write_index=False,
                data_label=data.label[:LONGEST_LABEL],
                value_labels=value_labels,
                variable_labels={name: v.label[:LONGEST_LABEL] for name, v in variables.items()},
            )
            writer.dataset = data
            for place, variable in enumerate(variables.values()):
                writer.fmtlist[place] = variable.format or DEFAULT_FORMATS.get(
                    variable.type, writer.fmtlist[place]
                )
            writer.write_file()
    except ValueError as error:
        raise KnnError(
            f"the data do not fit Stata's format: {' '.join(str(error).split())}",
            ReturnCode.FILE_FAILED,
        ) from error
