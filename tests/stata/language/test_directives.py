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
        ('"a" _col(2 + 2) "b" _skip(1 + 1) "c"', "a  b  c"),
        ("_dup(3) _char(65)", "AAA"),
        ("1, 2,, 3", "1 23"),
        ('"a{col 4}b{space 2}{c |}{hline 2}{bf:c}"', "a  b  |--c"),
        ('_asis "{hline}"', "{hline}"),
        ("%tm 720", " 2020m1"),
        ("%td(21915)", "01jan2020"),
    ],
)
def test_formats_and_directives(expression, shown):
    assert Session().run(f"display {expression}")["text"] == shown


def test_a_rule_runs_to_the_end_of_the_line():
    assert Session().run('set linesize 50; display "ab{hline}"')["text"] == "ab" + "-" * 48
