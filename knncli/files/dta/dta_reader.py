"""Reading Stata's .dta files.

pyreadstat reads the names, types, formats and labels, and the values of files from before Stata 8.
It makes a Python object of every value, so numpy reads the rows of later files. For 500,000 rows,
that takes 0.3 to 0.5 s of CPU against 1.2 s for 20 numbers, 0.3 against 1.0 for 20 labelled codes,
and 0.7 against 1.1 for 5 strings, imports included.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyreadstat

from knncli.compute.arrays import Array
from knncli.data import missing
from knncli.data.dataset import Dataset, Variable
from knncli.data.formats import real
from knncli.data.headers import headers_in_labels
from knncli.errors import KnnError, ReturnCode
from knncli.files import paths
from knncli.files.dta import dta_rows, dta_untagged

_TYPE_NAMES = {
    "int8": "byte",
    "int16": "int",
    "int32": "long",
    "float": "float",
    "double": "double",
    "string": "str",
}
_RELEASE = re.compile(rb"<stata_dta><header><release>(\d+)")
_CLOSING_TAG = b"</value_labels></stata_dta>"
_LAST_FORMAT = 119
# Up to format 105, a missing double was this number, which pyreadstat does not know.
_LAST_EARLY_FORMAT = 105
_EARLY_MISSING_DOUBLE = 2.0**333
# Latin-1 has a character for every byte, so text read as Latin-1 can be turned back into its bytes.
_BYTE_FOR_BYTE = "latin1"


def read_dta(path: Path) -> Dataset:
    with paths.reading(path.name, "a Stata dataset"):
        content = path.read_bytes()
        release = _RELEASE.match(content)
        version = int(release[1]) if release else content[0]
        if not release and version not in dta_rows.UNTAGGED_FORMATS:
            old = _read_old(path, version)
            dta_untagged.check_ending(content)
            return old
        if version > _LAST_FORMAT:
            raise KnnError(
                f"{path.name} is in .dta format {version}, and the last that can be read is "
                f"{_LAST_FORMAT}; in Stata, drop its alias variables and save it again",
                ReturnCode.FILE_UNREADABLE,
            )
        if release and content.rfind(_CLOSING_TAG) < 0:
            raise ValueError("it is cut off")
        _, details = _pyreadstat(path, metadataonly=True)
        if release:
            layout = dta_rows.tagged_layout(content, version, details.number_columns)
        else:
            dta_untagged.check_ending(content)
            layout = dta_rows.untagged_layout(content)
        return _dataset(layout.columns(content, details.number_rows), details, layout.sort_order())


def _pyreadstat(path: Path, *, metadataonly: bool) -> tuple[Any, Any]:
    return pyreadstat.read_dta(
        path,
        metadataonly=metadataonly,
        encoding=_BYTE_FOR_BYTE,
        user_missing=True,
        disable_datetime_conversion=True,
        output_format="dict",
    )


def _text(from_pyreadstat: str | None) -> str:
    return dta_rows.decoded((from_pyreadstat or "").encode(_BYTE_FOR_BYTE))


def _number(value: float | str | None) -> float:
    """pyreadstat gives None for the plain missing value, and letters for .a to .z."""
    if value is None:
        return np.nan
    if isinstance(value, str):
        return missing.BY_NAME[f".{value}"]
    return float(value)


def _read_old(path: Path, version: int) -> Dataset:
    cells, details = _pyreadstat(path, metadataonly=False)
    columns = []
    for name in details.column_names:
        if details.readstat_variable_types[name] == "string":
            values = np.array(list(map(cache(_text), cells.pop(name))), dtype=object)
        elif name in details.missing_user_values:
            values = np.array([_number(cell) for cell in cells.pop(name)])
        else:
            values = np.array(cells.pop(name), dtype=float)
            if version <= _LAST_EARLY_FORMAT:
                values[values == _EARLY_MISSING_DOUBLE] = np.nan
        columns.append(values)
    return _dataset(columns, details, sort_order=[])


def _dataset(columns: list[Array], details: Any, sort_order: list[int]) -> Dataset:
    variables = {}
    for name, values in zip(details.column_names, columns, strict=True):
        kind = _TYPE_NAMES[details.readstat_variable_types[name]]
        variable = Variable(
            values,
            kind,
            label=_text(details.column_names_to_labels[name]),
            value_label=_text(details.variable_to_label.get(name)),
            format=_text(details.original_variable_types[name]),
        )
        if variable.is_text:
            variable = _without_default_format(variable)
        variables[_text(name)] = variable
    value_labels = {
        _text(name): {missing.sortable(_number(key)): _text(text) for key, text in texts.items()}
        for name, texts in details.value_labels.items()
    }
    names = list(variables)
    return Dataset.of(
        _with_headers(variables, value_labels),
        value_labels=value_labels,
        label=_text(details.file_label),
        sorted_by=tuple(names[place] for place in sort_order),
    )


def _with_headers(
    variables: dict[str, Variable], value_labels: dict[str, dict[float, str]]
) -> dict[str, Variable]:
    """A .dta file keeps headers, and the levels that indicators stand for, only in labels."""
    headers = headers_in_labels({name: variable.label for name, variable in variables.items()})
    restored = {}
    for name, variable in variables.items():
        source, _, level = variable.label.partition("==")
        indicates = ""
        if level and source in variables:
            labels = value_labels.get(variables[source].value_label, {})
            indicates = f"{source}=={labels.get(real(level), level)}"
        elif level and source.isidentifier() and np.isnan(real(level)):
            indicates = variable.label
        restored[name] = variable._replace(header=headers[name], indicates=indicates)
    return restored


def _without_default_format(text: Variable) -> Variable:
    """A text variable with no format of its own widens as its values do."""
    plain = text._replace(format="")
    return plain if plain.format_text() == text.format else text
