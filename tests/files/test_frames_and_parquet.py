from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from knncli import KnnError, Session

from helpers import FIXTURES, column, printed, with_data

# In Stata, 1 January 2020 is day 21915.
NEW_YEAR = datetime(2020, 1, 1)
DAY = 21915
ONE_AM = (DAY * 24 + 1) * 3_600_000
EAST = timezone(timedelta(hours=9))
CELLS = [
    (NEW_YEAR.date(), DAY, "%td"),
    (NEW_YEAR, DAY, "%td"),
    (NEW_YEAR.replace(tzinfo=EAST), DAY, "%td"),
    (NEW_YEAR.replace(hour=1), ONE_AM, "%tc"),
    (date(9999, 12, 31), 2936549, "%td"),
    (timedelta(minutes=2), 120, "%8.0g"),
    (time(0, 2), 120, "%8.0g"),
    (Decimal("10.25"), 10.25, "%10.0g"),
]


def assert_holds(session, value, form):
    session.run(f"assert x[1] == {value} & missing(x[2])")
    assert printed(session, 'display "`: format x\'"') == form


@pytest.mark.parametrize(("cell", "value", "form"), CELLS)
def test_cells_of_parquet(cell, value, form):
    pq.write_table(pa.table({"x": [cell, None]}), "a.parquet")
    session = Session()
    session.run("import parquet a")
    assert_holds(session, value, form)
    assert_holds(Session(pd.read_parquet("a.parquet", dtype_backend="pyarrow")), value, form)


@pytest.mark.parametrize("dtype", [None, object, "category"])
@pytest.mark.parametrize(("cell", "value", "form"), CELLS)
def test_cells_of_a_frame(cell, value, form, dtype):
    assert_holds(with_data(x=pd.Series([cell, None], dtype=dtype)), value, form)


def test_a_period_is_its_first_day():
    assert_holds(with_data(x=pd.PeriodIndex(["2020-01", None], freq="M")), DAY, "%td")


def test_options_for_numbers_leave_dates_alone():
    pq.write_table(pa.table({"x": [NEW_YEAR.replace(hour=1), None]}), "a.parquet")
    session = Session()
    session.run(f"set type float; import parquet a, missing({ONE_AM})")
    assert_holds(session, ONE_AM, "%tc")


def test_dates_are_exported_as_dates():
    moments = [datetime(1900, 5, 6, 7, 8, 9, 123000), None]
    session = with_data(day=[NEW_YEAR, None], moment=moments)
    assert (column(session, "day"), column(session, "moment")) == ([NEW_YEAR, None], moments)
    session.run("export parquet a")
    expected = {"day": [NEW_YEAR.date(), None], "moment": moments}
    assert pq.read_table("a.parquet").to_pydict() == expected


def test_the_upgrade_steps():
    session = with_data(day=[NEW_YEAR])
    session.run('generate s = string(day, "%tdCCYY-NN-DD"); format day %15.0f')
    assert session.data.to_dict("list") == {"day": [DAY], "s": ["2020-01-01"]}


def test_a_count_beyond_the_calendar_stays_a_number():
    session = with_data(x=[1e12, 1])
    session.run("format x %td")
    assert column(session, "x") == [1e12, 1]


@pytest.mark.parametrize("cell", [["a", "b"], {"a": 1}, b"\xff\0"])
def test_collections_are_left_out_of_parquet_and_refused_in_frames(cell):
    pq.write_table(pa.table({"g": [1, 2], "x": [None, cell]}), "a.parquet")
    session = Session()
    assert "left out x" in session.run("use a.parquet").notes[0]
    assert session.data.to_dict("list") == {"g": [1, 2]}
    with pytest.raises(KnnError, match="column x holds lists"):
        with_data(x=[None, cell])


def test_a_long_decimal_keeps_its_digits():
    assert column(with_data(x=[Decimal("12345678901234567890")]), "x") == ["12345678901234567890"]


def test_an_index_named_as_a_column():
    session = Session()
    session.run(f'use "{FIXTURES / "index_like_column.parquet"}"')
    assert session.data.to_dict("list") == {"g": [1, 2, 1], "x": [1, 2, 3]}
