import pytest

from helpers import printed, with_data


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ('foreach w in a "b c" {\n display "`w\'."\n}', "a. b c."),
        ('foreach v of varlist a-c {\n display "`v\'"\n}', "a b1 c"),
        ("foreach n of numlist 1(2)5 3/2 { display `n'; }", "1 3 5 3 2"),
        (
            "forvalues i = 1/9 {\n"
            " if `i' == 2 continue\n"
            " if `i' > 3 continue, break\n"
            " display `i'\n"
            "}",
            "1 3",
        ),
        ("local i 0\nwhile `i' < 2 {\n display `++i'\n}", "1 2"),
        ("local i 0\nwhile `i++' < 3 {\n display `i'\n}", "1 2 3"),
    ],
)
def test_loops(script, expected):
    assert printed(with_data(a=[1], b1=[2], c=[3]), script) == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("if 0 {\n display 1\n}\nelse if 1 {\n display 2\n}\nelse {\n display 3\n}", "2"),
        ("if a == 9 display 1\nelse display 2", "2"),
    ],
)
def test_branches(script, expected):
    assert printed(with_data(a=[1], b1=[2], c=[3]), script) == expected
