import pytest

from helpers import failure, with_data


@pytest.mark.parametrize(
    ("command", "code", "underlined"),
    [
        ("describe if a", 101, "if"),
        ("sumarize", 199, "sumarize"),
        ("estat clastable", 199, "clastable"),
        ("summarize, detial", 198, "detial"),
        ("discrim knn a group(c) k(1)", 198, "group"),
        ("probit a c", 199, "probit"),
    ],
)
def test_mistakes_are_underlined(command, code, underlined):
    error = failure(with_data(a=[1], c=[3]), command)
    assert (error.code, error.span.text) == (code, underlined)
