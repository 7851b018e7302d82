"""Amounts with units, and those whose point could mean two things."""

import re

import numpy as np
import pytest

from knncli.data.text.amounts import read_amounts

from helpers import column, failure, with_data


def reading(*cells):
    return read_amounts(np.array(cells, dtype=object))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["Rs950", "Rs1,900"], [950, 1900]),
        (["12 cm", "7.125cm"], [12, 7.125]),
        (["€1.234", "€2,50"], [1234, 2.5]),
        (["£1.234", "£2.50"], [1.234, 2.5]),
        (["$3.459", "$3.199"], [3.459, 3.199]),
    ],
)
def test_amounts_with_one_unit(cells, numbers):
    assert reading(*cells).numbers.tolist() == numbers


@pytest.mark.parametrize("cells", [["P12", "P13"], ["3g", "4g"], ["1 cm", "2 kg"], ["1,3", "2"]])
def test_codes_lists_and_mixed_units_are_no_amounts(cells):
    assert reading(*cells).stray is not None


def test_auto_keeps_amounts_that_all_differ():
    session = with_data(fee=[f"Rs{950 * n}" for n in range(1, 61)], g=["a"] * 30 + ["b"] * 30)
    assert session.run("discrim knn fee, group(g) auto")["varlist"] == "fee"


@pytest.mark.parametrize("unit", "€£")
def test_a_point_before_three_digits_is_refused_with_both_ways_out(unit):
    columns = {"price": [f"{unit}1.234", f"{unit}2.500"], "g": [1, 2]}
    message = failure(with_data(**columns), "discrim knn price, group(g) k(1)").message
    readings = []
    for option in re.findall(r"ignore\(.*?\)", message):
        session = with_data(**columns)
        session.run(f"destring price, replace {option}")
        readings.append(column(session, "price"))
    assert readings == [[1.234, 2.5], [1234, 2500]]


def test_dollars_are_refused_where_the_point_may_group_thousands():
    session = with_data(price=["$950", "$1.200"], g=[1, 2])
    assert "decimals or thousands" in failure(session, "discrim knn price, group(g) k(1)").message
