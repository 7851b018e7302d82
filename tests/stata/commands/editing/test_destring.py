"""destring and tostring."""

import pytest

from helpers import column, five_rows


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ('generate r = "$" + string(n); destring r, replace ignore("$")', [1, 2, 3, 4, 5]),
        ("destring g, replace; rename g r", ["b", "a", "b", "a", "b"]),
        ("tostring n, generate(r)", ["1", "2", "3", "4", "5"]),
    ],
)
def test_new_values(commands, expected):
    session = five_rows()
    session.run(commands)
    assert column(session, "r") == expected
