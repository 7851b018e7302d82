from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knncli.data.calendar import day_arithmetic
from knncli.data.calendar.periods import to_count, to_moment


@pytest.mark.parametrize(
    ("unit", "count"),
    [
        ("c", 21915 * 86_400_000),
        ("d", 21915),
        ("w", 60 * 52),
        ("m", 60 * 12),
        ("q", 60 * 4),
        ("h", 60 * 2),
        ("y", 2020),
    ],
)
def test_the_start_of_2020(unit, count):
    assert to_moment(count, unit) == datetime(2020, 1, 1)
    assert to_count(datetime(2020, 1, 1), unit) == count
    assert to_count(datetime(2019, 12, 31, 23, 59, 59, 999_000), unit) == count - 1


@given(st.integers(-3000, 3000))
def test_months_and_quarters_agree_with_pandas(count):
    assert to_moment(count, "m") == (pd.Period("1960-01", "M") + count).start_time
    assert to_moment(count, "q") == (pd.Period("1960Q1", "Q") + count).start_time


@given(st.integers(101, 3000), st.sampled_from("cdwmqhy"))
def test_a_period_starts_where_the_last_one_ends(count, unit):
    start = to_moment(count, unit)
    assert to_count(start, unit) == count
    assert to_count(start - timedelta(milliseconds=1), unit) == count - 1


@pytest.mark.parametrize("unit", "cdwmqhy")
@pytest.mark.parametrize("count", [float("nan"), 1e300, -1e15])
def test_counts_outside_the_calendar(count, unit):
    assert to_moment(count, unit) is None


@given(st.datetimes(datetime(100, 1, 1)), st.sampled_from("wmqhy"))
def test_a_column_has_the_calendar_of_a_single_date(moment, unit):
    count = to_count(moment, unit)
    first_day = to_count(to_moment(count, unit), "d")
    assert day_arithmetic.period_of(unit, np.array([to_count(moment, "d")])) == count
    assert day_arithmetic.first_day_of(unit, np.array([count])) == first_day
