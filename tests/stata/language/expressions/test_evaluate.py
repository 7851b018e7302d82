import sys

import pytest

from knncli import Session

from helpers import column, failure, printed, with_data


@pytest.mark.parametrize(
    ("expression", "shown"),
    [
        ("r(nothing)", "."),
    ],
)
def test_an_undefined_result_is_missing(expression, shown):
    assert Session().run(f"display {expression}")["text"] == shown


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("scalar a = 5\ndisplay scalar(a), a", "5 1"),
        ('label define l 3 "x"\ndisplay c == "x":l', "1"),
    ],
)
def test_names(script, expected):
    assert printed(with_data(a=[1], b1=[2], c=[3]), script) == expected


# Each wraps an expression whose value is 1 in one more level, and leaves its value 1.
LEVELS = [
    "({})",
    "abs({})",
    "x[{}]",
    "M[1, {}]",
    "el(M, 1, {})",
    "sum({})",
    "runiformint(1, {})",
    "0 | 1 & 1 == 0 + 1 * 1 ^ x[{}]",
    "0 | 1 & 1 == 0 + 1 * 1 ^ abs({})",
]


def deepest_stack(action):
    """Count the most frames that are in use at once, beyond the caller's."""
    depth = 0
    deepest = 0

    def count(frame, event, argument):
        nonlocal depth, deepest
        if event == "call":
            depth += 1
            deepest = max(deepest, depth)
        elif event == "return":
            depth -= 1

    before = sys.getprofile()
    sys.setprofile(count)
    try:
        action()
    finally:
        sys.setprofile(before)
    return deepest


@pytest.mark.parametrize("level", LEVELS)
def test_the_deepest_expression_needs_under_half_of_pythons_stack(level):
    session = with_data(x=[1])
    session.run("matrix M = (1)")
    expression = "1"
    for _ in range(99):
        expression = level.format(expression)
    assert deepest_stack(lambda: session.run(f"generate y = {expression}")) < 500
    assert column(session, "y") == [1]
    assert failure(session, f"generate z = {level.format(expression)}").code == 1000
