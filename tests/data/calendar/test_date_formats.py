from pathlib import Path

import pytest

from knncli import Session
from knncli.data.formats import parse_format

DAY = 86_400_000
# Sunday 5 January 2020, 13:04:09.987
MOMENT = 21919 * DAY + ((13 * 60 + 4) * 60 + 9) * 1000 + 987


@pytest.mark.parametrize(
    ("form", "value", "shown"),
    [
        ("%tdCCYY", 21915, "2020"),
        ("%td", -0.5, "31dec1959"),
        ("%tdDD/NN/YY", 21919, "05/01/20"),
        ("%tdDayname,_Month_dd,_CCYY", 21919, "Sunday, January 5, 2020"),
        ("%tdDay_Da_day_da_Mon_month", 21919, "Sun Su sun su Jan january"),
        ("%tdJJJ-jjj-WW-ww-q-h", 21915 + 365, "366-366-52-52-4-2"),
        ("%dD_m_Y", 21919, "05 Jan 20"),
        ("%d", 21919, "05jan2020"),
        ("%tc", MOMENT, "05jan2020 13:04:09"),
        ("%tcCCYY-NN-DD!THH:MM:SS.sss", MOMENT, "2020-01-05T13:04:09.987"),
        ("%tchh:mm+ss.s_a.m.", MOMENT, "1:49.9 p.m."),
        ("%tcHh_AM_hH", 0, "12 AM 0"),
        # The first leap second ended 30 June 1972, and there had been 27 by 2020.
        ("%tC", 4565 * DAY, "30jun1972 23:59:60"),
        ("%tC", 4565 * DAY + 1000, "01jul1972 00:00:00"),
        ("%tC", MOMENT + 27_000, "05jan2020 13:04:09"),
        ("%tm", 720, "2020m1"),
        ("%tm", -1, "1959m12"),
        ("%tmMon_CCYY", 720, "Jan 2020"),
        ("%tw", 51, "1960w52"),
        ("%tg", 7, "7"),
        ("%td", 1e10, "1.00e+10"),
    ],
)
def test_dates(form, value, shown):
    assert parse_format(form).show(value) == shown


def test_periods_are_exported_as_dates():
    source = Path(__file__).parents[2] / "fixtures" / "periods.dta"
    Session().run(f'use "{source}"; export delimited out.csv')
    assert Path("out.csv").read_text().splitlines() == [
        "m,q,w,h,y",
        "2020m1,2020q1,2020w1,2020h1,2020",
        "2021m7,2021q3,2021w26,2021h2,2021",
    ]
