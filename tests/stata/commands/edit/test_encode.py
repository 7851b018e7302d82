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


def test_noextend_refuses_a_string_that_the_label_lacks():
    session = five_rows()
    session.run('label define letters 7 "b"')
    command = "encode g, generate(k) label(letters) noextend"
    assert_refused(session, command, ReturnCode.AMBIGUOUS_DATA)
    session.run(f'label define letters 2 "a", add; {command}; generate code = k')
    assert column(session, "code") == [7, 2, 7, 2, 7]
