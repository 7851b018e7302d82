"""encode and decode."""

import pytest

from knncli.errors import ReturnCode

from helpers import assert_refused, column, five_rows


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ("encode g, generate(e); generate r = e", [2, 1, 2, 1, 2]),
        ('label define l 7 "b"; encode g, gen(e) label(l); generate r = e', [7, 8, 7, 8, 7]),
        ("encode g, generate(e); decode e, generate(r)", ["b", "a", "b", "a", "b"]),
    ],
)
def test_new_values(commands, expected):
    session = five_rows()
    session.run(commands)
    assert column(session, "r") == expected


def test_a_failed_command_changes_nothing():
    assert_refused(five_rows(), "encode n, generate(r)", ReturnCode.NOT_A_STRING)
