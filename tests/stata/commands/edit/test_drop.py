"""drop and keep."""

import pytest

from knncli.errors import ReturnCode

from helpers import assert_refused, column, five_rows


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ("bysort g (n): keep if _n == _N; rename n r", [4, 5]),
        ("drop if x > 5; rename (n x) (r n)", [1, 3]),
    ],
)
def test_new_values(commands, expected):
    session = five_rows()
    session.run(commands)
    assert column(session, "r") == expected


def test_a_failed_command_changes_nothing():
    assert_refused(five_rows(), "drop x nothing", ReturnCode.NOT_FOUND)
