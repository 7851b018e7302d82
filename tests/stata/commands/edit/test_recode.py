"""recode."""

import pytest

from knncli.errors import ReturnCode

from helpers import assert_refused, column, five_rows


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ("recode x (min/3 = 0) (missing = 9) (else = 1), generate(r)", [0, 9, 0, 9, 1]),
        ("recode n 1 2 = 5 5 = 1; rename n r", [5, 5, 3, 4, 1]),
        (
            'recode n (1/2 = 1 "low") (3/max = 2 "high"), gen(r)',
            ["low", "low", "high", "high", "high"],
        ),
    ],
)
def test_new_values(commands, expected):
    session = five_rows()
    session.run(commands)
    assert column(session, "r") == expected


def test_a_failed_command_changes_nothing():
    assert_refused(five_rows(), "recode x n (1 = 2), generate(r g)", ReturnCode.ALREADY_DEFINED)


@pytest.mark.parametrize("rules", ["(mis=0)", "(miss = 0)", "mis=0", "(missing=0)"])
def test_missing_may_be_abbreviated(rules):
    session = five_rows()
    session.run(f"recode x {rules}, into(r)")
    assert column(session, "r") == [3, 0, 1, 0, 8]


@pytest.mark.parametrize("rule", ['(1 = 1.5 "a")', '(1 = max "a")', "(5/1 = 0)"])
def test_a_rule_that_cannot_be_honoured_is_refused(rule):
    assert_refused(five_rows(), f"recode n {rule}, generate(r)", ReturnCode.SYNTAX)
