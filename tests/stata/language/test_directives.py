import pytest

from knncli import Session


@pytest.mark.parametrize(
    ("expression", "shown"),
    [
        ("1/3", ".33333333"),
        ("%6.2f _pi", "  3.14"),
        ("%05.0f 42", "00042"),
        ("%td 21915", "01jan2020"),
        ('as text "a" _col(4) "b" _dup(2) "-"', "a  b--"),
        ('`"say "hi""\'', 'say "hi"'),
        ("123456789", "1.235e+08"),
        ("1 2", "12"),
    ],
)
def test_formats_and_directives(expression, shown):
    assert Session().run(f"display {expression}")["text"] == shown
