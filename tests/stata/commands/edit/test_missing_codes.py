"""mvdecode and mvencode."""

import pytest

from knncli.errors import ReturnCode

from helpers import assert_refused, column, five_rows, with_data


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ("mvdecode n, mv(1 2 = .a \\ 5); generate r = (n == .a) + 2 * (n == .)", [1, 1, 0, 0, 2]),
        ("mvencode x, mv(-9); rename x r", [3, -9, 1, -9, 8]),
    ],
)
def test_new_values(commands, expected):
    session = five_rows()
    session.run(commands)
    assert column(session, "r") == expected


def test_a_failed_command_changes_nothing():
    assert_refused(five_rows(), "mvencode x, mv(3)", ReturnCode.ASSERTION_FALSE)


@pytest.mark.parametrize(
    ("numlist", "expected"),
    [
        ("-9/-1", [None, -2.5, None, None, 0]),
        ("-1/-9", [None, -2.5, None, None, 0]),
        ("-9(4)-1", [None, -2.5, -2, None, 0]),
        ("-2.5, 0", [-9, None, -2, -1, None]),
    ],
)
def test_mvdecode_takes_a_numlist(numlist, expected):
    session = with_data(x=[-9, -2.5, -2, -1, 0])
    session.run(f"mvdecode x, mv({numlist})")
    assert column(session, "x") == expected


def test_mvdecode_makes_only_missing_values():
    assert_refused(five_rows(), "mvdecode n, mv(1 = 2)", ReturnCode.SYNTAX)


def test_each_missing_value_has_its_own_code():
    session = five_rows()
    session.run("mvdecode x, mv(1 . = .a \\ 3 = .b); mvencode x, mv(.a = -1 \\ else = -2)")
    assert column(session, "x") == [-2, -1, -1, -1, 8]


def test_mvencode_finds_a_code_that_float_storage_rounded():
    session = five_rows()
    session.run("generate float f = x + .1")
    assert_refused(session, "mvencode f, mv(1.1)", ReturnCode.ASSERTION_FALSE)


@pytest.mark.parametrize("numlist", ["1 3 to 5", "1 3:5"])
def test_mvdecode_reads_a_progression(numlist):
    session = five_rows()
    session.run(f"mvdecode n, mv({numlist})")
    assert column(session, "n") == [None, 2, None, 4, None]
