import pytest

from helpers import column, with_data


@pytest.mark.parametrize(
    ("assignment", "expected"),
    [
        ("x[_n-1] in 2/l", [1, 1, 1, 1]),
        ("x[_n-1] + x in 2/l", [1, 1 + 2, 1 + 2 + 3, 1 + 2 + 3 + 4]),
        ("x[_n-1] * x in 2/l", [1, 1 * 2, 1 * 2 * 3, 1 * 2 * 3 * 4]),
        # Row 2 becomes 0, so row 3 is spared, and row 4 becomes 0.
        ("0 if _n > 1 & x[_n-1] > 0", [1, 0, 3, 0]),
    ],
)
def test_each_row_sees_the_new_values_before_it(assignment, expected):
    session = with_data(x=[1, 2, 3, 4])
    session.run(f"replace x = {assignment}")
    assert column(session, "x") == expected


def test_a_subscript_from_another_variable():
    session = with_data(x=[1, 2, 3, 4])
    session.run("generate i = ceil(runiform() * _N); replace x = x[i]")
    expected = [1, 2, 3, 4]
    for row, subscript in enumerate(column(session, "i")):
        expected[row] = expected[int(subscript) - 1]
    assert column(session, "x") == expected
