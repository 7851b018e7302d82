import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knncli import Session

from helpers import failure, with_data


@pytest.mark.parametrize(
    ("expression", "shown"),
    [
        ("1 + 2 * 3", "7"),
        ("-2^2", "-4"),
        ("2^3^2", "64"),
        ("2^-1", ".5"),
        ("!0 + 1", "2"),
        ("7 - 2 - 1", "4"),
        ("1 | 0 & 0", "1"),
        ("1 < 2 == 1", "1"),
    ],
)
def test_precedence(expression, shown):
    assert Session().run(f"display {expression}")["text"] == shown


TREES = st.recursive(
    st.integers(0, 9).map(str),
    lambda inner: st.tuples(
        inner,
        st.sampled_from("+-*/"),
        inner,
        st.sampled_from(["{} {} {}", "({}{}{})", "-{} {} {}"]),
    ).map(lambda parts: parts[3].format(*parts[:3])),
)


@settings(max_examples=100)
@given(TREES)
def test_arithmetic_agrees_with_python(expression):
    try:
        expected = eval(expression)
    except ZeroDivisionError:
        expected = math.nan
    assert Session().run(f"display {expression}")["values"] == [
        pytest.approx(expected, nan_ok=True)
    ]


@pytest.mark.parametrize(
    ("command", "code", "underlined"),
    [
        ("display 1 +", 198, ""),
        ("list if a = 1", 198, "="),
        ("generate x = 1 2", 198, "2"),
    ],
)
def test_mistakes_are_underlined(command, code, underlined):
    error = failure(with_data(a=[1], c=[3]), command)
    assert (error.code, error.span.text) == (code, underlined)


def test_a_long_sum_is_not_deep():
    assert Session().run("display " + " + ".join(["1"] * 5000))["values"] == [5000]
