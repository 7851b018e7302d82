"""Reading the file that neighbours come from: its dates, and errors that are its fault."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from knncli.data import date_columns
from knncli.data.dataset import Dataset, Variable
from knncli.data.quantities import holds_dates
from knncli.data.text.date_matching import in_unit
from knncli.errors import KnnError, ReturnCode
from knncli.model.geometry import SpecError

ALL_ROWS = slice(None)
FAULTS_OF_VALUES = (ReturnCode.TYPE_MISMATCH, ReturnCode.AMBIGUOUS_DATA, ReturnCode.SYNTAX)


@contextmanager
def blaming(file: Dataset) -> Iterator[None]:
    """Errors advise commands that change the data in memory, so say that the file is meant."""
    try:
        yield
    except SpecError:
        raise
    except KnnError as error:
        message = f"in the using file {file.source}, {error.message}"
        if error.code in FAULTS_OF_VALUES:
            message += ". Load that file to change it, then save it and name it after using"
        raise KnnError(message, error.code, error.span) from error


def with_dates_as_in(data: Dataset, file: Dataset) -> Dataset:
    """The file, with dates wherever the data's variable of that name has them, in its unit."""
    for name in file.variables:
        unit = date_columns.unit_of(data.variables[name])
        if not unit:
            continue
        try:
            file = in_unit(file, name, unit, ALL_ROWS)
        except KnnError as error:
            message = error.message.replace("was a date in the fit", "is a date in memory")
            raise KnnError(message, error.code) from error
    return file


def with_comparable_strata(data: Dataset, file: Dataset, name: str) -> Dataset:
    """The file, whose dates as text can be matched to this variable of the data, or an error."""
    ours = data.variables[name]
    theirs = file.variables[name]
    if not (_spells_dates(theirs) or (theirs.is_text and _spells_dates(ours))):
        return file
    if ours.is_text:
        with suppress(KnnError):  # spellings such as 1/2/2024 can only be matched as text
            in_unit(data, name, "c", ALL_ROWS)
            return in_unit(file, name, "c", ALL_ROWS)
        if not set(ours.values[~ours.is_missing()]).isdisjoint(theirs.values):
            return file
    raise KnnError(
        f"{name} has no date that is written alike in memory and in {file.source}; in both, "
        f"write its dates as 2024-03-31, or give Stata's counts a format: format {name} %td",
        ReturnCode.TYPE_MISMATCH,
    )


def _spells_dates(variable: Variable) -> bool:
    return variable.is_text and holds_dates(variable.values[~variable.is_missing()])
