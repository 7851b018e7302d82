import pytest

from knncli import Session


@pytest.mark.parametrize(
    ("expression", "shown"),
    [
        ('substr("abcdef", -3, 2)', "de"),
        ('subinstr("aaa", "a", "b", 2)', "bba"),
        ('word("a b c", -1)', "c"),
        ('string(1234.5, "%9.2fc")', "1,234.50"),
        ('regexm("ab12", "[0-9]+$")', "1"),
    ],
)
def test_string_functions(expression, shown):
    assert Session().run(f"display {expression}")["text"] == shown
