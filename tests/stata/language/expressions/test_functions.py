import pytest

from knncli import Session

from helpers import failure, with_data


@pytest.mark.parametrize(
    ("expression", "shown"),
    [
        ("sqrt(-1)", "."),
        ("mod(-1, 3)", "2"),
        ("max(1, ., 3)", "3"),
        ("int(-1.7)", "-1"),
        ('real("1e3") + strpos("abc", "c")', "1003"),
        ("normal(1.96)", ".9750021"),
        ("round(2.5)", "3"),
        ("round(-2.5)", "-2"),
        ("round(1.26, .1)", "1.3"),
        ("clip(5, 1, 3)", "3"),
        ("clip(-5, 1, .)", "1"),
        ("clip(.a, 1, 3)", ".a"),
        ("clip(2, 3, 1)", "."),
        ("cond(., 1, 2)", "1"),
        ("cond(., 1, 2, 3)", "3"),
        ("inlist(2, 1, 2)", "1"),
        ("inrange(., 1, .)", "0"),
        ("inrange(5, 1, .)", "1"),
        ('missing("")', "1"),
        ("mi(1, .b)", "1"),
        ("normalden(0, 2)", ".19947114"),
        ("normalden(3, 3, 2)", ".19947114"),
        ("normalden(0, -1)", "."),
        ("float(2e38)", "."),
    ],
)
def test_functions(expression, shown):
    assert Session().run(f"display {expression}")["text"] == shown


@pytest.mark.parametrize(
    ("command", "code", "underlined"),
    [
        ("display sqr(2)", 133, "sqr"),
        ("display __import__(1)", 133, "__import__"),
    ],
)
def test_mistakes_are_underlined(command, code, underlined):
    error = failure(with_data(a=[1], c=[3]), command)
    assert (error.code, error.span.text) == (code, underlined)
