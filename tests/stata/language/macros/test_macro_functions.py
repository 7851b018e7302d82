import pytest

from helpers import printed, with_data


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("local l a \"b c\"\ndisplay `: word count `l'', \"`: word 2 of `l''\"", "2 b c"),
        ("local x : display %4.2f 1/3\ndisplay “‘x’”", "0.33"),
        ('local f a.csv\nlocal f : subinstr local f ".csv" ""\ndisplay "`f\'"', "a"),
    ],
)
def test_macro_functions(script, expected):
    assert printed(with_data(a=[1], b1=[2], c=[3]), script) == expected
