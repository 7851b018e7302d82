import pytest

from helpers import printed, with_data


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("local a 1 + 2\nlocal b = `a'\ndisplay `a' * 2 \" \" `b' * 2", "5 6"),
        (
            "local i 2\nlocal x2 deep\nglobal g2 wide\ndisplay \"`x`i'' ${g`i'} $g2 `none'$none\"",
            "deep wide wide",
        ),
        ('global g 1\ndisplay "\\$g"', "$g"),
    ],
)
def test_expansion(script, expected):
    assert printed(with_data(a=[1], b1=[2], c=[3]), script) == expected
