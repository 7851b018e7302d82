"""Summaries, against Stata's layouts and pandas' figures."""

import numpy as np
import pytest

from knncli import Session

from helpers import gaussian, printed, stata, trimmed, with_data

PANDAS_NAMES = {"mean": "mean", "sd": "std", "min": "min", "max": "max", "median": "median"}


@pytest.mark.parametrize(("ours", "theirs"), PANDAS_NAMES.items())
def test_statistics_equal_pandas(ours, theirs):
    frame = gaussian(101)
    frame.loc[::9, "x0"] = np.nan
    session = Session(frame)
    second_group = session.run(f"tabstat x0, by(y) statistics({ours})")["Stat2"].iat[0, 0]
    assert second_group == pytest.approx(frame.x0[frame.y == 1].agg(theirs))


def test_correlations_equal_pandas():
    frame = gaussian(101)[["x0", "x1", "q"]].copy()
    frame.loc[::9, "x0"] = np.nan
    session = Session(frame)
    pairwise = session.run("pwcorr x0 x1 q")["C"]
    covariances = session.run("correlate x0 x1 q, covariance")["C"]
    np.testing.assert_allclose(pairwise, frame.corr())
    np.testing.assert_allclose(covariances, frame.dropna().cov())


def test_weighted_summaries_equal_copied_rows():
    frame = gaussian(30).assign(w=[1, 2, 5] * 10)
    weighted = Session(frame)
    copied = Session(frame.loc[frame.index.repeat(frame.w)])
    for command in (
        "summarize x0{}, detail",
        "tabulate y w{}, row chi2",
        "correlate x*{}",
        "tabstat q{}, s(n q sd) by(y)",
    ):
        assert weighted.run(command.format(" [fw=w]")).text == copied.run(command.format("")).text


def test_summarize_layout():
    printed = trimmed(with_data(earnings=np.arange(11_204)).run("summarize").text)
    heading, rule, row = printed.splitlines()[:3]
    stata_heading, stata_rule, stata_row = stata("summarize").splitlines()[:3]
    assert heading == stata_heading
    assert rule == stata_rule
    # Our values are not those in Stata's log, so only the name and the count agree.
    name_and_count = slice(26)
    assert row[name_and_count] == stata_row[name_and_count]
    assert len(row) == len(stata_row)


def test_detail_layout():
    # The log shows these values to seven digits, which moves the last digits of the moments.
    before_last_digits = slice(58)
    detail = with_data(bhat=[3441.027, 4410.229, 6055.082]).run("summarize, detail").text
    printed = [line[before_last_digits] for line in trimmed(detail).splitlines()]
    expected = [line[before_last_digits] for line in stata("summarize_detail").splitlines()]
    assert printed == expected


def test_summarize_can_use_each_variables_format():
    session = with_data(pay=[1e9, 3e9, 2e9], day=[0, 2, 1])
    session.run("format pay %18.2fc; format day %td")
    text = printed(session, "summarize, format")
    assert "2,000,000,000.00 1,000,000,000.00 1,000,000,000.00 3,000,000,000.00" in text
    assert "day | 3 02jan1960 1 01jan1960 03jan1960" in text
    assert "50% 02jan1960" in printed(session, "summarize day, format detail")
