"""Columns of a workbook's dates, times of day and durations."""

from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np

from knncli.data.calendar import periods
from knncli.data.dataset import Variable

Temporal = date | time | timedelta
_DAY_ZERO = datetime(1899, 12, 31)
# Under the format of a time of day, 24:00 and longer times come as dates early in 1900.
_END_OF_LONG_TIMES = datetime(1900, 3, 1)


def temporal_variable(cells: dict[int, Any], row_count: int) -> Variable | None:
    """Stata dates or seconds, from the filled cells by row. None if they mix the two."""
    values = np.full(row_count, np.nan)
    moments = {row: _moment(cell) for row, cell in cells.items() if isinstance(cell, date)}
    others = [cell for row, cell in cells.items() if row not in moments]
    if others and all(moment < _END_OF_LONG_TIMES for moment in moments.values()):
        values[list(cells)] = [_seconds(cell) for cell in cells.values()]
        return Variable.of(values)
    # A zero under a date's format comes as midnight. It is no day, so it is missing.
    if any(cell != time.min for cell in others):
        return None
    has_times = any(moment.time() != time.min for moment in moments.values())
    unit = "c" if has_times else "d"
    values[list(moments)] = [periods.to_count(moment, unit) for moment in moments.values()]
    return Variable.of(values, "double" if has_times else None)._replace(format=f"%t{unit}")


def _moment(cell: date) -> datetime:
    return cell if isinstance(cell, datetime) else datetime.combine(cell, time.min)


def _seconds(cell: Temporal) -> float:
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    moment = datetime.combine(_DAY_ZERO, cell) if isinstance(cell, time) else _moment(cell)
    return (moment - _DAY_ZERO).total_seconds()
