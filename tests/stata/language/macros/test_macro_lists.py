import pytest

from knncli import Session

from helpers import printed

MACROS = """local A a b c b
local B b
local C b b b
local D b b c a
local Q x   "y z"  "w"
global G c d
"""


@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        ("A - B", "a c b"),
        ("A | C", "a b c b b"),
        ("A & C", "b b"),
        ("A & B", "b"),
        ("A|global(G)", "a b c b d"),
        ("uniq A", "a b c"),
        ("dups C", "b b"),
        ("sort A", "a b b c"),
        ("sizeof Q", "3"),
        ("clean Q", 'x "y z" w'),
        ("retokenize Q", 'x "y z" "w"'),
        ("A == D", "0"),
        ("A === D", "1"),
        ("B in A", "1"),
        ("C in A", "0"),
        ('posof "y z" in Q', "2"),
        ('posof "y" in Q', "0"),
    ],
)
def test_operations(operation, expected):
    script = f"""{MACROS}local found : list {operation}\ndisplay `"[`found']"'"""
    assert printed(Session(), script) == f"[{expected}]"


def test_macro_drop_takes_patterns_and_locals():
    script = "global a1 1; global a2 2; global b 3; local a1 4; local c 5; macro drop a* _c"
    assert printed(Session(), f"""{script}; display "$a1$a2$b`a1'`c'" """) == "34"
