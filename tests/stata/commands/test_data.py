"""Commands that change or describe data, against Stata's layouts and pandas' figures."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knncli import Session

from helpers import column, failure, gaussian, stata, trimmed, with_data

NAN = np.nan


def small():
    return with_data(x=[3, NAN, 1, NAN, 8], g=list("babab"), n=[1, 2, 3, 4, 5])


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
        ("bysort g (n): keep if _n == _N; rename n r", [4, 5]),
        ("egen r = total(x), by(g)", [12, 0, 12, 0, 12]),
        ("egen r = count(x) if n < 5", [2, 2, 2, 2, None]),
        ("egen r = group(g x)", [2, None, 1, None, 3]),
        ("egen r = group(g), label", list("babab")),
        ("egen r = rowmean(x n)", [2, 2, 2, 4, 6.5]),
        ("egen r = rowtotal(x n)", [4, 2, 4, 4, 13]),
        ("egen r = rowmiss(x g)", [0, 1, 0, 1, 0]),
        ("egen r = std(n) in 1/3, mean(10) sd(2)", [8, 10, 12, None, None]),
        ("encode g, generate(e); generate r = e", [2, 1, 2, 1, 2]),
        ('label define l 7 "b"; encode g, gen(e) label(l); generate r = e', [7, 8, 7, 8, 7]),
        ("encode g, generate(e); decode e, generate(r)", list("babab")),
        ('generate r = "$" + string(n); destring r, replace ignore("$")', [1, 2, 3, 4, 5]),
        ("destring g, replace; rename g r", list("babab")),
        ("tostring n, generate(r)", list("12345")),
        ("recode x (min/3 = 0) (missing = 9) (else = 1), generate(r)", [0, 9, 0, 9, 1]),
        ("recode n 1 2 = 5 5 = 1; rename n r", [5, 5, 3, 4, 1]),
        ('recode n (1/2 = 1 "low") (3/max = 2 "high"), gen(r)', ["low"] * 2 + ["high"] * 3),
        ("mvdecode n, mv(1 2 = .a \\ 5); generate r = (n == .a) + 2 * (n == .)", [1, 1, 0, 0, 2]),
        ("mvencode x, mv(-9); rename x r", [3, -9, 1, -9, 8]),
        ("sort x; rename n r", [3, 1, 5, 2, 4]),
        ("gsort -x; rename n r", [5, 1, 3, 2, 4]),
        ("drop if x > 5; rename (n x) (r n)", [1, 3]),
        ("preserve; drop in 1/4; restore; rename n r", [1, 2, 3, 4, 5]),
        ("set obs 6; rename n r", [1, 2, 3, 4, 5, None]),
        ("tabulate x, generate(d); rename d2 r", [1, None, 0, None, 0]),
        ("xi i.g; rename _Ig_2 r", [1, 0, 1, 0, 1]),
        ("tempfile f; keep in 4/5; save `f'; append using `f', generate(r)", [0, 0, 1, 1]),
        ('clear\ninput n str5 r\n1 "a b"\n. c\nend', ["a b", "c"]),
    ],
)
def test_changes(commands, expected):
    session = small()
    session.run(commands)
    assert column(session, "r") == expected


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("generate x = 1", 110),
        ("generate 1x = 1", 198),
        ('replace x = "a"', 109),
        ("replace x = 1 in 9", 198),
        ("drop x nothing", 111),
        ("rename x n", 110),
        ("egen r = mode(x)", 133),
        ("by g: count", 5),
        ("bysort g: generate r = nothing", 111),
        ("recode x n (1 = 2), generate(r g)", 110),
        ("set obs 2", 198),
        ("assert x < 5", 9),
        ("restore", 622),
        ("xi: summarize i.g nothing", 111),
        ("set obs 1e12", 1000),
        ("sysuse iris", 4),
        ("import delimited nothing, clear", 601),
        ("encode n, generate(r)", 107),
    ],
)
def test_a_failed_command_changes_nothing(command, code):
    session = small()
    session.run("replace n = 0 in 1")
    before = session.data
    assert failure(session, command).code == code
    pd.testing.assert_frame_equal(session.data, before)


def test_notes():
    printed = (
        small().run("generate r = x; replace r = 0 in 1; replace r = . in 1/2; drop in 1").text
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


def test_statistics_equal_pandas():
    frame = gaussian(101)
    frame.loc[::9, "x0"] = NAN
    session, grouped = Session(frame), frame.groupby("y").x0
    for ours, theirs in {
        "mean": "mean",
        "sd": "std",
        "min": "min",
        "max": "max",
        "median": "median",
    }.items():
        session.run(f"bysort y: egen a{ours} = {ours}(x0); egen b{ours} = {ours}(x0)")
        data = session.data.sort_index()
        np.testing.assert_allclose(data[f"a{ours}"], grouped.transform(theirs))
        np.testing.assert_allclose(data[f"b{ours}"], frame.x0.agg(theirs))
        assert session.run(f"tabstat x0, by(y) statistics({ours})")["Stat2"].iat[
            0, 0
        ] == pytest.approx(grouped.agg(theirs)[1])
    columns = frame[["x0", "x1", "q"]]
    np.testing.assert_allclose(session.run("pwcorr x0 x1 q")["C"], columns.corr())
    np.testing.assert_allclose(
        session.run("correlate x0 x1 q, covariance")["C"], columns.dropna().cov()
    )


def test_weighted_summaries_equal_copied_rows():
    frame = gaussian(30).assign(w=[1, 2, 5] * 10)
    weighted, copied = Session(frame), Session(frame.loc[frame.index.repeat(frame.w)])
    for command in (
        "summarize x0{}, detail",
        "tabulate y w{}, row chi2",
        "correlate x*{}",
        "tabstat q{}, s(n q sd) by(y)",
    ):
        assert weighted.run(command.format(" [fw=w]")).text == copied.run(command.format("")).text


def test_samples_and_splits():
    session = Session(gaussian(100))
    session.run(
        "set seed 5; generate u = runiform(); splitsample, generate(s) split(.7 .3) rseed(5)"
    )
    assert column(session, "s") == (1 + (session.data.u.rank() > 70)).tolist()
    session.run("sample 4 if y > 0, count by(y)")
    assert session.data.y.value_counts().to_dict() == {0: (gaussian(100).y == 0).sum(), 1: 4, 2: 4}


def test_draws_go_row_by_row_and_only_to_selected_rows():
    session = small()
    first = session.run("set seed 1; display runiform() runiform() runiform() runiform()")["values"]
    session.run('set seed 1; generate r = runiform() - runiform() if g == "a"')
    assert column(session, "r") == [None, first[0] - first[1], None, first[2] - first[3], None]
    normal = session.run("set obs 20000; generate z = rnormal(3, 2); summarize z, detail")
    assert [normal[name] for name in ("mean", "sd", "kurtosis")] == pytest.approx(
        [3, 2, 3], abs=0.1
    )


def test_tabulate_layouts():
    session = with_data(sexo=[1] * 4 + [2] * 5, resp=[1, 1, 2, 3, 1, 1, 2, 2, 3])
    session.run('label define s 1 "masc" 2 "fem"; label values sexo s')
    assert trimmed(session.run("tab sexo resp").text) == stata("tabulate_twoway")
    assert trimmed(session.run("tab sexo resp, row col cell").text) == stata(
        "tabulate_twoway_percents"
    )
    assert trimmed(with_data(train=[0] * 602 + [1] * 2408).run("tabulate train").text) == stata(
        "tabulate_oneway"
    )


def test_summarize_layouts():
    session = with_data(earnings=np.arange(11_204))
    assert trimmed(session.run("count").text) == stata("count")
    printed, expected = (
        trimmed(session.run("summarize").text).split("\n"),
        stata("summarize").split("\n"),
    )
    assert (printed[:2], printed[2][:26], len(printed[2])) == (
        expected[:2],
        expected[2][:26],
        len(expected[2]),
    )
    # The log shows these values to seven digits, which moves the last digits of the moments.
    detail = with_data(bhat=[3441.027, 4410.229, 6055.082]).run("summarize, detail").text
    assert [line[:58] for line in trimmed(detail).split("\n")] == [
        line[:58] for line in stata("summarize_detail").split("\n")
    ]


def test_list_layouts():
    session = with_data(
        id=range(1, 7),
        x=[1.5, 3, 3, 6, 7.5, 9],
        y=[NAN, NAN, 1, 1, 1, 1],
        b=[1000, 1.5, 2, 2, 2, 2],
        big=NAN,
        f=0.1,
        d=0.1,
        s=["observação longa", *(f"obs{n}" for n in range(2, 7))],
    )
    printed = session.run(
        "list; display; list id x s in 1/3, noobs; display; list id x, clean"
    ).text
    assert trimmed(printed) == stata("list")


def test_matrix_and_xi_layouts():
    printed = Session().run(
        "matrix A = (1, 2 \\ 3, 4); matrix list A; display; matrix rownames A = a b; "
        "matrix colnames A = x y;"
        "matrix list A; display; matrix Si = (3, -2 \\ -2, 4) / 8; matrix rownames Si = c1 c2;"
        "matrix colnames Si = r1 r2; matrix list Si; display; matrix list Si, format(%9.4f)"
    )
    assert trimmed(printed.text) == stata("matrix_list")
    session = with_data(foreign=[0, 1, 0, 1, 0], rep78=range(1, 6))
    assert trimmed(session.run("xi i.foreign i.rep78").text) == stata("xi")


def test_by_repeats_a_report():
    printed = small().run("bysort g: list n, noobs clean noheader").text
    assert printed.replace("-", "").split() == [*">g=a24>g=b135"]
