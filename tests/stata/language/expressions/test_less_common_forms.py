"""Forms that Stata accepts, and whose failure `capture` would hide."""

import pytest

from helpers import failure, five_rows, printed

MATRIX = "matrix A = (1, 2, 3 \\ 4, 5, 6)"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ('matrix B = A["r2", 1...]; matrix list B', "B[1,3] c1 c2 c3 r2 4 5 6"),
        ('matrix B = A[1..., "c2".."c3"]; matrix list B', "B[2,2] c2 c3 r1 2 3 r2 5 6"),
        ("local a : rownames A, quoted; display `\"`a'\"'", '"r1" "r2"'),
        ("local a : colnames A, quoted; display `\"`a'\"'", '"c1" "c2" "c3"'),
        ('matrix B = A["r2", "c1"]; matrix list B', "symmetric B[1,1] c1 r2 4"),
        ('matrix A["r2", "c1"] = 9; display A[2, 1]', "9"),
        ('display as smcl "{hline 3}"', "---"),
        ("forvalues i = 1 3 to 6 {\n display `i'\n}", "1 3 5"),
        ("forvalues i = 6 4 : 1 {\n display `i'\n}", "6 4 2"),
    ],
)
def test_form(script, expected):
    assert printed(five_rows(), f"{MATRIX}; {script}") == expected


def test_a_range_by_an_unknown_name_lists_the_names():
    error = failure(five_rows(), f'{MATRIX}; matrix B = A["r3", 1...]')
    assert error.message == "r3 is not among r1 r2"
