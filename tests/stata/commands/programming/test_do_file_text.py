import pytest

from helpers import printed, with_data


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("* a; comment\ndisplay 1 // two\ndisplay /* x /* y */\n */ 2", "1 2"),
        ("display 1 + /// more\n 2", "3"),
        ("/// a note\ndisplay 1", "1"),
        ('display "a // b; /* c"', "a // b; /* c"),
        ("#delimit ;\ndisplay 1 +\n 2; * gone\n too; display 4;\n#delimit cr\ndisplay 5", "3 4 5"),
    ],
)
def test_comments_continuations_and_delimiters(script, expected):
    assert printed(with_data(a=[1], b1=[2], c=[3]), script) == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("version 15\nset more off\ncapture log close\nscalar s = 2\ndi s * b", "4"),
        ("display 1\nexit\ndisplay 2", "1"),
    ],
)
def test_opening_lines_and_exit(script, expected):
    assert printed(with_data(a=[1], b1=[2], c=[3]), script) == expected
