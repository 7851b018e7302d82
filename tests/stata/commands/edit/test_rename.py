"""rename."""

import pytest

from knncli.errors import ReturnCode, Unsupported

from helpers import assert_refused, column, failure, five_rows


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ("rename n r", [1, 2, 3, 4, 5]),
        ("rename (x n) (n x); rename x r", [1, 2, 3, 4, 5]),
        ("rename n old_r; rename old_* *", [1, 2, 3, 4, 5]),
        ("rename n R; rename R, lower", [1, 2, 3, 4, 5]),
    ],
)
def test_new_values(commands, expected):
    session = five_rows()
    session.run(commands)
    assert column(session, "r") == expected


def test_a_failed_command_changes_nothing():
    assert_refused(five_rows(), "rename x n", ReturnCode.ALREADY_DEFINED)


@pytest.mark.parametrize("patterns", ["?* new*", "(x* n*) new*", "x =_old", "x# y#"])
def test_other_patterns_are_refused(patterns):
    assert isinstance(failure(five_rows(), f"rename {patterns}"), Unsupported)
