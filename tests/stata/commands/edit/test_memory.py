"""preserve and restore."""

from knncli.errors import ReturnCode

from helpers import assert_refused, column, five_rows


def test_new_values():
    session = five_rows()
    session.run("preserve; drop in 1/4; restore; rename n r")
    assert column(session, "r") == [1, 2, 3, 4, 5]


def test_a_failed_command_changes_nothing():
    assert_refused(five_rows(), "restore", ReturnCode.NOTHING_PRESERVED)
