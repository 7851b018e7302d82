"""Reading the files of SPSS and SAS, with their labels, missing values and dates."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from knncli import limits
from knncli.data import date_columns, missing
from knncli.data.calendar import periods
from knncli.data.dataset import INTEGER_TYPES, Dataset, Variable
from knncli.data.text.cells import CellOptions
from knncli.errors import KnnError, ReturnCode
from knncli.files import cut_off, paths
from knncli.files.dataframes import Column, column_of, from_columns

_SPSS = (".sav", ".zsav", ".por")
# Only a display format marks a date. SPSS counts seconds from the eve of the Gregorian calendar.
# SAS counts from 1960 as Stata does, in seconds or in days.
_SPSS_EPOCH = periods.to_count(datetime(1582, 10, 14), "c")
_SPSS_DATE = re.compile("[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS")
_SAS_SECONDS = re.compile(
    "(?:DATETIME|DATEAMPM|MDYAMPM|DT(?:DATE|MONYY|WKDATX|YEAR|YYQC|WEEKV)|NLDATM[A-Z]*|EURDFDT"
    "|(?:[BE]|IS)8601D[NTXZ])[0-9.]*$"
)
_SAS_DAYS = re.compile(
    "(?:DATE|DAY|DOWNAME|JULDAY|JULIAN|MONNAME|MONTH|MONYY|QTRR?|YEAR|YYMON|WEEK(?:DAT[EX]|DAY|[UVW])"
    "|WORDDAT[EX]|(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|(?:[BE]|IS)8601DA"
    "|NLDATE[A-Z]*|EURDF[A-Z]+)[0-9.]*$"
)
_LETTERED = missing.VALUES[1:].tolist()  # .a to .z
_LOWEST_CODE, _HIGHEST_CODE = INTEGER_TYPES["long"]


def read_spss_or_sas(
    path: Path,
    extension: str,
    options: CellOptions,
    hint: Callable[[str], None],
    *,
    encoding: str | None = None,
    catalog: Path | None = None,
) -> Dataset:
    """`extension` names the format. A `catalog` holds the value labels of a SAS file."""
    is_spss = extension in _SPSS
    with paths.reading(path.name, "an SPSS file" if is_spss else "a SAS file"):
        frame, details = _pyreadstat(path, extension, encoding)
        _check_whole(path, extension, details)
    limits.check(len(frame.columns), limits.VARIABLES, "variables")
    label_sets = details.value_labels
    if catalog:
        with paths.reading(catalog.name, "a SAS catalog"):
            _, catalog_details = pyreadstat.read_sas7bcat(catalog, encoding=encoding)
        label_sets = catalog_details.value_labels
    columns = []
    short_of_labels = []
    for name, series in frame.items():
        labels = label_sets.get(details.variable_to_label.get(name), {})
        ranges = details.missing_ranges.get(name, [])
        if details.readstat_variable_types[name] == "string":
            absent = [bounds["lo"] for bounds in ranges]
            variable, kept = column_of(series.mask(series.isin(absent)), name, options)
            text_labels = tuple((str(code).strip(), label) for code, label in labels.items())
            variable = variable._replace(text_labels=text_labels)
        else:
            form = details.original_variable_types.get(name) or ""
            scale = _date_scale(form.upper(), is_spss=is_spss)
            variable, kept = _numbers(series, labels, ranges, scale, options)
        if len(kept) < len(labels):
            short_of_labels.append(name)
        columns.append((variable, kept))
    if short_of_labels:
        hint(f"only whole numbers keep their value labels; see {', '.join(short_of_labels)}")
    return _with_labels(from_columns(list(frame.columns), columns, options), details)


def _pyreadstat(path: Path, extension: str, encoding: str | None) -> tuple[pd.DataFrame, Any]:
    settings: dict[str, Any] = {"disable_datetime_conversion": True}
    try:
        if extension == ".por":
            return pyreadstat.read_por(path, **settings)
        if extension in _SPSS:
            return pyreadstat.read_sav(path, encoding=encoding, user_missing=True, **settings)
        if extension == ".sas7bdat":
            return pyreadstat.read_sas7bdat(path, encoding=encoding, user_missing=True, **settings)
        return pyreadstat.read_xport(path, encoding=encoding, **settings)
    except (UnicodeDecodeError, pyreadstat.ReadstatError) as error:
        if not isinstance(error, UnicodeDecodeError) and "encoding" not in str(error):
            raise
        raise KnnError(
            f"the text in {path.name} is in another encoding; name it in the encoding() option "
            "of import spss, import sas or import sasxport5, as in encoding(latin1)",
            ReturnCode.FILE_UNREADABLE,
        ) from error


def _check_whole(path: Path, extension: str, details: Any) -> None:
    if not all(details.column_names):
        raise ValueError("a variable has no name")
    if extension == ".por":
        cut_off.check_portable(path.read_bytes())
    elif extension in _SPSS:
        cut_off.check_sav(path.read_bytes())
    elif extension in (".xpt", ".v8xpt"):
        cut_off.check_transport(path.read_bytes(), sum(details.variable_storage_width.values()))


def _date_scale(form: str, *, is_spss: bool) -> tuple[int, int] | None:
    """For a date's format: the milliseconds in its unit, and those from 1960 to its zero."""
    if is_spss:
        return (periods.MILLISECONDS_A_SECOND, _SPSS_EPOCH) if _SPSS_DATE.match(form) else None
    if _SAS_SECONDS.match(form):
        return periods.MILLISECONDS_A_SECOND, 0
    return (date_columns.MILLISECONDS_A_DAY, 0) if _SAS_DAYS.match(form) else None


def _numbers(
    series: pd.Series,
    labels: dict[Any, str],
    ranges: list[dict[str, float]],
    date_scale: tuple[int, int] | None,
    options: CellOptions,
) -> Column:
    """Make a numeric column, with the file's own kinds of missing value as .a to .z."""
    lettered = _lettered(series, labels, ranges)
    numbers = pd.to_numeric(series, errors="coerce")
    for bounds in ranges:
        numbers = numbers.mask(numbers.between(bounds["lo"], bounds["hi"]))
    if date_scale:
        unit, zero = date_scale
        numbers = numbers.mask(numbers.isin(options.missing_numbers()))
        variable = date_columns.from_milliseconds(
            np.round(numbers.to_numpy(dtype=float) * unit + zero)
        )
    else:
        variable, _ = column_of(numbers.astype(float), str(series.name), options)
    for code, value in lettered.items():
        variable.values[(series == code).to_numpy()] = value
    kept = {}
    for code, text in labels.items():
        if code in lettered:
            kept[missing.sortable(lettered[code])] = text
        elif _can_be_labeled(code) and not date_scale:
            kept[float(code)] = text
    return variable, kept


def _lettered(
    series: pd.Series, labels: dict[Any, str], ranges: list[dict[str, float]]
) -> dict[Any, float]:
    """Which of .a to .z stands for each of the file's codes for missing.

    SAS has letters too. SPSS declares numbers, and those that it names singly or labels get the
    letters in ascending order, so that a letter does not depend on the rows.
    """
    if ranges:
        codes = {bounds["lo"] for bounds in ranges if bounds["lo"] == bounds["hi"]}
        for bounds in ranges:
            codes.update(code for code in labels if bounds["lo"] <= code <= bounds["hi"])
        return dict(zip(sorted(codes), _LETTERED, strict=False))
    found = [] if series.dtype.kind == "f" else series.unique().tolist()
    letters = [code for code in (*found, *labels) if isinstance(code, str)]
    return {letter: missing.BY_NAME.get(f".{letter.lower()}", math.nan) for letter in letters}


def _can_be_labeled(code: float | str) -> bool:
    return not isinstance(code, str) and _LOWEST_CODE <= code <= _HIGHEST_CODE and code % 1 == 0


def _with_labels(data: Dataset, details: Any) -> Dataset:
    variables: dict[str, Variable] = {}
    for name, variable in data.variables.items():
        label = details.column_names_to_labels.get(variable.header)
        variables[name] = variable._replace(label=label or variable.label)
    return replace(data, variables=variables, label=(details.file_label or "").strip())
