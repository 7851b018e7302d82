"""generate and replace."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knncli import Session
from knncli.errors import ReturnCode

from helpers import assert_refused, column, five_rows, printed, with_data


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ("generate r = x * 2 if n > 1", [None, None, 2, None, 16]),
        ("generate r = x > 2", [1, 1, 0, 1, 1]),
        ("generate int r = n / 2", [0, 1, 1, 2, 2]),
        ("generate byte r = n * 100", [100, 200, 300, 400, 500]),
        ("generate float r = .1; replace r = r == .1 | 2 * (r == float(.1))", [1] * 5),
        ("generate r = g + string(n) in -2/l", [None, None, None, "a4", "b5"]),
        ("generate r = x; replace r = r[_n-1] if missing(r)", [3, 3, 1, 1, 8]),
        ("generate r = n; replace r = r[_n-1] * 2 + 1 in 2/l", [1, 3, 7, 15, 31]),
        ("generate r = n; replace r = r[_n+1]", [2, 3, 4, 5, None]),
        ("generate r = n; replace r = 0 if r[_n-1] != 0 & _n > 1", [1, 0, 3, 0, 5]),
        ("generate r = n; replace r = r[_n-1] + x if n != 1 & n != 2", [1, 2, 3, None, None]),
        ("generate r = n; replace r = r[_n-1] + 1", [None] * 5),
        ("generate r = sum(x)", [3, 3, 4, 4, 12]),
        ("bysort g (n): generate r = 10 * _N + _n; sort n", [31, 21, 32, 22, 33]),
        ("bysort g (n): generate r = n[_n-1]; sort n", [None, None, 1, 2, 3]),
        (
            "generate r = n; bysort g (n): replace r = r + r[_n-1] if _n > 1; sort n",
            [1, 2, 4, 6, 9],
        ),
    ],
)
def test_new_values(commands, expected):
    session = five_rows()
    session.run(commands)
    assert column(session, "r") == expected


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("generate x = 1", ReturnCode.ALREADY_DEFINED),
        ("generate 1x = 1", ReturnCode.SYNTAX),
        ('replace x = "a"', ReturnCode.TYPE_MISMATCH),
        ("replace x = 1 in 9", ReturnCode.SYNTAX),
        ("bysort g: generate r = nothing", ReturnCode.NOT_FOUND),
    ],
)
def test_a_failed_command_changes_nothing(command, code):
    assert_refused(five_rows(), command, code)


def test_notes():
    printed = (
        five_rows().run("generate r = x; replace r = 0 in 1; replace r = . in 1/2; drop in 1").text
    )
    assert printed.splitlines() == [
        "(2 missing values generated)",
        "(1 real change made)",
        "(1 real change made, 1 to missing)",
        "(1 observation deleted)",
    ]


@given(st.lists(st.tuples(st.integers(-3, 3), st.booleans()), min_size=1, max_size=30))
def test_replace_copies_row_by_row(moves):
    values = list(range(len(moves)))
    session = with_data(
        v=values, step=[step for step, _ in moves], chosen=[chosen for _, chosen in moves]
    )
    session.run(
        "generate w = v; replace v = v[_n + step] if chosen; replace w = w[_n + step] + 0 if chosen"
    )
    for row, (step, chosen) in enumerate(moves):
        if chosen:
            values[row] = values[row + step] if 0 <= row + step < len(values) else None
    assert column(session, "v") == column(session, "w") == values


def test_draws_go_row_by_row_and_only_to_selected_rows():
    session = five_rows()
    first = session.run("set seed 1; display runiform() runiform() runiform() runiform()")["values"]
    session.run('set seed 1; generate r = runiform() - runiform() if g == "a"')
    assert column(session, "r") == [None, first[0] - first[1], None, first[2] - first[3], None]
    normal = session.run("set obs 20000; generate z = rnormal(3, 2); summarize z, detail")
    assert [normal[name] for name in ("mean", "sd", "kurtosis")] == pytest.approx(
        [3, 2, 3], abs=0.1
    )


@pytest.mark.parametrize(
    ("setting", "storage", "command", "expected"),
    [
        ("float", "int", "replace x = x / 3", "float"),
        ("float", "byte", "recode x (1 = .1)", "float"),
        ("float", "long", "replace x = x / 3", "double"),
        ("float", "int", "replace x = 16777217", "long"),
        ("float", "int", "replace x = 3000000001", "double"),
        ("double", "int", "replace x = x / 3", "double"),
    ],
)
def test_an_integer_widens_to_the_type_that_is_set(setting, storage, command, expected):
    session = Session()
    script = f"set type {setting}; set obs 1; generate {storage} x = 1; quietly {command}"
    session.run(script)
    assert printed(session, 'display "`: type x\'"') == expected


def test_later_rows_read_the_floats_that_an_integer_has_become():
    session = Session()
    session.run("set type float; set obs 9; generate int x = 1; replace x = x[_n-1] / 3 in 2/9")
    expected = [np.float32(1)]
    for _ in range(8):
        expected.append(np.float32(float(expected[-1]) / 3))
    assert column(session, "x") == [float(value) for value in expected]
