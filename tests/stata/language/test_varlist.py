import pytest

from helpers import printed, with_data


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("set varabbrev off\ncapture drop b\ndisplay _rc, b1", "111 2"),
    ],
)
def test_abbreviations_can_be_turned_off(script, expected):
    assert printed(with_data(a=[1], b1=[2], c=[3]), script) == expected
