"""What loading and appending files does to the data in memory."""

import pytest

from knncli.errors import ReturnCode

from helpers import assert_refused, column, five_rows


def test_new_values():
    session = five_rows()
    session.run("tempfile f; keep in 4/5; save `f'; append using `f', generate(r)")
    assert column(session, "r") == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("sysuse iris", ReturnCode.UNSAVED_DATA),
        ("import delimited nothing, clear", ReturnCode.FILE_NOT_FOUND),
    ],
)
def test_a_failed_command_changes_nothing(command, code):
    assert_refused(five_rows(), command, code)
