import pytest

from knncli.errors import Span
from knncli.stata.language import words

from helpers import failure, with_data


@pytest.mark.parametrize(
    ("command", "code", "underlined"),
    [
        ("generate x = (1", 132, "("),
        ("generate x = 1)", 132, ")"),
        ('list if a == "b', 132, '"'),
    ],
)
def test_mistakes_are_underlined(command, code, underlined):
    error = failure(with_data(a=[1], c=[3]), command)
    assert (error.code, error.span.text) == (code, underlined)


def test_masking_hides_what_is_inside_strings_and_brackets():
    masked = words.masked(Span.of('f(a, [b]) "c d" e'))
    assert masked.replace(words.BLOT, "#") == 'f(######) "###" e'


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("1 3/5", [1, 3, 4, 5]),
        ("3/1", [3, 2, 1]),
        ("0(.1).3", [0, 0.1, 0.2, 0.3]),
        ("9[-4]0", [9, 5, 1]),
    ],
)
def test_lists_of_numbers(text, numbers):
    assert words.numlist(Span.of(text)) == numbers


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 2 to 5", [1, 2, 3, 4, 5]),
        ("1 2:5", [1, 2, 3, 4, 5]),
        ("0 10 8 : 3 20/21", [0, 10, 8, 6, 4, 20, 21]),
        ("100 100.1 to 100.3", [100, 100.1, 100.2, 100.3]),
        ("1 (2) 5 9", [1, 3, 5, 9]),
    ],
)
def test_numlists_with_blanks_inside_a_range(text, expected):
    assert words.numlist(Span.of(text)) == expected
