"""A model fitted with dates from one kind of file predicts alike from another."""

from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

from knncli import Session

from helpers import column, failure, with_data

DAYS = pd.to_datetime(["2020-01-01", "2020-06-01", "2020-12-01"])
# Each is nearest to the training day in the same place.
NEW = pd.to_datetime(["2020-02-01", "2020-05-01", "2021-01-01", None])
EXPECTED = ["a", "b", "c", None]
CONVERSIONS = {
    "days": "",
    "milliseconds": "replace day = day * 86400000; format day %tc",
    "leap seconds": "replace day = day * 86400000 + 27000; format day %tC",
    "months": "replace day = 720 + round((day - 21915) / 30.5); format day %tm",
}


def counted_in(unit, **columns):
    session = with_data(**columns)
    session.run(CONVERSIONS[unit])
    return session


def fitted(unit="days", term="day"):
    session = counted_in(unit, day=DAYS, g=["a", "b", "c"])
    session.run(f"discrim knn {term}, group(g) k(1); estimates save m")
    session = Session()
    session.run("estimates use m")
    return session


@pytest.mark.parametrize("new_unit", CONVERSIONS)
@pytest.mark.parametrize("unit", CONVERSIONS)
def test_any_unit_and_any_file(unit, new_unit):
    new = counted_in(new_unit, day=NEW, n=[1, 2, 3, 4])
    new.run("save a; export parquet a; export delimited a; export excel a")
    pyreadstat.write_sav(new.data, "a.sav")
    new.data.to_csv("iso.csv", index=False)
    new.data.to_json("a.json", orient="records", date_format="iso")
    session = fitted(unit)
    for name in ["a.dta", "a.parquet", "a.csv", "a.xlsx", "a.sav", "iso.csv", "a.json"]:
        session.run(f"use {name}, clear; predict p")
        assert column(session, "p") == EXPECTED, name


def test_dates_as_levels():
    session = fitted(term="i.day")
    session.data = pd.DataFrame({"day": ["2020-12-01", "01jun2020"]})
    session.run("predict p")
    assert column(session, "p") == ["c", "b"]


def test_doubtful_cells_are_refused():
    session = fitted()
    session.data = pd.DataFrame({"day": ["01/06/2020"]})
    assert "2024-03-31" in failure(session, "predict p").message
    session.data = pd.DataFrame({"day": [21915 + 150]})
    assert "format day %td" in failure(session, "predict p").message
    session.run("format day %td; predict p")
    assert column(session, "p") == ["b"]


def test_append_brings_days_and_times_to_one_unit():
    noon = pd.Timestamp("2021-01-01 12:00")
    pd.DataFrame({"day": [noon]}).to_parquet(Path("a.parquet"))
    session = with_data(day=DAYS)
    session.run("append using a.parquet")
    assert column(session, "day") == [*DAYS, noon]
