"""collapse, duplicates, expand, split, mark and ds, against pandas and numpy where they can be."""

import numpy as np
import pandas as pd
import pytest

from knncli import Session
from knncli.errors import Unsupported

from helpers import assert_refused, column, failure, five_rows, with_data

SEEDS = pytest.mark.parametrize("seed", range(4))


def random_rows(seed):
    random = np.random.default_rng(seed)
    rows = [8, 40, 150, 900][seed]
    return pd.DataFrame(
        {
            "g": random.choice([1, 2, 7.5, np.nan], rows),
            "s": random.choice(["a", "b"], rows),
            "x": random.choice([*random.normal(size=12), np.nan, np.nan], rows),
            "w": random.integers(1, 4, rows),
        }
    )


def percentile(percent):
    def of(values):
        values = values.dropna()
        return (
            np.percentile(values, percent, method="averaged_inverted_cdf") if len(values) else None
        )

    return of


IN_PANDAS = {
    **{name: name for name in ("mean", "median", "sum", "count", "min", "max")},
    "sd": "std",
    "semean": "sem",
    "firstnm": "first",
    "lastnm": "last",
    "first": lambda values: values.iloc[0],
    "last": lambda values: values.iloc[-1],
    "p25": percentile(25),
    "p93": percentile(93),
}


@SEEDS
@pytest.mark.parametrize("weight", ["", "[fweight = w]"])
def test_collapse(seed, weight):
    frame = random_rows(seed)
    session = Session(frame)
    targets = " ".join(f"({name}) {name} = x" for name in IN_PANDAS)
    session.run(f"collapse {targets} {weight}, by(s g)")
    if weight:
        frame = frame.loc[frame.index.repeat(frame.w)]
    expected = frame.groupby(["s", "g"], dropna=False).x.agg(**IN_PANDAS).astype(float)
    pd.testing.assert_frame_equal(session.data, expected.reset_index(), check_dtype=False)


@pytest.mark.parametrize(
    ("kind", "total", "count"), [("aweight", 8, 2), ("weight", 8, 2), ("pweight", 16, 4)]
)
def test_weights_in_collapse(kind, total, count):
    session = with_data(x=[1, 5, 9, np.nan], w=[1, 3, 0, 2])
    session.run(f"collapse x (sum) s=x (count) n=x (rawsum) r=x [{kind} = w]")
    assert session.data.iloc[0].tolist() == [4, total, count, 6]


def test_the_spread_under_aweights():
    session = with_data(x=[1, 5], w=[1, 3])
    session.run("collapse (sd) x [aweight = w]")
    assert column(session, "x") == [pytest.approx((2 * (1 * 9 + 3 * 1) / 4) ** 0.5)]


def test_percentiles_under_fractional_weights_and_of_nothing():
    session = with_data(g=[1, 1, 1, 2], x=[1, 2, 6, np.nan], y=[np.nan] * 4, w=[0.1, 0.2, 0.3, 1])
    session.run("collapse (median) x y [aweight = w], by(g)")
    assert (column(session, "x"), column(session, "y")) == ([4, None], [None, None])


def test_collapse_complete_rows():
    session = five_rows()
    session.run("collapse x n (last) g (iqr) i=n if n < 5, cw")
    assert session.data.iloc[0].tolist() == [2, 2, "b", 2]


@SEEDS
def test_duplicates(seed):
    frame = random_rows(seed)
    session = Session(frame)
    report = session.run("duplicates report")
    assert report["unique_value"] == len(frame.drop_duplicates())
    session.run("duplicates tag g s if w > 1, generate(tag); duplicates drop g x if w > 1, force")
    chosen = frame[frame.w > 1]
    frame["tag"] = chosen.groupby(["g", "s"], dropna=False).w.transform("size") - 1
    expected = frame.drop(chosen.index[chosen.duplicated(["g", "x"])])
    pd.testing.assert_frame_equal(session.data, expected, check_dtype=False)


def test_expand_rounds_and_keeps_every_row():
    session = with_data(n=[1, 2, 3, 4, 5], copies=[2.5, 0, np.nan, 1.6, 9])
    session.run("expand =copies in 1/4, generate(new)")
    assert column(session, "n") == [1, 2, 3, 4, 5, 1, 1, 4]
    assert column(session, "new") == [0, 0, 0, 0, 0, 1, 1, 1]


@SEEDS
def test_split(seed):
    random = np.random.default_rng(seed)
    texts = pd.Series(["".join(random.choice(list("ab  "), 8)) for _ in range(20)])
    session = with_data(s=texts)
    session.run("split s; drop s")
    expected = texts.str.split(expand=True).fillna("")
    assert session.data.fillna("").to_numpy().tolist() == expected.to_numpy().tolist()


def test_the_options_of_split():
    session = with_data(s=[" $1,2--3", "4,,6", "7"])
    results = session.run('split s in 1/2, parse(, "--") limit(2) generate(p) destring ignore($)')
    assert (results["nvars"], results["varlist"]) == (2, "p1 p2")
    assert (column(session, "p1"), column(session, "p2")) == ([1, 4, None], [2, None, None])
    session.run('replace s = " " + trim(s); split s, parse(,) notrim')
    assert column(session, "s1")[0] == " $1"


def test_marks_with_weights_and_strings():
    session = with_data(w=[0, 1, np.nan], s=["a", "", "c"])
    session.run("""
        mark a [aweight = w]; mark b [aweight = w], zeroweight
        mark c; markout c s, strok
        mark d; markout d s
    """)
    marks = [column(session, name) for name in "abcd"]
    assert marks == [[0, 1, 0], [1, 1, 0], [1, 0, 1], [0, 0, 0]]


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        (", alpha", "code copy g n x"),
        ("x n, not", "g code copy"),
        (", has(type string)", "g"),
        (", has(type 1/3)", "g"),
        ("x g, not(type str1) detail", "x"),
        (", has(vallabel)", "code copy"),
        (", has(varlabel *SIZE*)", ""),
        (", has(varlabel *SIZE*) insensitive", "x"),
        (", has(format %*s)", "g"),
    ],
)
def test_ds(arguments, names):
    session = five_rows()
    session.run('encode g, generate(code); clonevar copy = code; label variable x "Shoe size"')
    assert session.run(f"ds {arguments}")["varlist"] == names


def test_the_columns_of_ds():
    session = with_data(abcdefgh=[1], b=[1])
    assert session.run("ds, varwidth(5) skip(1)").text == "abc~h b\n"


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("collapse g", 109),
        ("collapse x (sd) x", 198),
        ("collapse n, by(n)", 198),
        ("collapse (p100) x", 198),
        ("collapse (mean)", 198),
        ("collapse x if n > 9", 2000),
        ("collapse (sd) x [pweight = n]", 101),
        ("duplicates drop g", 198),
        ("duplicates tag, generate(x)", 110),
        ("expand 1e15", 1000),
        ("expand 2, generate(x)", 110),
        ("expand g", 109),
        ("clonevar x = n", 110),
        ("split x", 107),
        ("split g, force", 198),
        ("split g, generate(1)", 198),
    ],
)
def test_refusals(command, code):
    assert_refused(five_rows(), command, code)


@pytest.mark.parametrize(
    "command",
    ["collapse (sebinomial) x", "collapse x [iweight = n]", "duplicates examples", "ds, has(char)"],
)
def test_what_only_stata_has(command):
    assert isinstance(failure(five_rows(), command), Unsupported)
