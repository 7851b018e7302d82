"""set obs."""

import pytest

from knncli.errors import ReturnCode

from helpers import assert_refused, column, five_rows


def test_new_values():
    session = five_rows()
    session.run("set obs 6; rename n r")
    assert column(session, "r") == [1, 2, 3, 4, 5, None]


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("set obs 2", ReturnCode.SYNTAX),
        ("set obs 1e12", ReturnCode.PAST_LIMIT),
    ],
)
def test_a_failed_command_changes_nothing(command, code):
    assert_refused(five_rows(), command, code)
