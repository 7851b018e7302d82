"""xi, and its layout against Stata's."""

import pytest

from knncli.errors import ReturnCode, Unsupported

from helpers import assert_refused, column, failure, five_rows, stata, trimmed, with_data


def test_new_values():
    session = five_rows()
    session.run("xi i.g; rename _Ig_2 r")
    assert column(session, "r") == [1, 0, 1, 0, 1]


def test_a_failed_command_changes_nothing():
    assert_refused(five_rows(), "xi: summarize i.g nothing", ReturnCode.NOT_FOUND)


def test_layout():
    session = with_data(foreign=[0, 1, 0, 1, 0], rep78=range(1, 6))
    assert trimmed(session.run("xi i.foreign i.rep78").text) == stata("xi")


def test_only_the_indicators_of_an_earlier_xi_go():
    session = five_rows()
    session.run("tabulate g, generate(d); xi i.g, prefix(d); xi i.g; save both; use both")
    session.run("xi, prefix(d) i.n")
    made = list(session.data)[3:]
    assert made == ["d1", "d2", "_Ig_2", "dn_2", "dn_3", "dn_4", "dn_5"]


def test_interactions_are_unsupported():
    assert isinstance(failure(five_rows(), "xi i.g*n"), Unsupported)


def test_indicators_of_tabulate_stay_though_named_like_those_of_xi():
    session = five_rows()
    session.run("tabulate g, generate(dg_); xi i.g, prefix(d); xi i.g, prefix(d)")
    assert list(session.data)[3:] == ["dg_1", "dg_2", "dga_2"]


def test_the_advice_for_data_without_the_base_level_gives_the_same_answers():
    session = with_data(g=list("abc") * 4, x=range(12), y=[0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0])
    session.run("xi: discrim logistic x i.g, group(y); predict p*, pr")
    session.run('drop if g == "a"; drop _I*; xi i.g')
    message = failure(session, "predict q*, pr").message
    assert "xi i.g, noomit" in message
    assert "rename" not in message
    session.run("xi i.g, noomit; predict q*, pr")
    assert column(session, "q1") == pytest.approx(column(session, "p1"))
