"""mvdecode and mvencode."""

import pytest

from knncli.errors import ReturnCode

from helpers import assert_refused, column, five_rows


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
