"""Date functions against pandas and Stata's help, and regexs() row by row."""

import numpy as np
import pandas as pd
import pytest

from knncli import Session
from knncli.errors import Unsupported

from helpers import column, failure, printed, with_data

EPOCH = pd.Timestamp("1960-01-01")


@pytest.mark.parametrize("step", [1, 37])
def test_parts_agree_with_pandas(step):
    days = np.arange(-1500, 1500) * step
    dates = EPOCH + pd.to_timedelta(days, unit="D")
    expected = {
        "year(d)": dates.year,
        "month(d)": dates.month,
        "day(d)": dates.day,
        "doy(d)": dates.day_of_year,
        "dow(d)": (dates.day_of_week + 1) % 7,
        "quarter(d)": dates.quarter,
        "week(d)": np.minimum((dates.day_of_year - 1) // 7 + 1, 52),
        "mofd(d)": (dates.year - 1960) * 12 + dates.month - 1,
        "dofm(mofd(d))": days - dates.day + 1,
        "dofy(year(d))": days - dates.day_of_year + 1,
        "mdy(month(d), day(d), year(d))": days,
        "yq(year(d), quarter(d))": (dates.year - 1960) * 4 + dates.quarter - 1,
    }
    session = with_data(d=days)
    for place, (expression, values) in enumerate(expected.items()):
        session.run(f"generate v{place} = {expression}")
        assert column(session, f"v{place}") == list(values), expression


@pytest.mark.parametrize(
    ("form", "mask"),
    [
        ("%Y-%m-%d %H:%M:%S", "YMDhms"),
        ("%d%b%Y %H.%M.%S", "DMY hms"),
        ("%B %d, %Y %I:%M:%S %p", "MDYhms"),
        ("%Y%m%d%H%M%S", "YMDhms"),
        ("%Y-%m-%dT%H:%M:%SZ", "YMD#hms#"),
    ],
)
def test_clock_reads_what_pandas_wrote(form, mask):
    seconds = np.random.default_rng(1).integers(-(10**9), 2 * 10**9, 300)
    session = with_data(s=(EPOCH + pd.to_timedelta(seconds, unit="s")).strftime(form))
    session.run(f'generate t = clock(s, "{mask}") / 1000')
    assert column(session, "t") == seconds.tolist()


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('date("5-12-1998", "MDY")', "14011"),
        ('date("5/12/98", "MDY")', "."),
        ('date("5/12/98", "MD19Y")', "14011"),
        ('date("5/12/98", "MDY", 2050)', "14011"),
        ('date("980512", "19YMD")', "14011"),
        ('date("May 12, 1998 9:30", "MDY")', "."),
        ('date("May 12, 1998 9:30", "MDY#")', "14011"),
        ('date("2012-11-10", "DMY#", 2050)', "."),
        ('date("30feb2020", "DMY")', "."),
        ('date("", "DMY")', "."),
        ('date("1961", "Y")', "366"),
        ('clock("0:00:01.25", "hms")', "1250"),
        ('monthly("1961m2", "YM")', "13"),
        ("td(12may1998)", "14011"),
        ("tq(1961q2) + tm(1960-2) + tw(1960w3)", "8"),
        ("hh(tc(2jan1960 13:05)) + mm(hms(1, 2, 3))", "15"),
        ("dofc(cofd(-3) + 1)", "-3"),
        ("mdy(2, 29, 2023)", "."),
        ("year(.a)", "."),
        ("year(1e20)", "."),
    ],
)
def test_single_values(expression, expected):
    assert printed(Session(), f"display {expression}") == expected


def test_each_row_has_its_own_groups():
    session = with_data(s=["a1", "none", "b22", "c333"], n=[1, 2, 3, 4])
    session.run("""
        generate a = regexs(1) if regexm(s, "([0-9]+)") & n > 1
        generate b = cond(regexm(s, "([a-c])[0-9]"), regexs(1), "-") in 2/4
        generate c = regexs(0) if regexm(s, "a.") | regexm(s, "no")
        generate d = regexs(0) if regexm(s, "zzz")
    """)
    found = session.data[["a", "b", "c", "d"]].fillna("").to_numpy().T.tolist()
    assert found == [["", "", "22", "333"], ["", "-", "b", "c"], ["a1", "no", "", ""], [""] * 4]
    assert isinstance(failure(session, "generate e = regexs(1)"), Unsupported)


def test_seconds_keep_their_milliseconds():
    assert printed(Session(), 'display ss(clock("14:42:57.123", "hms"))') == "57.123"
    assert printed(Session(), "display ss(-1), mm(-1), hh(-1), ss(.)") == "59.999 59 23 ."
