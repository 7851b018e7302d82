"""xi, and its layout against Stata's."""

from knncli.errors import ReturnCode

from helpers import assert_refused, column, five_rows, stata, trimmed, with_data


def test_new_values():
    session = five_rows()
    session.run("xi i.g; rename _Ig_2 r")
    assert column(session, "r") == [1, 0, 1, 0, 1]


def test_a_failed_command_changes_nothing():
    assert_refused(five_rows(), "xi: summarize i.g nothing", ReturnCode.NOT_FOUND)


def test_layout():
    session = with_data(foreign=[0, 1, 0, 1, 0], rep78=range(1, 6))
    assert trimmed(session.run("xi i.foreign i.rep78").text) == stata("xi")
