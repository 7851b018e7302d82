import pytest

from helpers import printed, with_data


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (
            "matrix M = J(2, 2, 1)\n"
            "matrix M[2, 1] = 5\n"
            "matrix N = M * I(2) + M\n"
            "display N[2, 1], rowsof(N)",
            "10 2",
        ),
        (
            "forvalues i = 1/3 {\n"
            " matrix R = nullmat(R) \\ (`i', 2)\n"
            "}\n"
            "matrix S = R[2..., 1..2]\n"
            "display trace(S)",
            "4",
        ),
    ],
)
def test_matrix_expressions(script, expected):
    assert printed(with_data(a=[1], b1=[2], c=[3]), script) == expected
