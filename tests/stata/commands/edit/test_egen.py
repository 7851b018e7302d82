"""egen, against figures worked by hand and by pandas."""

import numpy as np
import pytest

from knncli import Session
from knncli.errors import ReturnCode, Unsupported

from helpers import assert_refused, column, failure, five_rows, gaussian, with_data


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ("egen r = total(x), by(g)", [12, 0, 12, 0, 12]),
        ("egen r = count(x) if n < 5", [2, 2, 2, 2, None]),
        ("egen r = group(g x)", [2, None, 1, None, 3]),
        ("egen r = group(g), label", ["b", "a", "b", "a", "b"]),
        ("egen r = rowmean(x n)", [2, 2, 2, 4, 6.5]),
        ("egen r = rowtotal(x n)", [4, 2, 4, 4, 13]),
        ("egen r = rowmiss(x g)", [0, 1, 0, 1, 0]),
        ("egen r = std(n) in 1/3, mean(10) sd(2)", [8, 10, 12, None, None]),
    ],
)
def test_new_values(commands, expected):
    session = five_rows()
    session.run(commands)
    assert column(session, "r") == expected


def test_a_failed_command_changes_nothing():
    assert_refused(five_rows(), "egen r = mad(x)", ReturnCode.UNKNOWN_FUNCTION)


PANDAS_NAMES = {"mean": "mean", "sd": "std", "min": "min", "max": "max", "median": "median"}


@pytest.mark.parametrize(("ours", "theirs"), PANDAS_NAMES.items())
def test_statistics_equal_pandas(ours, theirs):
    frame = gaussian(101)
    frame.loc[::9, "x0"] = np.nan
    session = Session(frame)
    session.run(f"bysort y: egen grouped = {ours}(x0); egen overall = {ours}(x0)")
    data = session.data.sort_index()
    np.testing.assert_allclose(data.grouped, frame.groupby("y").x0.transform(theirs))
    np.testing.assert_allclose(data.overall, frame.x0.agg(theirs))


@pytest.mark.parametrize("definition", ["max(x), missing", "group(g), label(l, replace)"])
def test_capture_does_not_hide_an_option_that_only_stata_has(definition):
    assert isinstance(failure(five_rows(), f"capture egen r = {definition}"), Unsupported)


@pytest.mark.parametrize("call", ["rowpctile(x), p(1)", "ends(x), punct(-)", "nosuch(x), nq(4)"])
def test_a_function_that_is_lacking_is_named_before_its_options(call):
    error = failure(with_data(x=[1]), f"egen s = {call}")
    assert error.code == 133
    assert f"function {call.partition('(')[0]}()" in error.message


def test_a_wrong_option_of_a_known_function_is_refused():
    assert "option nq not allowed" in failure(with_data(x=[1]), "egen s = mean(x), nq(4)").message
