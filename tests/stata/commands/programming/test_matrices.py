"""matrix list, against Stata's layouts."""

from knncli import Session

from helpers import stata, trimmed


def test_layouts():
    printed = Session().run(
        r"""
        matrix A = (1, 2 \ 3, 4)
        matrix list A
        display
        matrix rownames A = a b
        matrix colnames A = x y
        matrix list A
        display
        matrix Si = (3, -2 \ -2, 4) / 8
        matrix rownames Si = c1 c2
        matrix colnames Si = r1 r2
        matrix list Si
        display
        matrix list Si, format(%9.4f)
        """
    )
    assert trimmed(printed.text) == stata("matrix_list")
