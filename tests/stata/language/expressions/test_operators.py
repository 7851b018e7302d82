import pytest

from knncli import Session

from helpers import failure, with_data


@pytest.mark.parametrize(
    ("expression", "shown"),
    [
        ("1/0", "."),
        (".a + 1", "."),
        ("1^.", "."),
        ("1e308 * 10", "."),
        ("1e300 < .", "1"),
        (". < .a", "1"),
        (".a == .a", "1"),
        ("!.", "0"),
        (".z", ".z"),
        ('"a" + "b" < "b"', "1"),
    ],
)
def test_missing_values_and_strings(expression, shown):
    assert Session().run(f"display {expression}")["text"] == shown


@pytest.mark.parametrize(
    ("command", "code", "underlined"),
    [
        ('display 1 + "a"', 109, "+"),
    ],
)
def test_mistakes_are_underlined(command, code, underlined):
    error = failure(with_data(a=[1], c=[3]), command)
    assert (error.code, error.span.text) == (code, underlined)
