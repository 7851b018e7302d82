import pytest

from helpers import printed, with_data


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("local i 1\nlocal ++i\ndisplay \"`=`i' * 2' `i++' `i'\"", "4 2 3"),
        ("local x = .1 + .2\ndisplay `x' == .1 + .2", "1"),
    ],
)
def test_expressions_and_steps(script, expected):
    assert printed(with_data(a=[1], b1=[2], c=[3]), script) == expected
