"""list, count and assert, and their layouts against Stata's."""

import numpy as np
import pytest

from knncli.errors import ReturnCode

from helpers import assert_refused, five_rows, stata, trimmed, with_data


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("by g: count", ReturnCode.NOT_SORTED),
        ("assert x < 5", ReturnCode.ASSERTION_FALSE),
    ],
)
def test_a_failed_command_changes_nothing(command, code):
    assert_refused(five_rows(), command, code)


def test_list_layouts():
    session = with_data(
        id=range(1, 7),
        x=[1.5, 3, 3, 6, 7.5, 9],
        y=[np.nan, np.nan, 1, 1, 1, 1],
        b=[1000, 1.5, 2, 2, 2, 2],
        big=np.nan,
        f=0.1,
        d=0.1,
        s=["observação longa", *(f"obs{n}" for n in range(2, 7))],
    )
    printed = session.run(
        "list; display; list id x s in 1/3, noobs; display; list id x, clean"
    ).text
    assert trimmed(printed) == stata("list")


def test_count_layout():
    session = with_data(earnings=np.arange(11_204))
    assert trimmed(session.run("count").text) == stata("count")


def test_by_repeats_a_report():
    printed = five_rows().run("bysort g: list n, noobs clean noheader").text
    lines = [line.strip() for line in printed.splitlines()]
    without_rules = [line for line in lines if line.strip("-")]
    assert without_rules == ["-> g = a", "2", "4", "-> g = b", "1", "3", "5"]
