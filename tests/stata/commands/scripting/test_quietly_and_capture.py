import pytest

from helpers import printed, with_data


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("quietly {\n display 1\n noisily display 2\n}", "2"),
        ("capture drop nothing\ndisplay _rc\ncapture { count; }\ndisplay _rc, r(N)", "111 0 1"),
    ],
)
def test_prefixes(script, expected):
    assert printed(with_data(a=[1], b1=[2], c=[3]), script) == expected
