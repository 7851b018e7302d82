"""sort and gsort."""

import pytest

from helpers import column, five_rows


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ("sort x; rename n r", [3, 1, 5, 2, 4]),
        ("gsort -x; rename n r", [5, 1, 3, 2, 4]),
    ],
)
def test_new_values(commands, expected):
    session = five_rows()
    session.run(commands)
    assert column(session, "r") == expected
